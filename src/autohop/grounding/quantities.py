"""Put values in order, and tell whether two are the same. What can't be told isn't guessed."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from autohop.grounding.amounts import Amount, amounts_in
from autohop.grounding.figures import ROUGHLY
from autohop.grounding.moments import Stretch, beside, is_moment, stretch
from autohop.grounding.notation import dates_in, figures_in
from autohop.grounding.polarity import DENIAL
from autohop.grounding.scales import scale_of
from autohop.grounding.units import Unit, is_unit
from autohop.text import STOP_WORDS, words

Measure = Literal["date", "year", "duration", "age", "speed", "money", "number", "other"]
"""A `year` is a bare number that looks like one, and a `number` is any other bare one."""

_ASIDE = re.compile(r"(?<=[\w%]) \([^)]*\)(?!:)")
_OLDEST_AGE = 150
_NEAR = 0.025
_NOT_STEMS = ("niger", "dominica")
"""What looks like their adjectives belongs to other countries."""
_OF_A_PLACE = ("n", "an", "ian", "ese", "i", "s", "ish")


def extreme(values: Sequence[str], highest: bool) -> int | None:
    """Which value lies beyond all the others, however they are read. None if none does."""
    found: set[int | None] = set()
    for other_way in (False, True):
        spans = _stretches(values, other_way) or []
        spans = [(-high, -low) for low, high in spans] if highest else spans
        order = sorted(range(len(spans)), key=spans.__getitem__)
        is_clear = len(order) > 1 and spans[order[0]][1] < spans[order[1]][0]
        found.add(order[0] if is_clear else None)
    return found.pop() if len(found) == 1 else None


def measure(values: Sequence[str]) -> Measure:
    """What they measure, as far as that decides what "older" or "slower" means."""
    if any(map(is_moment, values)):
        return "date"
    if not (amounts := _amounts(values)):
        return "other"
    if all(each.is_bare for each in amounts):
        is_old = all(f.number > _OLDEST_AGE and f.step == 1 for a in amounts for f in a.figures)
        return "year" if is_old else "number"
    if any(each.kind for each in amounts):
        return "other" if any(each.kind == "%" for each in amounts) else "money"
    if (power := amounts[0].unit.time_power) == 1:
        return "age" if {"ago", "old"} & set(words(" ".join(values))) else "duration"
    return "speed" if power else "other"


def same(one: str, other: str) -> bool:
    """Whether they say the same, though one may say more: "Lyon, France", or "£40 a month"."""
    return agree(one, other, loosely=True) is True


def agree(one: str, other: str, loosely: bool = False) -> bool | None:
    """Whether two values are the same, or None if that can't be told.

    `loosely`, a date is the same as the month that it is in, and a rate as its bare amount.
    """
    if one == other:
        return True
    if bool(DENIAL.search(one)) != bool(DENIAL.search(other)):
        return False
    if is_moment(one) or is_moment(other):
        if stretch(one) and stretch(other):
            return _is_within(beside(one), beside(other)) and _same_moment(one, other, loosely)
    elif all(amounts := [_amount(one), _amount(other)]):
        first, second = filter(None, amounts)
        is_named_alike = _is_within(_rest(one, first), _rest(other, second))
        return is_named_alike and _same_amount(first, second, loosely)
    short, long = sorted(([f.number for f in figures_in(v)] for v in (one, other)), key=len)
    own = [set(words(value)) - {"the"} or {value} for value in (one, other)]
    return long[: len(short)] == short and _is_within(*own)


def in_full(value: str, quote: str, caption: str = "") -> str:
    """A value with the range, unit, rate and scale that its quotation and caption give it."""
    own = None if is_moment(value) else _amount(value)
    if not own or own.figures[0].is_year:
        return value
    size = own.figures[0].number / own.figures[0].scale
    found = [a for a in amounts_in(quote) if any(f.number / f.scale == size for f in a.figures)]
    if len(found) != 1:
        return value
    whole, last = found[0], found[0].figures[-1]
    is_counted = whole.unit.name and not own.unit.name and not is_unit(whole.unit.name)
    text = whole.text.removesuffix(whole.unit.name).strip() if is_counted else whole.text
    return text if whole.unit.per else f"{text} {scale_of(last, quote, caption)}".rstrip()


def _amount(value: str, other_way: bool = False) -> Amount | None:
    """The one amount in a value, leaving aside what follows in brackets."""
    found = list(amounts_in(_ASIDE.sub("", value), other_way)) or list(amounts_in(value, other_way))
    return found[0] if len(found) == 1 else None


def _amounts(values: Sequence[str], other_way: bool = False) -> list[Amount] | None:
    found = [amount for value in values if (amount := _amount(value, other_way))]
    return _in_one_unit(found) if values and len(found) == len(values) else None


def _in_one_unit(amounts: Sequence[Amount]) -> list[Amount] | None:
    """A bare number may be money or a count, but isn't taken for metres or for millions."""
    is_weight = any(each.unit.name and not each.kind for each in amounts)
    amounts = [_pounds(each, is_weight) for each in amounts]
    marked = [each for each in amounts if not each.is_bare] or amounts
    unit, is_mixed = marked[0].unit, len(marked) < len(amounts)
    if len({each.kind for each in marked}) > 1:
        return None
    is_scaled = any(figure.scale >= 1e3 for each in marked for figure in each.figures)
    if is_mixed and (is_scaled or unit.per or is_unit(unit.name)):
        return None
    found = [a for each in amounts if (a := each if each.is_bare else each.within(unit))]
    return found if len(found) == len(amounts) else None


