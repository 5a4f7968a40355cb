"""Find the documents that answer otherwise than a reading does, and have the model choose."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from autohop.documents.dates import find_dates
from autohop.documents.passage import Passage
from autohop.documents.split import bounded_sentences
from autohop.grounding.figures import has_other, lacking
from autohop.grounding.notation import figures_in
from autohop.grounding.numbered import choice_prompt
from autohop.models.meter import Meter
from autohop.models.model import Message, Request
from autohop.reasoning.actions import QueryTables
from autohop.reasoning.dialects.built_in.reader import LIKELY, Reading
from autohop.search.look_alikes import look_alikes
from autohop.search.naming import IN_TEXT, named
from autohop.text import has_phrase, stems, words

_DOCUMENTS = 2
_NEAR_SCORE = 2.0
"""A hit whose score is within this of the evidence's may be about the very same thing.

A later one has twice the room, since a notice of a change often says less about its subject.
"""
_TWINS = 0.6
"""The share of their words that two quotations have in common if they are about the same."""


@dataclass(frozen=True)
class Verdict:
    """The reading that stands, those that `lost` to it, and those that are `level` with it."""

    reading: Reading
    lost: tuple[Reading, ...] = ()
    level: tuple[Reading, ...] = ()
    chance: float = 1
    """How sure the model was of its choices."""


def settled(
    query: str, reading: Reading, others: Iterable[Reading | None], model: Meter, can_choose: bool
) -> Verdict:
    """Have the model choose among readings that disagree. Those that it can't part are level.

    Nor can it set aside one that may amend or follow the other.
    """
    lost, level, chance = list[Reading](), list[Reading](), 1.0
    for rival in others:
        if not rival or not all(_differ(rival, each) for each in (reading, *lost, *level)):
            continue
        if may_amend(rival.evidence[-1], reading):  # A notice may leave its subject unsaid.
            rival = replace(rival, presence=max(rival.presence, reading.presence))
        choice, sure = _choice(query, reading, rival, model) if can_choose else ("", 1)
        chance *= sure
        if choice == "1" and not _may_replace(rival, reading):
            lost.append(rival)
        elif choice == "2" and not _may_replace(reading, rival):
            reading, lost, level = rival, [*lost, reading, *level], []
        else:
            level.append(rival)
    return Verdict(reading, tuple(lost), tuple(level), chance)


def rivals(query: str, reading: Reading, hits: Sequence[Passage]) -> list[Passage]:
    """The best hit of each other document that the query fits as well, the newest first.

    An unlikely reading has only its look-alikes, among which the model may have been torn.
    """
    own = reading.evidence[-1]
    fits = dict(zip(hits, named(query, hits), strict=True))
    used, alike = {each.source for each in reading.evidence}, look_alikes(own, hits)
    amending = [hit for hit in hits if may_amend(hit, reading)]
    near = [x for x in hits if own.score - x.score < _NEAR_SCORE * (1 + (x.date > own.date))]
    eligible = [*alike, *amending, *near] if reading.presence >= LIKELY else alike
    best = {
        hit.source: hit
        for hit in reversed([*amending, *hits])
        if hit in eligible and hit.source not in used and fits[hit] >= fits[own] - IN_TEXT
    }
    in_order = sorted(best.values(), key=hits.index)
    return sorted(in_order, key=lambda hit: hit.date, reverse=True)[:_DOCUMENTS]


def unamended(reading: Reading) -> Reading:
    """The reading without any later document that may amend it, since that is its rival."""
    for hit in reading.evidence:
        rest = tuple(each for each in reading.evidence if each.source != hit.source)
        cited = tuple(each for each in reading.note.citations if each.source != hit.source)
        own = replace(reading, note=replace(reading.note, citations=cited), evidence=rest)
        if any(has_phrase(own.note.text, each.quote) for each in cited) and may_amend(hit, own):
            return own
    return reading


def may_amend(hit: Passage, reading: Reading) -> bool:
    """Whether a later sentence has the answer's figure beside another, as a change of date has."""
    said, own = reading.note.text, reading.evidence[-1]
    if hit.date <= own.date or reading.note.is_quoted or not figures_in(said):
        return False
    sentences = (hit.text[start:end] for start, end in bounded_sentences(hit.text))
    prose = (each for each in sentences if each.endswith("."))  # A row's other cells amend nothing.
    holding = (each for each in prose if not lacking(said, each) and _months(said) <= _months(each))
    return any(has_other(each, said) for each in holding)


def _may_replace(one: Reading, other: Reading) -> bool:
    """Whether it may amend the other, or has a date within the other's year or month.

    The model isn't told which of two such dates is newer, since either may be.
    """
    hit, period = one.evidence[-1], other.evidence[-1].date
    is_within = bool(period) and hit.date != period and hit.date.startswith(period)
    return is_within or may_amend(hit, other)


def _months(text: str) -> set[int]:
    return {each.date.month for each in find_dates(text)} - {0}


def _differ(one: Reading, other: Reading) -> bool:
    """Whether they disagree. Quotations that aren't worded alike may be on different things."""
    if isinstance(one.work, QueryTables):  # A list isn't the same as a part of it.
        rows, others = (re.split(r"; |\n", each.note.text.lower()) for each in (one, other))
        return sorted(rows) != sorted(others)
    if not (one.note.is_quoted or other.note.is_quoted):
        return not one.agrees_with(other.note)
    first, second = _quoted(one), _quoted(other)
    are_twins = len(stems(first) & stems(second)) >= _TWINS * len(stems(f"{first} {second}"))
    return are_twins and words(first) != words(second)


def _choice(query: str, one: Reading, other: Reading, model: Meter) -> tuple[str, float]:
    sides = [(each.evidence[-1], _quoted(each)) for each in (one, other)]
    prompt = (Message("user", choice_prompt(query, sides)),)
    reply = model.complete(Request(prompt, 1, scored=True))
    return reply.text, reply.tokens[0].probability if reply.tokens else 1


def _quoted(reading: Reading) -> str:
    return " ".join(each.quote for each in reading.note.citations) or reading.note.text
