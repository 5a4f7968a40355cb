"""An HTML table as rows of cells, or as a form if it lays one out."""

import re
from collections.abc import Callable, Iterator, Sequence

from autohop.documents.document import CAPTION_LEVEL, Block, Heading, Paragraph
from autohop.documents.readers import forms
from autohop.documents.readers.html_shown import Element, text_of
from autohop.documents.tables import grid
from autohop.documents.tables.cells import BLANK, Cell, Row
from autohop.documents.tables.headers import Expected

_BOLD = re.compile(r"font-weight: *(?:bold|[6-9]00)")
_WIDEST_SPAN = 100
_LABEL_CHARS = 40
_ROWS = "tr | thead/tr | tbody/tr | tfoot/tr"


def blocks(table: Element, read: Callable[[Element], str]) -> Iterator[Block]:
    """The table's rows under its caption. `read` gives a cell's text."""
    yield from (Heading(CAPTION_LEVEL, text_of(caption)) for caption in table.iter("caption"))
    # Those who write HTML 4 may put the foot before the body.
    ordered = sorted(table.iter("tr"), key=lambda row: row.getparent().tag == "tfoot")
    rows = [{cell: read(cell) for cell in row.iter("td", "th")} for row in ordered]
    if lines := forms.lines([[_slot(*each) for each in row.items()] for row in rows]):
        yield from (Paragraph(line, is_item=line[0] in forms.BOXES) for line in lines if line)
    else:
        expected: Expected = "stated" if table.get("data-header") == "stated" else "likely"
        yield from grid.table(_grid(rows), expected)
    yield Heading(CAPTION_LEVEL, "")


def has_labels_on_top(table: Element) -> bool:
    """Whether each column begins with a few plain words, as those of a page's layout don't."""
    top, *rest = [row.xpath("td | th") for row in table.xpath(_ROWS)] or [[]]
    are_plain = all(
        0 < len(text_of(cell)) <= _LABEL_CHARS and not cell.xpath(".//table | .//a[@href] | .//img")
        for cell in top
    )
    return are_plain and len(top) == max(map(len, rest), default=0) > 1


def taken_out(table: Element) -> list[tuple[Element, Element]]:
    """Each cell that had tables in it, with a new element that has them instead."""
    found = []
    for cell in table.xpath(f"({_ROWS})/*[.//table]"):
        found.append((cell, holder := cell.makeelement("div")))
        while (inner := cell.find(".//table")) is not None:
            inner.drop_tree()
            inner.tail = None
            holder.append(inner)
    return found


def place_of(cell: Element, header: Sequence[str], read: Callable[[Element], str]) -> str:
    """A cell's row and column, by their labels."""
    row = cell.getparent().xpath("td | th")
    label = read(row[1] if cell is row[0] and row[1:] else row[0])
    if len(header) != len(row) or cell is row[0]:
        return label
    return f"{header[0]}: {label}, {header[row.index(cell)]}" if label else header[row.index(cell)]


def _slot(cell: Element, text: str) -> forms.Slot:
    values = [field.text_content() for field in cell.iter("output")]
    return forms.Slot(text, " ".join("".join(values).split()) if values else None)


def _grid(rows: list[dict[Element, str]]) -> list[Row]:
    places: list[dict[int, Cell]] = [{} for _ in rows]
    widest = max(_WIDEST_SPAN, *map(len, rows))
    for number, row in enumerate(rows):
        column = 0
        for element, text in row.items():
            while column in places[number]:
                column += 1
            cell, width = _cell(element, text), min(_span(element, "colspan"), widest)
            for below in places[number : number + _span(element, "rowspan")]:
                below.update(dict.fromkeys(range(column, column + width), cell))
    return [Row([row.get(i, BLANK) for i in range(max(row, default=0) + 1)]) for row in places]


def _cell(element: Element, text: str) -> Cell:
    is_header = element.tag == "th" or element.getparent().getparent().tag == "thead"
    bold = (
        e for e in element.iter() if e.tag in ("b", "strong") or _BOLD.search(e.get("style", ""))
    )
    letters = sum(len("".join(each.text_content().split())) for each in bold)
    return Cell(text, is_header, letters >= len(text.replace(" ", "")))


def _span(cell: Element, name: str) -> int:
    stated = cell.get(name, "").strip()
    return max(int(stated[:6]), 1) if stated.isdecimal() else 1
