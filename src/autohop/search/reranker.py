"""A second look at a search's best hits, by a model that reads query and passage together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from autohop.documents.passage import Passage
from autohop.search.look_alikes import with_newest
from autohop.search.naming import named
from autohop.search.retriever import Retriever, retrieve

CANDIDATES = 10
_RANK_WEIGHT = 1.5
"""The search's own order still counts, since it knows of named files and rare words."""
_NAMING_WEIGHT = 7.0
"""A reranker hardly sees that a year or a name is another one than was asked for."""


class Reranker(Protocol):
    def scores(self, query: str, passages: Sequence[Passage]) -> Sequence[float]:
        """A score for each passage. Higher is better."""


@dataclass
class Reranked:
    retriever: Retriever
    reranker: Reranker
    _scored: dict[tuple[str, Passage], float] = field(default_factory=dict)
    """Reading further down a query's hits needn't score them again."""

    def __call__(self, query: str, k: int) -> list[Passage]:
        hits = retrieve(self.retriever, query, max(k, CANDIDATES))
        if new := [hit for hit in hits if (query, hit) not in self._scored]:
            scores = self.reranker.scores(query, new)
            self._scored |= {(query, hit): each for hit, each in zip(new, scores, strict=True)}
        scored = [replace(hit, score=self._scored[query, hit]) for hit in hits]
        merits = [
            hit.score + _NAMING_WEIGHT * own - _RANK_WEIGHT * math.log1p(rank)
            for rank, (hit, own) in enumerate(zip(scored, named(query, hits), strict=True))
        ]
        order = sorted(range(len(hits)), key=lambda at: -merits[at])
        return with_newest(query, [scored[at] for at in order])[:k]
