"""The figures in a text, each as a whole number with its sign, scale and unit."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from autohop.documents.dates import Mention, find_dates
from autohop.documents.tables.amounts import CODE, SIGN
from autohop.grounding import numerals
from autohop.grounding.numerals import NUMBER, SCALES
from autohop.text import STOP_WORDS, Span

CLOCK, MONTH, DAY_OR_MONTH = "clock", "month", "day or month"
_NAMES = {
    **{"$": "usd us$ dollar", "£": "gbp pound", "€": "eur euro", "¥": "jpy yen", "₹": "inr rupee"},
    **{"A$": "aud au$", "C$": "cad ca$", "NZ$": "nzd", "HK$": "hkd", "S$": "sgd", "CHF": "franc"},
    "%": "percent percentage",
}
_KINDS = {name: sign for sign, names in _NAMES.items() for name in (sign, *names.split())}
_KINDS |= {f"{name}s": sign for name, sign in _KINDS.items() if len(name) > 3}
_MONEY = rf"(?-i:{SIGN}|(?<![^\W\d]){CODE}(?![^\W\d]))"
_MONEY_SCALES = {"m": 1e6, "mm": 1e6, "b": 1e9}
_FIGURE = re.compile(
    rf"""(?<![\d:.])(?P<hour>[01]?\d|2[0-4])
        (?:(?:[:.](?P<past>[0-5]\d))?\s?(?P<half>[ap])\.?m\b|:(?P<minute>[0-5]\d)(?::\d\d)?(?!\d))
      | (?P<minus>(?<![\w)%])(?<!\d[ ])[-−–]|\bminus[ ])?(?P<opens>\()?
        (?:(?P<currency>{_MONEY})\s*(?P<inner>[-−(])?|(?P<prefix>(?<![^\W_])[a-z]+(?=\d)))?
        (?P<parts>(?!\d{{1,3}}(?:\.\d{{3}})+(?!\.?\d))(?:\d+\.){{2,}})?(?P<number>{NUMBER})
        (?:[\s-]?(?P<scale>{"|".join(SCALES)})s?\b)?
        (?=(?P<closes>\))?(?P<gap>[ \u00a0\u202f-]?)(?P<noun>%|per[ ]cent|{_MONEY}(?!\s?\d)
          | (?:(?:square|sq\.?|cubic|nautical|metric|fl\.?|working|business|calendar)[ ]
              |[°º][ ]?|degrees?[ ](?=[CF](?:elsius|ahrenheit)?\b))?
            (?:m[23]\b|[a-zµ]+[²³]?(?![^\W\d]))|))""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Figure:
    number: float
    kind: str = ""
    """A currency, "%", or a part of a date or a time. A time of day is a number such as 1710."""
    noun: str = ""
    """The word after it, which may be its unit."""
    step: float = 1
    """What its last digit is worth."""
    scale: float = 1
    """What a word such as "million" has multiplied it by."""
    prefix: str = ""
    """What it is joined to, as in Q3 and 4.2.1."""
    also: float | None = None
    """What else it may mean: 1.200 may be 1200, and (81) may be -81."""
    span: Span = field(default=(0, 0), compare=False)
    """Where it lies, without its noun."""
    end: int = field(default=0, compare=False)
    """Where its noun ends."""
    is_year: bool = False

    @property
    def is_money(self) -> bool:
        return self.kind not in ("", "%", CLOCK, MONTH, DAY_OR_MONTH)

    def rounds(self, value: float, roughly: bool = False) -> bool:
        """Whether this is `value`, as far as its own digits go."""
        is_near = roughly and math.isclose(self.number, value, rel_tol=0.05)
        return is_near or abs(self.number - value) <= 0.5001 * self.step

    def times(self, scale: float) -> "Figure":
        also = self.also and round(self.also * scale, 6)
        number = round(self.number * scale, 6) if scale > 1 else self.number
        return replace(self, number=number, also=also, step=self.step * scale, scale=scale)


@lru_cache(maxsize=1024)
def figures_in(text: str) -> tuple[Figure, ...]:
    """The text's figures, in order. A date gives its month too, if it has a day."""
    found: list[Figure] = []
    for mention in dates_in(text):
        written = text[mention.start : mention.end]
        if mention.readings[0].day:
            found += _of_date(mention, is_named := any(map(str.isalpha, written)))
            blank = written if is_named else " " * len(written)
            text = text[: mention.start] + blank + text[mention.end :]
    found += (_time(m) if m["hour"] else _figure(m) for m in _FIGURE.finditer(text))
    return tuple(sorted(found, key=lambda each: each.span))


def dates_in(text: str) -> list[Mention]:
    """The dates that have a month. "May" and "March" are verbs unless they have a capital."""
    return [
        each
        for each in find_dates(text)
        if each.readings[0].month
        and (each.date.year or not re.search(r"ma[yr]", text[each.start : each.end]))
    ]


def _of_date(mention: Mention, is_named: bool) -> Iterator[Figure]:
    date, span = mention.readings[0], (mention.start, mention.end)
    if is_named:  # Its digits are read with the rest.
        yield Figure(date.month, MONTH, span=span)
        return
    kinds = [DAY_OR_MONTH] * 2 if mention.readings[1:] else [MONTH, ""]
    for number, kind in zip(date.parts, ["", *kinds], strict=True):
        yield Figure(number, kind, span=span, is_year=number == date.year)


def _time(match: re.Match[str]) -> Figure:
    hour, half = int(match["hour"]), (match["half"] or "").lower()
    minutes = int(match["past"] or match["minute"] or 0)
    is_open = not half and hour <= 12 and not match["hour"].startswith("0")
    hour = hour % 12 + 12 * (half == "p") if half else hour % 24
    also = (hour + 12) % 24 * 100 + minutes if is_open else None
    return Figure(100 * hour + minutes, CLOCK, also=also, span=match.span(), end=match.end())


def _figure(match: re.Match[str]) -> Figure:
    number, decimals = numerals.read(written := match["number"])
    noun, scale = match["noun"], SCALES.get((match["scale"] or "").lower(), 1)
    start, end = match.start() + bool(match["opens"]), match.end()
    if match["currency"] and not match["gap"] and noun.lower() in _MONEY_SCALES:
        noun, scale, end = "", _MONEY_SCALES[noun.lower()], match.end("noun")
    named = match["currency"] or noun.replace(" ", "")
    is_money = re.fullmatch(_MONEY, named)
    kind = _KINDS.get(named.lower(), named if is_money else "")
    is_idle = noun.lower() in {*STOP_WORDS, "per", "each", "every"} and not noun.isupper()
    if match["minus"] or match["inner"] in ("-", "−"):
        number = -number
    also = None
    if match["closes"] and (match["opens"] or match["inner"]):
        also = -number
    elif re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", written):
        also = round(1000 * number)
    last = end if is_idle or match["currency"] or not noun else match.end("noun")
    noun = "" if is_idle or match["currency"] or (kind and "pound" not in noun) else noun
    prefix = (match["prefix"] or "") + (match["parts"] or "")
    is_year = not kind and scale == 1 and written.isdigit() and 1900 <= number <= 2100
    step, span = 10.0**-decimals, (start, end)
    return Figure(number, kind, noun, step, 1, prefix, also, span, last, is_year).times(scale)
