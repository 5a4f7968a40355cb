"""An index's vectors in memory, and the search among them."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from autohop import defaults
from autohop.search.embedders import Vectors

Places = NDArray[np.intp]
SHORTLIST = 8000
BLOCK = 32_768


class Matrix:
    """Exact while it is small. A large one scores only the vectors whose signs agree best."""

    def __init__(self, rows: Sequence[int], blobs: Iterable[bytes]) -> None:
        """The blobs hold the rows' vectors, as float16. Ties go to the row that comes first."""
        self._rows = np.array(rows, np.int64)
        self._is_large = len(rows) >= defaults.LARGE
        first = next(blobs := iter(blobs), b"")
        kind = np.float16 if self._is_large else np.float32
        self._vectors = np.empty((len(rows), len(first) // 2), kind)
        for vector, blob in zip(self._vectors, chain([first], blobs), strict=False):
            vector[:] = np.frombuffer(blob, "<f2")
        if self._is_large:
            # An embedder's vectors crowd round their mean, so signs are taken from there.
            sample = self._vectors[:: max(len(rows) // BLOCK, 1)]
            self._mean = sample.mean(0, dtype=np.float32)
            blocks = (self._vectors[at : at + BLOCK] for at in range(0, len(rows), BLOCK))
            self._signs = [_bits(block > self._mean).T.copy() for block in blocks]

    def nearest(
        self, vector: Vectors, limit: int, allowed: Sequence[int] | None
    ) -> dict[int, float]:
        if not len(self._rows):
            return {}
        places = None if allowed is None else np.flatnonzero(np.isin(self._rows, allowed))
        if self._is_large:
            places = self._shortlist(vector, max(SHORTLIST, 10 * limit), places)
        chosen = slice(None) if places is None else places
        # einsum stays out of BLAS, whose idle threads would spin against the model's.
        scores = np.einsum("ij,j->i", self._vectors[chosen].astype(np.float32, copy=False), vector)
        rows = self._rows[chosen]
        return {int(rows[i]): float(scores[i]) for i in np.argsort(-scores, kind="stable")[:limit]}

    def _shortlist(self, vector: Vectors, size: int, among: Places | None) -> Places:
        """Only the query's larger half votes, since its small numbers are mostly noise."""
        query = vector - self._mean * (vector @ self._mean) / (self._mean @ self._mean or 1)
        signs, voters = _bits(np.stack([query > 0, abs(query) >= np.median(abs(query))]))[..., None]
        votes = (np.bitwise_count((block ^ signs) & voters) for block in self._signs)
        against = np.concatenate([block.sum(0, dtype=np.uint16) for block in votes])
        against = against if among is None else against[among]
        most = np.searchsorted(np.bincount(against).cumsum(), size)
        places = np.flatnonzero(against <= most)
        return places if among is None else among[places]


def _bits(truths: NDArray[np.bool_]) -> NDArray[np.uint64]:
    packed = np.packbits(truths, axis=1)
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64)
