"""Whether a figure that no passage has can be worked out from those that they do have."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, permutations, product

from autohop.grounding.figures import Figure
from autohop.grounding.quantities import UNITS

_TOTAL = re.compile(r"total|together|combined|in all\b|\bsum\b|\badd(?:s|ed|ing)? up|overall", re.I)
_MEAN = re.compile(r"average|\bmean\b", re.I)
_ROUGHLY = re.compile(r"about|around|roughly|approx|nearly|almost|just (?:over|under)|[~≈]", re.I)
_PERIOD = re.compile(r"\b(?:a|per|each|every) (?:day|week|month|quarter|year)|annual|ly\b", re.I)
_PERIODS = (4, 7, 12, 26, 52, 365)
_YEAR = UNITS["time"]["year"]
_MOST_SUMS = 2000

Outcome = tuple[float, str]
"""A number in its kind's base unit, and that kind."""


def is_worked_out(
    figure: Figure,
    claim: str,
    operands: Sequence[Figure],
    groups: Sequence[Sequence[Sequence[Figure]]],
) -> bool:
    """By one step from two `operands`, or as the sum or mean of one of the `groups`.

    Each member of a group gives one of its figures, so that a total can't leave a part out.
    """
    is_sum, is_mean = _TOTAL.search(claim), _MEAN.search(claim)
    outcomes = [each for group in groups for each in _sums(figure, group, bool(is_mean))]
    outcomes += _steps(operands, may_add=not is_sum or len(_alike(figure, operands)) <= 2)
    if _PERIOD.search(claim):
        amounts = (each for each in operands if each.kind)
        scales = [scale for n in _PERIODS for scale in (n, 1 / n)]
        outcomes += [(_size(each) * scale, each.kind) for each, scale in product(amounts, scales)]
    roughly = bool(_ROUGHLY.search(claim))
    return any(
        figure.rounds(size / figure.factor, roughly)
        for size, kind in outcomes
        if kind == figure.kind
    )


def _sums(figure: Figure, group: Sequence[Sequence[Figure]], mean: bool) -> Iterator[Outcome]:
    members = [alike for member in group if (alike := _alike(figure, member))]
    for parts in islice(product(*members), _MOST_SUMS) if len(members) > 1 else ():
        yield sum(map(_size, parts)) / (len(parts) if mean else 1), figure.kind


def _steps(operands: Sequence[Figure], may_add: bool) -> Iterator[Outcome]:
    for one, other in permutations(dict.fromkeys(operands), 2):
        a, b, kind = _size(one), _size(other), one.kind
        if kind == other.kind:
            yield from [(a - b, kind), (a + b, kind)] if may_add else ()
            yield from [(a / b, ""), (100 * a / b, "%"), (100 * abs(a / b - 1), "%")] if b else ()
        if _is_year(one):
            yield from _years(one, other)
        elif other.kind == "%":
            yield from ((a * share, kind) for share in (b / 100, 1 + b / 100, 1 - b / 100))
        elif (kind != other.kind or not kind) and other.number and not _is_year(other):
            yield from [(a * other.number, kind), (a / other.number, kind)]


def _years(year: Figure, other: Figure) -> Iterator[Outcome]:
    if _is_year(other):
        yield from (((year.number - other.number - part) * _YEAR, "time") for part in (0, 1))
    elif other.kind == "time" and other.noun in ("year", "month"):
        yield from ((year.number + sign * _size(other) / _YEAR, "") for sign in (1, -1))


def _is_year(figure: Figure) -> bool:
    return not figure.kind and 1900 <= figure.number <= 2100


def _alike(figure: Figure, others: Sequence[Figure]) -> list[Figure]:
    return [
        each for each in dict.fromkeys(others) if each.kind == figure.kind and not _is_year(each)
    ]


def _size(figure: Figure) -> float:
    return figure.number * figure.factor
