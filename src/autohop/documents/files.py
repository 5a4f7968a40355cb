"""Bytes to text."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autohop.documents import limits
from autohop.errors import AutohopError, Unreadable
from autohop.text import clean

# A short Windows-1252 text with "£" or "€" passes for one of DOS's code pages. A declaration of
# UTF-16 that could be read as ASCII is false, and the real thing has a byte order mark.
_IMPLAUSIBLE = ["utf-16", *(f"cp{page}" for page in range(437, 870))]
# Mail programs and browsers name a charset and then use its larger successor.
_SUCCESSORS = {
    "iso-8859-1": "windows-1252",
    "iso-8859-8-i": "iso-8859-8",
    "iso-8859-9": "windows-1254",
    "iso-2022-jp": "iso2022_jp_ext",
    "big5": "cp950",
    **dict.fromkeys(["gb2312", "gbk", "x-gbk"], "gb18030"),
    **dict.fromkeys(["euc-kr", "ks_c_5601-1987"], "cp949"),
    **dict.fromkeys(["shift_jis", "x-sjis", "windows-31j"], "cp932"),
    **dict.fromkeys(["tis-620", "windows-874"], "cp874"),
}
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # It warns of empty files.


def read_text(path: Path) -> str:
    with naming(path):
        limits.check_size(path.stat().st_size, limits.TEXT_BYTES)
        return decode(path.read_bytes())


def decode(data: bytes, declared: str | None = None) -> str:
    """By its byte order mark, as `declared`, as UTF-8 or else as detected, with plain line ends."""
    from bs4.dammit import UnicodeDammit  # Slow to import, and asking seldom reads a file.

    first = [_SUCCESSORS.get(declared, declared), "utf-8"] if declared else ["utf-8"]
    unlikely = [name for name in _IMPLAUSIBLE if name != declared or name == "utf-16"]
    read = UnicodeDammit(data, user_encodings=first, exclude_encodings=unlikely)
    if read.unicode_markup and read.contains_replacement_characters:
        raise Unreadable("not text in any known encoding")
    return re.sub(r"\r\n?", "\n", clean(read.unicode_markup or ""))


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise AutohopError(f"{path}: {error}") from error
