"""The part of an index that a question may see, and every way of looking into it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from autohop.defaults import SearchMode
from autohop.documents.passage import Passage
from autohop.documents.tables.table import Table
from autohop.errors import AutohopError, UsageError
from autohop.search import embedders, ranking
from autohop.search.index import catalogue
from autohop.search.index.filters import Filters
from autohop.search.index.filters import Where as Where
from autohop.search.index.freshness import Freshness
from autohop.search.index.sources import Sources
from autohop.search.index.stamps import Stamp
from autohop.search.look_alikes import look_alikes
from autohop.search.retriever import Listed, check_query
from autohop.search.stores.store import Scope, Store
from autohop.text import words

T = TypeVar("T")
_CANDIDATES = 50
_MOST_LOOK_ALIKES = 400


@dataclass(frozen=True)
class View:
    """A retriever. The filters are applied anew to each lookup, and before the ranking.

    It gives no text of a file that has changed or gone: it reads that again, or does without.
    """

    store: Store
    wanted_embedder: str | None
    mode: SearchMode
    filters: Filters
    freshness: Freshness | None

    @property
    def any_thread(self) -> bool:
        return not callable(self.filters.where)

    def narrowed(self, only: Callable[[str], bool] | None) -> "View":
        """The view of just the files whose paths pass that test."""
        return replace(self, filters=replace(self.filters, only=only))

    def gaps(self) -> tuple[str, ...]:
        """Why some of what its lookups found has been withheld."""
        return tuple(self.freshness.gaps) if self.freshness else ()

    def __call__(self, query: str, k: int) -> list[Passage]:
        query = check_query(query)
        if k < 1:
            raise UsageError(f"k must be at least 1, not {k}")
        vector, terms = self._embedded(query), ranking.query_terms(query)

        def search(scope: Scope) -> list[Passage]:
            limit = max(_CANDIDATES, 2 * k)
            while True:
                keyword = {} if self.mode == "dense" else self.store.bm25(terms, limit, scope)
                dense = {} if vector is None else self.store.nearest(vector, terms, limit, scope)
                passages = self._passages([*keyword, *dense])
                is_dense = self.mode == "dense"
                scores = dense if is_dense else ranking.fuse(query, keyword, dense, passages)
                hits = ranking.best(query, scores, passages, k)
                alike = {*_files(look_alikes(hits[0], [*passages.values()]) if hits else ())}
                is_crowded = len(hits) < k or limit / 2 <= len(alike) <= _MOST_LOOK_ALIKES
                if not is_crowded or max(len(keyword), len(dense)) < limit:
                    return hits
                limit *= 4  # Copies, scraps or look-alikes may have crowded the right one out.

        return self._look_up(search, _files)

    def around(self, passage: Passage, k: int) -> list[Passage]:
        """The passage before this one in its document, and the `k` after it."""

        def find(scope: Scope) -> list[Passage]:
            rows = self.store.document_rows(passage.source, passage.title, scope)
            at = next((i for i, (_, id) in enumerate(rows) if id == passage.id), None)
            return self._at([] if at is None else rows[max(at - 1, 0) : at] + rows[at + 1 :][:k])

        return self._look_up(find, _files)

    def following(self, source: str, id: str | None, k: int) -> list[Passage] | None:
        """The `k` passages after that one in its file, or the first. None if it isn't there."""

        def find(scope: Scope) -> list[Passage] | None:
            rows = self.store.document_rows(source, None, scope)
            ids = [None, *(each for _, each in rows)]
            return self._at(rows[ids.index(id) :][:k]) if rows and id in ids else None

        return self._look_up(find, lambda found: _files(found or ()))

    def opening(self, name: str, k: int) -> list[Passage]:
        """The first passages of the document whose path, file name or title is most like `name`."""
        asked, terms = set(words(name)), ranking.query_terms(name)

        def likeness(passage: Passage) -> float:
            file = Path(passage.source)
            names = (file.name, file.stem, passage.title, passage.path, passage.document)
            return max(len(asked & own) / len(asked | own) for own in map(set, map(words, names)))

        def find(scope: Scope) -> list[Passage]:
            if rows := self.store.document_rows(name, None, scope):
                return self._at(rows[:k])
            found = self.store.bm25(terms, 20 * _CANDIDATES, scope, by_name=True)
            if not (best := max(self._passages([*found]).values(), key=likeness, default=None)):
                return []
            return self._at(self.store.document_rows(best.source, best.title, scope)[:k])

        return self._look_up(find, _files)

    def listing(self) -> list[Listed]:
        """The documents that can be answered from."""

        def find(scope: Scope) -> list[Listed]:
            stamps, paths = self.store.stamps(), self._paths(scope)
            return [Listed(path, Stamp.parse(stamps.get(path, "")).day) for path in paths]

        return self._look_up(find, _files)

    def excerpt(self, source: str, id: str, quote: str) -> catalogue.Excerpt | None:
        return self._look_up(
            lambda scope: catalogue.excerpt(self.store, scope, source, id, quote),
            lambda found: [source] if found else [],
        )

    def tables(self, source: str) -> list[Table]:
        """A file's tables, if its passages are in view."""

        def find(scope: Scope) -> list[Table]:
            found = self.store.tables(source)
            return found if found and self.store.document_rows(source, None, scope) else []

        return self._look_up(find, lambda found: [source] if found else [])

    def cited(self, source: str, id: str) -> list[Passage]:
        def find(scope: Scope) -> list[Passage]:
            return [*self._passages(self.store.rows_with_id(source, id, scope)).values()]

        return self._look_up(find, _files)

    def _look_up(self, find: Callable[[Scope], T], files_in: Callable[[T], Iterable[str]]) -> T:
        """What `find` gives in one state of the index, within the filters, from current files."""

        def once(without: Sequence[Path]) -> T:
            with self.store.reading():
                return find(self.filters.scope(self.store, without))

        return self.freshness.current(once, files_in) if self.freshness else once(())

    def _paths(self, scope: Scope) -> list[str]:
        """The files that have a passage in the scope."""
        if scope.labels is None:
            paths = {path for path, passages, _ in self.store.documents(scope.roots) if passages}
        else:
            allowed = set(scope.labels)
            paths = {path for label, path, _ in self.store.labels(scope.roots) if label in allowed}
        return sorted(filter(scope.reaches, paths))

    def _at(self, rows: Sequence[tuple[int, str]]) -> list[Passage]:
        return list(self._passages([row for row, _ in rows]).values())

    def _embedded(self, query: str) -> "embedders.Vectors | None":
        """The query's vector, if the search is to use one."""
        if self.mode == "keyword":
            return None
        own, wanted = self.store.embedder() or "none", self.wanted_embedder
        if wanted not in (None, own):
            raise AutohopError(
                f"the index was embedded with {own}, not {wanted}: "
                f"re-embed it with `autohop index --embedder {wanted}`"
            )
        if own == "none" and self.mode == "dense":
            raise AutohopError("the index has no vectors: run `autohop index --embedder NAME`")
        if own == "none":
            return None
        vector: embedders.Vectors = embedders.embed(own, [query], "query")[0]
        embedders.check_size(own, vector, self.store.vector_size())
        return vector

    def _passages(self, rows: Sequence[int]) -> dict[int, Passage]:
        """The passages in these rows, with their source's metadata and their full paths.

        The caller's metadata wins over a corpus row's own, which can't grant itself rights.
        """
        sources = Sources(self.store.sources())
        given, prefix = cache(sources.metadata), cache(sources.prefix)
        return {
            row: replace(
                p,
                metadata={**p.metadata, **given(p.source)},
                path=p.path and prefix(p.source) + p.path,
            )
            for row, p in self.store.passages(rows).items()
        }


def _files(found: Iterable[Passage | Listed]) -> list[str]:
    return [each.source for each in found]
