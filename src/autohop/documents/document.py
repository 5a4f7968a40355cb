"""A file's extracted text, and the blocks from which readers build it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from textwrap import shorten

from autohop.documents.tables.cells import Cell
from autohop.documents.tables.table import Frame, Record

PASSAGE_CHARS = 700
"""About 110 words: three passages and a question fit the built-in model's 512 tokens."""
HEADING_CHARS = 70
CAPTION_LEVEL = 2000
"""Of the heading that a table's caption makes: below any other."""


@dataclass(frozen=True)
class Section:
    """A stretch of the text under one path of headings. With no `place`, its lines are cited."""

    headings: tuple[str, ...]
    start: int
    end: int
    place: str | None = None
    line: int = 1
    """The line of the file on which it starts."""


@dataclass(frozen=True)
class Document:
    """A file's extracted text, with its sections.

    `gaps` name the parts that couldn't be read. An empty `title` stands for the file's name.
    """

    title: str
    text: str
    sections: tuple[Section, ...]
    gaps: tuple[str, ...] = ()
    records: tuple[Record, ...] = ()


@dataclass(frozen=True)
class Title:
    text: str


@dataclass(frozen=True)
class Heading:
    """A heading, which ends every section of its level or a deeper one.

    With no text, it begins no new one.
    """

    level: int
    text: str
    place: str = ""
    line: int = 0
    is_file: bool = False
    """It names an attachment, and so stays with passages however many headings lie between."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    place: str = ""
    subject: str = ""
    """Set for a row of a table, and repeated with each part of one that has to be cut.

    A row is a passage by itself, since a small reader mixes up rows that it sees side by side.
    """
    line: int = 0
    """Where it starts in the file, if it is to be cited by its lines."""
    is_item: bool = False
    """Set for an item of a list, which stays with the paragraph that introduces the list."""
    lead_in: str = ""
    """That paragraph's last sentence, for the items of a long list that don't fit beside it."""
    columns: tuple[str, ...] = ()
    """Set for a row of a table that has a header, with the row's `cells`."""
    cells: tuple[str, ...] = ()
    frame: Frame | None = None
    """Set for all that a table holds."""
    originals: tuple[Cell, ...] = ()
    """A row's cells with all that the file says of them."""


@dataclass(frozen=True)
class Gap:
    text: str


Block = Title | Heading | Paragraph | Gap | None
"""None says only that the reader is still at work."""


def table_row(header: Sequence[str], cells: Sequence[str], place: str = "") -> Paragraph:
    """Each cell after its column's name, so that the row makes sense by itself."""
    pairs = [(name, cell) for name, cell in zip_longest(header, cells, fillvalue="") if cell]
    fields = [f"{name.rstrip(':')}: {cell}" if name else cell for name, cell in pairs]
    subject = pairs[0][1] if len(pairs) > 1 else ""
    return Paragraph("; ".join(fields), place, subject, columns=tuple(header), cells=tuple(cells))


def shortened(text: str, chars: int = HEADING_CHARS) -> str:
    """The text, cut to at most `chars` characters, between words if possible.

    What is repeated with many passages has to be short, or an index would outgrow its text.
    """
    if len(text) <= chars:
        return text
    return shorten(text[: 2 * chars], chars, placeholder="") or text[:chars]
