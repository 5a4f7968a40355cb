"""Excel, CSV and TSV. A sheet may hold several tables, below or beside each other."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count, islice, takewhile

from autohop.documents.document import Block, Gap, Heading, Paragraph
from autohop.documents.files import decode
from autohop.documents.tables import grid, headers, layout
from autohop.documents.tables.cells import Cell, Row, row_of
from autohop.documents.tables.delimited import delimiter_and_rows, run_together
from autohop.documents.tables.layout import Cells, Text
from autohop.documents.tables.table import Frame, some


def delimited(data: bytes) -> Iterator[Block]:
    delimiter, rows = delimiter_and_rows(text := decode(data))
    stray = list(run_together(text, delimiter, rows))
    inner = {row.number + n for row in rows for n in range(1, row.lines)}
    parts = [*layout.parted({row.number: row_of(row.cells).cells for row in rows}, inner)]
    has_several = _has_several(parts)
    for part in parts:
        if isinstance(part, Text):
            yield _text(part, "line")
            continue
        marked, too_long = _ragged(part)
        if too_long:
            yield Gap(f"lines have more cells than their header ({some(too_long)})")
        frame = Frame(has_semicolons=delimiter == ";")
        if own := [number for number in stray if number in part]:
            frame.gaps.append(f"stray quotation marks run lines together ({some(own)})")
        yield from map(Gap, frame.gaps)
        yield from _table(marked, "line", frame, has_several, "customary")


def workbook(data: bytes) -> Iterator[Block]:
    from autohop.documents.readers.pictures import Picture, Pictures
    from autohop.documents.readers.workbook import sheets

    pictures = Pictures()
    for sheet in sheets(data):
        name = sheet.name
        yield from (Gap(f"{name}: {gap}") for gap in sheet.gaps)
        if sheet.rows or sheet.notes:
            yield Heading(1, "" if name.lower().rstrip("0123456789 ") == "sheet" else name, name)
            parts = [*layout.parted(sheet.rows, sheet.unread)]
            has_several = _has_several(parts)
            for part in parts:
                if isinstance(part, Text):
                    yield _text(part, f"{name}, row")
                else:
                    frame = Frame(gaps=list(_missing(part, sheet.unread)))
                    yield from _table(part, f"{name}, row", frame, has_several, "usual")
        for note in sheet.notes:
            if isinstance(note, Picture):
                yield from pictures.read(note, name)
            else:
                yield (
                    Paragraph(note, name) if isinstance(note, str) else Gap(f"{name}: {note.text}")
                )


def _has_several(parts: list[Cells | Text]) -> bool:
    return sum(not isinstance(part, Text) for part in parts) > 1


def _table(
    cells: Cells, unit: str, known: Frame, has_caption: bool, expected: headers.Expected
) -> Iterator[Block]:
    rows = [Row(row, f"{unit} {number}") for number, row in cells.items()]
    # A sheet may have no header after all, so that row is kept as well.
    return grid.table(rows, expected, keeps_header=True, has_caption=has_caption, known=known)


def _text(part: Text, unit: str) -> Paragraph:
    text, first, last = part
    return Paragraph(text, f"{unit} {first}" if first == last else f"{unit}s {first}-{last}")


def _missing(table: Cells, unread: Mapping[int, str]) -> Iterator[str]:
    """The unread rows within a table or just below it, by their causes."""
    first, last = min(table, default=0), max(table, default=0)
    last = max(takewhile(unread.__contains__, count(last + 1)), default=last)
    for cause in dict.fromkeys(unread.values()):
        if own := sorted(n for n, why in unread.items() if why == cause and first < n <= last):
            yield f"rows that are {cause} are missing ({some(own)})"


def _ragged(table: Cells) -> tuple[Cells, list[int]]:
    """The rows, with the cells marked that may be under the wrong label, and those too long."""
    wide = [row for row in table.values() if len(Row(row).filled) > 1]
    if not wide:
        return table, []
    [(commonest, _)] = Counter(map(len, wide)).most_common(1)
    lengths = [len(row) for row in islice(table.values(), headers.SAMPLE)]
    header = headers.header_rows(layout.sample(table), "customary")
    width = max((lengths[at] for at in header), default=max(commonest, len(wide[0])))
    too_long = []
    ends_filled = 2 * sum(len(row) == width and bool(row[-1].text) for row in wide) > len(wide) + 1
    marked = dict(table)
    for number, row in table.items():
        is_padded = len(row) == commonest or ends_filled
        if len(row) > width and (any(cell.text for cell in row[width:]) or not is_padded):
            too_long.append(number)
            fault = f"line {number} has too many cells"
            marked[number] = [row[0], *(replace(cell, fault=fault) for cell in row[1:])]
        elif len(row) < width:
            missing = Cell(fault=f"line {number} has too few cells")
            marked[number] = [*row, *[missing] * (width - len(row))]
    return marked, too_long
