"""A reranker in this process."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from safetensors.numpy import load_file

from autohop.documents.passage import Passage
from autohop.errors import ModelError
from autohop.models.local.bert import Bert
from autohop.models.local.convert import HEAD_FILE

_LONGEST = 256


class CrossEncoder:
    """A BERT model with one output, such as those trained on MS MARCO."""

    def __init__(self, name: str) -> None:
        self._bert = Bert(name, _LONGEST)
        if not (head := self._bert.folder / HEAD_FILE).exists():
            raise ModelError(f"{name} is not a cross-encoder: it has no classifier")
        self._head = load_file(head)

    def scores(self, query: str, passages: Sequence[Passage]) -> Sequence[float]:
        pairs = [(query, f"{each.caption}: {each.text}") for each in passages]
        head, first = self._head, self._bert.pooled(pairs, first_token_only=True)
        pooled = np.tanh(first @ head["pooler.dense.weight"].T + head["pooler.dense.bias"])
        return list(
            map(float, pooled @ head["classifier.weight"][-1] + head["classifier.bias"][-1])
        )


cross_encoder = cache(CrossEncoder)
