"""A sentence encoder in this process."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from autohop.models.local.architectures import bert
from autohop.models.local.convert import converted
from autohop.models.local.engine import cores, start

_BATCH = 4


class BertEmbedder:
    """A BERT sentence encoder, such as E5, on CTranslate2."""

    def __init__(self, name: str) -> None:
        folder = converted(name, bert)
        # A batch for each core is quicker than all cores on one batch.
        self._encoder = start(ctranslate2.Encoder, folder, inter_threads=cores(), intra_threads=1)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(512)
        pooling = folder / "pooling.json"
        settings = json.loads(pooling.read_bytes()) if pooling.exists() else {}
        self._first_token_only = settings.get("pooling_mode_cls_token", False)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        ids = [self._tokenizer.encode(text).ids for text in texts]
        by_length = sorted(range(len(ids)), key=lambda i: len(ids[i]))
        batches = [by_length[i : i + _BATCH] for i in range(0, len(ids), _BATCH)]
        with ThreadPoolExecutor(cores()) as pool:
            pooled = pool.map(self._pooled, ([ids[i] for i in batch] for batch in batches))
            return np.concatenate(list(pooled))[np.argsort(by_length)]

    def _pooled(self, batch: list[list[int]]) -> NDArray[np.float32]:
        states = self._encoder.forward_batch(batch).last_hidden_state
        if states.device != "cpu":
            states = states.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu)
        lengths = [1 if self._first_token_only else len(ids) for ids in batch]
        return np.stack([row[:n].mean(0) for row, n in zip(np.array(states), lengths, strict=True)])
