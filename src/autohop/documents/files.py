"""Bytes to text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import charset_normalizer

from autohop.documents import limits
from autohop.errors import AutohopError, Unreadable
from autohop.text import clean


def read_text(path: Path) -> str:
    with naming(path):
        limits.check_size(path.stat().st_size, limits.TEXT_BYTES)
        return decode(path.read_bytes())


def decode(data: bytes, declared: str | None = None) -> str:
    """UTF-8, UTF-16, Windows-1252 or what the file declares, with plain line ends."""
    encodings = ["utf_8", "utf_16", "cp1252", *filter(None, [declared])]
    text = charset_normalizer.from_bytes(data, cp_isolation=encodings).best()
    if text is None:
        raise Unreadable("not text in UTF-8, UTF-16 or Windows-1252")
    return re.sub(r"\r\n?", "\n", clean(str(text)))


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise AutohopError(f"{path}: {error}") from error
