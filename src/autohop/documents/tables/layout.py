"""Where one table of a sheet ends and the next begins, below it or beside it."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from autohop.documents.tables import headers
from autohop.documents.tables.captions import is_note
from autohop.documents.tables.cells import BLANK, Cell, Row
from autohop.documents.tables.columns import UNKNOWN
from autohop.documents.tables.letterhead import letterhead

Cells = Mapping[int, Sequence[Cell]]
"""The rows that have any text, by their numbers."""
_UNDER_A_TITLE = 7
"""How many rows show whether a title has a header under it. More might reach the next one."""


class Text(NamedTuple):
    """What stands outside the tables, with its first and last rows."""

    text: str
    first: int
    last: int


def parted(cells: Cells, unseen: Container[int] = ()) -> Iterator[Cells | Text]:
    """A sheet's letterhead, its tables and their remarks. `unseen` rows are absent, not empty."""
    text, height = letterhead([*block.values()] for _, block in _blocks(cells, unseen))
    if text:
        yield Text(text, min(cells), [*cells][height - 1])
        cells = dict(islice(cells.items(), height, None))
    for table, remarks in _below_each_other(cells, unseen) if cells else ():
        yield from (part for side in _side_by_side(table) for part in _under_titles(side))
        for number, row in remarks.items():
            yield Text(Row(row).filled[0].text, number, number)


def _blocks(cells: Cells, unseen: Container[int]) -> Iterator[tuple[int, Cells]]:
    """Each run of rows, after the count of empty rows above it."""
    block: dict[int, Sequence[Cell]] = {}
    last = above = 0
    for number, row in cells.items():
        if (empty := sum(n not in unseen for n in range(last + 1, number))) and block:
            yield above, block
            block, above = {}, empty
        block[number], last = row, number
    if block:
        yield above, block


def _below_each_other(cells: Cells, unseen: Container[int]) -> Iterator[tuple[Cells, Cells]]:
    """Each table with the remarks below it.

    After an empty row, rows with a header or other columns begin a table, with their title.
    """
    table: dict[int, Sequence[Cell]] = {}
    titles: dict[int, Sequence[Cell]] = {}
    used: set[int] = set()
    for empty, block in _blocks(cells, unseen):
        top = sample(block)
        wide = [row for row in top if len(row.filled) > 1]
        if not wide:
            titles |= block
            continue
        own = {i for row in wide for i, text in enumerate(row.texts) if text}
        is_other = len(wide) > 1 and len(table) > 1 and (not own <= used or _is_titled(top))
        is_apart = empty > 1 or bool(titles) or wide[0] is not top[0]
        rows = {**titles, **block}
        if used and wide[1:] and (is_other or _begins(top, sample(table), is_apart)):
            notes = [*takewhile(_is_remark, rows.items())]
            yield table, {number: rows.pop(number) for number, _ in notes}
            table, used = {}, set()
        table |= rows
        titles, used = {}, used | own
    yield (table, titles) if used else (titles, {})


def _is_remark(numbered: tuple[int, Sequence[Cell]]) -> bool:
    first, *others = Row(numbered[1]).filled
    return not others and is_note(first.text)


def _under_titles(cells: Cells) -> Iterator[Cells]:
    """Split the rows at each title with another header under it, even with no empty row above."""
    rows, start = list(cells.items()), 0
    widths = [len(Row(row).filled) for row in cells.values()]
    for at in range(2, len(rows) - 2):
        is_title = widths[at] == 1 or (widths[at] == 2 and rows[at][1][0].is_marked)
        if not is_title or widths[at + 1] < 3:
            continue
        above = sample(dict(rows[start : min(at, start + headers.SAMPLE)]))
        above = above[headers.header_rows(above, "customary").start :]
        below = sample(dict(rows[at + 1 : at + _UNDER_A_TITLE]))
        has_figures = any(
            cell.kind == "number" for row in above if row.filled[1:] for cell in row.cells
        )
        is_new = below[0].texts not in [row.texts for row in above]
        are_words = all(cell.kind == "text" for cell in below[0].filled)
        if has_figures and is_new and are_words and _begins(below, above, is_apart=False):
            yield dict(rows[start:at])
            start = at
    yield dict(rows[start:])


