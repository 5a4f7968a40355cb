"""Dates, times and amounts as they are written in English, turned into things that compare."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from dateutil import parser

from autohop.text import words

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
fourteen fifteen sixteen seventeen eighteen nineteen twenty"
_TENS = "thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: value for value, word in enumerate(_NUMBER_WORDS.split())}
_NUMBERS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 3)}
_SPELT = re.compile(
    r"\b(?:{0})(?:(?:[ -]|(?<=[d]) and )(?:{0}|hundred|thousand))*\b".format("|".join(_NUMBERS))
)
_PHRASES = {
    "half an hour": "30 minutes",
    "an hour": "1 hour",
    "a fortnight": "2 weeks",
    "a dozen": "12",
}
_SPELT_AFTER_A = re.compile(r"^an? (?=(?:hundred|thousand|day|week|month|year)\b)")
SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "billion": 1e9, "bn": 1e9}
_TIMES = {
    "second": 1,
    "minute": 60,
    "min": 60,
    "hour": 3600,
    "hr": 3600,
    "h": 3600,
    "day": 86400,
    "week": 604800,
}
_METRIC = {"mm": 0.001, "cm": 0.01, "m": 1, "metre": 1, "meter": 1, "km": 1000, "kilometre": 1000}
_IMPERIAL = {"inch": 0.0254, "inche": 0.0254, "ft": 0.3048, "foot": 0.3048, "feet": 0.3048}
UNITS: dict[str, dict[str, float]] = {  # Keyed without a final "s".
    "time": {**_TIMES, "month": 2629800, "year": 31557600},
    "length": {**_METRIC, **_IMPERIAL, "kilometer": 1000, "mi": 1609.344, "mile": 1609.344},
    "mass": {
        "g": 0.001,
        "gram": 0.001,
        "kg": 1,
        "kilogram": 1,
        "tonne": 1000,
        "lb": 0.45359,
        "oz": 0.02835,
    },
    "data": {"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12},
}
_AMOUNT = re.compile(
    rf"(?P<minus>(?<!\w)[-−])?(?P<currency>[$£€¥])?(?P<number>\d+(?:,\d{{3}})*(?:\.\d+)?)"
    rf"(?:\s*(?P<scale>{'|'.join(SCALES)})\b)?[\s-]*(?P<unit>[a-z]*)"
)
_MONTH = (
    r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
)
_DAY = r"\b\d\d?(?:st|nd|rd|th)?\b"
_DATE = re.compile(
    rf"(?:{_DAY} (?:of )?)?{_MONTH}\.?(?: {_DAY})?(?:,? \d{{3,4}}\b)?|\b\d{{4}}-\d\d-\d\d\b"
    r"|\b\d\d?(?::\d\d)? ?[ap]m\b|\b\d\d?:\d\d\b"
)
_ANCIENT = re.compile(r"(\d+) ?bce?\b")
_NUMERIC_DATE = re.compile(r"\b\d\d?[/.]\d\d?[/.]\d{4}\b")
_OLDEST_AGE = 150
_NOT_STEMS = ("niger", "dominica")
"""What looks like their adjectives belongs to other countries."""
_OF_A_PLACE = ("n", "an", "ian", "ese", "i", "s", "ish")


def has_year(value: str) -> bool:
    """A number that could be an age, or that counts something, isn't one."""
    is_date = _DATE.search(value.lower()) or _ANCIENT.search(value.lower())
    counts = re.search(r"\d[ -](?:years?|months?|days?)\b", value)
    numbers = map(int, re.findall(r"\b(\d{3,4})s?\b", value))
    return not counts and any(is_date or number > _OLDEST_AGE for number in numbers)


def same(one: str, other: str) -> bool:
    """Equal amounts or dates, or one wording within the other, as "Lyon" is in "Lyon, France"."""
    if all(re.match(r"\W?\d|" + _MONTH, in_digits(value)) for value in (one, other)):
        sizes = sizes_of([one, other])
        plain = all(len(words(value)) <= 3 or not _leftover(value) for value in (one, other))
        if sizes and plain and (sizes[0] != sizes[1] or not _leftover(one) or not _leftover(other)):
            return sizes[0] == sizes[1]
    short, long = sorted((set(words(v)) - {"the"} or {v} for v in (one, other)), key=len)
    return all(any(_is_form_of(*sorted((word, each), key=len)) for each in long) for word in short)


