"""Tables whose cells are drawn. pdfplumber finds the cells among the rules that PDFium reads."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any

from pdfplumber import table as finder

from autohop.documents.readers.pdf import body
from autohop.documents.readers.pdf.page_table import PageTable, cell_of
from autohop.documents.readers.pdf.words import (
    Box,
    Word,
    is_figure,
    phrases,
    rows_of,
    without_leaders,
)
from autohop.documents.tables.cells import BLANK, Cell

_TOUCHING = 3
_MOST_CROSSINGS = 10_000
"""More than this is a drawing."""
_COLUMN_GAP = 1.5
_LONE_ROW_WORDS = 40


def tables(words: Sequence[Word], rules: Sequence[Box]) -> Iterator[PageTable]:
    merged = _merged(rules)
    upright = sum(rule.top != rule.bottom for rule in merged)
    if not 0 < upright * (len(merged) - upright) <= _MOST_CROSSINGS:
        return
    edges = list(map(_edge, _merged([*rules, *_open_sides(merged)])))
    crossings = finder.edges_to_intersections(edges, _TOUCHING, _TOUCHING)
    groups = finder.cells_to_tables(finder.intersections_to_cells(crossings))
    # A table inside another's cell comes first.
    for group in sorted(
        groups, key=lambda cells: max(c[2] for c in cells) - min(c[0] for c in cells)
    ):
        if table := _table(words, [Box(*cell) for cell in group]):
            taken = set(table.words)
            words = [word for word in words if word not in taken]
            yield table


def _merged(rules: Sequence[Box]) -> list[Box]:
    """The rules, with those that nearly line up put in line, and those that then touch joined."""
    level = [rule for rule in rules if rule.top == rule.bottom]
    upright = [rule.turned(1) for rule in rules if rule.top != rule.bottom]
    return [*_joined(level), *(rule.turned(3) for rule in _joined(upright))]


def _joined(level: Sequence[Box]) -> Iterator[Box]:
    lines: list[list[Box]] = []
    for rule in sorted(level, key=lambda rule: rule.top):
        if not lines or rule.top > lines[-1][-1].top + _TOUCHING:
            lines.append([])
        lines[-1].append(rule)
    for line in map(sorted, lines):
        y, start, end = fmean([rule.top for rule in line]), line[0].left, line[0].right
        for left, _, right, _ in line:
            if left > end + _TOUCHING:
                yield Box(start, y, end, y)
                start = left
            end = max(end, right)
        yield Box(start, y, end, y)


def _edge(rule: Box) -> dict[str, Any]:
    """A rule as an edge for pdfplumber, which counts downwards, so its top is the bottom here."""
    left, low, right, high = rule
    orientation = "h" if low == high else "v"
    return {"x0": left, "x1": right, "top": low, "bottom": high, "orientation": orientation}


def _open_sides(boxes: Sequence[Box]) -> Iterator[Box]:
    """The border that a table with only inner rules would have."""
    for quarters in (0, 1):
        turned = [box.turned(quarters) for box in boxes]
        level = [box for box in turned if box.top == box.bottom]
        for rule in (box for box in turned if box.left == box.right):
            crossing = [
                each
                for each in level
                if rule.bottom - _TOUCHING <= each.top <= rule.top + _TOUCHING
                and each.left + _TOUCHING < rule.left < each.right - _TOUCHING
            ]
            # One rule that is longer than the rest may be the page's own.
            lefts = sorted(each.left for each in crossing)[:2]
            rights = sorted((each.right for each in crossing), reverse=True)[:2]
            for x in lefts[-1:] + rights[-1:]:
                yield Box(x, rule.bottom, x, rule.top).turned(-quarters % 4)


def _table(words: Sequence[Word], boxes: Sequence[Box]) -> PageTable | None:
    xs = sorted({x for box in boxes for x in (box.left, box.right)})
    ys = sorted({y for box in boxes for y in (box.bottom, box.top)})
    owners = {
        (row, column): box
        for box in boxes
        for row in range(ys.index(box.bottom), ys.index(box.top))
        for column in range(xs.index(box.left), xs.index(box.right))
    }
    held: dict[Box | None, list[Word]] = defaultdict(list)
    for word in words:  # One may overrun its cell.
        x = min(word.box.x, word.box.left + word.size)
        if box := owners.get((bisect(ys, word.box.y) - 1, bisect(xs, x) - 1)):
            held[box].append(word)
    inside = [word for each in held.values() for word in each]
    grid = [[owners.get((row, i)) for i in range(len(xs) - 1)] for row in range(len(ys) - 1)][::-1]
    filled = [len(held.keys() & row) for row in grid]
    wide = sum(count > 1 for count in filled)
    is_lone_row = wide == 1 and len(grid) <= 1 + (len(xs) > 3) and len(inside) < _LONE_ROW_WORDS
    # A frame, or a few boxes, may have columns of text inside.
    lines = (row for each in held.values() if each[1:] for row in rows_of(without_leaders(each)))
    columned = sum(map(_has_columns, lines))
    if not (wide > 1 or is_lone_row) or columned >= max(2, wide / 2):
        return None
    cells = {box: cell_of(without_leaders(each)) for box, each in held.items()}
    if _is_form(grid, cells):
        once = [[cells.pop(box, BLANK) for box in row] for row in grid]
        return PageTable(inside, once, list(pairwise(xs)), is_drawn=True, is_form=True)
    rows: list[list[Cell]] = []
    for at, row in enumerate(grid):
        neighbours = {
            box for other in grid[max(at - 1, 0) : at + 2] if other is not row for box in other
        }
        own = [box for box in dict.fromkeys(row) if box in held and box not in neighbours]
        is_body = 0 < at == len(grid) - 1 and wide == 2
        for part in _unruled_rows([held[box] for box in own], is_body) or [[]]:
            parts = dict(zip(own, part, strict=False))
            rows.append([parts.get(box) or cells.get(box, BLANK) for box in row])
    return PageTable(inside, rows, list(pairwise(xs)), is_drawn=True)


def _is_form(grid: Sequence[Sequence[Box | None]], cells: Mapping[Box | None, Cell]) -> bool:
    """Whether boxes hold words, and are cut differently from row to row."""
    cuts = Counter(frozenset(box.left for box in row if box) for row in grid if len(set(row)) > 1)
    figures = sum(cell.kind == "number" for cell in cells.values())
    is_uneven = len(cuts) > 2 and 2 * max(cuts.values()) < cuts.total()
    return is_uneven and figures < len(cells) / 5


def _has_columns(line: Sequence[Word]) -> bool:
    return len(phrases(line, _COLUMN_GAP)) > 1 or sum(is_figure(e) for e in phrases(line, 0.6)) > 2


def _unruled_rows(cells: Sequence[Sequence[Word]], is_body: bool) -> list[list[Cell]]:
    """The rows between two rules, if there are several. `is_body` says that no rule parts rows."""
    if len(cells) < 2 or len(rows_of(cells[0])) < 2:
        return []
    column_of = {word: i for i, words in enumerate(cells) for word in without_leaders(words)}
    lines = [
        [[word for word in line if column_of[word] == i] for i in range(len(cells))]
        for line in rows_of(column_of)
    ]
    figures = sum(bool(line[0]) and any(map(is_figure, line[1:])) for line in lines)
    full = sum(all(each and not each[0].text[0].islower() for each in line) for line in lines)
    if figures < 2 and not (full > 2 and (is_body or full == len(lines))):
        return []
    return body.rows(lines)
