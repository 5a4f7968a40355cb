"""Blocks that stand side by side, such as an address and a summary, or a payslip's two lists."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile

from autohop.documents.readers.pdf.columns import Piece
from autohop.documents.readers.pdf.words import around, text_of

_LEFT_LINES = 3
"""Fewer may be one cell of a table."""


def blocks(region: Sequence[Piece]) -> Iterator[tuple[int, Sequence[Piece]]]:
    """A region, cut where a list of labelled figures is drawn after the block on its left.

    Each such block comes with a number of its own, and what is around them with 0.
    """
    done = 0
    for at, (last, first) in enumerate(pairwise(region), 1):
        if at <= done or first.box.bottom < last.box.top or first.box.left < last.box.right:
            continue
        start, end = _extent(region, done, at)
        left, right = region[start:at], region[at:end]
        neighbours = [*_lines(region[:start])[-1:], *_lines(region[end:])[:1]]
        if _are_apart(left, right, neighbours):
            yield 0, region[done:start]
            for _, block in (*blocks(left), *blocks(right)):
                yield from [(block[0].line + 1, block)] if block else []
            done = end
    yield 0, region[done:]


def _extent(region: Sequence[Piece], done: int, at: int) -> tuple[int, int]:
    """The start and end of two blocks side by side, of which the right one begins at `at`."""
    x = region[at].box.left
    left = list(takewhile(lambda piece: piece.box.right <= x, reversed(region[done:at])))
    edge = max(piece.box.right for piece in left)
    right = list(takewhile(lambda piece: piece.box.left >= edge, region[at:]))
    return at - len(left), at + len(right)


def _lines(pieces: Sequence[Piece]) -> list[list[Piece]]:
    return [list(line) for _, line in groupby(pieces, lambda piece: piece.line)]


def _are_apart(
    left: Sequence[Piece], right: Sequence[Piece], neighbours: Sequence[Sequence[Piece]]
) -> bool:
    a, b = (around(piece.box for piece in side) for side in (left, right))
    own = [line for line in _lines(left) if line[0].box.is_beside(b)]
    facts = [line for line in _lines(right) if line[0].box.is_beside(a) and _is_fact(line)]
    if len(own) < _LEFT_LINES or len(facts) < 2:
        return False
    # A label may wrap beside several rows of a table, whose columns then go on above or below.
    goes_on = any(abs(piece.box.left - b.left) < 1 for line in neighbours for piece in line[1:])
    return not goes_on or sum(map(_is_fact, own)) > 1


def _is_fact(line: Sequence[Piece]) -> bool:
    """Whether a line has a label and, apart from it, a value with a digit."""
    is_labelled = len(line) > 1 and line[0].words[0].text[0].isalpha()
    return is_labelled and any(map(str.isdigit, text_of(line[-1].words)))
