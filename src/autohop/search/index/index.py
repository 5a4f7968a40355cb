"""Holds passages, and finds them by keywords and by meaning."""

import json
import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from autohop.defaults import EMBEDDER, INDEX, SEARCH_MODES, WORTH_WAITING_FOR, SearchMode
from autohop.documents.passage import Passage
from autohop.documents.tables.table import Table
from autohop.errors import AutohopError, ModelError, StoreError, UsageError
from autohop.runtime.cache import cache_entry
from autohop.search import embedders
from autohop.search.index import catalogue, removals
from autohop.search.index.filters import Filters, Where
from autohop.search.index.freshness import Freshness, is_present
from autohop.search.index.sources import Source, Sources, resolved, selector
from autohop.search.index.status import Status, status_of
from autohop.search.index.update import Changes, update_text
from autohop.search.index.vectors import update_vectors
from autohop.search.index.view import View
from autohop.search.retriever import Listed
from autohop.search.stores.places import place_named
from autohop.search.stores.store import Store

StrPath = str | PathLike[str]
Patterns = str | Sequence[str]
log = logging.getLogger("autohop")
_CHOSEN = "chosen_embedder"
"""The setting that tells a run which embedder an interrupted first one was to use."""


class Index:
    """Opens the index in the folder or at the opensearch:// address `path`. `add` makes it.

    An index remembers its embedder. Naming another one re-embeds at the next `add`. With `ray`,
    that cluster reads and embeds. Text and vectors have a lock each, so that new text needn't wait
    for a long embedding.
    """

    any_thread = True

    def __init__(
        self, path: StrPath = INDEX, *, embedder: str | None = None, ray: str | None = None
    ) -> None:
        self._place, self._ray = place_named(path), ray
        self.path = self._place.folder
        self.uploads = resolved(self.path) / "uploads"
        is_folder = embedder and Path(embedder).is_dir()
        self._wanted_embedder = (
            str(Path(embedder).resolve()) if embedder and is_folder else embedder
        )
        self._store: Store | None = None
        self._opening, self._refreshing = threading.Lock(), threading.Lock()
        self._told: set[str] = set()
        self._open()

    def add(
        self,
        *paths: StrPath,
        embed: bool = True,
        include: Patterns | None = None,
        exclude: Patterns | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Changes:
        """Index what is new, changed or deleted in `paths`, or in all that were added before.

        Without `embed`, new passages are found by keywords alone until a later `add`. The globs
        and the metadata are remembered for these paths until others are given.
        """
        rules = {
            "include": _listed(include),
            "exclude": _listed(exclude),
            "metadata": _plain(metadata),
        }
        changes = self._update(paths, rules, may_be_empty=False)
        if embed:
            self.embed()
        return changes

    def follow(
        self, *paths: StrPath, include: Patterns | None = None, exclude: Patterns | None = None
    ) -> None:
        """As `add` without `embed`, for a server, which has to go on with no documents."""
        if paths or include or exclude or self.sources():
            rules = {"include": _listed(include), "exclude": _listed(exclude)}
            self._update(paths, rules, may_be_empty=True)

    def refresh(self, *paths: StrPath, only: Callable[[str], bool] | None = None) -> None:
        """Read what has changed in these sources, or in all, unless the index can't be written to.

        It doesn't wait for another writer, and leaves a missing source alone.
        """
        known = [each.path for each in self.sources()]
        if present := [path for path in (self.named(paths) or known) if is_present(path)]:
            try:
                with self._refreshing, suppress(StoreError, OSError):
                    self._update(present, {}, may_be_empty=True, only=only, wait=False)
            except AutohopError as error:
                log.warning("%s", error)

    def prepare(
        self, paths: Sequence[StrPath], include: Sequence[str], exclude: Sequence[str]
    ) -> Callable[[str], bool] | None:
        """Read what a question about `paths`, or about everything, needs. No glob is remembered.

        Returns the test of whether a file passes the globs, if there are any.
        """
        roots = self.named(paths) or [each.path for each in self.sources()]
        globs = _listed(include) or [], _listed(exclude) or []
        only = selector(roots, *globs) if any(globs) else None
        if paths:
            self._update(paths, {}, may_be_empty=False, only=only)
        else:
            self.refresh(only=only)
        return only

    def _update(
        self,
        paths: Sequence[StrPath],
        given: Mapping[str, Any],
        may_be_empty: bool,
        only: Callable[[str], bool] | None = None,
        wait: bool = True,
    ) -> Changes:
        rules = {name: rule for name, rule in given.items() if rule is not None}
        if not (roots := self.named(paths)) and (rules or not self.sources()):
            raise UsageError("nothing to index: name a folder of documents or a corpus file")
        if not self._open() and (absent := [root for root in roots if not root.exists()]):
            raise AutohopError(f"{absent[0]}: no such file or folder")
        self._open(create=True)
        with self._writing(wait) as store:
            if self._wanted_embedder and not store.embedder():
                self._choose(self._wanted_embedder)
            known = Sources(store.sources())
            named = [replace(known.get(root) or Source(root), **rules) for root in roots]
            return update_text(store, named, self.uploads, self._ray, may_be_empty, only)

    def embed(self, cancel: threading.Event | None = None) -> None:
        """Give vectors to the passages that have none. No file is read."""
        store = self._existing()
        if self._embedder() == store.embedder() and not self.count_unembedded():
            return
        with store.lock("embedder"):
            embedder = self._embedder()
            if embedder != store.embedder():
                self._try_out(embedder)
                store.set_embedder(embedder)
            if embedder != "none":
                update_vectors(store, embedder, self._ray, cancel)

    def remove(self, *paths: StrPath) -> int:
        """Take out the sources at or below `paths`. Returns how many files went."""
        roots = self.named(paths)
        with self._writing() as store:
            Sources(store.sources()).check_removable(roots)
            count = store.remove(roots)
            removed = removals.removed(store)
            rest = Sources(store.sources())
            removals.record(store, (file for file in removed if rest.holding(str(file))))
            store.drop_unused_vectors()
        return count

    def drop(self, file: Path) -> None:
        """Take out one file. Unless it is an upload, it stays out until it is restored."""
        with self._writing() as store:
            if self.uploads not in file.parents:
                removals.record(store, removals.removed(store) | {file})
                with store.writing():
                    store.delete_document(file)
            else:
                store.remove([file])
            store.drop_unused_vectors()

    def restore(self, file: Path) -> None:
        with self._writing() as store:
            removals.record(store, removals.removed(store) - {file})
        for source in Sources(self.sources()).holding(str(file))[:1]:
            self.follow(source.path)

    def removed(self) -> set[Path]:
        return removals.removed(self._existing()) if self._open() else set()

    def left_out(self, source: Path) -> dict[str, list[str]]:
        return self._existing().left_out(source)

    def sources(self) -> list[Source]:
        return self._existing().sources() if self._open() else []

    def named(self, paths: Sequence[StrPath]) -> list[Path]:
        """What the index calls these paths."""
        known = Sources(self.sources() if paths else ())
        names = (self.uploads if each == self.uploads else known.named(each) for each in paths)
        return list(dict.fromkeys(names))

    def status(self) -> Status:
        """What is indexed, and what isn't and why."""
        return status_of(self._existing())

    def view(
        self,
        *,
        mode: SearchMode = "hybrid",
        within: StrPath | Iterable[StrPath] | None = None,
        source: str | Iterable[str] | None = None,
        where: Where | None = None,
    ) -> View:
        """A retriever that sees only what lies `within` these paths, is in a file that matches a
        `source` glob, and has metadata that passes `where`. An empty filter allows nothing."""
        if mode not in SEARCH_MODES:
            raise UsageError(f"the search mode is one of {', '.join(SEARCH_MODES)}, not {mode!r}")
        if not (where is None or callable(where) or isinstance(where, Mapping)):
            raise UsageError(f"where is a dict or a function of the metadata, not {where!r:.60}")
        self.check_filled()
        paths = [within] if isinstance(within, str | PathLike) else within
        roots = None if paths is None else self.named([each for each in paths if each != ""])
        store = self._existing()
        freshness = Freshness(store, lambda due: self._catch_up(due, mode), self._told)
        filters = Filters(roots, _listed(source), where)
        return View(store, self._wanted_embedder, mode, filters, freshness)

    def search(
        self,
        query: str,
        k: int = 5,
        *,
        mode: SearchMode = "hybrid",
        within: StrPath | Iterable[StrPath] | None = None,
        source: str | Iterable[str] | None = None,
        where: Where | None = None,
    ) -> list[Passage]:
        """The `k` best passages of that `view`.

        An index that is away from all its sources shows what it stored, with a warning. A question
        is never answered from that.
        """
        view = self.view(mode=mode, within=within, source=source, where=where)
        if (hits := view(query, k)) or not view.gaps():
            return hits
        if any(os.path.lexists(each.path) for each in self.sources()):
            return []
        log.warning("none of the documents is here, so this is their text as it was last read")
        return replace(view, freshness=None)(query, k)

    def __call__(self, query: str, k: int) -> list[Passage]:
        """The `k` best passages of the whole index, which makes an index a retriever."""
        return self.view()(query, k)

    def around(self, passage: Passage, k: int) -> list[Passage]:
        return self.view().around(passage, k)

    def opening(self, name: str, k: int) -> list[Passage]:
        return self.view().opening(name, k)

    def listing(self) -> list[Listed]:
        return self.view().listing()

    def tables(self, source: str) -> list[Table]:
        return self.view().tables(source)

    def cited(self, source: str, id: str) -> list[Passage]:
        return self.view().cited(source, id)

    def entries(self, within: Sequence[Path]) -> list[catalogue.Entry]:
        return catalogue.entries(self._existing(), within) if self._open() else []

    def embedder(self) -> str | None:
        """The one that made the vectors."""
        return self._existing().embedder()

    def is_empty(self) -> bool:
        return not self._open() or self._existing().is_empty()

    def count_unembedded(self) -> int:
        """How many passages `embed` has to do."""
        store, embedder = self._existing(), self._embedder()
        if embedder == "none":
            return 0
        return store.count_unembedded() if embedder == store.embedder() else store.count_passages()

    def check_filled(self) -> None:
        """Raise an error that says what to do if there is nothing to search."""
        if self.is_empty():
            raise self._empty()

    def close(self) -> None:
        if self._store:
            self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _catch_up(self, sources: Sequence[Path], mode: SearchMode) -> None:
        """Read the sources again in mid-search, and embed what is new if that is quickly done."""
        self.refresh(*sources)
        store = self._existing()
        may_embed = mode != "keyword" and self._embedder() == store.embedder()
        if may_embed and 0 < self.count_unembedded() <= WORTH_WAITING_FOR:
            with suppress(StoreError, OSError), store.lock("embedder", wait=False):
                update_vectors(store, self._embedder(), None, None)

    def _embedder(self) -> str:
        store = self._existing()
        return self._wanted_embedder or store.embedder() or store.setting(_CHOSEN) or EMBEDDER

    def _choose(self, embedder: str) -> None:
        if (store := self._existing()).setting(_CHOSEN) != embedder:
            with store.writing():
                store.set_setting(_CHOSEN, embedder)

    def _try_out(self, embedder: str) -> None:
        try:
            if embedder != "none":
                embedders.embed(
                    embedder, ["A wrong name must fail before any vector goes."], "query"
                )
        except ModelError:
            self._choose("")
            raise

    @contextmanager
    def _writing(self, wait: bool = True) -> Iterator[Store]:
        store = self._existing()
        with store.lock("writer", wait):
            removals.migrate(store)
            yield store
            store.refresh_caches()

    def _open(self, create: bool = False) -> Store | None:
        with self._opening:
            self._store = self._store or self._place.open(create)
        return self._store

    def _existing(self) -> Store:
        if not (store := self._open()):
            raise self._empty()
        return store

    def _empty(self) -> AutohopError:
        hint = "add documents with `autohop index FOLDER`"
        state = "is empty:" if self._store else "is missing: check its name, or"
        return AutohopError(f"the index {self._place} {state} {hint}")


def corpus_index(
    corpus: Path | list[Path], mode: SearchMode, embedder: str | None, ray: str | None
) -> View:
    """A search of one corpus, or of several as one, on an up-to-date index in the user's cache."""
    paths = corpus if isinstance(corpus, list) else [corpus]
    embedder = "none" if mode == "keyword" else embedder or EMBEDDER
    first, *others = (str(resolved(each)) for each in paths)
    index = Index(cache_entry("indexes", first, embedder, *others), embedder=embedder, ray=ray)
    index.add(*paths)
    return index.view(mode=mode)


def _listed(globs: str | Iterable[str] | None) -> list[str] | None:
    if globs is None:
        return None
    return [glob for glob in ([globs] if isinstance(globs, str) else globs) if glob]


def _plain(metadata: Mapping[str, Any] | None) -> dict[str, Any] | None:
    try:
        return None if metadata is None else dict(json.loads(json.dumps({**metadata})))
    except (TypeError, ValueError) as error:
        raise UsageError(f"metadata is a dict of values that JSON can hold: {error}") from error
