"""Keep a search from giving the text of a file that has changed or gone since it was read."""

import logging
import os
import socket
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from autohop.documents import secrets
from autohop.search.index.sources import Sources
from autohop.search.index.stamps import Stamp
from autohop.search.stores.store import Store

T = TypeVar("T")
log = logging.getLogger("autohop")


@dataclass
class Freshness:
    """Checks what a search finds against the disk. `refresh` reads sources again, if it can."""

    store: Store
    refresh: Callable[[Sequence[Path]], object]
    told: set[str]
    """The warnings that were given already."""
    gaps: dict[str, None] = field(default_factory=dict)
    """Why something that was found has been withheld."""

    def current(
        self, find: Callable[[Sequence[Path]], T], files_in: Callable[[T], Iterable[str]]
    ) -> T:
        """What `find` gives once no file in it is stale. It is told which paths to do without."""
        without: list[Path] = []
        just_read: set[str] = set()
        refreshed: set[Path] = set()
        while stale := self._stale({*files_in(found := find(without))} - just_read):
            sources = Sources(self.store.sources())
            tops = {file: each.path for file in stale for each in sources.holding(file)[-1:]}
            if due := {top for top in set(tops.values()) - refreshed if is_present(top)}:
                self.refresh(sorted(due))
                refreshed |= due
                now = self.store.stamps_of(stale)
                just_read |= {file for file in now if now[file] != stale[file]}
            else:
                absent = {_highest_absent(Path(file), tops.get(file)) for file in stale}
                without += map(self._withheld, sorted(absent))
        return found

    def _stale(self, files: Collection[str]) -> Mapping[str, str]:
        """The stamps of those that may not be quoted."""
        stamps = self.store.stamps_of(files) if files else {}
        return {
            file: stamp
            for file, stamp in stamps.items()
            if not self._is_current(Path(file), Stamp.parse(stamp))
        }

    def _is_current(self, file: Path, stamp: Stamp) -> bool:
        """Whether a file's stored text may still be quoted.

        A cluster's file that another machine read, and this one lacks, is that machine's to check.
        """
        if self.store.is_shared and stamp.host != socket.gethostname() and not _exists(file):
            return True
        # Before version 4, a folder's key files were read with the rest.
        is_suspect = not stamp.host and secrets.has_secret_name(str(file))
        if is_suspect and all(each.path != file for each in self.store.sources()):
            return False
        return stamp.describes(file)

    def _withheld(self, path: Path) -> Path:
        state = "has changed and couldn't be read again" if is_present(path) else "is missing"
        self.gaps[gap := f"{path} {state}, so it was left out"] = None
        if gap not in self.told:
            self.told.add(gap)
            log.warning("%s", gap)
        return path


def is_present(path: Path) -> bool:
    """Whether the path exists and isn't an empty folder, which is what an unmounted disk leaves."""
    try:
        with os.scandir(path) as entries:
            return any(entries)
    except OSError:
        return _exists(path)


def _exists(path: Path) -> bool:
    """Whether the path exists. Unlike `Path.exists`, it doesn't raise for a forbidden folder."""
    return os.path.exists(path)  # noqa: PTH110


def _highest_absent(path: Path, top: Path | None) -> Path:
    """The path, or the outermost folder of its source that is missing with it."""
    while top and path != top and not is_present(path.parent):
        path = path.parent
    return path
