"""A table's columns as numbers, dates or text, each typed once from all of its cells."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeVar

from autohop.documents.tables.amounts import CURRENCY, Amount, Mark, amount
from autohop.documents.tables.captions import scale_in
from autohop.documents.tables.cells import Cell
from autohop.documents.tables.dates import Order, date_readings
from autohop.text import words

Value = float | str | None
_Way = TypeVar("_Way", Mark, Order)

_EMPTY = re.compile(r"[-–—]*\s?%?|n/?a|n\.a\.|none|null|nil|nan|\\N", re.IGNORECASE)
_ZERO = re.compile(rf"(?:{CURRENCY.pattern})\s?[-–—]+|[-–—]+\s?(?:{CURRENCY.pattern})")
UNKNOWN = re.compile(r"\?+|tb[acd]|unknown|pending|#[\w/]+[!?]?", re.IGNORECASE)
_HOURS = re.compile(r"\b(?:hours|hrs)\b", re.IGNORECASE)
_DURATION = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d))?")
_SCALED = re.compile(r"[£€$(\s_][kKM]\)?$")


@dataclass(frozen=True)
class Column:
    """A column, with each row's text and its value: a number, a date in ISO's form, or the text.

    `left_out` has the rows with no value though their cells aren't empty, each with what is there.
    `doubt` says what had to be guessed about the whole column, or couldn't be.
    """

    name: str
    kind: Literal["number", "date", "text"]
    texts: Sequence[str]
    values: Sequence[Value]
    unit: str = ""
    left_out: Mapping[int, str] = field(default_factory=dict)
    doubt: str = ""


def typed(columns: Mapping[str, Sequence[Cell]], has_semicolons: bool = False) -> list[Column]:
    """The columns of one table. Those that show how it writes numbers and dates settle the rest.

    Semicolons part the cells of a file where commas are decimal marks.
    """
    drafts = [_Draft(name, cells) for name, cells in columns.items()]
    marks = {mark for draft in drafts if draft.are_numbers for mark in draft.marks}
    orders = {order for draft in drafts if draft.are_dates for order in draft.orders}
    if marks == {","} and not orders:
        orders = {"day first"}
    return [
        (draft.are_dates and draft.as_dates(orders))
        or (draft.are_numbers and draft.as_numbers(marks, has_semicolons))
        or draft.as_text()
        for draft in drafts
    ]


class _Draft:
    def __init__(self, name: str, cells: Sequence[Cell]) -> None:
        self.name, self.cells = name, cells
        self.texts = [cell.text for cell in cells]
        counts = Counter(cell.text for cell in cells if not cell.fault)
        self.filled = {
            text: count
            for text, count in counts.items()
            if not (_EMPTY.fullmatch(text) or _ZERO.fullmatch(text) or UNKNOWN.fullmatch(text))
        }
        is_filled_in = any(cell.is_implied for cell in cells)
        self.doubt = "empty cells were taken to repeat the one above" if is_filled_in else ""
        self.stated = {cell.text: cell.value for cell in cells if cell.value is not None}

    @cached_property
    def dates(self) -> dict[str, dict[Order, str]]:
        unstated = (text for text in self.filled if text not in self.stated)
        return {text: found for text in _short(unstated) if (found := date_readings(text))}

    @cached_property
    def amounts(self) -> dict[str, Amount]:
        found = {text: each for text in _short(self.filled) if (each := amount(text))}
        for text in self.filled if _HOURS.search(self.name) else ():
            if clock := _DURATION.fullmatch(text):
                hours = sum(int(part) / 60**place for place, part in enumerate(clock.groups("0")))
                found[text] = Amount({".": hours, ",": hours}, "hours")
        for text, value in self.stated.items():
            if isinstance(value, str):
                found.pop(text, None)
            elif text in self.filled:
                unit = found[text].unit if text in found else re.sub(r"[-\d\s().,/]", "", text)
                found[text] = Amount({".": value, ",": value}, "hours" if ":" in unit else unit)
        return found

    @cached_property
    def are_dates(self) -> bool:
        days = [text for text, value in self.stated.items() if isinstance(value, str)]
        return self._are_most([*self.dates, *days])

    @cached_property
    def are_numbers(self) -> bool:
        codes = (each.digits for each in self.amounts.values() if not each.readings)
        # Flats 4A and 4B, or containers 20GP and 40HC, aren't amounts in different units.
        joined = {x.unit for t, x in self.amounts.items() if t == x.digits + x.unit}
        letters = [x for x in joined if x.isalpha() and x.isupper() and not CURRENCY.fullmatch(x)]
        return self._are_most(self.amounts) and not (any(map(str.isdecimal, codes)) or letters[1:])

    @cached_property
    def marks(self) -> set[Mark]:
        return _shown(each.readings for each in self.amounts.values())

    @cached_property
    def orders(self) -> set[Order]:
        return _shown(self.dates.values())

    def as_text(self, doubt: str = "") -> Column:
        values = [None if cell.fault else cell.text or None for cell in self.cells]
        faults = {row: cell.fault for row, cell in enumerate(self.cells) if cell.fault}
        return Column(self.name, "text", self.texts, values, "", faults, doubt or self.doubt)

    def as_dates(self, elsewhere: set[Order]) -> Column:
        orders = self.orders or elsewhere
        if not self.orders and len(orders) != 1:
            for text, readings in self.dates.items():
                if len(set(readings.values())) > 1:
                    return self.as_text(f"“{text}” may have the day or the month first")
        values = {text: _reading(readings, orders) for text, readings in self.dates.items()}
        stated = {text: value for text, value in self.stated.items() if isinstance(value, str)}
        return self._column("date", values | stated)

    def as_numbers(self, elsewhere: set[Mark], has_semicolons: bool) -> Column | None:
        marks, doubt = self.marks or elsewhere, ""
        if not self.marks and len(marks) != 1:
            marks, doubt = self._likeliest_mark(has_semicolons)
        unit, texts = self._in_one_unit()
        values = {text: _reading(self.amounts[text].readings, marks) for text in texts}
        if not self._are_most([text for text, value in values.items() if value is not None]):
            return None
        zeros = {text: 0.0 for text in set(self.texts) if _ZERO.fullmatch(text)}
        nils = {t: v for t, v in self.stated.items() if t not in self.filled and v == 0}
        return self._column("number", {**values, **zeros, **nils}, unit, doubt)

    def _likeliest_mark(self, has_semicolons: bool) -> tuple[set[Mark], str]:
        """The decimal mark of a column such as "1.200", with the doubt if nothing settles it."""
        unclear = {text: each for text, each in self.amounts.items() if each.is_ambiguous}
        if not unclear:
            return {"."}, ""
        text, first = next(iter(unclear.items()))
        has_points = "." in first.digits
        if any(("." in each.digits) != has_points for each in unclear.values()):
            return {"."}, "points were taken for decimal marks, and commas were not"
        has_wholes = any(each.digits.isdecimal() for each in self.amounts.values())
        are_round = [each.digits.endswith("0") for each in unclear.values()]
        is_money = bool(CURRENCY.fullmatch(first.unit)) and first.unit[-1] not in "$£"
        # Whoever writes three decimals with a zero at the end writes them in every cell.
        if (has_wholes and any(are_round)) or (is_money and all(are_round)):
            return {"," if has_points else "."}, ""
        mark: Mark = "," if has_semicolons else "."
        is_sure = not (has_semicolons or (has_points and (is_money or all(are_round))))
        return {mark}, "" if is_sure else f"“{text}” was taken for {first.readings[mark]:.15g}"

    def _in_one_unit(self) -> tuple[str, list[str]]:
        """The column's unit, and the texts that are in it. A bare number is taken to be."""
        is_scaled = bool(scale_in(self.name) or _SCALED.search(self.name))
        counts: Counter[str] = Counter()
        spelled: dict[str, str] = {}
        for text, each in self.amounts.items():
            counts[_unit_key(each.unit)] += self.filled[text]
            spelled[_unit_key(each.unit)] = each.unit
        bare = counts.pop("", 0)
        key = max(counts, key=counts.__getitem__, default="")
        unit = spelled.get(key, "")
        named = {_unit_key(each) for each in (*words(self.name), *CURRENCY.findall(self.name))}
        is_money = bool(CURRENCY.fullmatch(unit)) and not any(map(CURRENCY.fullmatch, named))
        # Reports put a sign on the first figure alone.
        is_headed = is_money or (unit == "%" and next(iter(self.amounts.values())).unit == unit)
        if counts[key] < bare and not (key in named or is_headed):
            key = unit = ""

        def belongs(each: Amount) -> bool:
            size = max(map(abs, each.readings.values()), default=0)
            is_share = unit == "%" and not each.unit and 0 < size < 1 and counts[key] >= bare
            return _unit_key(each.unit) in ("", key) and not (
                is_share or (each.times and is_scaled)
            )

        return unit, [text for text, each in self.amounts.items() if belongs(each)]

    def _are_most(self, texts: Iterable[str]) -> bool:
        """Whether they outnumber the other cells, or at least those that have no figure."""
        own = set(texts)
        lead = 2 * sum(self.filled.get(text, 0) for text in own) - sum(self.filled.values())
        rivals = (text for text in self.filled if text not in own)
        return bool(own) and (lead > 0 or (not lead and not re.search(r"\d", "".join(rivals))))

    def _column(
        self,
        kind: Literal["number", "date"],
        by_text: Mapping[str, Value],
        unit: str = "",
        doubt: str = "",
    ) -> Column:
        values: list[Value] = []
        left_out = {}
        for row, cell in enumerate(self.cells):
            value = None if cell.fault else by_text.get(cell.text)
            values.append(value if value is None or cell.value is None else cell.value)
            if value is None and (cell.fault or not _EMPTY.fullmatch(cell.text)):
                left_out[row] = cell.fault or f"“{cell.text[:40]}”"
        return Column(self.name, kind, self.texts, values, unit, left_out, doubt or self.doubt)


def _short(texts: Iterable[str]) -> Iterable[str]:
    return (text for text in texts if len(text) < 50)


def _unit_key(unit: str) -> str:
    """One spelling for a unit's several, such as "day" and "days", or "€" and "EUR"."""
    signs = {"eur": "€", "euro": "€", "gbp": "£", "usd": "$", "us$": "$", "inr": "₹", "jpy": "¥"}
    keys = (part if len(part) < 3 else part.lower().removesuffix("s") for part in unit.split())
    return " ".join(dict.fromkeys(signs.get(key, key) for key in keys))


def _shown(readings: Iterable[Mapping[_Way, object]]) -> set[_Way]:
    """The ways of writing that some cell allows alone."""
    return {way for each in readings if len(each) == 1 for way in each}


def _reading(readings: Mapping[_Way, Value], ways: set[_Way]) -> Value:
    """A cell's only value, or else the one in the only way of writing."""
    values = set(readings.values())
    if len(values) > 1:
        values = {readings[way] for way in ways}
    return values.pop() if len(values) == 1 else None
