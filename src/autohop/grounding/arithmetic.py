"""Whether a figure that a model worked out in its head follows from those that it had."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, permutations, product

from autohop.grounding.figures import hours
from autohop.grounding.notation import Figure

_TIME = "time"
_MOST_SUMS = 2000
_TELLING_DIGITS = 3

Outcome = tuple[float, str]
"""A number and its kind. A time is in hours."""
Group = Sequence[Sequence[Figure]]


def is_worked_out(
    figure: Figure,
    stated: Sequence[Figure],
    quoted: Sequence[Figure],
    groups: Sequence[Group],
    roughly: bool,
) -> bool:
    """Whether it is one step from two `stated` figures, or the sum or mean of one of the `groups`.

    Each member of a group gives one of its figures, so that a total can't leave a part out. The
    `quoted` figures are many, so they give only differences with too many digits to be luck.
    """
    outcomes = [*(each for group in groups for each in _sums(figure, group)), *_steps(stated)]
    if not roughly and len(f"{figure.number / figure.step:.0f}".strip("-0")) >= _TELLING_DIGITS:
        sizes = map(_size, _alike(figure, quoted))
        outcomes += [(a - b, _kind(figure)) for a, b in permutations(sizes, 2)]
    unit = hours(figure) / (figure.number or 1) or 1
    return any(
        figure.rounds(size / unit, roughly) for size, kind in outcomes if kind == _kind(figure)
    )


def _sums(figure: Figure, group: Group) -> Iterator[Outcome]:
    """The group's sums and means: down each column of its rows, and then in any other way."""
    members = [alike for member in group if (alike := _alike(figure, member))]
    ways = chain(zip(*members, strict=False), islice(product(*members), _MOST_SUMS))
    for parts in ways if len(members) > 1 else ():
        total = sum(map(_size, parts))
        yield from [(total, _kind(figure)), (total / len(parts), _kind(figure))]


def _steps(operands: Sequence[Figure]) -> Iterator[Outcome]:
    for one, other in permutations(dict.fromkeys(operands), 2):
        a, b, kind = _size(one), _size(other), _kind(one)
        if one.is_year and other.is_year:
            yield hours(Figure(a - b, noun="year")), _TIME
        if one.is_year or other.is_year or not b:
            continue
        if kind == _kind(other):
            yield from [(a - b, kind), (a - b, "")] if kind == "%" else [(a - b, kind)]
            yield from [(a / b, ""), (100 * a / b, "%"), (100 * abs(a / b - 1), "%")]
        elif other.kind == "%":
            yield from ((a * share, kind) for share in (b / 100, 1 + b / 100, 1 - b / 100))
        else:
            yield from [(a * other.number, kind), (a / other.number, kind)]


def _alike(figure: Figure, others: Sequence[Figure]) -> list[Figure]:
    return [e for e in dict.fromkeys(others) if _kind(e) == _kind(figure) and not e.is_year]


def _kind(figure: Figure) -> str:
    return _TIME if hours(figure) else figure.kind


def _size(figure: Figure) -> float:
    return hours(figure) or figure.number
