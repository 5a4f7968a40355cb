"""Exact search by meaning, over vectors that stay in memory until the index changes."""

import logging

import numpy as np

from autohop.defaults import SearchMode
from autohop.errors import AutohopError
from autohop.search import embedders
from autohop.search.embedders import Vectors
from autohop.search.store import Scope, Store


class Nearest:
    def __init__(self, store: Store, wanted_embedder: str | None) -> None:
        self._store, self._wanted = store, wanted_embedder
        self._matrix: tuple[object, list[int], Vectors] | None = None

    def embed(self, query: str, mode: SearchMode) -> Vectors | None:
        """The query's vector, if the search is to use one."""
        if mode == "keyword":
            return None
        own = self._store.embedder() or "none"
        if self._wanted not in (None, own):
            raise AutohopError(
                f"the index was embedded with {own}, not {self._wanted}: "
                f"re-embed it with `autohop index --embedder {self._wanted}`"
            )
        if own == "none" and mode == "dense":
            raise AutohopError("the index has no vectors: run `autohop index --embedder NAME`")
        return None if own == "none" else embedders.embed(own, [query], "query")[0]

    def search(self, vector: Vectors, limit: int, scope: Scope) -> dict[int, float]:
        state = self._store.revision(), scope.roots
        if not self._matrix or self._matrix[0] != state:
            if not self._matrix and (waiting := self._store.count_unembedded(scope.roots)):
                logging.getLogger("autohop").warning(
                    "%d passages have no vector yet; `autohop index` adds them", waiting
                )
            self._matrix = state, *self._store.vectors(scope.roots)
        _, rows, matrix = self._matrix
        if not rows:
            return {}
        # einsum stays out of BLAS, whose idle threads would spin against the model's.
        scores = np.einsum("ij,j->i", matrix, vector)
        order = np.argsort(-scores, kind="stable")
        if scope.rows is not None:
            order = order[np.isin(rows, scope.rows)[order]]
        return {rows[i]: float(scores[i]) for i in order[:limit]}
