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
    """The header is the first row that is well filled. Rows above it are titles and remarks."""
    filled = [sum(map(bool, row.cells)) for row in rows[:_HEADER_WITHIN]]
    first = next((i for i, count in enumerate(filled) if count > max(filled) / 2), 0)
    for row in rows[:first]:
        yield Paragraph(" ".join(filter(None, row.cells)), f"{unit} {row.number}")
    for header in rows[first : first + 1]:
        # A sheet may have no header after all, so this row is kept as well.
        yield Paragraph("; ".join(filter(None, header.cells)), f"{unit} {header.number}")
        for row in rows[first + 1 :]:
            if row.cells != header.cells:
                yield table_row(header.cells, row.cells, f"{unit} {row.number}")
