"""The rows of a CSV, TSV or Excel file, with each cell as its owner sees it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from autohop.documents.tables.amounts import amount
from autohop.errors import Unreadable
from autohop.text import one_line

_DELIMITERS = "\t;,|"


@dataclass(frozen=True)
class Row:
    """A row's texts. `number` is its row in a sheet, or the line on which it begins in a file."""

    number: int
    cells: tuple[str, ...]
    lines: int = 1


def delimited_rows(text: str) -> list[Row]:
    """The rows that aren't empty."""
    return delimiter_and_rows(text)[1]


def delimiter_and_rows(text: str) -> tuple[str, list[Row]]:
    stated = re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE)
    text = "\n" + text[stated.end() :] if stated else text
    delimiter = stated[1] if stated else max(_DELIMITERS, key=lambda d: _regularity(text, d))
    if not stated and delimiter == "," and _is_one_column(text):
        delimiter = "\t"
    # The reader would take the rest of the file for one cell, so a last row shows if it has.
    *rows, last = _parse(f"{text}\n.", delimiter)
    if last.cells != (".",):
        raise Unreadable(f"line {last.number}: a quotation mark is never closed")
    return delimiter, rows


def _is_one_column(text: str) -> bool:
    """Whether one label stands over figures, whose commas then need no quotation marks."""
    label, *figures = text[: 2**12].strip().split("\n")
    return "," not in label and all(map(amount, filter(None, figures)))


def run_together(text: str, delimiter: str, rows: Sequence[Row]) -> Iterator[int]:
    """The first lines of the rows that a stray quotation mark has made out of several."""
    lines = text.split("\n")
    for row in (row for row in rows if row.lines > 1):
        own = (f"{line.rstrip()}\n" for line in lines[row.number - 1 : row.number - 1 + row.lines])
        try:
            list(csv.reader(own, delimiter=delimiter, skipinitialspace=True, strict=True))
        except csv.Error:
            yield row.number


def _parse(text: str, delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        if any(cell.strip() for cell in cells):
            yield Row(line, tuple(map(one_line, cells)), reader.line_num + 1 - line)
        line = reader.line_num + 1


def _regularity(text: str, delimiter: str) -> int:
    """How many of the first rows have the commonest width, if that is more than one cell."""
    widths = Counter(len(row.cells) for row in islice(_parse(text[: 2**18], delimiter), 200))
    return max((count for width, count in widths.items() if width > 1), default=0)


def sheets(workbook: bytes) -> Iterator[tuple[str, list[Row]]]:
    """The name and rows of each sheet. One that is hidden has no rows."""
    from autohop.documents.readers import workbook as excel

    for sheet in excel.sheets(workbook):
        rows = sheet.rows.items()
        yield sheet.name, [Row(n, tuple(cell.text for cell in cells)) for n, cells in rows]
