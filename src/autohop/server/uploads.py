"""The files that people upload. Each is a source of its own, so no folder's rules can hide it."""

import filecmp
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from autohop.documents.folders import UNKNOWN
from autohop.documents.formats import READERS
from autohop.documents.workers import read_all
from autohop.errors import AutohopError, Unreadable, UsageError
from autohop.search.index.index import Index
from autohop.search.stores.sqlite.store import FILE_NAME
from autohop.text import clean, one_line, printable

_NAME_BYTES = 255
_ARRIVING = "."
"""What a folder for a file on its way begins with, and an upload's name can't."""


class Uploads:
    def __init__(self, index: Index) -> None:
        self._index, self.folder = index, index.uploads

    def __contains__(self, path: Path) -> bool:
        return self.folder in path.parents

    def store(self, folder: str, name: str, content: BinaryIO, may_replace: bool) -> Path:
        """The old version stands until the new one has been read."""
        path = self.folder.joinpath(*map(_plain, [*filter(None, folder.split("/")), name]))
        if path.suffix.lower() not in READERS:
            raise Unreadable(f"{name}: {UNKNOWN}; it reads {' '.join(READERS)}")
        if path.is_dir() or any(each.is_file() for each in path.parents):
            raise UsageError(f"{name}: an uploaded file and a folder can't have the same name")
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=_ARRIVING, dir=self.folder) as waiting:
            with (arrived := Path(waiting, name)).open("wb") as file:
                shutil.copyfileobj(content, file)
            if not arrived.stat().st_size:
                raise Unreadable(f"{name}: it is empty")
            is_taken = path.exists() and any(e.passages for e in self._index.entries([path]))
            if is_taken and filecmp.cmp(arrived, path, shallow=False):
                return path
            if is_taken and not may_replace:
                raise AutohopError(f"another {name} is already there: replace it, or rename this")
            for reading in read_all([arrived] if is_taken else [], 1):
                if not reading.passages:
                    raise Unreadable(f"{name}: {reading.problem or 'it is empty'}")
            path.parent.mkdir(parents=True, exist_ok=True)
            arrived.replace(path)
        try:
            self._add(path)
        except AutohopError:
            if not is_taken:
                self.delete(path)
            raise
        return path

    def delete(self, path: Path) -> None:
        path.unlink(missing_ok=True)
        for folder in path.parents:
            if folder in self and folder.is_dir() and not any(folder.iterdir()):
                folder.rmdir()
        self._index.drop(path)

    def recover(self) -> None:
        """Index what a kill left half done, and what came along when the index's folder moved."""
        for waiting in self.folder.glob(f"{_ARRIVING}*/"):
            shutil.rmtree(waiting, ignore_errors=True)
        files = {each for each in self.folder.rglob("*") if each.suffix.lower() in READERS}
        if not (files := set(filter(Path.is_file, files))):
            return
        for old in self._index.sources():
            new = self._new_place(old.path)
            if new and new in files and old.path not in self:
                with suppress(AutohopError):  # It is named as skipped below.
                    self._index.add(new, embed=False, metadata=old.metadata)
                    self._index.remove(old.path)
        self._index.follow(*files)

    def _new_place(self, path: Path) -> Path | None:
        """Where it would be now, if it was an upload of this index's in another folder."""
        for home in path.parents:
            if home.name == self.folder.name and (
                not path.exists() or home.with_name(FILE_NAME).exists()
            ):
                return self.folder / path.relative_to(home)
        return None

    def _add(self, path: Path) -> None:
        try:
            self._index.add(path, embed=False)
        except AutohopError as error:
            kind = Unreadable if type(error) is AutohopError else type(error)
            raise kind(str(error).replace(str(path), path.name)) from error
        if not any(each.passages for each in self._index.entries([path])):
            raise Unreadable(f"{path.name}: it is empty")


def _plain(name: str) -> str:
    is_plain = Path(name).name == name == printable(clean(name)) and not set(name) & set("\\\n\t")
    if not is_plain or name.startswith(_ARRIVING) or len(name.encode()) > _NAME_BYTES:
        raise UsageError(
            f"{one_line(name)[:80]!r} is not a plain file name: it can't have a folder, a leading "
            f"dot, a control code or more than {_NAME_BYTES} bytes"
        )
    return name
