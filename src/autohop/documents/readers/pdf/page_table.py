"""A table as it is found on a page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from autohop.documents.readers.pdf.words import TICKS, Word
from autohop.documents.tables.cells import BLANK, SIGN, Cell

Extent = tuple[float, float]
"""From left to right."""

_BROKEN = re.compile(r"\w-$")
_LOOSE = re.compile(rf"^({SIGN}) (?=[-−(.]?\d)|(?<=[\d)]) (?=[%)]+$)")


@dataclass(frozen=True, eq=False)
class PageTable:
    """A table on a PDF's page: its words, its rows of cells and where its columns lie.

    `is_drawn` says that its cells have borders, and `is_form` that they make no columns.
    """

    words: Sequence[Word]
    rows: list[list[Cell]]
    columns: Sequence[Extent]
    is_drawn: bool = False
    is_form: bool = False


def cell_of(words: Sequence[Word], is_header: bool = False) -> Cell:
    if not words:
        return BLANK
    text = words[0].text
    for last, word in pairwise(words):
        if word.is_value and not (last.is_value or word.text in TICKS or last.text[0].isdigit()):
            text = f"{text.rstrip(':')}: {word.text}"
        else:
            is_broken = _BROKEN.search(last.text) and word.box.y < last.box.bottom
            text += ("\n" if is_broken else " ") + word.text
    return Cell(_LOOSE.sub(r"\1", text), is_header, all(w.is_bold for w in words))
