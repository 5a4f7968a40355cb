"""A large index's vectors at two bits a number, in faiss's RaBitQ files, which are memory-mapped.

They only propose. What they find is scored again from the SQLite file, so they may hold vectors
that have since been deleted.
"""

import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from autohop.models.local.engine import cores
from autohop.search.embedders import Vectors
from autohop.search.stores.sqlite.matrix import unpacked


class Shortlist:
    def __init__(self, files: Sequence[Path]) -> None:
        """Open the files, up to the first that can't be read."""
        self.parts: list[Any] = []
        with suppress(MemoryError, OSError, RuntimeError, ValueError):
            for file in files:
                self.parts.append(_mapped(file))

    def nearest(self, vector: Vectors, count: int) -> list[int]:
        def search(part: Any) -> Any:
            faiss.omp_set_num_threads(1)  # A part for each thread needs no barriers.
            return part.search(vector[None], count)

        with ThreadPoolExecutor(cores()) as pool:
            distances, ids = map(np.hstack, zip(*pool.map(search, self.parts), strict=True))
        return [int(id) for id in ids[0, np.argsort(distances[0])[:count]] if id >= 0]


def write(folder: Path, earlier: Path | None, vectors: Sequence[tuple[int, bytes]]) -> Path:
    """A new file, with the `earlier` one's vectors and these."""
    ids, blobs = zip(*vectors, strict=True)
    numbers = unpacked(blobs)
    if earlier:
        part = faiss.deserialize_index(np.fromfile(earlier, np.uint8))
    else:
        part = faiss.index_factory(numbers.shape[1], "IDMap,RaBitQ2")
        part.train(numbers)  # It learns no more than their mean.
    part.add_with_ids(numbers, np.array(ids, np.int64))
    folder.mkdir(0o700, exist_ok=True)
    faiss.serialize_index(part).tofile(file := folder / f"{uuid.uuid4().hex}.faiss")
    return file


def _mapped(file: Path) -> Any:
    """The faiss index in a file, memory-mapped.

    NumPy opens the file, since faiss can't open every path on Windows.
    """
    data = np.memmap(file, np.uint8, "r")
    library: Any = faiss
    part = library.read_index(library.ZeroCopyIOReader(library.swig_ptr(data), len(data)))
    part.referenced_objects = [data]
    return part
