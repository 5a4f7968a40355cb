"""A table as any format gives it: rows of cells, before it is known which of them are labels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from autohop.documents.tables.amounts import CODE, CURRENCY, amount
from autohop.documents.tables.amounts import SIGN as SIGN
from autohop.documents.tables.dates import YEARLESS, date_readings

Kind = Literal["", "text", "number", "year", "date"]

_LONGEST_FIGURE = 50
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_KINDS = re.compile(
    rf"""(?P<none>(?:{SIGN}?\ ?[-–—]+\ ?%?)?|[nN]/[aA])
      | (?P<year>(?:19|20)\d\d(?:[-–/](?:\d\d){{1,2}})?)
      | (?P<date>\d{{1,4}}([-/.])\d\d?\4\d{{2,4}}(?:[ T][\d:]+)?
          | (?:\d\d?[-\ ])?{_MONTH}[-\ ](?:\d\d?,\ )?\d{{2,4}}(?:\ [\d:]+)?)
      | (?P<number>[-−+(]?(?:{SIGN}\ ?|{CODE}\ )?[-−(]?(?!000$)\.?\d[\d.,:'\ ]*\)?\ ?
          (?:%|{SIGN}|\ [A-Za-z]{{1,3}})?\)?[*⁰¹²³⁴-⁹]*)""",
    re.VERBOSE,
)


@dataclass(frozen=True, eq=False, slots=True)
class Cell:
    """A cell of a table. A merged one is one object that stands in every place that it covers."""

    text: str = ""
    is_header: bool = False
    """The file says so."""
    stands_out: bool = False
    """It is bold or shaded."""
    value: float | str | None = None
    """The number, or the date in ISO's form, if the file holds one apart from the text."""
    is_sum: bool = False
    """Its formula works it out from other cells of its column."""
    fault: str = ""
    """Why its value is missing or can't be trusted."""
    is_implied: bool = False
    """It is empty in the file, and taken to repeat the one above."""

    @property
    def is_marked(self) -> bool:
        return self.is_header or self.stands_out

    @property
    def kind(self) -> Kind:
        return _kind(self.text) if len(self.text) < _LONGEST_FIGURE else "text"


@lru_cache(maxsize=4096)
def _kind(text: str) -> Kind:
    kinds: dict[str | None, Kind] = {"none": "", "year": "year", "date": "date"}
    if YEARLESS.fullmatch(text):
        return "date"
    if match := _KINDS.fullmatch(text):
        return kinds.get(match.lastgroup, "number")
    if (found := amount(text)) and found.readings:
        return "number" if not found.unit or CURRENCY.fullmatch(found.unit) else "text"
    return "date" if date_readings(text) else "text"


BLANK = Cell()


@dataclass(frozen=True, slots=True)
class Row:
    """A row of cells. `place` and `line` are those of its paragraph."""

    cells: Sequence[Cell]
    place: str = ""
    line: int = 0

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]

    @property
    def filled(self) -> list[Cell]:
        """The cells that have text, and a merged one only once."""
        return list(dict.fromkeys(cell for cell in self.cells if cell.text))

    @property
    def is_marked(self) -> bool:
        return all(cell.is_marked for cell in self.filled)

    def is_merged(self, column: int) -> bool:
        """Whether a cell with text runs into this column from the one before."""
        cell = self.cells[column]
        return bool(column and cell.text) and cell is self.cells[column - 1]


def row_of(texts: Iterable[str], place: str = "", is_header: bool = False) -> Row:
    return Row([Cell(text, is_header) if text else BLANK for text in texts], place)
