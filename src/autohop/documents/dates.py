"""Find dates however they are spelled, and spell them again."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from autohop.text import words

_NAMES = "January February March April May June July August September October November December"
MONTHS = _NAMES.split()
_NAME = "|".join([*MONTHS, "Sept", *(month[:3] for month in MONTHS)])
_MONTH = rf"(?<![^\W\d_])(?P<month>{_NAME})(?![^\W\d_])\.?"
_DAY = r"(?<!\d)(?P<day>[0-3]?\d)(?!\d)(?:st|nd|rd|th)?"
_YEAR = r"(?<!\d)(?P<year>(?:19|20)\d\d)(?!\d)"
_ENDINGS = {1: "st", 2: "nd", 3: "rd"}
_QUARTER = re.compile(r"\b(?:(first|1st)|(second|2nd)|(third|3rd)|(fourth|4th))[ -]quarter", re.I)
_GAP = r"[ ,._/-]{0,2}"
_SPELLINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}(?P<gap>[ ._/-])(?P<month>\d\d?)(?P=gap){_DAY}",
        rf"{_YEAR}[年년] ?(?P<month>\d\d?)[月월](?: ?{_DAY}[日일])?",
        r"(?<![^\W_])(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?![^\W_T])",
        rf"{_DAY}(?P<gap>[._/-])(?P<either>\d\d?)(?P=gap){_YEAR}",
        rf"{_DAY}(?:(?: day)? of |{_GAP}){_MONTH}{_GAP}{_YEAR}",
        rf"{_MONTH}{_GAP}{_DAY}(?: ?[-–] ?\d\d?)?{_GAP}{_YEAR}",
        rf"{_MONTH}(?: of |{_GAP}){_YEAR}",
        rf"{_YEAR}{_GAP}{_MONTH}(?:{_GAP}{_DAY}|(?! [^\W\d_]))",
        rf"{_YEAR}[._/-](?P<month>[01]\d)(?!\d)",
        rf"(?<![\d.])(?P<month>[01]\d)[._/-]{_YEAR}",
        rf"{_DAY}(?: of |{_GAP}){_MONTH}",
        rf"{_MONTH}{_GAP}{_DAY}",
        _YEAR,
        _MONTH,
    )
]
"""The fullest first, since each takes its text from those after it."""


@dataclass(frozen=True)
class Date:
    """A date that may be known only in part. A part that isn't known is 0."""

    year: int = 0
    month: int = 0
    day: int = 0

    @staticmethod
    def from_iso(text: str) -> "Date":
        """The date in YYYY, YYYY-MM or YYYY-MM-DD. Any other text gives an empty date."""
        match = re.fullmatch(r"(\d{4})(?:-(0[1-9]|1[0-2])(?:-(\d\d))?)?", text)
        return Date(*map(int, match.groups("0"))) if match else Date()

    @property
    def parts(self) -> tuple[int, int, int]:
        return self.year, self.month, self.day

    @property
    def iso(self) -> str:
        """The known parts in ISO's form, or an empty text if the year isn't known."""
        return "-".join(f"{part:02}" for part in self.parts if part) if self.year else ""

    def __str__(self) -> str:
        parts = self.day, self.month and MONTHS[self.month - 1], self.year
        return " ".join(str(part) for part in parts if part)

    def agrees_with(self, other: "Date") -> bool:
        """Whether no part that both know differs."""
        return all(a == b for a, b in zip(self.parts, other.parts, strict=True) if a and b)

    def lies_in(self, other: "Date") -> bool:
        """Whether it has the month and the day of `other`, and no other year."""
        return self.agrees_with(other) and self.month == other.month and self.day >= other.day

    def spellings(self) -> list[str]:
        """The phrases that it may be written as, blind to punctuation. It has to have a month."""
        year, month, day = self.year or "", f"{self.month:02}", f"{self.day:02}"
        names = MONTHS[self.month - 1].lower(), MONTHS[self.month - 1][:3].lower()
        if not self.day and not self.year:
            return [*names]
        if not self.day:
            joined = [f"{names[1]}{self.year % 100:02}", f"{year} {month}", f"{month} {year}"]
            return [*names, *joined]
        ending = "th" if self.day in (11, 12, 13) else _ENDINGS.get(self.day % 10, "th")
        days = str(self.day), day, f"{self.day}{ending}"
        found = [f"{a} {b}" for name in names for d in days for a, b in ((d, name), (name, d))]
        found += [names[0], f"{year} {month} {day}", f"{day} {month} {year}"]
        if self.year:
            found += [f"{month} {day} {year}", f"{year}{month}{day}"]
            found += [f"{self.day} {self.month} {year}", f"{self.month} {self.day} {year}"]
        return [each.strip() for each in dict.fromkeys(found)]

    def filled_from(self, other: "Date") -> "Date":
        """This date, with the parts that only `other` knows if the two agree."""
        if not self.agrees_with(other):
            return self
        return Date(*(a or b for a, b in zip(self.parts, other.parts, strict=True)))


@dataclass(frozen=True)
class Mention:
    """A date in a text. 03/09/2026 has two `readings`, the day first and the month first."""

    start: int
    end: int
    readings: tuple[Date, ...]

    @property
    def date(self) -> Date:
        """The date, or only its year if there are two readings."""
        return Date(self.readings[0].year) if self.readings[1:] else self.readings[0]


def find_dates(text: str) -> list[Mention]:
    """Each date in `text`, in order, down to a year or a month's name that stands alone."""
    found = []
    for spelling in _SPELLINGS:
        for match in spelling.finditer(text):
            if readings := tuple(dict.fromkeys(_readings(match.groupdict()))):
                start, end = match.span()
                found.append(Mention(start, end, readings))
                text = text[:start] + "\0" * (end - start) + text[end:]
    return sorted(found, key=lambda mention: mention.start)


@lru_cache(maxsize=4096)
def undated(text: str) -> tuple[str, ...]:
    """The words of a name, less its dates."""
    for mention in reversed(find_dates(text)):
        text = f"{text[: mention.start]} {text[mention.end :]}"
    return tuple(words(text))


def quarters(text: str) -> list[str]:
    """The quarters that `text` spells out, as "q1" to "q4"."""
    return [f"q{match.lastindex}" for match in _QUARTER.finditer(text)]


def _readings(parts: dict[str, str | None]) -> Iterator[Date]:
    year, day = int(parts.get("year") or 0), int(parts.get("day") or 0)
    month = parts.get("month") or parts.get("either") or ""
    number = int(month) if month.isdigit() else _month_named(month)
    orders = [(number, day), (day, number)] if parts.get("either") else [(number, day)]
    for month_number, day_number in orders:
        with suppress(ValueError):
            date(year or 2000, month_number if month else 1, day_number if parts.get("day") else 1)
            yield Date(year, month_number, day_number)
            if parts.get("gap") == ".":  # Those who write dots put the day first.
                return


def _month_named(name: str) -> int:
    return next((n for n, each in enumerate(MONTHS, 1) if each[:3] == name[:3].title()), 0)
