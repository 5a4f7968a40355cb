"""Excel, CSV and TSV."""

from collections.abc import Iterator

from autohop.documents.document import Block, Heading, Paragraph, table_row
from autohop.documents.files import decode
from autohop.documents.tables import Row, delimited_rows, sheets

_HEADER_WITHIN = 20


def delimited(data: bytes) -> Iterator[Block]:
    return _rows(delimited_rows(decode(data)), "line")


def workbook(data: bytes) -> Iterator[Block]:
    for name, rows in sheets(data):
        if rows:
            yield Heading(1, "" if name.lower().rstrip("0123456789 ") == "sheet" else name, name)
            yield from _rows(rows, f"{name}, row")


def _rows(rows: list[Row], unit: str) -> Iterator[Block]:
    """The rows above the header are titles and remarks."""
    first = _header(rows[:_HEADER_WITHIN])
    for row in rows[:first]:
        yield Paragraph(" ".join(filter(None, row.cells)), f"{unit} {row.number}")
    for header in rows[first : first + 1]:
        # A sheet may have no header after all, so this row is kept as well.
        yield Paragraph("; ".join(filter(None, header.cells)), f"{unit} {header.number}")
        for row in rows[first + 1 :]:
            if row.cells != header.cells:
                yield table_row(header.cells, row.cells, f"{unit} {row.number}")


def _header(rows: list[Row]) -> int:
    """The first row that is well filled, unless a fuller one stands just above the figures."""
    filled = [sum(map(bool, row.cells)) for row in rows]
    wide = [i for i, count in enumerate(filled) if count > max(filled) / 2] or [0]
    figures = next((i for i in wide if rows and any(c[:1].isdigit() for c in rows[i].cells)), 0)
    return figures - 1 if figures > wide[0] and filled[figures - 1] > filled[wide[0]] else wide[0]
