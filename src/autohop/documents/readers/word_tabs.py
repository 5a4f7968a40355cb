"""Tables that are typed in Word with tabs between their cells."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import dropwhile, groupby

from autohop.documents.readers.markup import Element, name
from autohop.documents.tables.cells import Cell

_FEWEST_COLUMNS = 3
_NOT_TEXT = ("{*}br", "{*}drawing", "{*}pict", "{*}object", "{*}fldChar", "{*}sdt", "{*}numPr")
_PIECES = ".//*[local-name()='r']/*[local-name()!='rPr']"

Typed = dict[Element, list[Element]]
"""A table's paragraphs, each with a paragraph for each of its cells."""


def tables(body: Element) -> Iterator[Typed]:
    """Lines of figures under a line of labels. One that lacks a cell stays whole."""
    for is_tabbed, run in groupby(list(body), _is_tabbed):
        lines = [(paragraph, _cells(paragraph)) for paragraph in run] if is_tabbed else []
        lines = list(dropwhile(lambda line: not _is_header(line[1]), lines))
        width = max((len(cells) for _, cells in lines), default=0)
        while lines and len(lines[-1][1]) < width:
            lines.pop()
        if any(
            len(cells) == len(lines[0][1]) == width and _has_figure(cells) for _, cells in lines
        ):
            yield {p: cells if len(cells) == width else [deepcopy(p)] for p, cells in lines}


def _is_tabbed(block: Element) -> bool:
    is_text = name(block) == "p" and next(block.iter(*_NOT_TEXT), None) is None
    return is_text and block.find(".//{*}r/{*}tab") is not None


def _text(paragraph: Element) -> str:
    return "".join(each.text or "" for each in paragraph.iter("{*}t")).strip()


def _has_figure(cells: Sequence[Element]) -> bool:
    return any(Cell(_text(cell)).kind == "number" for cell in cells)


def _is_header(cells: Sequence[Element]) -> bool:
    are_labels = not any(":" in _text(cell) for cell in cells)
    return len(cells) >= _FEWEST_COLUMNS and are_labels and not _has_figure(cells)


def _cells(paragraph: Element) -> list[Element]:
    """Copies that each keep one cell's text. People press Tab until the text is in its column."""
    tabs = [at for at, piece in enumerate(paragraph.xpath(_PIECES)) if name(piece) == "tab"]
    cells = []
    for start, end in zip([-1, *tabs], [*tabs, None], strict=True):
        pieces = (cell := deepcopy(paragraph)).xpath(_PIECES)
        for piece in pieces[: start + 1] + (pieces[end:] if end is not None else []):
            piece.getparent().remove(piece)
        if start < 0 or _text(cell):
            cells.append(cell)
    return cells
