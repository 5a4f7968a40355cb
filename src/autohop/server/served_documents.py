"""The documents that a server answers from: its paths, kept up to date, and the uploads."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from autohop.defaults import SearchMode
from autohop.errors import AutohopError
from autohop.runtime import waiting
from autohop.search.index import removals
from autohop.search.index.catalogue import Entry, Excerpt
from autohop.search.index.index import Index
from autohop.search.index.view import View
from autohop.server.access import Filters, Key, Visible
from autohop.server.keeper import Keeper, warning
from autohop.server.ledger import Ledger
from autohop.server.listing import Inventory, document_id
from autohop.server.uploads import Uploads


class Missing(AutohopError):
    """No such thing is among the documents."""


class Documents:
    """A server's documents: its `paths`, read in the background, or with none the whole index."""

    def __init__(
        self, index: Index, paths: Sequence[Path], mode: SearchMode, **globs: list[str] | None
    ) -> None:
        self.index, self._mode, self._uploads = index, mode, Uploads(index)
        self._served = [*index.named(paths), index.uploads] if paths else None
        self._leaving = Ledger(index.path, "removing")
        """Removals that wait for the index, each with its file's fingerprint."""
        self.keeper = Keeper(index, paths, mode, globs, self._tidy)
        self.keeper.start()

    def visible(self, key: Key, filters: Filters) -> Visible:
        """What a request may see. A client's `within` has to be listed, so none is looked up."""
        hidden = set(map(Path, self._leaving.read()))
        if filters.within:
            whole = self.inventory(Visible(self.index, self._served, hidden, key, Filters()))
            for path in whole.lacking(filters.within)[:1]:
                raise Missing(f"{path} is not among the documents")
        return Visible(self.index, self._served, hidden, key, filters)

    def inventory(self, visible: Visible) -> Inventory:
        return Inventory(visible, self._uploads)

    def view(self, key: Key, filters: Filters, mode: SearchMode | None = None) -> View:
        """What a request searches. While many passages wait for a vector, keywords stand in."""
        self.keeper.wait_a_little()
        while self.keeper.is_reading and self.index.is_empty():
            waiting.current().time_left()
            time.sleep(waiting.GLANCE)
        if self.index.is_empty():
            raise AutohopError("there are no documents yet: upload one, or name a folder to serve")
        visible, mode = self.visible(key, filters), mode or self._mode
        return visible.view("keyword" if mode == "hybrid" and self.keeper.lacks_vectors else mode)

    def gaps(self, key: Key, filters: Filters) -> tuple[str, ...]:
        """Why an answer that is begun now may be incomplete."""
        if self.keeper.is_starting:
            count = len(self.visible(key, filters).entries)
            return (f"the documents were still being read, with {count:,} in so far",)
        unread = self.keeper.unread
        if unread and (count := sum(map(self.visible(key, filters).holds, unread))):
            files = "file was" if count == 1 else "files were"
            return (f"{count:,} new or changed {files} still being read",)
        return ()

    def excerpt(self, visible: Visible, source: str, id: str, quote: str) -> Excerpt:
        is_in_reach = visible.reaches(source) and Path(source) not in visible.hidden
        found = None
        if is_in_reach and not self.index.is_empty():
            found = self.index.view(within=Path(source)).excerpt(source, id, quote)
        if found and found.passage.source == source and visible.is_named(source):
            passages = [each for each in found.passages if visible.passes(source, each.metadata)]
            if found.passage in passages:
                return replace(found, passages=passages)
        raise Missing("that passage is no longer in the index")

    def original(self, visible: Visible, id: str) -> Path:
        """The file of an indexed document that the caller may see whole, as it was when read."""
        for entry in visible.entries:
            if entry.passages and document_id(entry.source) == id and visible.holds(entry.source):
                view = self.index.view(mode="keyword", within=[entry.source])
                if view.following(entry.source, None, 1) and Path(entry.source).is_file():
                    return Path(entry.source)
        raise Missing("that document isn't in the index")

    def upload(self, key: Key, folder: str, name: str, content: BinaryIO, again: bool) -> Entry:
        with self.keeper.changing:
            self._finish_removals()
            path = self._uploads.store(f"{key.folder}/{folder}", name, content, again)
            [entry] = self.index.entries([path])
        self.keeper.embed_or_defer()
        return entry

    def remove(self, visible: Visible, source: str) -> None:
        """Hide a document at once. An upload is deleted, and another file leaves the index."""
        if source not in (each.source for each in visible.entries) or not visible.holds(source):
            raise Missing("that document isn't in the index")
        with self._leaving.changing() as leaving:
            leaving[source] = removals.fingerprint(Path(source))
        if not self.keeper.changing.acquire(blocking=False):
            return self.keeper.wake()
        try:
            self._finish_removals()
        finally:
            self.keeper.changing.release()

    def restore(self, visible: Visible, source: str) -> None:
        if source not in (each.source for each in self.inventory(visible).removed()):
            raise Missing("that document isn't among the removed")
        with self.keeper.changing:
            self._finish_removals()
            self.index.restore(Path(source))
        self.keeper.embed_or_defer()

    def close(self) -> None:
        self.keeper.close()
        with self.keeper.changing, warning():
            self._finish_removals()

    def _tidy(self) -> None:
        with warning():
            self._uploads.recover()
        self._finish_removals()

    def _finish_removals(self) -> None:
        for source, fingerprint in self._leaving.read().items():
            if (path := Path(source)) in self._uploads:
                self._uploads.delete(path)
            else:
                self._keep_out(path)
                if fingerprint and not path.exists():
                    for _, new in removals.moves({path: fingerprint}, self.index.sources()):
                        if not self.index.entries([new]):
                            self._keep_out(new)
            with self._leaving.changing() as leaving:
                leaving.pop(source, None)

    def _keep_out(self, file: Path) -> None:
        if self.index.uploads in file.parents and not self.index.is_empty():
            # The index takes any file there for an upload, of which it keeps no record.
            with (store := self.index.view().store).lock("writer"):
                removals.record(store, self.index.removed() | {file})
        self.index.drop(file)
