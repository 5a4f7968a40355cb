"""An index's vectors in memory, and the search among them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autohop import defaults
from autohop.search.embedders import Vectors

Places = NDArray[np.intp]
SHORTLIST = 8000
BLOCK = 8192
"""Vectors at a time. Their signs fit a core's cache."""
_ONE = 2**15 - 1


class Matrix:
    """Exact while it is small. A large one scores only the vectors whose signs agree best."""

    def __init__(self, rows: Sequence[int], blocks: Iterable[Sequence[bytes]]) -> None:
        """The blocks hold the rows' unit vectors, as float16. Ties go to the row that is first."""
        self._rows = np.array(rows, np.int64)
        is_large = len(rows) >= defaults.SHORTLIST_FROM
        # NumPy widens int16 many times as fast as float16.
        kind, one = (np.int16, _ONE) if is_large else (np.float32, 1)
        self._vectors, at = np.empty((0, 0), kind), 0
        for blobs in blocks:
            block = np.frombuffer(b"".join(blobs), "<f2").reshape(len(blobs), -1)
            if not at:
                self._vectors = np.empty((len(rows), block.shape[1]), kind)
            self._vectors[at : (at := at + len(block))] = block * np.float32(one)
        self._signs = _Signs(self._vectors) if is_large else None

    def nearest(
        self, vector: Vectors, limit: int, allowed: Sequence[int] | None
    ) -> dict[int, float]:
        if not len(self._rows):
            return {}
        places = None if allowed is None else np.flatnonzero(np.isin(self._rows, allowed))
        if self._signs:
            places = self._signs.shortlist(vector, max(SHORTLIST, 10 * limit), places)
            rows, scores = (
                self._rows[places],
                _dot(self._vectors[places], vector) / np.float32(_ONE),
            )
        else:  # Scoring all is cheaper than copying those that are allowed.
            chosen = slice(None) if places is None else places
            rows, scores = self._rows[chosen], _dot(self._vectors, vector)[chosen]
        return {int(rows[i]): float(scores[i]) for i in np.argsort(-scores, kind="stable")[:limit]}


class _Signs:
    """Each vector as its length along the mean, round which all crowd, and the rest's signs."""

    def __init__(self, vectors: NDArray[np.generic]) -> None:
        mean = vectors[:: max(len(vectors) // BLOCK, 1)].mean(0, dtype=np.float32)
        self._axis = mean / (np.linalg.norm(mean) or 1)
        self._blocks = []
        for at in range(0, len(vectors), BLOCK):
            along, rest = self._split(vectors[at : at + BLOCK].astype(np.float32))
            self._blocks.append((along, abs(rest).mean(1), _bits(rest > 0).T.copy()))

    def shortlist(self, vector: Vectors, count: int, among: Places | None) -> Places:
        """About `count` places. Only the query's larger half votes: the rest is mostly noise."""
        [along], [rest] = self._split(vector[None])
        is_voter = abs(rest) >= np.median(abs(rest))
        signs, voters = _bits(np.stack([rest > 0, is_voter]))[..., None]
        whole, vote = abs(rest[is_voter]).sum(), abs(rest[is_voter]).mean()

        def guess(own: Vectors, size: Vectors, bits: NDArray[np.uint64]) -> Vectors:
            against = np.bitwise_count((bits ^ signs) & voters).sum(0, np.uint16)
            scores: Vectors = along * own + size * (whole - 2 * vote * against)
            return scores

        guesses = np.concatenate([guess(*block) for block in self._blocks])
        guesses = guesses if among is None else guesses[among]
        if len(guesses) <= count:
            return np.arange(len(guesses)) if among is None else among
        least = np.quantile(guesses[:: max(count // 500, 1)], 1 - count / len(guesses))
        places = np.flatnonzero(guesses >= least)
        return places if among is None else among[places]

    def _split(self, vectors: Vectors) -> tuple[Vectors, Vectors]:
        along = _dot(vectors, self._axis)
        return along, vectors - along[:, None] * self._axis


def _dot(vectors: NDArray[Any], vector: Vectors) -> Vectors:
    """einsum stays out of BLAS, whose idle threads would spin against the model's."""
    products: Vectors = np.einsum("ij,j->i", vectors, vector)
    return products


def _bits(truths: NDArray[np.bool_]) -> NDArray[np.uint64]:
    packed = np.packbits(truths, axis=1)
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64)
