"""A folder that holds passages and finds them by keywords and by meaning."""

import logging
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
from filelock import FileLock

from autohop.cache import cache_entry
from autohop.defaults import EMBEDDER, INDEX, SEARCH_MODES, SearchMode
from autohop.documents.passage import Passage
from autohop.errors import AutohopError, UsageError
from autohop.search import embedders, ranking
from autohop.search.embedders import Vectors
from autohop.search.retriever import check_query
from autohop.search.store import FILE_NAME, Store
from autohop.search.update import Changes, list_files, update_text, update_vectors

log = logging.getLogger("autohop")
StrPath = str | PathLike[str]
_CANDIDATES = 50


class Index:
    """Opens the index in the folder `path`, which the first `add` makes.

    An index remembers its embedder. Naming another one re-embeds at the next `add`.
    """

    def __init__(self, path: StrPath = INDEX, *, embedder: str | None = None) -> None:
        self.path = Path(path).expanduser().absolute()
        is_folder = embedder and Path(embedder).is_dir()
        self._wanted_embedder = (
            str(Path(embedder).resolve()) if embedder and is_folder else embedder
        )
        self._store = Store(self.path) if (self.path / FILE_NAME).exists() else None
        self._matrix: tuple[object, list[int], Vectors] | None = None

    def add(self, *paths: StrPath, embed: bool = True) -> Changes:
        """Index what is new, changed or deleted in `paths`, or in all that were added before.

        Without `embed`, new passages are found by keywords alone until a later `add`.
        """
        known = self._store.sources() if self._store else []
        roots = list(dict.fromkeys(map(_resolve, paths))) or known
        if not roots:
            raise UsageError("nothing to index: name a folder of documents or a corpus file")
        listings = {root: list_files(root, self._store) for root in roots}
        store = self._store = self._store or Store(self.path)
        with FileLock(self.path / "writer.lock"):
            changes = update_text(store, listings)
            if not embed:
                return changes
            embedder = self._wanted_embedder or store.embedder() or EMBEDDER
            if embedder != store.embedder():
                if embedder != "none":
                    embedders.embed(
                        embedder, ["A wrong name must fail before any vector goes."], "query"
                    )
                store.set_embedder(embedder)
            if embedder != "none":
                update_vectors(store, embedder)
        return changes

    def search(
        self,
        query: str,
        k: int = 5,
        *,
        mode: SearchMode = "hybrid",
        within: Sequence[StrPath] = (),
    ) -> list[Passage]:
        """The `k` best passages, from the files and folders `within` if any are given."""
        query = check_query(query)
        if mode not in SEARCH_MODES:
            raise UsageError(f"the search mode is one of {', '.join(SEARCH_MODES)}, not {mode!r}")
        if k < 1:
            raise UsageError(f"k must be at least 1, not {k}")
        store, roots = self._filled_store(), [_resolve(path) for path in within]
        embedder = self._embedder(store, mode)
        vector = embedders.embed(embedder, [query], "query")[0] if embedder else None
        limit = max(_CANDIDATES, 2 * k)
        while True:
            with store.transaction():
                terms = [] if mode == "dense" else ranking.query_terms(query)
                keyword = store.bm25(terms, limit, roots)
                dense = {} if vector is None else self._nearest(store, vector, limit, roots)
                passages = store.passages({*keyword, *dense})
            scores = dense if mode == "dense" else ranking.fuse(query, keyword, dense, passages)
            hits = ranking.best(scores, passages, k)
            if len(hits) == k or len(passages) < limit:
                return hits
            limit *= 4  # Copies of one text crowded the rest out.

    def __call__(self, query: str, k: int) -> list[Passage]:
        """An index is a retriever."""
        return self.search(query, k)

    def check_filled(self) -> None:
        """Raise an error that says what to do if there is nothing to search."""
        self._filled_store()

    def close(self) -> None:
        if self._store:
            self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _filled_store(self) -> Store:
        if not self._store and (self.path / FILE_NAME).exists():
            self._store = Store(self.path)
        if not self._store or self._store.is_empty():
            raise AutohopError(
                f"the index {self.path} is empty: add documents with `autohop index FOLDER`"
            )
        return self._store

    def _embedder(self, store: Store, mode: SearchMode) -> str | None:
        own = store.embedder() or "none"
        if mode == "keyword":
            return None
        if self._wanted_embedder not in (None, own):
            raise AutohopError(
                f"the index was embedded with {own}, not {self._wanted_embedder}: "
                f"re-embed it with `autohop index --embedder {self._wanted_embedder}`"
            )
        if own == "none" and mode == "dense":
            raise AutohopError("the index has no vectors: run `autohop index --embedder NAME`")
        return None if own == "none" else own

    def _nearest(
        self, store: Store, vector: Vectors, limit: int, roots: Sequence[Path]
    ) -> dict[int, float]:
        state = store.revision(), roots
        if not self._matrix or self._matrix[0] != state:
            self._matrix = state, *store.vectors(roots)
            if waiting := store.count_unembedded():
                log.warning("%d passages have no vector yet; `autohop index` adds them", waiting)
        _, rows, matrix = self._matrix
        if not rows:
            return {}
        # einsum stays out of BLAS, whose idle threads would spin against the model's.
        scores = np.einsum("ij,j->i", matrix, vector)
        return {rows[i]: float(scores[i]) for i in np.argsort(-scores, kind="stable")[:limit]}


def corpus_index(corpus: Path, mode: SearchMode, embedder: str | None) -> Index:
    """An up-to-date index of `corpus` alone, kept in the user's cache."""
    embedder = "none" if mode == "keyword" else embedder or EMBEDDER
    index = Index(cache_entry("indexes", str(_resolve(corpus)), embedder), embedder=embedder)
    index.add(corpus)
    return index


def _resolve(path: StrPath) -> Path:
    return Path(path).expanduser().resolve()