def _pounds(amount: Amount, is_weight: bool) -> Amount:
    """The amount with its pounds as money, unless it is set beside something that isn't."""
    if amount.kind != "£" or not amount.unit.name:
        return amount
    return (
        replace(amount, kind="") if is_weight else replace(amount, unit=Unit("", amount.unit.per))
    )


def _stretches(values: Sequence[str], other_way: bool) -> list[Stretch] | None:
    if any(map(is_moment, values)):
        found = [each for value in values if (each := stretch(value))]
        is_alike = len(found) == len(values) and len({origin for origin, _ in found}) == 1
        return [span for _, span in found] if is_alike else None
    if not (amounts := _amounts(values, other_way)):
        return None
    if all(each.low == -math.inf for each in amounts):  # Two limits compare as they stand.
        amounts = [replace(each, low=each.high) for each in amounts]
    elif all(each.high == math.inf for each in amounts):
        amounts = [replace(each, high=each.low) for each in amounts]
    return [
        (a.low - abs(a.low) * a.slack, a.high + abs(a.high) * a.slack)
        if a.slack
        else (a.low, a.high)
        for a in amounts
    ]


def _same_moment(one: str, other: str, loosely: bool) -> bool | None:
    first, second = stretch(one), stretch(other)
    if not first or not second or "day" in {first[0]} ^ {second[0]}:
        return None
    spans = [first[1], second[1]]
    if first[0] != second[0]:  # One has no year.
        spans = [(round(low % 1, 9), round(high % 1, 9)) for low, high in spans]
    (low, high), (start, end) = sorted(spans, key=lambda span: span[1] - span[0])
    times = [{f.number for f in figures_in(v) if f.kind == "clock"} for v in (one, other)]
    if high < start or end < low or (first[0] != "day" and all(times) and times[0] != times[1]):
        return False
    is_inside = start <= low and high <= end
    return True if first == second or (loosely and is_inside and not _is_span(one, other)) else None


def _is_span(*values: str) -> bool:
    """Whether any is from one date to another, or can be read as either of two."""
    readings = ([each for m in dates_in(value) for each in m.readings] for value in values)
    years = ([f for f in figures_in(value) if f.number > _OLDEST_AGE] for value in values)
    return any(count > 1 for count in (*map(len, readings), *map(len, years)))


def _same_amount(one: Amount, other: Amount, loosely: bool) -> bool | None:
    if loosely and not (one.unit.per and other.unit.per):
        one, other = (replace(each, unit=Unit(each.unit.name)) for each in (one, other))
    if loosely and (one.is_bare or other.is_bare):
        one, other = (replace(each, unit=Unit(), kind="") for each in (one, other))
    if not (both := _in_one_unit([one, other])):
        return None
    one, other = both
    is_converted = one.unit.name != other.figures[-1].noun or one.unit.per
    slack = max(one.slack, other.slack)
    near = min(slack, _NEAR) if is_converted else 0
    ends = (one.low, other.low), (one.high, other.high)
    if all(math.isclose(a, b, rel_tol=near or 1e-9) for a, b in ends):
        return True
    is_open = any(f.also is not None for each in both for f in each.figures)
    is_apart = one.high * (1 + slack) < other.low or other.high * (1 + slack) < one.low
    return False if is_apart and not is_open else None


def _rest(value: str, amount: Amount) -> set[str]:
    """What a value says beside its amount, as "12 Mill Lane" and "Tank 14" do."""
    rest = ROUGHLY.sub("", _ASIDE.sub("", value).replace(amount.text, " "))
    noun = amount.unit.name if amount.unit.name.istitle() and len(amount.unit.name) > 3 else ""
    return set(words(f"{rest} {noun}")) - STOP_WORDS if amount.text in value else set()


def _is_within(one: set[str], other: set[str]) -> bool:
    short, long = sorted((one, other), key=len)
    return all(any(_is_form_of(*sorted((word, each), key=len)) for each in long) for word in short)


def _is_form_of(word: str, longer: str) -> bool:
    """Whether one word is the other or its adjective, as Indian is of India."""
    ending = longer.removeprefix(word)
    is_derived = ending in _OF_A_PLACE and len(word) >= 4 and word.isalpha()
    return word == longer or (is_derived and word not in _NOT_STEMS)
