"""Vectors in memory, and the exact search among them."""

from collections.abc import Iterable, Sequence

import numpy as np

from autohop.search.embedders import Vectors


def unpacked(blobs: Sequence[bytes]) -> Vectors:
    return np.frombuffer(b"".join(blobs), "<f2").reshape(len(blobs), -1).astype(np.float32)


class Matrix:
    def __init__(self, rows: Sequence[int], blocks: Iterable[Sequence[bytes]]) -> None:
        """Hold the rows' unit vectors, which the blocks have as float16.

        In a search, ties go to the row that is first.
        """
        self._rows = np.array(rows, np.int64)
        self._vectors, at = np.empty((0, 0), np.float32), 0
        for block in map(unpacked, filter(None, blocks)):
            if not at:
                self._vectors = np.empty((len(rows), block.shape[1]), np.float32)
            self._vectors[at : (at := at + len(block))] = block

    def nearest(
        self, vector: Vectors, limit: int, allowed: Sequence[int] | None = None
    ) -> dict[int, float]:
        if not len(self._rows):
            return {}
        # Scoring all is cheaper than copying those that are allowed.
        chosen = slice(None) if allowed is None else np.isin(self._rows, allowed)
        # einsum stays out of BLAS, whose idle threads would spin against the model's.
        rows, scores = self._rows[chosen], np.einsum("ij,j->i", self._vectors, vector)[chosen]
        return {int(rows[i]): float(scores[i]) for i in np.argsort(-scores, kind="stable")[:limit]}
