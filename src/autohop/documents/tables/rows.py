"""Each row's figures, and the signs that it is a total and no entry."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from autohop.documents.tables.cells import Cell
from autohop.documents.tables.columns import Column

_WORDS = (
    r"(?:grand |sub-?)?(?:totals?|totale|totaal|totalt|total général|sum|summe|summa|suma|soma|som"
    r"|gesamt\w*|zwischensumme|razem|celkem|итого|всего|合计|合計|总计|小计|小計|average|mean)"
)
NAMED = re.compile(rf"(?<!\w){_WORDS}(?!\w)", re.IGNORECASE)
ONLY_NAMED = re.compile(rf"{_WORDS}(?: (?:19|20)\d\d)?[\s:.]*", re.IGNORECASE)
_CARRIED = re.compile(
    r"(?:(?:balance|bal\.?|total|amount) )?(?:(?:carried|brought) (?:forward|fwd|down|over)"
    r"|[bc]/(?:f|fwd|d))(?: (?:from|to) .*)?\W*"
    r"|(?:opening|closing) balance|balance forward|übertrag",
    re.IGNORECASE,
)
_RATE = re.compile(r"(\d\d?(?:[.,]\d+)?) ?%")
_LARGE = 100
SURE = 5
"""The evidence that makes a total. A digit that agrees counts for one."""
REACH = 100
"""How many rows up a named total may begin, besides where a table or a group does."""
COUNTED = "was counted, and may be a total"
Figures = Sequence[float | None]


@dataclass
class Totals:
    """The rows that are totals. `doubts` say what became of those that may or may not be."""

    rows: set[int] = field(default_factory=set)
    doubts: dict[int, str] = field(default_factory=dict)


def is_near(amount: float, other: float) -> bool:
    """Whether two amounts differ by no more than the cent that rounding may lose."""
    return abs(amount - other) < 0.0101


def are_same(values: Figures, others: Sequence[float]) -> bool:
    """Whether at least half of a row's figures are the others, to two places."""
    same = [abs(a - b) < 0.0051 for a, b in zip(values, others, strict=True) if a]
    return any(same) and 2 * sum(same) >= len(same)


class Rows:
    """Each row's figures, and how unlike the others it is."""

    def __init__(self, columns: Sequence[Column], rows: Sequence[Sequence[Cell]]) -> None:
        self.rows = rows
        self._labels = [n for n, column in enumerate(columns) if column.kind != "number"]
        self.groups = columns[0].texts if columns[0].name == "Section" else None
        plain = [row for n, row in enumerate(rows[:REACH]) if not NAMED.search(self.label(n))]
        self._usual = [
            n for n in self._labels if sum(bool(row[n].text) for row in plain) > 0.6 * len(plain)
        ]
        self.dates = [column for column in columns if column.kind == "date"]
        self._figures = [column for column in columns if column.kind == "number"]
        self.figures: list[Figures] = [
            [value if isinstance(value, float) else None for value in row]
            for row in zip(*(column.values for column in self._figures), strict=True)
        ]
        self.steps = [
            math.gcd(*(round(100 * value) for value in column if value)) / 100 or 0.01
            for column in zip(*self.figures, strict=True)
        ]
        """What each column's figures are all multiples of."""
        self.unread = {n for column in self._figures for n in column.left_out}
        # Beside other words, "Carried forward" is the status of an ordinary row.
        texts = [column.texts for column in columns[bool(self.groups) :] if column.kind == "text"]
        said = ("".join(row) for row in zip(*texts, strict=True))
        self.carried = {n for n, text in enumerate(said) if _CARRIED.fullmatch(text)}
        self._is_bold = [any(cell.stands_out for cell in row) for row in rows]
        self._is_bold_rare = 2 * sum(self._is_bold) < len(rows)
        self.by_formula = {n for n, row in enumerate(rows) if self._has_formulas(n, row)}
        # Many of them are a series, such as a forecast, and all of them a summary.
        if len(self.by_formula) > min(max(3, len(rows) / 2), len(rows) - 1):
            self.by_formula = set()

    def _has_formulas(self, number: int, row: Sequence[Cell]) -> bool:
        sums = sum(cell.is_sum for cell in row)
        return bool(sums) and 2 * sums >= sum(c.values[number] is not None for c in self._figures)

    def label(self, number: int) -> str:
        """The row's cell that calls it a total or a balance, or else its first."""
        texts = [cell.text for cell in self.rows[number][bool(self.groups) :] if cell.text]
        named = (text for text in texts if NAMED.search(text[:80]) or _CARRIED.fullmatch(text))
        return next(named, "".join(texts[:1]))

    def filled(self, number: int) -> set[int]:
        """The row's own columns that have text."""
        cells = enumerate(self.rows[number])
        return {at for at, cell in cells if cell.text and (at or not self.groups)}

    def is_share(self, number: int, amount: float, wholes: Sequence[float]) -> bool:
        """Whether a row is the percentage that it names of a sum, on top of it or within it."""
        found = _RATE.search(label := self.label(number))
        rate = float(found[1].replace(",", ".")) if found and found[0] != label else 0
        shares = (whole * rate / base for whole in wholes for base in (100, 100 + rate))
        return any(is_near(abs(amount), share) for share in shares)

    def is_repeated(self, number: int) -> bool:
        """Whether a neighbour has the same figures, as a page's foot and the next one's head do."""
        own, around = self.figures[number], range(len(self.rows))[max(number - 1, 0) : number + 2]
        same = [n for n in around if self.figures[n] == own]
        are_alike = len(same) == 2 and self.filled(same[0]) == self.filled(same[1])
        # Small quantities are often the same, and often a sum.
        return are_alike and any(abs(value or 0) >= _LARGE for value in own)

    def unused(self) -> set[int]:
        """The rows with no label and only noughts, which a template's formulas leave."""
        noughts = (n for n, figures in enumerate(self.figures) if not any(figures))
        return {n for n in noughts if self._is_unlabelled(n)}

    def _is_unlabelled(self, number: int) -> bool:
        has_labels = bool(self._usual) or self._labels[:1] == [0]
        return has_labels and not any(self.rows[number][n].text for n in self._labels)

    def has_blanks(self, number: int) -> bool:
        own = self._usual[bool(self.groups and self._usual[:1] == [0]) :]
        return not all(self.rows[number][n].text for n in own)

    def evidence(self, number: int) -> int:
        if number in self.carried:
            return SURE
        label = self.label(number)
        name = 5 if self._is_unlabelled(number) or ONLY_NAMED.fullmatch(label) else 0
        name = name or 3 * bool(NAMED.search(label[:80]))
        is_dated = any(column.values[number] for column in self.dates)
        is_bold = self._is_bold_rare and self._is_bold[number]
        return name + 2 * self.has_blanks(number) + 2 * is_bold - 3 * is_dated
