"""A page's columns of text, whether they are drawn one after the other or row by row."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from statistics import median

from autohop.documents.readers.pdf.page_table import PageTable
from autohop.documents.readers.pdf.words import Box, Word, around, is_right_to_left, text_of

_GUTTER = 0.9
_PROSE_WORDS = 4
_PROSE_LINES = 3


@dataclass(frozen=True, eq=False)
class Piece:
    """A stretch of the `line`-th drawn line that has no wide gap in it, or a whole table."""

    line: int
    words: Sequence[Word]
    box: Box
    table: PageTable | None = None

    @cached_property
    def is_prose(self) -> bool:
        return not self.table and sum(w.text[0].isalpha() for w in self.words) >= _PROSE_WORDS


def pieces(number: int, line: Sequence[Word]) -> Iterator[Piece]:
    start = 0
    for at, word in enumerate(line, 1):
        after = line[at].box if at < len(line) else None
        gap = after and max(after.left - word.box.right, word.box.left - after.right)
        if gap is None or gap > _GUTTER * word.size:
            yield Piece(number, line[start:at], around([each.box for each in line[start:at]]))
            start = at


def regions(page: Sequence[Piece]) -> Iterator[list[Piece]]:
    """The parts of a page that have one column each, in reading order."""
    found = ((x, band) for x in _gutters(page) for band in _bands(page, x) if _are_columns(band, x))
    x, band = max(found, key=lambda each: len(each[1]), default=(0, []))
    if not band:
        yield from [list(page)] if page else []
        return
    sides = [[piece for piece in band if (piece.box.x < x) == side] for side in (True, False)]
    if is_right_to_left(text_of(piece.words[0] for piece in band)):
        sides.reverse()
    # What is drawn after both columns, and lies below the second, belongs to neither.
    last, foot = max(piece.line for piece in sides[1]), min(piece.box.y for piece in sides[1])
    if min(piece.line for piece in sides[0]) < last and not _shared(*sides):
        sides[0] = [piece for piece in sides[0] if piece.line < last or piece.box.y > foot]
    first, second = map(set, sides)
    middle = around(piece.box for side in sides for piece in side).y
    rest = [piece for piece in page if piece not in first and piece not in second]
    sides = [[piece for piece in page if piece in side] for side in (first, second)]
    above = [piece for piece in rest if piece.box.y > middle]
    below = [piece for piece in rest if piece.box.y <= middle]
    for part in (above, *sides, below):
        yield from regions(part)


def _gutters(page: Sequence[Piece]) -> Iterator[float]:
    """Places just beside the edges that several lines of prose share."""
    edges: dict[int, list[Box]] = defaultdict(list)
    for piece in page:
        if piece.is_prose:
            edges[round(piece.box.left / 2)].append(piece.box)
    for boxes in edges.values():
        if len(boxes) >= _PROSE_LINES:
            yield min(box.left for box in boxes) - 3
            yield sorted(box.right for box in boxes)[len(boxes) * 3 // 4] + 4


def _bands(page: Sequence[Piece], x: float) -> Iterator[list[Piece]]:
    """What lies between the lines that cross `x`, as a wide table's rows do."""
    lines: dict[int, list[Piece]] = defaultdict(list)
    for piece in page:
        lines[piece.line].append(piece)
    crossing: list[Box] = []
    for line in lines.values():
        box = around([piece.box for piece in line])
        if box.left < x < box.right:
            is_row = len(line) > 2 and 2 * sum(piece.is_prose for piece in line) < len(line)
            if is_row or any(piece.box.left < x < piece.box.right for piece in line):
                crossing.append(box)

    def is_free(piece: Piece) -> bool:
        y = piece.box.y
        return not any(box.bottom <= y <= box.top for box in crossing)

    for free, band in groupby(sorted(page, key=lambda piece: -piece.box.y), is_free):
        if free:
            yield list(band)


def _are_columns(band: Sequence[Piece], x: float) -> bool:
    """Whether both sides of `x` are columns of text, and not the columns of one table."""
    left, right = ([e for e in band if (e.box.x < x) == side] for side in (True, False))
    if not left or not right:
        return False
    a, b = (around(piece.box for piece in side) for side in (left, right))
    widths = [_measure(left), _measure(right)]
    if not a.is_beside(b) or not any(widths):
        return False
    if min(widths) > 0.7 * max(widths):
        return True
    # One column may hold only a table or a figure. Then they are drawn one after the other.
    order = [piece.box.x < x for piece in sorted(band, key=lambda piece: piece.line)]
    turns = len(list(groupby(order)))
    is_half = 0.35 < max(widths) / (b.right - a.left) < 0.65
    return is_half and _shared(left, right) < 3 and turns < 6 and min(len(left), len(right)) > 2


def _shared(left: Sequence[Piece], right: Sequence[Piece]) -> int:
    """How many lines are drawn across both sides."""
    return len({piece.line for piece in left} & {piece.line for piece in right})


def _measure(side: Sequence[Piece]) -> float:
    """The width of a side's lines of running text, or 0 if it has too few."""
    prose = [piece for piece in side if piece.is_prose]
    running = [piece for piece in prose if not piece.words[0].text[0].isupper()]
    if len(running) < max(_PROSE_LINES, len(prose) / 4):
        return 0
    return median(piece.box.right - piece.box.left for piece in running)
