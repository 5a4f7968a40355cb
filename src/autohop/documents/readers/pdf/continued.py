"""What a page's end, a column's end or a float has parted: tables, sentences and captions."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from autohop.documents.readers.pdf.lines import Line
from autohop.documents.readers.pdf.page_table import PageTable
from autohop.documents.readers.pdf.paragraphs import ENDED, ITEM
from autohop.documents.readers.pdf.words import CAPTION, HYPHEN, around
from autohop.documents.tables import headers
from autohop.documents.tables.cells import BLANK, Row
from autohop.text import sentences

_CONTINUED = re.compile(r"\bcont(?:inued|'?d|\.)|\bcon\.", re.IGNORECASE)
_UNFINISHED = re.compile(rf"(?:[^\W\d]|[,{HYPHEN}-])$")
_CODE = re.compile(r"\w\w+[:.(]\S\S")
"""The start of a link or of a program's line, whose small letter says nothing."""
_NOTES_BELOW = 3
_PROSE_CHARS = 40
_FARTHEST = 40
"""So many notes, captions and labels of a figure may stand in the middle of a sentence."""


@dataclass
class _Place:
    """Where a paragraph is. `is_passed` says that a heading or more text has come since."""

    page: list[Line]
    at: int
    count: int
    is_passed: bool = False


def join_tables(
    pages: Sequence[Sequence[Line]], rows: dict[Line, list[Row]], headings: Container[Line]
) -> None:
    """Move the rows of a table that runs over a page's end to where it begins."""
    for page, following in reversed(list(pairwise(pages))):
        ends = [line for line in page[-1 - _NOTES_BELOW :] if line.table or line in headings]
        before = {line.text for line in page}
        starts = (
            line
            for line in following
            if line.table or not (_CONTINUED.search(line.text) or line.text in before)
        )
        start = next(starts, None)
        if not (ends and start and (first := ends[-1].table) and (second := start.table)):
            continue
        above, below = rows[ends[-1]], _fitted(rows[start], second, first)
        repeated = len(list(takewhile(bool, map(_are_equal, above, below))))
        if not (rest := below[repeated:]) or any(cell.is_header for cell in rest[0].cells):
            continue
        if not headers.begins_a_table(rest[: headers.SAMPLE]):
            if second.is_drawn and _is_rest(above[-1], rest[0]):
                above[-1] = _whole(above[-1], rest.pop(0))
            above += rest
            rows[start].clear()


def _is_rest(last: Row, row: Row) -> bool:
    """Whether a row is only the end of the one that the page's foot has cut."""
    pairs = [(a, b) for a, b in zip(last.cells, row.cells, strict=True) if b.text]
    goes_on = any(b.text[0].islower() and not ENDED.search(a.text) for a, b in pairs)
    has_less = len(row.filled) < len(last.filled) and all(a.kind == "text" for a, _ in pairs)
    return goes_on and has_less and (not row.cells[0].text or row.cells[0].text[0].islower())


def _whole(start: Row, end: Row) -> Row:
    rests = {a: b.text for a, b in zip(start.cells, end.cells, strict=True) if b.text}
    longer = {cell: replace(cell, text=f"{cell.text} {text}") for cell, text in rests.items()}
    return replace(start, cells=[longer.get(cell, cell) for cell in start.cells])


def _fitted(rows: list[Row], table: PageTable, model: PageTable) -> list[Row]:
    """A table's rows in the columns of another, or none if they don't fit those."""
    if len(table.columns) == len(model.columns):
        pairs = zip(model.columns, table.columns, strict=True)
        are_alike = all(abs(b - a - (d - c)) < 0.2 * (b - a) for (a, b), (c, d) in pairs)
        return rows if are_alike or not (table.is_drawn and model.is_drawn) else []
    # A column that is empty on this page doesn't show.
    own = [
        [i for i, (c, d) in enumerate(table.columns) if a < d and c < b] for a, b in model.columns
    ]
    if [i for each in own for i in each] != list(range(len(table.columns))) or any(
        each[1:] for each in own
    ):
        return []
    return [replace(row, cells=[row.cells[at[0]] if at else BLANK for at in own]) for row in rows]


def _are_equal(a: Row, b: Row) -> bool:
    is_label = a.is_marked or all(cell.kind != "number" for cell in a.cells)
    return a.texts == b.texts and is_label


def is_caption(line: Line) -> bool:
    """Whether a paragraph is a table's caption."""
    return not line.table and bool((found := CAPTION.match(line.text)) and found["table"])


def lift_captions(page: list[Line]) -> None:
    """Put each table's caption just above it, in one piece with the note in brackets under it."""
    for at in reversed(range(len(page) - 2)):
        caption, note, *rest = page[at : at + 3]
        if (
            is_caption(caption)
            and note.text[0] == "("
            and not note.table
            and rest
            and rest[0].table
        ):
            text, box = f"{caption.text} {note.text}", around([caption.box, note.box])
            page[at : at + 2] = [replace(caption, text=text, box=box)]
    taken: set[Line] = set()
    for at, (table, below) in enumerate(pairwise(list(page))):
        if not table.table:
            continue
        own = [line for line in page[max(at - 2, 0) : at] if is_caption(line) and line not in taken]
        gap = table.box.bottom - below.box.top
        is_nearer = not own or own[-1].box.bottom - table.box.top > gap + 3 * below.size
        if is_caption(below) and is_nearer and abs(gap) < 4 * below.size:
            page[at : at + 2] = below, table
            taken.add(below)
        else:
            taken.update(own)


def join_sentences(pages: Sequence[list[Line]], headings: Container[Line]) -> None:
    """Move the rest of a sentence to where it begins, past the floats and notes between."""
    unfinished: dict[float, _Place] = {}
    places = [(page, at) for page in pages for at in range(len(page))]
    for count, (page, at) in enumerate(places):
        line, here = page[at], _Place(page, at, count)
        if line.table or CAPTION.match(line.text):
            continue
        for each in unfinished.values() if line in headings else ():
            each.is_passed = True
        is_long = len(line.text) > _PROSE_CHARS and line not in headings
        if (start := unfinished.get(line.size)) and count - start.count < _FARTHEST:
            above = start.page[start.at]
            is_under = start.page is page and line.box.top < above.box.y
            is_next = not start.is_passed and not is_under and len(above.text) > 3 * _PROSE_CHARS
            is_text = not (line in headings or ITEM.match(line.text) or _CODE.match(line.text))
            is_rest = line.text[:2].islower() or (is_next and not ITEM.match(above.text))
            if is_text and is_rest and (is_long or ENDED.search(line.text)):
                is_beside = start.page is page and start.at == at - 1
                cut = len(line.text) if is_beside else sentences(line.text)[0][1]
                gap = "\n" if above.text[-1] in f"-{HYPHEN}" else " "
                start.page[start.at] = replace(above, text=above.text + gap + line.text[:cut])
                page[at] = replace(line, text=line.text[cut:].lstrip())
                here = here if page[at].text else _Place(start.page, start.at, count)
                del unfinished[line.size]
            elif is_under and is_long:
                del unfinished[line.size]
            else:
                start.is_passed |= is_long
        if is_long and _UNFINISHED.search(line.text[-2:]):
            unfinished[line.size] = here