def _is_form_of(word: str, longer: str) -> bool:
    """India has Indian, but Niger hasn't Nigeria, nor its Nigerian."""
    ending = longer.removeprefix(word)
    is_derived = ending in _OF_A_PLACE and len(word) >= 4 and word.isalpha()
    return word == longer or (is_derived and word not in _NOT_STEMS)


def _leftover(value: str) -> bool:
    """Whether `value` says more than a date or an amount, as "12 Mill Lane" does."""
    return bool(words(_AMOUNT.sub("", _DATE.sub("", in_digits(value)), count=2)))


def in_digits(value: str) -> str:
    """In lower case, with numbers that are spelt out in figures."""
    text = _SPELT_AFTER_A.sub("one ", value.lower())
    for phrase, figures in _PHRASES.items():
        text = re.sub(rf"^{phrase}\b", figures, text)
    return _SPELT.sub(lambda spelt: str(_number(words(spelt[0]))), text)


def _number(spelt: list[str]) -> int:
    thousands, rest = 0, 0
    for word in spelt:
        if word == "thousand":
            thousands, rest = 1000 * rest, 0
        else:
            rest = 100 * rest if word == "hundred" else rest + _NUMBERS.get(word, 0)
    return thousands + rest


def sizes_of(values: Sequence[str]) -> list[float] | None:
    """Numbers in the same order as `values`, or None if they have no order."""
    texts = [in_digits(value) for value in values]
    if any(_NUMERIC_DATE.search(t) or _DATE.search(t) or _ANCIENT.search(t) for t in texts):
        # 01/02/2024 is read both ways, and counts only if the order doesn't depend on that.
        ranks = _date_ranks(texts, day_first=True)
        return ranks if ranks == _date_ranks(texts, day_first=False) else None
    amounts = [amount for text in texts if (amount := _amount(text))]
    if len(amounts) < len(texts) or len({kind for _, kind in amounts} - {""}) > 1:
        return None
    return [size for size, _ in amounts]


def _date_ranks(texts: Sequence[str], day_first: bool) -> list[float] | None:
    dates = [date for text in texts if (date := date_of(text, day_first)) is not None]
    return [sorted(dates).index(date) for date in dates] if len(dates) == len(texts) else None


def date_of(text: str, day_first: bool = True) -> float | None:
    """The first date in a lower-case text, as a number of years."""
    if ancient := _ANCIENT.search(text):
        return -float(ancient[1])
    written = " ".join(_NUMERIC_DATE.findall(text)[:1] or _DATE.findall(text)[:1])
    year = re.search(r"\b\d{3,4}\b", text)
    if not written:
        return float(year[0]) if year else None
    try:
        default = datetime(int(year[0]) if year else 2000, 1, 1)
        moment = parser.parse(written, default=default, dayfirst=day_first and "-" not in written)
    except (ValueError, OverflowError):
        return None
    return moment.year + (moment - datetime(moment.year, 1, 1)).total_seconds() / (366 * 86400)


def _amount(text: str) -> tuple[float, str] | None:
    """The first amount, with all its parts ("1 hour 50 minutes"), and what it measures."""
    matches = list(_AMOUNT.finditer(text))
    if not matches:
        return None
    total, kind = _part(matches[0])
    for before, match in pairwise(matches):
        size, own_kind = _part(match)
        is_joined = re.fullmatch(r",? ?(?:and )?", text[before.end() : match.start()])
        if not is_joined or own_kind != kind or kind not in UNITS or size >= _part(before)[0]:
            break
        total += size
    return total, kind


def _part(match: re.Match[str]) -> tuple[float, str]:
    """In its base unit."""
    size = float(match["number"].replace(",", "")) * SCALES.get(match["scale"], 1)
    size = -size if match["minus"] else size
    unit = match["unit"].removesuffix("s")
    if match["currency"]:
        return size * (1e6 if unit == "m" else 1), match["currency"]
    for kind, factors in UNITS.items():
        if unit in factors:
            return size * factors[unit], kind
    return size, ""
