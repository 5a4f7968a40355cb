"""A cell's text as a date in ISO's form, which sorts and compares as text."""

import re
from datetime import datetime
from typing import Literal

Order = Literal["day first", "month first"]

_MONTHS = "january february march april may june july august september october november december"
_MONTH = r"(?P<m>[a-z]{3,9})\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<y>\d{4}|\d\d)"
_TIME = (
    r"(?:(?:,? (?:at )?|T)(?P<H>\d\d?):(?P<M>\d\d)(?::(?P<S>\d\d)(?:[.,]\d+)?)?"
    r" ?(?P<noon>[ap]m)?(?: ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_FORMS: list[tuple[re.Pattern[str], tuple[Order, ...]]] = [
    (re.compile(f"{_WEEKDAY}{form}{_TIME}", re.IGNORECASE), orders)  # type: ignore[misc]
    for form, orders in (
        (r"(?P<y>\d{4})[-/.年](?P<m>\d\d?)[-/.月](?P<d>\d\d?)日?", ()),
        (r"(?P<y>(?:19|20)\d\d)-(?P<m>\d\d)(?!.)", ()),
        (rf"{_DAY}[-/ ]?(?:of )?{_MONTH}[-/, ]*{_YEAR}", ()),
        (rf"{_MONTH} {_DAY},? {_YEAR}", ()),
        (rf"{_MONTH}[-, ]+(?P<y>\d{{4}})", ()),
        (r"(?P<d>\d\d?)\. ?(?P<m>\d\d?)\. ?(?P<y>\d{4}|(?<=\d\d\.\d\d\.)\d\d)", ("day first",)),
        (rf"(?P<d>\d\d?)[-/](?P<m>\d\d?)[-/]{_YEAR}", ("day first",)),
        (rf"(?P<m>\d\d?)[-/](?P<d>\d\d?)[-/]{_YEAR}", ("month first",)),
    )
]
_NAME = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in [*_MONTHS.split(), "sept"])
_NTH = r"(?:[0-2]?\d|3[01])(?:st|nd|rd|th|\.)?"
YEARLESS = re.compile(rf"(?i){_WEEKDAY}(?:{_NTH}[- ]?(?:{_NAME})\.?|(?:{_NAME})\.?[- ]{_NTH})")
"""A day such as "28 Feb", which is no amount, though it has no place in time either."""
_FIRST_YEAR = 1950
"""Of the hundred that two digits stand for, as in Excel."""


def date_readings(text: str) -> dict[Order, str]:
    """The date in each order of day and month that the text allows."""
    readings: dict[Order, str] = {}
    for form, orders in _FORMS:
        if (found := form.fullmatch(text)) and (date := _date(found.groupdict())):
            readings |= dict.fromkeys(orders or ("day first", "month first"), date)
    return readings


def iso(moment: datetime) -> str:
    """The date, with the time unless that is midnight."""
    return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00")


def _date(parts: dict[str, str]) -> str:
    name, year, hour = parts["m"].lower(), int(parts["y"]), int(parts["H"] or 0)
    named = (n for n, month in enumerate(_MONTHS.split(), 1) if month.startswith(name))
    month = int(name) if name.isdecimal() else next(named, 0)
    if len(parts["y"]) == 2:
        year = _FIRST_YEAR + (year - _FIRST_YEAR) % 100
    if parts["noon"]:
        hour = hour % 12 + 12 * (parts["noon"].lower() == "pm")
    day, minute, second = int(parts.get("d", 1)), int(parts["M"] or 0), int(parts["S"] or 0)
    try:
        date = iso(datetime(year, month, day, hour, minute, second))
    except ValueError:
        return ""
    return date if "d" in parts else date[:7]
