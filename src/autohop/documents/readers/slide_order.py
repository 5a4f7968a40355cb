"""The order in which a slide's shapes are read, by where they stand."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import mean

from autohop.documents.readers.markup import Element

_ACROSS, _DOWN = 0, 1
_OVERLAP = 0.15
"""The share of each edge of a box that may lie over its neighbour."""


@dataclass(frozen=True)
class Placed:
    """A shape, with its left and top, and its width and height."""

    shape: Element
    corner: tuple[float, ...]
    size: tuple[float, ...]
    text: str = ""
    font: tuple[str, ...] = ()


def in_order(shapes: Sequence[Placed]) -> list[Placed]:
    """Top to bottom and left to right, but a card's or a column's shapes stay together."""
    rows, columns = _bands(shapes, _DOWN), _bands(shapes, _ACROSS)
    if len(columns) > 1:
        parts = rows if len(rows) > 1 and _is_read_by_rows(rows, columns) else columns
    elif len(rows) > 1:
        parts = _grids(rows)
    else:
        return sorted(shapes, key=lambda each: each.corner[::-1])
    return [shape for part in parts for shape in in_order(part)]


def _bands(shapes: Sequence[Placed], axis: int) -> list[list[Placed]]:
    """The shapes, parted wherever a straight line can pass between them."""
    bands: list[list[Placed]] = []
    end = float("-inf")
    for shape in sorted(shapes, key=lambda each: each.corner[axis] + _OVERLAP * each.size[axis]):
        start, size = shape.corner[axis], shape.size[axis]
        if start + _OVERLAP * size > end:
            bands.append([])
        bands[-1].append(shape)
        end = max(end, start + (1 - _OVERLAP) * size)
    return bands


def _grids(rows: Sequence[list[Placed]]) -> list[list[Placed]]:
    """Rows that share their columns are joined, up to a shape that spans them."""
    grids = [rows[0]]
    for row in rows[1:]:
        columns = len(_bands(grids[-1], _ACROSS))
        if 1 < columns == len(_bands(grids[-1] + row, _ACROSS)):
            grids[-1] = grids[-1] + row
        else:
            grids.append(row)
    return grids


def _is_read_by_rows(rows: Sequence[list[Placed]], columns: Sequence[list[Placed]]) -> bool:
    """Whether a grid of shapes is read row by row, and not column by column.

    Shapes that differ, such as a name and its price, belong together. Failing that, near ones do.
    """

    def neighbours(bands: Sequence[list[Placed]], axis: int) -> tuple[float, float]:
        lines = (sorted(band, key=lambda each: each.corner[axis]) for band in bands)
        if not (pairs := [pair for line in lines for pair in pairwise(line)]):
            return float("inf") if axis == _ACROSS else 0, 0
        gaps = (b.corner[axis] - a.corner[axis] - a.size[axis] for a, b in pairs)
        return round(2 * mean(_differences(a, b) for a, b in pairs)), -mean(gaps)

    return neighbours(rows, _ACROSS) > neighbours(columns, _DOWN)


def _differences(a: Placed, b: Placed) -> int:
    def has_digit(text: str) -> bool:
        return any(map(str.isdigit, text))

    short, long = sorted((len(a.text), len(b.text)))
    sizes = (abs(x - y) > 0.2 * max(x, y) for x, y in zip(a.size, b.size, strict=True))
    return (
        sum(sizes)
        + (a.font != b.font)
        + (long > 3 * short)
        + (has_digit(a.text) != has_digit(b.text))
        + (a.text.endswith(":") != b.text.endswith(":"))
    )
