"""Where a quotation stands among the words of a page."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from autohop.text import words

_LEAST_SHARE = 0.5
"""Of a quotation's weight. With less of it on the page, nothing is marked."""
_GAP = 0.25
"""What each word costs that stands between two of the quotation's."""


class Box(NamedTuple):
    """A rectangle, in shares of the page's width and height from its top left corner."""

    left: float
    top: float
    right: float
    bottom: float


class Word(NamedTuple):
    text: str
    box: Box


def marks(page: Sequence[Word], quote: str) -> list[Box]:
    """A box for each line of the quotation. A row of a table is found by its cells alone."""
    cells = " ".join(field.rpartition(": ")[2] for field in quote.split("; "))
    tokens = [(token, word.box) for word in page for token in words(word.text)]
    texts = [token for token, _ in tokens]
    found = _exact(texts, words(quote)) or _exact(texts, words(cells))
    found = found or _closest(texts, words(cells)) or _closest(texts, words(quote))
    return _lines([tokens[at][1] for at in found])


def _exact(page: Sequence[str], quote: Sequence[str]) -> list[int]:
    """The places of the page's words that spell the quotation exactly, if any do.

    They are matched by their letters, since a line may end in mid-word. Whole words are taken
    before parts.
    """
    starts = [0, *accumulate(map(len, page))]
    letters, wanted, edges = "".join(page), "".join(quote), set(starts)
    places = [at for at in starts if wanted and letters.startswith(wanted, at)]
    whole = [at for at in places if at + len(wanted) in edges]
    if not wanted or (at := whole[0] if whole else letters.find(wanted)) < 0:
        return []
    return [*range(bisect_right(starts, at) - 1, bisect_right(starts, at + len(wanted) - 1))]


def _closest(page: Sequence[str], quote: Sequence[str]) -> list[int]:
    """The best local alignment, in which a word counts for less the oftener the page has it."""
    counts, places = Counter(page), defaultdict(list)
    for at, token in enumerate(page):
        places[token].append(at)
    weight = {token: max(counts[token], 1) ** -0.3 for token in quote}
    chains: dict[int, tuple[float, list[int]]] = {}  # The best that ends at each place.
    for token in quote:
        for at in reversed(places[token]):
            before = (
                (chains[end][0] - _GAP * (at - end - 1), chains[end][1])
                for end in range(max(at - 20, 0), at)
                if end in chains
            )
            score, chain = max([(0.0, []), *before])
            chains[at] = max(chains.get(at, (0.0, [])), (score + weight[token], [*chain, at]))
    _, best = max(chains.values(), default=(0.0, []))
    share = sum(weight[page[at]] for at in best) / (sum(map(weight.__getitem__, quote)) or 1)
    return best if share >= _LEAST_SHARE else []


def _lines(boxes: Sequence[Box]) -> list[Box]:
    lines: list[Box] = []
    for box in boxes:
        if lines and _is_in_line(lines[-1], box):
            last = lines.pop()
            box = Box(*map(min, last[:2], box[:2]), *map(max, last[2:], box[2:]))
        lines.append(box)
    return lines


def _is_in_line(line: Box, box: Box) -> bool:
    """Whether a word goes on with a line, which on a page that is turned runs up or down."""
    is_column = abs(line.left - box.left) + abs(line.right - box.right) < 0.002
    return is_column or line.top <= (box.top + box.bottom) / 2 <= line.bottom
