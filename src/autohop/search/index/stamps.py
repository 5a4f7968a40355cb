"""What a file was like when it was read, by which to tell whether it has changed."""

import hashlib
import json
import socket
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from functools import lru_cache
from pathlib import Path

from autohop.documents import limits


@dataclass(frozen=True)
class Stamp:
    """A file's size and times, in nanoseconds, and how it was read. Equal ones spare a reading.

    `changed` is the last change of any kind, since a copy can keep another file's `modified`.
    A corpus file goes by `size` and `modified` alone, since it is dear to read again.
    """

    size: int = -1
    modified: int = 0
    changed: int = 0
    reading: str = ""
    digest: str = field(default="", compare=False)
    host: str = field(default="", compare=False)

    @staticmethod
    def of(file: Path, reading: str = "") -> "Stamp":
        with suppress(OSError):  # Its reader will say what is wrong.
            status = file.stat()
            times = status.st_mtime_ns, status.st_ctime_ns
            return Stamp(status.st_size, *times, reading, host=socket.gethostname())
        return Stamp(reading=reading)

    @staticmethod
    def parse(text: str) -> "Stamp":
        """The stamp that a stored text stands for.

        Indexes before version 4 had the numbers between colons.
        """
        if text.startswith("{"):
            return Stamp(**json.loads(text))
        numbers = [int(each) for each in text.split(":")[:3] if each.lstrip("-").isdigit()]
        size, modified, changed = (*numbers, 0, 0)[:3] if numbers else (-1, 0, 0)
        return Stamp(size, modified, changed)

    def __str__(self) -> str:
        return json.dumps(asdict(self))

    @property
    def day(self) -> date | None:
        """When the file was last edited."""
        return date.fromtimestamp(max(self.modified, 0) / 1e9) if self.size >= 0 else None

    def with_digest(self, file: Path) -> "Stamp":
        """The stamp with a digest of the file, unless that has changed since the stamp was made."""
        digest = _digest(file, now := Stamp.of(file))
        is_same = now == Stamp.of(file) == replace(self, reading="")
        return replace(self, digest=digest) if is_same else self

    def describes(self, file: Path) -> bool:
        """Whether the file is there and has the same bytes, though it may have been copied."""
        now = Stamp.of(file)
        if now.size < 0 or self.size not in (-1, now.size):
            return False
        is_untouched = self.modified == now.modified and self.changed in (0, now.changed)
        if self.size < 0 or is_untouched:  # A corpus file has no stamp while it is being read.
            return True
        return self.digest == _digest(file, now) if self.digest else self.modified == now.modified


@lru_cache(maxsize=1024)
def _digest(file: Path, stamp: Stamp) -> str:
    with suppress(OSError):
        if stamp.size <= limits.FILE_BYTES:
            with file.open("rb") as content:
                return hashlib.file_digest(content, "sha256").hexdigest()[:32]
    return ""
