"""The rows of a CSV, TSV or Excel file, with each cell as its owner sees it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from typing import Any

from autohop.documents import limits
from autohop.errors import Unreadable
from autohop.text import clean, one_line

_DELIMITERS = "\t;,|"
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')


@dataclass(frozen=True)
class Row:
    """`number` is the row of a sheet, or the line on which a row of text begins."""

    number: int
    cells: tuple[str, ...]


def delimited_rows(text: str) -> list[Row]:
    """The rows that aren't empty."""
    stated = re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE)
    text = "\n" + text[stated.end() :] if stated else text
    delimiter = stated[1] if stated else max(_DELIMITERS, key=lambda d: _regularity(text, d))
    # The reader would take the rest of the file for one cell, so a last row shows if it has.
    *rows, last = _parse(f"{text}\n.", delimiter)
    if last.cells != (".",):
        raise Unreadable(f"line {last.number}: a quotation mark is never closed")
    return rows


def _parse(text: str, delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        if any(cell.strip() for cell in cells):
            yield Row(line, tuple(map(one_line, cells)))
        line = reader.line_num + 1


def _regularity(text: str, delimiter: str) -> int:
    """How many of the first rows have the commonest width, if that is more than one cell."""
    widths = Counter(len(row.cells) for row in islice(_parse(text[: 2**18], delimiter), 200))
    return max((count for width, count in widths.items() if width > 1), default=0)


def sheets(workbook: bytes) -> Iterator[tuple[str, list[Row]]]:
    """The name and rows of each sheet that isn't hidden. A formula gives its saved value."""
    import openpyxl
    from openpyxl.worksheet.cell_range import CellRange

    limits.checked_zip(workbook)
    book: Any = openpyxl.load_workbook(io.BytesIO(workbook), read_only=True, data_only=True)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # Some programs state them wrongly.
            cells = ([_shown(cell) for cell in row] for row in sheet.rows)
            grid = {number: row for number, row in enumerate(cells, 1) if any(row)}
            # openpyxl tells of merged cells only once it holds the whole workbook in memory.
            for merged in map(
                CellRange, map(bytes.decode, _MERGED.findall(sheet._get_source().read()))
            ):
                _fill_down(grid, merged.min_col - 1, merged.min_row, merged.max_row)
            yield sheet.title, [Row(number, tuple(row)) for number, row in grid.items()]


def _fill_down(grid: dict[int, list[str]], column: int, first: int, last: int) -> None:
    """A cell that is merged across rows belongs to each of them."""
    for value in grid.get(first, [])[column : column + 1]:
        for row in (grid[number] for number in range(first, last + 1) if number in grid):
            row += [""] * (column + 1 - len(row))
            row[column] = value


def _shown(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case datetime():
            clock = "" if value.time() == time() else f" {value:%H:%M}"
            return f"{value.day} {value:%B %Y}{clock}"
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, cell.number_format or "")
    return one_line(clean(str(value)))


def _number(value: float, style: str) -> str:
    """The whole value, with its format's percent sign, currency, commas or leading zeros."""
    if "%" in style:
        return f"{100 * value:.12g}%"
    if re.fullmatch("00+", style) and value == int(value):
        return f"{int(value):0{len(style)}}"
    currency = re.search(r"[£€¥₹]|(?<!\[)\$", style)
    return f"{currency[0] if currency else ''}{value:{',' if '#,#' in style else ''}.15g}"