def _begins(rows: Sequence[Row], above: Sequence[Row], is_apart: bool) -> bool:
    """Whether rows have a header of their own, and not just a row with a word for a figure."""
    first, *rest = (row for row in rows if len(row.filled) > 1)
    header, *data = (row for row in above if len(row.filled) > 1)
    if [cell.text for cell in first.filled] == [cell.text for cell in header.filled]:
        return bool(headers.header_rows(above, "customary"))
    if not headers.begins_a_table(rows):
        return False
    if first.is_marked or {*first.texts} & {*header.texts} - {""}:
        return True
    shapes = _shapes(rest)
    words = {cell.text for i, cell in enumerate(first.cells) if shapes.get(i, "text") != "text"}
    seen = {pair for row in (*data, *rest) for pair in enumerate(row.texts) if pair[1]}
    # A header's labels begin alike, so small letters after a capital are remarks on a row.
    is_capitalised = not any(text.islower() for text in (*header.texts, first.filled[0].text))
    are_remarks = (UNKNOWN.fullmatch(w) or (is_capitalised and w.islower()) for w in words if w)
    if all(are_remarks) or not seen.isdisjoint(enumerate(first.texts)):
        return False
    return is_apart or len(words - {""}) > 1 or (bool(data) and shapes != _shapes(data))


def _shapes(rows: Sequence[Row]) -> dict[int, str]:
    """What each column mostly has: text, dates, or numbers with some sign."""
    counts: dict[int, Counter[str]] = {}
    for row in rows:
        for column, cell in enumerate(row.cells):
            is_number = cell.kind in ("number", "year")
            if cell.kind:
                shape = re.sub(r"[-\d.,()\s]", "", cell.text) if is_number else cell.kind
                counts.setdefault(column, Counter())[shape] += 1
    return {column: each.most_common(1)[0][0] for column, each in counts.items()}


def _is_titled(rows: Sequence[Row]) -> bool:
    """Whether the rows are only words under a title, and so may not belong to the header above."""
    return len(rows[0].filled) == 1 and all(
        cell.kind == "text" for row in rows for cell in row.filled
    )


def sample(cells: Cells) -> list[Row]:
    """The first rows, of one width and without an empty margin."""
    rows = list(islice(cells.values(), headers.SAMPLE))
    width = max(map(len, rows))
    margin = min((i for row in rows for i, cell in enumerate(row) if cell.text), default=0)
    return [Row([*row, *[BLANK] * (width - len(row))][margin:]) for row in rows]


def _side_by_side(cells: Cells) -> Iterator[Cells]:
    """Split the cells into the tables that stand side by side.

    An empty column parts two tables if the second has its own labels, header and length. One that
    repeats the header of the first may be just as long, and a box of figures needs none.
    """
    used = sorted({i for row in cells.values() for i, cell in enumerate(row) if cell.text})
    for edge in (column for column in used[2:-1] if column - 1 not in used):
        left, right = (
            {n: row[side] for n, row in cells.items() if any(cell.text for cell in row[side])}
            for side in (slice(edge), slice(edge, None))
        )
        top = sample(right)
        ours, theirs = ([r for r in each if len(r.filled) > 1] for each in (sample(left), top))
        has_labels = all(row.cells[0].kind in ("text", "date") for row in theirs)
        is_twin = bool(ours and theirs) and ours[0].cells[0].text == theirs[0].cells[0].text
        is_whole = max(right) - min(right) < len(right) and left.keys() != right.keys()
        is_table = (is_whole or is_twin) and headers.begins_a_table(top)
        is_box = bool(theirs) and any(cell.kind == "number" for cell in theirs[0].cells)
        is_box &= left.keys() != right.keys() and headers.begins_a_table(ours)
        if has_labels and (is_table or is_box):
            yield left
            yield from _side_by_side(right)
            return
    yield cells
