"""An Excel workbook's cells, as its owner sees them."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, time, timedelta
from itertools import pairwise
from typing import Any
from zipfile import ZipFile

import openpyxl
from openpyxl.cell.rich_text import CellRichText
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import to_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from autohop.documents import limits
from autohop.documents.document import Gap
from autohop.documents.readers import office, sheet_drawings
from autohop.documents.readers.markup import xml
from autohop.documents.readers.pictures import Picture
from autohop.documents.tables.cells import BLANK, Cell
from autohop.documents.tables.formulas import sums_its_column
from autohop.documents.tables.number_formats import meant, shown
from autohop.documents.tables.table import some
from autohop.text import clean, one_line, raised

_RECALCULATES = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
_STRICT = re.compile(rb"purl\.oclc\.org/ooxml/(\w+)/")
_LOCAL_FORMATS = {
    **dict.fromkeys([*range(27, 32), 36, *range(50, 59), *range(71, 75), 81], "yyyy-mm-dd"),
    **dict.fromkeys([32, 75], "h:mm"),
    **dict.fromkeys([33, 76], "h:mm:ss"),
    # These are times in Chinese, and dates in Japanese and Korean.
    **dict.fromkeys([34, 35, 52, 53, 55, 56], "[<1]h:mm:ss;yyyy-mm-dd"),
    **{59: "0", 60: "0.00", 61: "#,##0", 62: "#,##0.00", 67: "0%", 68: "0.00%"},
    **{77: "yyyy-mm-dd h:mm", 78: "mm:ss", 79: "[h]:mm:ss"},
}
"""The built-in formats of East Asian and Thai Excel, by their ids."""
_UNCALCULATED = "never calculated"


@dataclass
class Sheet:
    """One sheet of a workbook.

    `rows` are those with any text, by their numbers. `gaps` name what was left out. `unread` has
    the rows that were left out whole, each with a word for why.
    """

    name: str
    rows: dict[int, list[Cell]] = field(default_factory=dict)
    notes: list[str | Picture | Gap] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    unread: dict[int, str] = field(default_factory=dict)


class _Parser(WorkSheetParser):
    """Streams a sheet's cells with both their formulas and their values.

    openpyxl's public readers give only one of the two, and merges only with all in memory.
    """

    def __init__(self, source: Any) -> None:
        epoch = source.parent.epoch
        super().__init__(source._get_source(), source._shared_strings, True, epoch, rich_text=True)
        self._shared_sums: dict[str | None, bool] = {}

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell, formula = super().parse_cell(element), element.find(FORMULA_TAG)
        if formula is None or element.get("t") == "str":
            return {**cell, "is_formula": False, "is_sum": False}
        # A formula that was filled across or down is written out only in its first cell.
        shared = formula.get("si")
        if formula.text:
            letter = get_column_letter(cell["column"])
            self._shared_sums[shared] = sums_its_column(formula.text, letter)
        return {**cell, "is_formula": True, "is_sum": self._shared_sums.get(shared, False)}


def sheets(data: bytes) -> Iterator[Sheet]:
    package = limits.checked_zip(data := _transitional(data))
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, rich_text=True)
    parts = office.related(package, "", "officeDocument").values()
    # A program that can't calculate writes 0 for each result, and asks Excel to do it.
    unsaved = (None, 0) if any(_RECALCULATES.search(package.read(p)) for p in parts) else (None,)
    for source in book.worksheets:
        if source.sheet_state == "visible":
            yield _sheet(source, unsaved, package)
        else:
            yield Sheet(source.title, gaps=["it is hidden, and so left out"])
    for chart in book.chartsheets:
        yield Sheet(chart.title, gaps=["it is a chart, and only cells are read"])


def _transitional(data: bytes) -> bytes:
    """The workbook in the namespaces that openpyxl knows, if it is in those of Strict Open XML."""
    package = limits.checked_zip(data)
    parts = office.related(package, "", "officeDocument").values()
    if not any(_STRICT.search(package.read(part)) for part in parts):
        return data
    with ZipFile(file := io.BytesIO(), "w") as plain:
        for name in package.namelist():
            part = _STRICT.sub(rb"schemas.openxmlformats.org/\1/2006/", package.read(name))
            plain.writestr(name, part)
    return file.getvalue()


def _sheet(source: Any, unsaved: tuple[object, ...], package: ZipFile) -> Sheet:
    sheet, book, uncalculated = Sheet(source.title), source.parent, []
    parser: Any = _Parser(source)
    styles = [_style(book, style) for style in book._cell_styles]
    looks = [book._alignments[style.alignmentId] for style in book._cell_styles]
    centred = {id for id, look in enumerate(looks) if look.horizontal == "centerContinuous"}
    indents: dict[int, tuple[int, float]] = {}
    for number, cells in parser.parse():
        row: dict[int, Cell] = {}
        for cell in cells:
            if cell["is_formula"] and cell["value"] in unsaved:
                uncalculated.append(f"{get_column_letter(cell['column'])}{number}")
                row[cell["column"] - 1] = Cell(is_sum=cell["is_sum"], fault=_UNCALCULATED)
            elif cell["value"] is not None:
                code, font = styles[cell["style_id"]]
                own = _cell(cell["value"], code, font, book.epoch)
                row[cell["column"] - 1] = replace(own, is_sum=True) if cell["is_sum"] else own
        across = [e["column"] - 1 for e in cells if e["style_id"] in centred]
        for left, column in pairwise(across):  # A label that is centred across cells looks merged.
            if column == left + 1 and row.get(left, BLANK).kind in ("text", "year", "date"):
                row.setdefault(column, row[left])
        if first := next((e for e in cells if row.get(e["column"] - 1, BLANK).text), None):
            indents[number] = first["column"] - 1, looks[first["style_id"]].indent
            sheet.rows[number] = [row.get(i, BLANK) for i in range(max(row) + 1)]
        elif faults := [cell.fault for cell in row.values() if cell.fault and not cell.is_sum]:
            sheet.unread[number] = faults[0]
    if uncalculated:
        sheet.gaps.append(
            f"formulas were never calculated ({some(uncalculated)}): open it in Excel and save it"
        )
    _merge(sheet.rows, parser.merged_cells.mergeCell if parser.merged_cells else ())
    _hide(sheet, parser)
    if any(indent for _, indent in indents.values()):
        _qualify(sheet.rows, indents)
    sheet.notes = list(_notes(package, source._worksheet_path, parser))
    return sheet


def _style(book: Any, style: Any) -> tuple[str, Any]:
    id = style.numFmtId
    if id >= BUILTIN_FORMATS_MAX_SIZE:
        code = book._number_formats[id - BUILTIN_FORMATS_MAX_SIZE]
    else:
        code = BUILTIN_FORMATS.get(id) or _LOCAL_FORMATS.get(id, "General")
    if id == 44:  # openpyxl's copy of it lacks the semicolons.
        code = code.replace(")_(", ");_(")
    return code, book._fonts[style.fontId]


def _cell(value: object, code: str, font: Any, epoch: Any) -> Cell:
    if isinstance(value, date | time | timedelta):
        value = to_excel(value, epoch)  # type: ignore[no-untyped-call]
        code = "yyyy-mm-dd h:mm" if code == "General" else code
    text = one_line(clean(_text(value, code, font, epoch)))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return Cell(text, stands_out=bool(font.b)) if text else BLANK
    if not text:
        return Cell(fault="struck through" if font.strike else "hidden") if value else BLANK
    return Cell(text, stands_out=bool(font.b), value=meant(float(value), code, epoch))


def _text(value: object, code: str, font: Any, epoch: Any) -> str:
    if isinstance(value, CellRichText):
        runs: Any = value
        return "".join(_text(str(run), code, getattr(run, "font", font), epoch) for run in runs)
    if font.strike or code == ";;;":
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    text = shown(value, code, epoch) if isinstance(value, int | float) else unescape(str(value))
    return raised(text) if font.vertAlign == "superscript" else text


def _merge(rows: dict[int, list[Cell]], ranges: Any) -> None:
    width, last = max(map(len, rows.values()), default=0), max(rows, default=0)
    for area in ranges:
        start, end = area.min_col - 1, min(area.max_col, width)
        for cell in rows.get(area.min_row, [])[start : start + 1]:
            for number in range(area.min_row, min(area.max_row, last) + 1):
                if row := rows.get(number):
                    row += [BLANK] * (end - len(row))
                    row[start:end] = [cell] * (end - start)


def _qualify(rows: dict[int, list[Cell]], indents: dict[int, tuple[int, float]]) -> None:
    """Put the outer labels before indented ones that repeat, as in a pivot table.

    `indents` has the column of each row's label, and its indent. A label with no figures is a
    header or a section, which any table may have.
    """
    whole: dict[int, str] = {}
    above: dict[tuple[int, float], str] = {}
    for number, row in rows.items():
        column, _ = level = indents[number]
        above = {at: text for at, text in above.items() if at[0] == column and at < level}
        if above and row[column].kind == "text":
            whole[number] = ", ".join([*above.values(), row[column].text])
        if any(cell.kind == "number" for cell in row[column + 1 :]):
            above[level] = row[column].text
    if len({rows[number][indents[number][0]].text for number in whole}) < len({*whole.values()}):
        for number, text in whole.items():
            label = rows[number][indents[number][0]]
            longer = replace(label, text=text)
            rows[number] = [longer if cell is label else cell for cell in rows[number]]


def _hide(sheet: Sheet, parser: Any) -> None:
    """Take a sheet's hidden rows and columns out, and name them in its gaps.

    What a filter or a folded outline hides is still part of the table.
    """

    def is_hidden(size: dict[str, str]) -> bool:
        return size.get("hidden") in ("1", "true") and size.get("outlineLevel", "0") == "0"

    is_filtered = getattr(getattr(parser, "auto_filter", None), "filterColumn", None)
    sizes = {} if is_filtered or parser.tables.tablePart else parser.row_dimensions
    if numbers := [n for n, size in sizes.items() if is_hidden(size) and int(n) in sheet.rows]:
        sheet.gaps.append(f"hidden rows are left out ({some(numbers)})")
        for number in numbers:
            del sheet.rows[int(number)]
            sheet.unread[int(number)] = "hidden"
    letters: dict[str, None] = {}
    for size in filter(is_hidden, parser.column_dimensions.values()):
        for row in sheet.rows.values():
            for column in range(int(size["min"]), min(int(size["max"]), len(row)) + 1):
                if row[column - 1].text:
                    row[column - 1], letters[get_column_letter(column)] = BLANK, None
    if letters:
        sheet.gaps.append(f"hidden columns are left out ({some(list(letters))})")


def _notes(package: ZipFile, part: str, parser: Any) -> Iterator[str | Picture | Gap]:
    """Comments, what is drawn over the cells, and what is printed at each page's top and foot."""
    for member in office.related(package, part, "comments").values():
        for comment in xml(package.read(member)).iter("{*}comment"):
            text = "".join(each.text or "" for each in comment.iter("{*}t"))
            yield f"Comment on {comment.get('ref')}: {one_line(clean(unescape(text)))}"
    yield from sheet_drawings.drawn(package, part)
    if printed := getattr(parser, "HeaderFooter", None):
        for line in filter(None, (printed.oddHeader, printed.oddFooter)):
            texts = (side.text or "" for side in (line.left, line.center, line.right))
            yield from (text for text in texts if text and not re.search(r"&[A-Z\[]", text))
