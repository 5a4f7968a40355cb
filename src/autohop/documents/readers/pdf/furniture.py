"""What belongs only to the printed page: running heads and feet, and page numbers."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from autohop.documents.readers.pdf.words import Box, Word, is_figure, phrases, rows_of, text_of
from autohop.documents.tables.captions import scale_in

_FOLIO = re.compile(
    r"""(?:^|(?<=\t)|(?<=[|·•–—-][ ])|\b(?:page|p\.|seite|página|pagina|side)[ ]?)
        (?P<number>\d{1,4}|[ivxlc]+)(?:[ ]?(?:/|of|von|de|sur|van|av)[ ]?\d+)?
        (?:$|(?=\t|[ ][|·•–—-]))""",
    re.IGNORECASE | re.VERBOSE,
)
_PAGE_ONE = "<1>"
"""The mark of a row that has only the number of its page, counted from 1."""
_MARGIN = 0.12
_LARGEST = 12.5
"""Larger type is a title, unless the page is set in it."""
_EDGE_ROWS = 3
_AHEAD = 5
"""A page is compared with all before it and this many after it, whose words have to be held."""


@dataclass
class Page:
    """What is on one page. `running` has the heads and feet that were taken out of its `lines`."""

    box: Box
    lines: list[list[Word]] = field(default_factory=list)
    rules: Sequence[Box] = ()
    shading: Sequence[Box] = ()
    comments: Sequence[str] = ()
    running: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Edge:
    """A row at a page's top or bottom. Its `marks` are what it has in common with its like."""

    words: list[Word]
    text: str
    marks: set[str]
    is_title: bool = False


def stripped(pages: Iterable[Page], count: int) -> Iterator[Page]:
    """The `count` pages, without the rows that recur at their edges."""
    often = 2 if count < 9 else 3
    counts: Counter[str] = Counter()
    titles: set[str] = set()
    held: deque[tuple[Page, list[_Edge]]] = deque()

    def oldest() -> Page:
        page, edges = held.popleft()
        recurring = (edge for edge in edges if any(counts[mark] >= often for mark in edge.marks))
        running = [*recurring, *(edge for edge in edges if count == 1 and _PAGE_ONE in edge.marks)]
        # A title that recurs is a heading where it first stands, and holds from there on.
        running = [edge for edge in running if not edge.is_title or edge.text in titles]
        titles.clear()
        titles.update(edge.text for edge in edges if edge.is_title)
        gone = {word for edge in running for word in edge.words}
        page.lines = [kept for line in page.lines if (kept := [w for w in line if w not in gone])]
        page.running = [edge.text for edge in running if re.search(r"\w", edge.text)]
        return page

    for number, page in enumerate(pages):
        held.append((page, edges := list(_edges(page, number))))
        counts.update({mark for edge in edges for mark in edge.marks})
        if len(held) > _AHEAD:
            yield oldest()
    while held:
        yield oldest()


def _edges(page: Page, number: int) -> Iterator[_Edge]:
    words = [word for line in page.lines for word in line]
    if not (rows := rows_of(words)):
        return
    usual = sorted(word.size for word in words)[len(words) * 9 // 10]
    for side in (rows, rows[::-1]):
        outer = side[: _EDGE_ROWS + 1]
        gaps = [abs(a[0].box.y - b[0].box.y) > 2.2 * a[0].size for a, b in pairwise(outer)]
        apart = gaps.index(True) + 1 if any(gaps) else 0
        for depth, row in enumerate(outer[:_EDGE_ROWS]):
            height = (row[0].box.y - page.box.bottom) / (page.box.top - page.box.bottom)
            in_margin = not _MARGIN < height < 1 - _MARGIN
            parts = phrases(row, 1)
            text = "\t".join(map(text_of, parts))
            is_data = sum(map(is_figure, parts)) > 1 or any(word.is_value for word in row)
            is_wide = len(parts) > 1 and depth >= apart  # A table's header may recur too.
            if is_data or scale_in(text) or not (in_margin or depth < apart):
                continue
            marks = set()
            is_title = side is rows and row[0].size > max(1.15 * usual, _LARGEST)
            if not is_wide and (in_margin or (is_title and height > 1 - 1.5 * _MARGIN)):
                marks.add(text if depth < apart else f"{round(height * 50)} {text}")
            folios = [f for f in _FOLIO.finditer(text) if len(f["number"]) < 4 or number > 900]
            if folios and (not is_wide or (in_margin and not depth)):
                own = folios[-1]["number"]
                offset = f"<{int(own) - number}>" if own.isdecimal() else "<roman>"
                text = text[: folios[-1].start()] + text[folios[-1].end() :]
                marks = {offset + text}
                if in_margin and not depth:  # It may name the chapter, which soon changes.
                    marks.add(f"{offset} {round(height * 50)}")
            yield _Edge(row, text.strip("\t |·•–—-"), marks, is_title and not folios)
