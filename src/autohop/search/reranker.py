"""A second look at a search's best hits, by a model that reads query and passage together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from autohop.documents.passage import Passage
from autohop.search.retriever import Browsable, Retriever, retrieve

CANDIDATES = 12


class Reranker(Protocol):
    def scores(self, query: str, passages: Sequence[Passage]) -> Sequence[float]:
        """Higher is better."""


@dataclass
class _Reranked:
    retriever: Retriever
    reranker: Reranker

    def __call__(self, query: str, k: int) -> list[Passage]:
        hits = retrieve(self.retriever, query, max(k, CANDIDATES))
        scored = zip(hits, self.reranker.scores(query, hits), strict=True)
        return sorted((replace(hit, score=s) for hit, s in scored), key=lambda p: -p.score)[:k]


def reranked(retriever: Retriever, reranker: Reranker) -> Retriever:
    """One that can leaf through a document still can."""
    search = _Reranked(retriever, reranker)
    if isinstance(retriever, Browsable):
        vars(search).update(around=retriever.around, opening=retriever.opening)
    return search
