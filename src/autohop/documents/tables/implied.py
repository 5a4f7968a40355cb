"""Labels that a table leaves to its reader: not marked, not repeated, or in another column."""

from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import takewhile

from autohop.documents.tables import headers
from autohop.documents.tables.cells import Cell, Row
from autohop.documents.tables.columns import UNKNOWN
from autohop.documents.tables.rows import NAMED

_LABELS = ("text", "date", "year")


def with_labels_marked(rows: list[Row]) -> list[Row]:
    """A plain form with several fields in a row, as if its labels were bold.

    Its first row is no header, since it has a figure or a date above words, or since the
    values below it are of all kinds.
    """
    if not 1 < len(rows) <= headers.SAMPLE or (width := len(rows[0].cells)) < 4 or width % 2:
        return rows
    wide = [row for row in rows if len(row.filled) > 1]
    if len(wide) < 2 or any(cell.is_marked for row in wide for cell in row.filled):
        return rows
    places = [(row, at) for row in wide for at in range(0, width, 2) if not row.is_merged(at)]
    labels = [row.cells[at] for row, at in places if row.cells[at].text or row.cells[at + 1].text]
    are_words = all(cell.kind == "text" for cell in labels)
    has_value = any(
        cell.kind in ("number", "date") and not headers.figures_in(wide[1:], at)
        for at, cell in enumerate(wide[0].cells)
        if any(row.cells[at].kind for row in wide[1:])
    )
    kinds = [{row.cells[at].kind for row in wide[1:]} - {""} for at in range(1, width, 2)]
    if all(len(each) > 1 for each in kinds):
        has_value |= any({"number", "date"} <= each for each in kinds)
    if not (are_words and has_value and len({cell.text for cell in labels}) == len(labels)):
        return rows
    bold = {cell: replace(cell, stands_out=True) for cell in labels}
    return [replace(row, cells=[bold.get(cell, cell) for cell in row.cells]) for row in rows]


def closing(rows: Sequence[Row]) -> range:
    """The rows that end an invoice, from its first sum on: a label far in, and an amount."""
    ends = takewhile(lambda row: len(row.filled) == 2 and not any(row.texts[:2]), reversed(rows))
    counts = (count for count, row in enumerate(ends, 1) if NAMED.search(row.filled[0].text))
    return range(len(rows) - max(counts, default=0), len(rows))


def names_for(row: Row, columns: Sequence[str], figures: Container[int]) -> Sequence[str]:
    """The columns' names for one row.

    Words that begin the row in a column of `figures` name the row, as in a total, and so get no
    column's name.
    """
    if row.cells[0].text or not columns:
        return columns
    label, *rest = row.filled
    is_name = label.kind == "text" and not UNKNOWN.fullmatch(label.text)
    if not (is_name and row.cells.index(label) in figures and any(map(_is_number, rest))):
        return columns
    return ["" if cell is label else name for name, cell in zip(columns, row.cells, strict=True)]


def filled_down(rows: list[Row]) -> list[Row]:
    """Each row with the names of its groups, where those are written once in the first columns."""
    for column in range(len(rows[0].cells) - 2 if rows else 0):
        if not (filled := _filled(rows, column)):
            break
        rows = filled
    return rows


def _filled(rows: list[Row], column: int) -> list[Row]:
    """The rows with a column's names repeated in the empty cells below them.

    It gives no rows if those cells may only be unknown: a name comes twice, or few have any below.
    """
    if rows[0].cells[column].kind not in _LABELS or all(row.cells[column].text for row in rows):
        return []
    filled: list[Row] = []
    groups: dict[tuple[str, ...], int] = {}
    above: Row | None = None
    for row in rows:
        key = tuple(row.texts[: column + 1])
        if not _is_entry(row, column):
            above = None
        elif key[-1]:
            if key in groups and row.cells[column] is not filled[-1].cells[column]:
                return []
            above, groups[key] = row, 0
        elif above and _follows(row, above, column):
            cell = replace(above.cells[column], is_implied=True)
            row = replace(row, cells=[*row.cells[:column], cell, *row.cells[column + 1 :]])
            groups[tuple(row.texts[: column + 1])] += 1
        else:
            above = None
        filled.append(row)
    several = sum(map(bool, groups.values()))
    return filled if several > 1 and 3 * several >= 2 * len(groups) else []


def _is_entry(row: Row, column: int) -> bool:
    """Whether a row has a label of its own and a figure, and so is no total or wrapped line."""
    own = row.cells[column + 1 :]
    label = next((cell for cell in own if cell.text), Cell())
    return label.kind in _LABELS and not NAMED.search(label.text) and any(map(_is_number, own))


def _follows(row: Row, first: Row, column: int) -> bool:
    """Whether a row's own label is like that of its group's first row, and in the same group."""
    at = next(at for at, text in enumerate(row.texts) if text and at > column)
    own, theirs = ((each.cells[at].kind, each.cells[at].is_marked) for each in (row, first))
    return own == theirs and row.texts[:column] == first.texts[:column]


def _is_number(cell: Cell) -> bool:
    return cell.kind == "number"
