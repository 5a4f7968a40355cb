"""Reading calls. Each gives the likeliest answer, its sentences, and the chance that it is one."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from autohop.documents.passage import Passage
from autohop.grounding.answers import is_verdict
from autohop.grounding.checker import Citation, Note
from autohop.grounding.figures import text_of
from autohop.grounding.numbered import ANSWER, QUOTE, Numbered, read_prompt
from autohop.grounding.quantities import same
from autohop.grounding.scales import scales_of, with_scale
from autohop.models.meter import Meter
from autohop.models.model import Message, Reply, Request
from autohop.reasoning.actions import Calculate, QueryTables
from autohop.reasoning.calculation import Calculation, has_new_figure, has_operand
from autohop.reasoning.dialects.built_in import prompts
from autohop.search.look_alikes import look_alikes
from autohop.text import has_phrase, words

ROOM = 1600
"""Characters of passages in one call."""
LIKELY = 0.5
BEAMS = 3
"""How many replies are weighed when the likeliest has a figure from nowhere, or can't be run."""
_CALLS = 3
_HOPELESS = 0.05
_REPLY_TOKENS = 96
_QUOTED_CHARS = 1200
_POINTERS = re.compile(r"(?:\s*\(\d+\))*(?:\s*\(\d*)?\s*\Z")
_DIGITS = re.compile(r"\d[\d.,/]+\d")
ITEM = re.compile(r"(?:[-•*]|\d+[.)]) ")


@dataclass(frozen=True)
class Reading:
    note: Note
    presence: float
    """The chance that the passages answer the question at all."""
    probability: float
    """If they do, the chance of these words."""
    evidence: tuple[Passage, ...]
    work: Calculate | QueryTables | None = None
    """The lookup whose result the note is, if no sentence states it."""
    gaps: tuple[str, ...] = ()
    """Why the note may be only a part of the answer, or a mixture of several."""

    @property
    def strength(self) -> float:
        return self.presence * math.sqrt(self.probability)

    def agrees_with(self, note: Note) -> bool:
        if self.note.is_quoted or note.is_quoted:
            return not set(self.note.citations).isdisjoint(note.citations)
        return same(self.note.text, note.text)


def strongest(*readings: Reading | None) -> Reading | None:
    return max(filter(None, readings), key=lambda each: each.strength, default=None)


def read(query: str, hits: Sequence[Passage], model: Meter) -> Reading | None:
    """The best reading of the hits, taken a call's worth at a time until one is likely."""
    best = None
    for _ in range(_CALLS):
        if hits and not (best and best.presence >= LIKELY):
            taken = _grouped(prompts.window(hits, ROOM))
            best, hits = strongest(best, read_once(query, taken, model)), hits[len(taken) :]
    return best


def _grouped(passages: Sequence[Passage]) -> list[Passage]:
    """The passages with those of one caption together, so that it is shown once."""
    captions = [each.caption for each in passages]
    return sorted(passages, key=lambda each: captions.index(each.caption))


def read_once(
    query: str, passages: Sequence[Passage], model: Meter, hopeless: float = _HOPELESS
) -> Reading | None:
    shown = Numbered(query, passages)
    if not shown.sentences:
        return None
    prompt = (Message("user", read_prompt(query, shown)),)
    request = Request(prompt, _REPLY_TOKENS, prefix=ANSWER, scored=True)
    reply = model.complete(replace(request, abandon_below=hopeless))
    (note, work), chance = _parsed(reply.text, query, shown, passages), _probability(reply)
    if not note and reply.prefix_probability >= LIKELY:  # It may have miscopied a figure.
        choices = model.complete(replace(request, beams=BEAMS, scored=False)).choices
        tried = ((*_parsed(text, query, shown, passages), own) for text, own in choices)
        usable = (x for x in tried if x[0] and (x[1] or not work))
        note, work, chance = next(usable, (None, None, 0))
    if not note or not note.citations:
        return None
    evidence = tuple(each for each in passages if each.key in {c.key for c in note.citations})
    return Reading(note, reply.prefix_probability, chance, evidence, work)


