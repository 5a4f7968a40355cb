"""Bytes to text."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bs4.dammit import UnicodeDammit

from autohop.documents import limits
from autohop.errors import AutohopError, Unreadable
from autohop.text import clean

# A short Windows-1252 text with "£" or "€" passes for one of DOS's code pages. A declaration of
# UTF-16 that could be read as ASCII is false, and the real thing has a byte order mark.
_IMPLAUSIBLE = ["utf-16", *(f"cp{page}" for page in range(437, 870))]
_AS_BROWSERS_READ = {"iso-8859-1": "windows-1252"}
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # It warns of empty files.


def read_text(path: Path) -> str:
    with naming(path):
        limits.check_size(path.stat().st_size, limits.TEXT_BYTES)
        return decode(path.read_bytes())


def decode(data: bytes, declared: str | None = None) -> str:
    """By its byte order mark, as `declared`, as UTF-8 or else as detected, with plain line ends."""
    first = [_AS_BROWSERS_READ.get(declared, declared), "utf-8"] if declared else ["utf-8"]
    read = UnicodeDammit(data, user_encodings=first, exclude_encodings=_IMPLAUSIBLE)
    if read.unicode_markup and read.contains_replacement_characters:
        raise Unreadable("not text in any known encoding")
    return re.sub(r"\r\n?", "\n", clean(read.unicode_markup or ""))


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise AutohopError(f"{path}: {error}") from error
