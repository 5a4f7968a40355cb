"""The documents that a server answers from: its paths, kept up to date, and the uploads."""

import filecmp
import logging
import shutil
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from autohop.defaults import WORTH_WAITING_FOR, SearchMode
from autohop.documents.folders import UNKNOWN
from autohop.documents.formats import READERS
from autohop.errors import AutohopError, Unreadable, UsageError
from autohop.search.index.catalogue import Entry, Excerpt
from autohop.search.index.index import Index
from autohop.search.index.view import View, Where
from autohop.text import clean, one_line, printable

RESCAN_SECONDS = 30
_NAME_BYTES = 255


class Missing(AutohopError):
    """No such thing is among the documents."""


class Documents:
    """With no `paths`, it holds the whole index."""

    def __init__(self, index: Index, paths: Sequence[Path], mode: SearchMode) -> None:
        self._index, self._mode = index, mode
        self._paths = [path.expanduser().resolve() for path in paths]
        self.uploads = index.path.resolve() / "uploads"
        self._within = (*self._paths, self.uploads) if paths else ()
        self._changing = threading.Lock()
        self._behind, self._closing, self._woken = (threading.Event() for _ in range(3))
        self._embed_or_defer()
        if not index.is_empty() and not self._behind.is_set():
            index.search("The first search loads the embedder.", mode=mode, within=self._within)
        self._keeper = threading.Thread(target=self._keep_up, name="keeper")
        self._keeper.start()

    def view(
        self, mode: SearchMode | None, source: Sequence[str] | None, where: Where | None
    ) -> View:
        """While many passages wait for a vector, keywords stand in for a hybrid search."""
        if self._index.is_empty():
            raise AutohopError("there are no documents yet: upload one, or name a folder to serve")
        mode = mode or self._mode
        mode = "keyword" if mode == "hybrid" and self._behind.is_set() else mode
        source = () if source is None else source
        return self._index.view(mode=mode, within=self._within, source=source, where=where)

    def unembedded(self) -> int:
        return self._index.count_unembedded() if self._behind.is_set() else 0

    def entries(self) -> list[Entry]:
        return self._index.entries(self._within)

    def entry(self, source: str) -> Entry:
        for entry in self.entries():
            if entry.source == source:
                return entry
        raise Missing("that document isn't in the index")

    def excerpt(self, source: str, id: str) -> Excerpt:
        if found := self._index.excerpt(source, id, self._within):
            return found
        raise Missing("that passage is no longer in the index")

    def upload(self, name: str, content: BinaryIO) -> Entry:
        """Each upload is a source of its own, so that no folder's rules can hide it."""
        path = self.uploads / _checked(name)
        self.uploads.mkdir(parents=True, exist_ok=True)
        with self._changing, tempfile.TemporaryDirectory(prefix=".", dir=self.uploads) as folder:
            with (arrived := Path(folder, "upload")).open("wb") as file:
                shutil.copyfileobj(content, file)
            if is_new := not path.exists():
                arrived.rename(path)
            elif not filecmp.cmp(arrived, path, shallow=False):
                raise AutohopError(f"another {name} is already there: remove it, or rename this")
            try:
                self._index.add(path, embed=False)
            except AutohopError as error:
                if is_new:
                    path.unlink()
                raise Unreadable(str(error).replace(str(path), name)) from error
            entry = self.entry(str(path))
        self._embed_or_defer()
        return entry

    def remove(self, source: str) -> None:
        """An upload is deleted. Any other file only leaves the index."""
        with self._changing:
            path = Path(self.entry(source).source)
            if path.parent == self.uploads:
                path.unlink(missing_ok=True)
            self._paths = [each for each in self._paths if each != path]
            self._index.drop(path)

    def close(self) -> None:
        self._closing.set()
        self._woken.set()
        self._keeper.join()

    def _embed_or_defer(self) -> None:
        if self._mode == "keyword" or self._index.is_empty():
            return
        if self._behind.is_set() or self._index.count_unembedded() > WORTH_WAITING_FOR:
            self._behind.set()
            self._woken.set()
        else:
            self._index.embed(self._closing)

    def _keep_up(self) -> None:
        """Embed what was deferred, and look for changed files now and then."""
        while not self._closing.is_set():
            if not self._woken.wait(RESCAN_SECONDS):
                self._rescan()
            self._woken.clear()
            if self._behind.is_set():
                with _warning():
                    self._index.embed(self._closing)
                    if not self._woken.is_set():
                        self._behind.clear()

    def _rescan(self) -> None:
        with self._changing:
            for path in self._paths:
                with _warning():
                    self._index.add(path, embed=False)
        with _warning():
            self._embed_or_defer()


@contextmanager
def _warning() -> Iterator[None]:
    try:
        yield
    except (AutohopError, OSError) as error:
        logging.getLogger("autohop").warning("%s", error)


def _checked(name: str) -> str:
    is_plain = Path(name).name == name == printable(clean(name)) and not set(name) & set("\\\n\t")
    if not is_plain or name.startswith(".") or len(name.encode()) > _NAME_BYTES:
        raise UsageError(
            f"{one_line(name)[:80]!r} is not a plain file name: it can't have a folder, a leading "
            f"dot, a control code or more than {_NAME_BYTES} bytes"
        )
    if Path(name).suffix.lower() not in READERS:
        raise Unreadable(f"{name}: {UNKNOWN}; it reads {' '.join(READERS)}")
    return name
