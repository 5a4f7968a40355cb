"""Whether some evidence has a claim's figures, however either of them writes them."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from autohop.documents.passage import Passage
from autohop.grounding.notation import CLOCK, DAY_OR_MONTH, MONTH, Figure, dates_in, figures_in
from autohop.grounding.scales import scale_name, scale_of, stated_scales, takes_scale
from autohop.grounding.units import Unit, is_unit, singular

ROUGHLY = re.compile(
    r"\b(?:about|around|roughly|approx\w*|nearly|almost|circa|just (?:over|under))\b|[~≈]", re.I
)
_BOUND = re.compile(
    r"(?<!no )(?<!not )\b(?:(?P<over>over|more than)|under|(?:less|fewer) than) \W?$", re.I
)
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_IMPLIED = {
    **{word: f"{n}th" for n, word in enumerate(ORDINALS, 1)},
    **{"once": "1 time", "twice": "2 times", "noon": "12pm", "midday": "12pm", "midnight": "12am"},
    **{"hourly": "1 hour", "daily": "1 day", "weekly": "1 week", "monthly": "1 month"},
    **{"annual": "1 year", "annually": "1 year", "yearly": "1 year", "quarterly": "3 months"},
    **{"quarter": "3 months", "fortnight": "2 weeks", "fortnightly": "2 weeks"},
    **{"half an hour": "30 minutes", "half": "50%"},
}
_IMPLYING = re.compile(
    rf"(?<![\w-])(?:(?:first|second|last) half|(?P<word>{'|'.join(_IMPLIED)})"
    r"|(?:an?|each|every|per|next) (?P<period>minute|hour|day|week|month|year))(?![\w-])"
)
_HOURS = {"second": 1 / 3600, "minute": 1 / 60, "min": 1 / 60, "hour": 1, "hr": 1, "h": 1}
_HOURS |= {"day": 24, "week": 168, "month": 730.5, "year": 8766}
"""Answers often give a period in another unit, and shouldn't wait for Pint to load."""
_PLACES = ("st", "nd", "rd", "th")


def lacking(claim: str, evidence: str) -> list[Figure]:
    """The claim's figures that the evidence hasn't, exactly or as a rounding.

    A count in words may be of things that the evidence only lists, and "one" is often no number.
    Such a one is lacking only if the evidence has another count of the same things.
    """
    nouns = {singular(each.noun) for each in figures_in(evidence)} - {""}

    def is_held_to(figure: Figure) -> bool:
        is_count = claim[figure.span[0]].isalpha() and figure.number in range(13)
        is_measure = figure.kind or figure.prefix or hours(figure)
        return not is_count or bool(is_measure) or singular(figure.noun) in nouns

    missing = (each for each in figures_in(claim) if not source_of(each, claim, evidence))
    return list(filter(is_held_to, missing))


def has_other(claim: str, evidence: str) -> bool:
    """Whether the evidence lacks one of the claim's figures, and has another of that kind."""
    kinds = {each.kind for each in figures_in(evidence)}
    return any(each.kind in kinds for each in lacking(claim, evidence))


def source_of(figure: Figure, claim: str, evidence: str) -> Figure | None:
    """The figure of the evidence that one of the claim's gives."""
    written, implied = _known(evidence)
    own = [figure, *(figure.times(s) for s in stated_scales(claim) if takes_scale(figure))]
    pairs = [(one, other) for one in own for other in written]
    pairs.sort(key=lambda pair: (pair[0].number != pair[1].number, pair[0].noun != pair[1].noun))
    roughly = is_rough(figure, claim)
    found = (other for one, other in pairs if _is_like(one, other, roughly))
    return next(found, None) or next((each for each in implied if _is_meant(figure, each)), None)


def is_rough(figure: Figure, claim: str) -> bool:
    """Whether the claim gives it with a word such as "about"."""
    return bool(ROUGHLY.search(claim[max(figure.span[0] - 20, 0) : figure.span[0]]))


def is_bound(figure: Figure, claim: str, evidence: str) -> bool:
    """Whether the claim has it after a word such as "over", and a figure there is a little over."""
    if not (bound := _BOUND.search(claim, 0, figure.span[0])):
        return False
    low, high = sorted((figure.number, figure.number * (1.1 if bound["over"] else 0.9)))
    alike = (each for each in _known(evidence)[0] if each.kind == figure.kind and not each.is_year)
    return any(low <= each.number <= high for each in alike)


def unscaled(claim: str, passages: Sequence[Passage], context: str = "") -> list[Figure]:
    """The amounts that a claim copies from a table in thousands or millions, without saying so.

    The `context` may say it for the claim. A figure per share, or that is excepted, has no scale.
    """
    scaled, plain = set[float](), set[float]()
    for passage in passages:
        is_unsaid = stated_scales(text_of([passage])) - stated_scales(f"{claim}\n{context}")
        for each in figures_in(passage.text):
            is_scaled = is_unsaid and scale_of(each, passage.text, passage.caption)
            (scaled if is_scaled else plain).add(each.number)
    amounts = (each for each in figures_in(claim) if each.is_money or abs(each.number) > 100)
    return [each for each in amounts if takes_scale(each) and each.number in scaled - plain]