def _parsed(
    reply: str, query: str, shown: Numbered, passages: Sequence[Passage]
) -> tuple[Note | None, Calculate | None]:
    written = reply.removeprefix(ANSWER).strip()
    pointers = _POINTERS.search(written)
    assert pointers
    said, cited = written[: pointers.start()], shown.cited(pointers[0])
    if calculation := prompts.calculation_in(said):
        return worked_out(calculation, query, cited, passages, shown.sentences)
    note = _note(said, cited, shown)
    if note and not note.is_quoted:
        if has_new_figure(note.text, f"{query}\n{text_of(passages)}"):
            return None, None
        figure = note.text.partition(" ")[0]
        cited = _without_look_alikes(note, passages)
        note = Note(with_scale(note.text, figure, cited, passages), cited)
    return note, None


def worked_out(
    calculation: Calculation,
    query: str,
    cited: Sequence[Citation],
    passages: Sequence[Passage],
    shown: Sequence[Citation] = (),
) -> tuple[Note | None, Calculate]:
    """The result, citing a sentence for each figure.

    None if a figure is in no sentence or question, or if two are in different scales.
    """
    cited = list(cited)
    for operand in calculation.lacking(query):
        if not any(has_operand(operand, each.quote) for each in cited):
            cited += [each for each in shown if has_operand(operand, each.quote)][:1]
    scales = scales_of("; ".join(calculation.operands), cited, passages) - {""}
    unit = with_scale(calculation.unit, "; ".join(calculation.terms), cited, passages)
    known = "\n".join([query, *(each.quote for each in cited)])
    calculation = replace(calculation, unit=unit).mended(known)
    result = calculation.result(known)
    work = Calculate(f"Calculate: {calculation}", str(calculation))
    return Note(result, tuple(cited)) if result and len(scales) < 2 else None, work


def _note(said: str, cited: tuple[Citation, ...], shown: Numbered) -> Note | None:
    """The answer as its sentences have it, or the sentences themselves."""
    if said == QUOTE:
        return Note.quoting(tuple(_rounded_off(cited, shown))) if cited else None
    if not words(said):
        return None
    said = said.removesuffix(".") if said[-2:-1].isdigit() else said
    said = _as_printed(said, cited) if _DIGITS.fullmatch(said) else said
    holders = [each for each in shown.sentences if has_phrase(said, each.quote)]
    if not is_verdict(said) and set(holders).isdisjoint(cited):  # It pointed beside its words.
        cited += tuple(holders[:1])
    numbered = re.sub(r"\[(\d+)\]", r"(\1)", said)
    return Note(numbered if any(numbered in each.quote for each in cited) else said, cited)


def _as_printed(figure: str, cited: Sequence[Citation]) -> str:
    """The cited figure with the same digits, since the model may drop a point or a comma."""
    printed = [each for citation in cited for each in _DIGITS.findall(citation.quote)]
    if figure in printed:
        return figure
    digits = re.sub(r"\D", "", figure)
    return next((each for each in printed if re.sub(r"\D", "", each) == digits), figure)


def _without_look_alikes(note: Note, passages: Sequence[Passage]) -> tuple[Citation, ...]:
    """The citations, less those of documents that only look like the one with the answer.

    Those are its rivals, and each has to be read by itself.
    """
    holders = {each.key for each in note.citations if has_phrase(note.text, each.quote)}
    own = (each for each in passages if each.key in holders)
    alike = {other.key for each in own for other in look_alikes(each, passages)} - holders
    return tuple(each for each in note.citations if each.key not in alike)


def _rounded_off(cited: Sequence[Citation], shown: Numbered) -> Iterator[Citation]:
    """The cited sentences, with those between them and the rest of a list that they begin."""
    room = _QUOTED_CHARS
    for passage in dict.fromkeys(each.key for each in cited):
        own = [each for each in shown.sentences if each.key == passage]
        numbers = [number for number, each in enumerate(own) if each in cited]
        first, last = numbers[0], numbers[-1]
        rest = own[last + 1 :]
        items = takewhile(lambda each: ITEM.match(each.quote), rest)
        lead = rest if own[last].quote.endswith(":") else items
        for each in [*own[first : last + 1], *lead]:
            if (room := room - len(each.quote)) >= 0 or each == cited[0]:
                yield each


def _probability(reply: Reply) -> float:
    """The chance of the answer's words, without its pointers."""
    pointers = _POINTERS.search("".join(token.text for token in reply.tokens))
    room, probability = pointers.start() if pointers else 0, 1.0
    for token in reply.tokens:
        if (room := room - len(token.text)) < 0:
            break
        probability *= token.probability
    return probability
