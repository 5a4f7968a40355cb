"""The figures in a text, each as a whole number with its sign and unit."""

import calendar
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from autohop.grounding.quantities import SCALES, UNITS, in_digits

_CURRENCIES = {
    "$": "usd dollar",
    "£": "gbp pound",
    "€": "eur euro",
    "¥": "jpy yen",
    "₹": "inr rupee",
    "chf": "franc",
}
_KINDS = {name: sign for sign, names in _CURRENCIES.items() for name in (sign, *names.split())}
_KINDS |= {"%": "%", "percent": "%", "per cent": "%"}
_FIGURE = re.compile(
    r"(?P<minus>(?<![\w)%])[-−]|\bminus )?"
    r"(?:(?P<currency>[$£€¥₹]|\b(?:usd|gbp|eur|jpy|inr|chf)) ?)?"
    r"(?P<negative>(?<=[$£€¥₹])[-−])?"
    r"(?P<number>\d+(?:\.\d+){2,}|\d+(?:,\d{3})*(?!\d)(?:\.\d+)?)(?::00(?!\d))?"
    rf"(?:\s?(?P<scale>{'|'.join(SCALES)})\b)?"
    r"(?=[ -]?(?:(?:calendar|working|business) )?(?P<unit>[%$£€¥₹]|per cent|[a-z]*))"
)
_IMPLIED = {
    **{month.lower(): n for n, month in enumerate(calendar.month_name) if month},
    **{w: n for n, w in enumerate(["first", "second", "third", "fourth", "fifth"], 1)},
    **{"once": 1, "single": 1, "twice": 2, "both": 2, "double": 2, "half": 50, "noon": 12},
}
_PERIODS = {"hourly": "1 hour", "daily": "1 day", "weekly": "1 week", "monthly": "1 month"}
_PERIODS |= {"annual": "1 year", "annually": "1 year", "yearly": "1 year", "fortnight": "2 weeks"}
_PERIODS |= {"quarter": "3 months", "quarterly": "3 months", "half an hour": "30 minutes"}


@dataclass(frozen=True)
class Figure:
    number: float
    kind: str = ""
    """A currency, "%", or what it measures, such as "time"."""
    factor: float = 1
    """From its unit to its kind's base unit."""
    noun: str = ""
    """The word after it."""
    decimals: int = 0

    def is_like(self, other: "Figure") -> bool:
        """One with no unit may have it in a heading, so it is compared by its number alone."""
        if not (self.kind and other.kind):
            return self.number in (other.number, *other._on_the_clock) or (
                other.number in self._on_the_clock
            )
        if self.kind != other.kind:
            return False
        tolerance = 0 if self.factor == other.factor else 0.02  # 30 days are a month.
        return math.isclose(
            self.number * self.factor, other.number * other.factor, rel_tol=tolerance
        )

    def rounds(self, value: float, roughly: bool = False) -> bool:
        """Whether this is `value`, as far as its own digits go."""
        is_near = roughly and math.isclose(self.number, value, rel_tol=0.05)
        return is_near or abs(self.number - value) <= 0.5001 * 10.0**-self.decimals

    @property
    def _on_the_clock(self) -> list[float]:
        return [self.number + 12] if self.noun in ("pm", "p") else []


def figures_in(text: str) -> list[Figure]:
    return [figure for match in _FIGURE.finditer(in_digits(text)) for figure in _figures(match)]


def implied_in(text: str) -> list[Figure]:
    """With those that words such as "June", "twice" and "a week" stand for."""
    low = text.lower()
    periods = [length for word, length in _PERIODS.items() if word in low]
    periods += [f"1 {unit}" for unit in re.findall(r"\b(?:an?|each|every|per|next) (\w+)", low)]
    implied = [Figure(number) for word, number in _IMPLIED.items() if word in low]
    return [*figures_in(text), *(f for f in figures_in("; ".join(periods)) if f.kind), *implied]


def lacking(claim: str, evidence: str) -> list[Figure]:
    """The claim's figures that the evidence hasn't.

    A count in words may be of things that the evidence only lists, and "one" is often no number.
    Such a one is lacking only if the evidence has another count of the same things.
    """
    known, written = implied_in(evidence), set(re.findall(r"\d+", claim))
    nouns = {each.noun for each in figures_in(evidence)} - {"", "of"}

    def is_held_to(figure: Figure) -> bool:
        is_spelt = figure.number <= 12 and f"{abs(figure.number):.0f}" not in written
        return not is_spelt or bool(figure.decimals or figure.kind) or figure.noun in nouns

    return [each for each in unmatched(figures_in(claim), known) if is_held_to(each)]


def unmatched(figures: Iterable[Figure], known: Iterable[Figure]) -> list[Figure]:
    known = list(known)
    return [figure for figure in figures if not any(map(figure.is_like, known))]


def _figures(match: re.Match[str]) -> Iterator[Figure]:
    if match["number"].count(".") > 1:  # A version, a clause or a date.
        yield from (Figure(int(part)) for part in match["number"].split("."))
        return
    noun = match["unit"] if match["unit"] == "s" else match["unit"].removesuffix("s")
    kind, factor = _KINDS.get(match["currency"] or noun, ""), 1.0
    scale = 1e6 if match["currency"] and noun == "m" else SCALES.get(match["scale"], 1)
    for measure, factors in () if kind else UNITS.items():
        if noun in factors:
            kind, factor = measure, factors[noun]
    number = round(float(match["number"].replace(",", "")) * scale, 9)
    decimals = len(match["number"].partition(".")[2]) - round(math.log10(scale))
    yield Figure(
        -number if match["minus"] or match["negative"] else number, kind, factor, noun, decimals
    )