def respelt(claim: str, evidence: str) -> str:
    """The claim with its figures as the evidence writes them, since a model can't convert."""
    said = claim
    for figure in reversed(figures_in(claim)):
        other = source_of(figure, claim, evidence)
        if not other or not other.end or hours(figure) or figure.noun != other.noun != "":
            continue
        written = evidence[slice(*other.span)]
        is_regrouped = not figure.is_year and figure.number >= 1000 and written.isdigit()
        if (
            (other.scale, other.step) != (figure.scale, figure.step)
            or figure.kind == CLOCK
            or is_regrouped
        ):
            is_captioned = other.scale > 1 and written[-1].isdigit()
            written += f" {scale_name(other.scale)}" * is_captioned
            said = said[: figure.span[0]] + written + said[figure.span[1] :]
    return said


def text_of(passages: Iterable[Passage]) -> str:
    """The passages as evidence: each with its caption."""
    return "\n".join(f"{each.caption}\n{each.text}" for each in passages)


def hours(figure: Figure) -> float:
    """How long it is, or 0 if it is no period."""
    return figure.number * _HOURS.get(figure.noun.lower().split(" ")[-1].removesuffix("s"), 0)


@lru_cache(maxsize=256)
def _known(evidence: str) -> tuple[Sequence[Figure], Sequence[Figure]]:
    """The figures that it writes, in each scale that it states, and those that words stand for."""
    every = figures_in(evidence)
    ones = [each for each in every if evidence[slice(*each.span)].lower() == "one"]
    written = [each for each in every if not any(each is one for one in ones)]
    amounts = list(filter(takes_scale, written))
    written += [each.times(scale) for scale in stated_scales(evidence) for each in amounts]
    written += [Figure(each.readings[0].month, MONTH) for each in dates_in(evidence)]
    meant = (
        f"1 {found['period']}" if found["period"] else _IMPLIED.get(found["word"], "")
        for found in _IMPLYING.finditer(evidence.lower())
    )
    return written, [replace(each, end=0) for each in (*ones, *figures_in("; ".join(meant)))]


def _is_meant(figure: Figure, implied: Figure) -> bool:
    """A word stands for a number only with its unit: "half" is 50%, and not 50 people."""
    if hours(figure) or hours(implied):
        return math.isclose(hours(figure), hours(implied), rel_tol=0.02)
    if implied.noun in _PLACES:
        is_alike = bool(figure.prefix) or figure.noun in _PLACES
    else:
        is_alike = bool(implied.kind) or singular(figure.noun) == singular(implied.noun) != ""
    return is_alike and (figure.number, figure.kind) == (implied.number, implied.kind)


def _readings(figure: Figure) -> Iterable[float]:
    return (figure.number,) if figure.also is None else (figure.number, figure.also)


def _is_like(figure: Figure, other: Figure, roughly: bool) -> bool:
    """Whether they are the same. One with no unit may have it in a heading, so its number does."""
    kinds = {figure.kind, other.kind}
    is_equal = not {*_readings(figure)}.isdisjoint(_readings(other))
    if other.prefix.lower() != figure.prefix.lower():
        is_piece = other.prefix and not figure.prefix and other.number < 100
        if is_piece or "." in figure.prefix + other.prefix:
            return False
    if kinds & {MONTH, DAY_OR_MONTH}:
        return is_equal and (kinds <= {MONTH, DAY_OR_MONTH} or kinds == {"", DAY_OR_MONTH})
    if CLOCK in kinds:
        time, bare = (figure, other) if figure.kind else (other, figure)
        is_hour = not bare.kind and time.number % 1200 == 100 * bare.number % 1200
        is_hour = is_hour and bare.number <= 24 and not hours(bare)
        return kinds <= {CLOCK, ""} and (is_equal or is_hour)
    if hours(figure) and hours(other):
        is_converted = hours(figure) / figure.number != hours(other) / other.number
        if is_converted:
            return math.isclose(hours(figure), hours(other), rel_tol=0.02)
    elif (verdict := _in_units(figure, other)) is not None:
        return verdict
    if len(kinds - {""}) > 1 and not ("$" in kinds and all(k.endswith("$") for k in kinds)):
        return False
    return is_equal or _is_rounding(figure, other, roughly)


def _in_units(figure: Figure, other: Figure) -> bool | None:
    """Whether they are equal, if they have the same digits in different units."""
    digits = {f"{abs(each.number):e}".partition("e")[0] for each in (figure, other)}
    if len(digits) > 1 or singular(figure.noun) == singular(other.noun):
        return None
    if figure.noun and other.noun and is_unit(figure.noun) and is_unit(other.noun):
        size = Unit(other.noun).convert(other.number, Unit(figure.noun))
        return size is not None and math.isclose(size, figure.number)
    sides = (figure, other), (other, figure)
    return False if any(a.kind and not b.kind and is_unit(b.noun) for a, b in sides) else None


def _is_rounding(figure: Figure, other: Figure, roughly: bool) -> bool:
    """A single digit, or a round number such as 1,200, is a rounding only if it says so."""
    if figure.is_year or other.is_year or figure.prefix or other.prefix:
        return False
    if figure.kind != other.kind and "%" in (figure.kind, other.kind):
        return False
    if roughly:
        digits = f"{abs(figure.number) / figure.step:.0f}"
        figure = replace(figure, step=figure.step * 10 ** (len(digits) - len(digits.rstrip("0"))))
    is_fine = abs(figure.number) >= 10 * figure.step
    is_near = math.isclose(figure.number, other.number, rel_tol=0.1)
    is_coarser = figure.step > other.step and (is_fine or (roughly and is_near))
    return is_coarser and any(map(figure.rounds, _readings(other)))
