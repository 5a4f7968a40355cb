"""The lines and ruled tables of one PDF page."""

import math
import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import pypdfium2 as pdfium

from autohop.text import one_line

HYPHEN = "\x02"
"""PDFium's mark for a hyphen that ended a line."""
_MARGIN = 0.12
_TOUCHING = 3
_MOST_RULES = 1500
"""More than this is a drawing."""


@dataclass(frozen=True)
class Line:
    """A line of text, or with `rows` a whole table. One that `opens` begins a paragraph."""

    text: str
    size: float
    at_edge: bool = False
    opens: bool = False
    rows: tuple[tuple[str, ...], ...] = ()


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def touches(self, other: "_Box", slack: float = _TOUCHING) -> bool:
        across = self.left - slack <= other.right and other.left - slack <= self.right
        return across and self.bottom - slack <= other.top and other.bottom - slack <= self.top


def lines_of(page: pdfium.PdfPage) -> list[Line]:
    words = page.get_textpage()
    # One character for each of PDFium's indexes, which its own text doesn't promise.
    codes = (pdfium.raw.FPDFText_GetUnicode(words, i) for i in range(words.count_chars()))
    text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
    tables = dict(_tables(page, words, text))
    _, foot, _, head = page.get_bbox()
    lines: list[Line] = []
    last: _Box | None = None
    for match in re.finditer(r"\S(?:[^\r\n]*\S)?", text):
        first, final = (
            _Box(*words.get_charbox(i, loose=True)) for i in (match.start(), match.end() - 1)
        )
        middle = (first.top + first.bottom) / 2
        centre = _Box(first.right, middle, first.right, middle)
        if area := next((area for area in tables if area.touches(centre, 0)), None):
            lines += [tables[area]] if tables[area] not in lines else []
            last = None
            continue
        size = min(_size(words, match.start()), _size(words, match.end() - 1))
        at_edge = not _MARGIN < (middle - foot) / (head - foot) < 1 - _MARGIN
        opens = not last or last.bottom - first.top > 0.7 * size
        lines.append(Line(_plain(match[0]), round(size, 1), at_edge, opens))
        last = final
    return lines


def _size(words: pdfium.PdfTextPage, index: int) -> float:
    """Many programs set all type in one size, and then scale it."""
    pdfium.raw.FPDFText_GetMatrix(words, index, matrix := pdfium.raw.FS_MATRIX())
    return float(pdfium.raw.FPDFText_GetFontSize(words, index)) * math.hypot(matrix.c, matrix.d)


def _plain(text: str) -> str:
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return one_line(whole.replace("\ufffe", HYPHEN))


def _tables(
    page: pdfium.PdfPage, words: pdfium.PdfTextPage, text: str
) -> Iterator[tuple[_Box, Line]]:
    """Rules that touch each other and make a grid of at least two rows and two columns."""
    paths = page.get_objects([pdfium.raw.FPDF_PAGEOBJ_PATH], max_depth=1)
    boxes = [_Box(*path.get_bounds()) for path in paths]
    boxes = [box for box in boxes if box.top - box.bottom < 0.95 * page.get_height()]
    for group in _connected(boxes) if len(boxes) <= _MOST_RULES else ():
        wide = [box for box in group if box.right - box.left > _TOUCHING]
        tall = [box for box in group if box.top - box.bottom > _TOUCHING]
        xs = _distinct([x for box in tall for x in (box.left, box.right)])
        ys = _distinct([y for box in wide for y in (box.bottom, box.top)])
        area = _Box(*(pick(box[i] for box in group) for i, pick in enumerate((min, min, max, max))))
        xs, ys = _distinct([area.left, *xs, area.right]), _distinct([area.bottom, *ys, area.top])
        if len(xs) < 3 or len(ys) < 3 or len(xs) * len(ys) > _MOST_RULES:
            continue
        cells = [[""] * (len(xs) - 1) for _ in ys[1:]]
        for word in re.finditer(rf"[^\s{HYPHEN}]+{HYPHEN}?", text):  # One may overrun its cell.
            left, bottom, right, top = words.get_charbox(word.start())
            column, row = bisect(xs, (left + right) / 2) - 1, bisect(ys, (bottom + top) / 2) - 1
            if 0 <= row < len(cells) and 0 <= column < len(cells[row]):
                cells[row][column] += f" {word[0]}"
        rows = [tuple(map(_plain, row)) for row in reversed(cells)]
        rows = [row for row in rows if any(row)]
        if sum(sum(map(bool, row)) > 1 for row in rows) > 1:
            yield area, Line(" ".join(" ".join(row) for row in rows), size=0, rows=tuple(rows))


def _connected(boxes: list[_Box]) -> Iterator[list[_Box]]:
    while boxes:
        group, boxes = boxes[:1], boxes[1:]
        for member in group:
            group += [box for box in boxes if box.touches(member)]
            boxes = [box for box in boxes if not box.touches(member)]
        yield group


def _distinct(positions: Iterable[float]) -> list[float]:
    kept: list[float] = []
    for position in sorted(positions):
        if not kept or position - kept[-1] > _TOUCHING:
            kept.append(position)
    return kept
