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
from autohop.server.access import OWNER
from autohop.server.ledger import Ledger
from autohop.text import clean, one_line, printable

_NAME_BYTES = 255
_ARRIVING = ".autohop-arriving-"
"""What a folder for a file on its way begins with."""


class Uploads:
    """Stores and removes uploaded files.

    The folder may hold its owner's files too, so only those in the ledger are ever changed.
    """

    def __init__(self, index: Index) -> None:
        self._index, self.folder = index, index.uploads
        self._ledger = Ledger(index.path, "uploads")

    def __contains__(self, path: Path) -> bool:
        return path in self.files()

    def files(self) -> set[Path]:
        if self._ledger.exists():
            return {self.folder / name for name in self._ledger.read()}
        # Before there was a ledger, the index's sources were the only record.
        return set(filter(None, (self._place(each.path) for each in self._index.sources())))

    def store(self, folder: str, name: str, content: BinaryIO, may_replace: bool) -> Path:
        """Keep and index a file. If anything fails, the old version stands."""
        path = self.folder.joinpath(*map(_plain, [*filter(None, folder.split("/")), name]))
        if path.suffix.lower() not in READERS:
            raise Unreadable(f"{name}: {UNKNOWN}; it reads {' '.join(READERS)}")
        if path.is_dir() or any(each.is_file() for each in path.parents):
            raise UsageError(f"{name}: an uploaded file and a folder can't have the same name")
        if (is_there := path.exists()) and path not in self:
            raise UsageError(f"{name}: a file that is no upload has its place, so rename this")
        self._index.path.mkdir(0o700, parents=True, exist_ok=True)
        self.folder.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=_ARRIVING, dir=self.folder) as waiting:
            with (arrived := Path(waiting, name)).open("wb") as file:
                shutil.copyfileobj(content, file)
            if not arrived.stat().st_size:
                raise Unreadable(f"{name}: it is empty")
            if not is_there or not any(each.passages for each in self._index.entries([path])):
                self._add_new(arrived, path)
            elif not filecmp.cmp(arrived, path, shallow=False):
                if not may_replace:
                    raise AutohopError(
                        f"another {name} is already there: replace it, or rename this"
                    )
                self._replace(arrived, path)
        return path

    def delete(self, path: Path) -> None:
        path.unlink(missing_ok=True)
        for folder in path.parents:
            if self.folder in folder.parents and folder.is_dir() and not any(folder.iterdir()):
                folder.rmdir()
        if any(each.path == path for each in self._index.sources()):
            self._index.drop(path)
        self._record(self.files() - {path})

    def recover(self) -> None:
        """Index what a kill left half done, and what came along when the index's folder moved."""
        for waiting in self.folder.glob(f"{_ARRIVING}*/"):
            shutil.rmtree(waiting, ignore_errors=True)
        if not (files := set(filter(Path.is_file, self.files()))):
            return
        sources = {each.path: each for each in self._index.sources()}
        for old in sources.values():
            if (new := self._place(old.path)) and new in files and new != old.path:
                with suppress(AutohopError):  # It is named as skipped below.
                    self._index.add(new, embed=False, metadata=old.metadata)
                    self._index.remove(old.path)
        for path in filter(self._metadata, files - sources.keys()):
            with suppress(AutohopError):
                self._add(path)
        self._index.follow(*files)

    def _add_new(self, arrived: Path, path: Path) -> None:
        self._record(self.files() | {path})
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            arrived.replace(path)
            self._add(path)
        except (AutohopError, OSError):
            self.delete(path)
            raise

    def _replace(self, arrived: Path, path: Path) -> None:
        for reading in read_all([arrived], 1):
            if not reading.passages:
                raise Unreadable(f"{path.name}: {reading.problem or 'it is empty'}")
        shutil.copy2(path, old := arrived.with_name(".old"))
        arrived.replace(path)
        try:
            self._add(path)
        except BaseException:
            old.replace(path)
            with suppress(AutohopError, OSError):  # The next pass tries again.
                self._add(path)
            raise

    def _record(self, files: set[Path]) -> None:
        with self._ledger.changing() as entries:
            entries.clear()
            entries |= dict.fromkeys(sorted(f.relative_to(self.folder).as_posix() for f in files))

    def _place(self, path: Path) -> Path | None:
        """Where a source is now, if it was an upload of this index's, here or in another folder."""
        for home in path.parents if path.suffix.lower() in READERS else ():
            if home == self.folder:
                return path
            if home.name == self.folder.name and (
                not path.exists() or home.with_name(FILE_NAME).exists()
            ):
                return self.folder / path.relative_to(home)
        return None

    def _metadata(self, path: Path) -> dict[str, str] | None:
        top, *below = path.relative_to(self.folder).parts
        return {OWNER: top[1:]} if below and top.startswith("@") else None

    def _add(self, path: Path) -> None:
        try:
            self._index.add(path, embed=False, metadata=self._metadata(path))
        except AutohopError as error:
            kind = Unreadable if type(error) is AutohopError else type(error)
            raise kind(str(error).replace(str(path), path.name)) from error
        if not any(each.passages for each in self._index.entries([path])):
            raise Unreadable(f"{path.name}: it is empty")


def _plain(name: str) -> str:
    is_plain = Path(name).name == name == printable(clean(name)) and not set(name) & set("\\\n\t")
    if not is_plain or name.startswith(".") or len(name.encode()) > _NAME_BYTES:
        raise UsageError(
            f"{one_line(name)[:80]!r} is not a plain file name: it can't have a folder, a leading "
            f"dot, a control code or more than {_NAME_BYTES} bytes"
        )
    return name
