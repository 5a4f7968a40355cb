"""The top of a sheet that is laid out as a page: addresses beside fields such as a date."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from autohop.documents.tables.cells import Cell

_MOST_ROWS = 30
_TITLE_LINES = 2

_Run = Sequence[Sequence[Cell]]
"""Rows with no empty one between them."""
_Row = dict[int, Cell]
"""The cells that have text, each by the column in which it begins."""


@dataclass(frozen=True)
class _Line:
    column: int
    text: str
    value: Cell | None = None


def letterhead(runs: Iterable[_Run]) -> tuple[str, int]:
    """Its text, column by column, and how many rows it takes. Empty if the sheet has none."""
    found: list[list[_Line]] = []
    heights: list[int] = []
    for run in runs:
        rows = [{row.index(cell): cell for cell in row if cell.text} for row in run[:_MOST_ROWS]]
        height = next((at for at, pair in enumerate(pairwise(rows)) if _heads(*pair)), len(run))
        if sum(heights) + height > _MOST_ROWS or not (lines := _lines(rows[:height])):
            break
        found.append(lines)
        heights.append(height)
        if height < len(run):
            break
    if found and len(found[-1]) <= _TITLE_LINES and not any(line.value for line in found[-1]):
        del found[-1], heights[-1]  # It is the title of the table below.
    every = [line for lines in found for line in lines]
    # A table's values are of one kind, and a page's are a date and a number or a name.
    kinds = {line.value.kind for line in every if line.value}
    if not kinds > {"date"} or len({line.column for line in every}) < 2:
        return "", 0
    boxes = (box for lines in found for _, box in groupby(lines, lambda line: line.column))
    return "\n\n".join("\n".join(line.text for line in box) for box in boxes), sum(heights)


def _heads(row: _Row, below: _Row) -> bool:
    """Whether a row is the header of items, with several labels over figures."""
    figures = [at for at, cell in below.items() if cell.kind == "number" and at in row]
    return len(figures) > 1 and all(cell.kind == "text" for cell in row.values())


def _lines(rows: Sequence[_Row]) -> list[_Line]:
    """The rows' fields and lines of text, by their columns. None if they may be a table's."""
    labels = _label_columns(rows)
    lines = []
    for row in rows:
        values = {labels[at] for at in row if at in labels}
        for at, cell in row.items():
            if at in labels and (value := row.get(labels[at])):
                lines.append(_Line(at, f"{cell.text.rstrip(': ')}: {value.text}", value))
            elif at not in values:
                if at - 1 in row or (at > min(row) and cell.kind != "text"):
                    return []
                lines.append(_Line(at, cell.text))
    return sorted(lines, key=lambda line: line.column)


def _label_columns(rows: Sequence[_Row]) -> dict[int, int]:
    """The columns of labels, each with the column of its values.

    The first pair in them has to be a field, and not a header.
    """
    found: dict[int, int] = {}
    for left, right in sorted({pair for row in rows for pair in pairwise(row)}, reverse=True):
        pairs = [(row[left], row[right]) for row in rows if (left, right) in pairwise(row)]
        is_free = {left, right}.isdisjoint([*found, *found.values()])
        are_words = all(label.kind == "text" for label, _ in pairs)
        if is_free and are_words and _is_field(*pairs[0], is_near=right == left + 1):
            found[left] = right
    return found


def _is_field(label: Cell, value: Cell, is_near: bool) -> bool:
    """Whether the second of two cells is a value, and not the next label of a header."""
    if value.text.endswith(":"):
        return False
    if value.is_marked and value.kind != "number":
        return is_near and label.text.endswith(":")
    is_label = label.text.endswith(":") or label.is_marked
    is_code = value.kind == "text" and bool(re.fullmatch(r"\S*\d\d\S*", value.text))
    return value.kind in ("number", "date") or (is_near and (is_label or is_code))
