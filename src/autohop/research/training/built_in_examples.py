"""Render dialogues into the calls that a model makes in version 2 of `plan-read`.

What a reading is shown varies with the seed, so each epoch of training sees new examples.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from autohop.documents.passage import Passage
from autohop.grounding.answers import is_verdict
from autohop.grounding.checker import Citation, Note, citations_of
from autohop.grounding.numbered import (
    ENTAILED,
    NOT_ENTAILED,
    SEVERAL,
    UNANSWERABLE,
    Numbered,
    check_prompt,
    choice_prompt,
    most_like,
    read_prompt,
)
from autohop.reasoning.actions import Conclude
from autohop.reasoning.dialects.built_in import prompts, sql
from autohop.reasoning.dialects.built_in.plans import write_plan
from autohop.reasoning.dialects.built_in.reader import ROOM
from autohop.reasoning.trace import Trace
from autohop.research.datasets.dialogues import Dialogue
from autohop.text import has_phrase, stems, words

_ROOMS = (600, 1100, ROOM, ROOM)
"""Characters of passages in a reading. Half are short, since each costs as much as it holds."""
_WITHHELD = 0.25
_SHUFFLED = 0.25
_ONE_HOP_PLANS = 0.8
_CHOSEN = 0.05
_ALIKE = 0.45
"""The share of its words that a passage has in common with one that looks like it."""
_CHECK_CHARS = 350


@dataclass(frozen=True)
class Example:
    """A call and its reply. The loss covers `reply` alone, and so never a passage."""

    prompt: str
    reply: str


def planning(dialogue: Dialogue, chance: random.Random) -> Iterator[Example]:
    """The planning calls. Most questions have one hop, so only a sample of those is taught."""
    question, best_hit = dialogue.trace.question, next(iter(dialogue.own_hits), None)
    searches = [step for step in dialogue.trace.steps if step.kind == "search"]
    known = Trace(question)
    if dialogue.look:
        yield Example(prompts.plan_prompt(known, best_hit), f"{prompts.LOOK} {dialogue.look}")
        return
    if len(dialogue.trace.notes()) + bool(searches and not searches[-1].notes) <= 1:
        if dialogue.only or chance.random() < _ONE_HOP_PLANS:
            yield Example(prompts.plan_prompt(known, best_hit), prompts.READ)
        return
    for step in searches:
        if step.notes or step is searches[-1]:
            yield Example(prompts.plan_prompt(known, best_hit), f"{prompts.SEARCH} {step.query}")
        known = known.then(step)
    if answer := dialogue.answer:
        answer = f"{prompts.CALCULATE} {dialogue.formula}" if dialogue.formula else answer
        is_noted = words(answer) == words(known.notes()[-1].text) and not dialogue.comparison
        ending = prompts.DONE if is_noted else write_plan(dialogue.comparison or Conclude(answer))
        yield Example(prompts.plan_prompt(known, best_hit), ending)


def reading(dialogue: Dialogue, chance: random.Random) -> Iterator[Example]:
    """The reading calls: each step among its real hits, and then a chain's whole question."""
    trace, rivals = dialogue.trace, {each.source for each in dialogue.rivals}
    for step in trace.steps:
        if not step.query or not step.passages:
            continue
        hits = [hit for hit in step.passages if hit.source not in rivals]
        if not step.notes and hits and not rivals:
            yield _unanswerable(step.query, hits, chance)
        elif step.notes and (note := step.notes[0]).citations:
            formula = dialogue.formula if step.query == trace.question else ""
            yield from _answerable(step.query, note, hits, chance, formula=formula)
            withheld = _WITHHELD * (2 if _look_alikes(note, hits) else 1)
            if chance.random() < withheld and (rest := _without(note, hits)):
                yield _unanswerable(step.query, rest, chance)
    if trace.count("search") > 1 and trace.notes() and not dialogue.comparison:
        yield from _whole_question(dialogue, chance)


def checking(dialogue: Dialogue, chance: random.Random) -> Iterator[Example]:
    """The checking calls. A claim with no citation is one that the passages don't bear out."""
    evidence = _holding(citations_of(dialogue.trace.notes()[:1]), dialogue.trace.passages())
    for claim in dialogue.claims if evidence else ():
        quoted = " ".join(citation.quote for citation in citations_of(dialogue.claims))
        shown = Numbered(quoted, evidence, max(_CHECK_CHARS, len(quoted)))
        if set(claim.citations) <= set(shown.sentences):
            verdict = f"{ENTAILED} {shown.pointers(claim.citations)}"
            reply = verdict if claim.citations else NOT_ENTAILED
            yield Example(check_prompt(claim.text, shown), reply)


def querying(dialogue: Dialogue, chance: random.Random) -> Iterator[Example]:
    for each in dialogue.queries:
        reply = sql.shortened(each.sql) if each.sql else UNANSWERABLE
        fields = list(each.schema.fields)
        if chance.random() < _SHUFFLED:
            chance.shuffle(fields)
        schema = replace(each.schema, fields=tuple(fields))
        yield Example(sql.query_prompt(each.question, schema), reply)


def rewriting(dialogue: Dialogue, chance: random.Random) -> Iterator[Example]:
    if dialogue.history:
        whole = dialogue.trace.question
        is_same = words(whole) == words(dialogue.follow_up)
        prompt = prompts.rewrite_prompt(dialogue.history, dialogue.follow_up)
        yield Example(prompt, prompts.SAME if is_same else f"{prompts.REWRITTEN} {whole}")


def choosing(dialogue: Dialogue, chance: random.Random) -> Iterator[Example]:
    """The last note's sentence beside a rival's, or at times beside another document's best."""
    for step in [step for step in dialogue.trace.steps if step.kind == "search"][-1:]:
        query, passages = step.query or "", {each.key: each for each in step.passages}
        own, rivals = citations_of(step.notes)[-1:], list(dialogue.rivals[:2])
        if own and not rivals:
            hits = _look_alikes(
                step.notes[0], step.passages, 0 if chance.random() < _CHOSEN else _ALIKE
            )
            rivals = [Citation.of(x, most_like(query, own[0].quote, x)) for x in hits[:1]]
        for pair in [[*own, each] for each in rivals] if own else [rivals] * (len(rivals) == 2):
            chance.shuffle(pair)
            prompt = choice_prompt(query, [(passages[x.key], x.quote) for x in pair])
            yield Example(prompt, str(pair.index(own[0]) + 1) if own else SEVERAL)


CALLS = {
    "plan": planning,
    "read": reading,
    "check": checking,
    "query": querying,
    "rewrite": rewriting,
    "choose": choosing,
}


def _whole_question(dialogue: Dialogue, chance: random.Random) -> Iterator[Example]:
    """A reading of a chain's whole question.

    With a hop's evidence missing there is no answer, however near a first hop's may seem.
    """
    trace, answer = dialogue.trace, dialogue.answer
    notes, last = trace.notes(), trace.steps[-2]
    if not answer:
        cited = _holding(citations_of(notes), trace.passages())
        yield _unanswerable(trace.question, [*cited, *last.passages], chance)
        return
    if chance.random() < 2 * _WITHHELD and (rest := _without(notes[-1], dialogue.own_hits)):
        yield _unanswerable(trace.question, rest, chance)
    if dialogue.formula:
        passages = [*_holding(citations_of(notes), trace.passages()), *dialogue.own_hits]
        note = Note(answer, citations_of(notes))
        yield from _answerable(trace.question, note, passages, chance, formula=dialogue.formula)
    elif all(note.citations for note in notes):
        stated = (note for note in notes if has_phrase(answer, note.text))
        if final := next(stated, notes[-1] if is_verdict(answer) else None):
            note = final if final.is_quoted else Note(answer, citations_of(notes))
            passages = [*_holding(citations_of(notes), trace.passages()), *dialogue.own_hits]
            yield from _answerable(trace.question, note, passages, chance, citations_of(notes))


def _answerable(
    query: str,
    note: Note,
    hits: Sequence[Passage],
    chance: random.Random,
    also_shown: Sequence[Citation] = (),
    formula: str = "",
) -> Iterator[Example]:
    """A reading that has the evidence, if need be in place of the last hits that fit."""
    hits = list({hit.key: hit for hit in hits}.values())
    needed, room = _holding([*note.citations, *also_shown], hits), chance.choice(_ROOMS)
    fitting = prompts.window([*needed, *(hit for hit in hits if hit not in needed)], room)
    passages = [hit for hit in hits if hit in fitting or hit in needed]
    if also_shown or chance.random() < _SHUFFLED:
        chance.shuffle(passages)
    shown = Numbered(query, passages)
    if set(note.citations) <= set(shown.sentences):
        yield Example(read_prompt(query, shown), prompts.write_reading(note, shown, formula))


def _unanswerable(query: str, hits: Sequence[Passage], chance: random.Random) -> Example:
    distinct = list({hit.key: hit for hit in hits}.values())
    shown = Numbered(query, prompts.window(distinct, chance.choice(_ROOMS)))
    return Example(read_prompt(query, shown), UNANSWERABLE)


def _holding(citations: Sequence[Citation], passages: Sequence[Passage]) -> list[Passage]:
    cited = {citation.key for citation in citations}
    return [passage for passage in passages if passage.key in cited]


def _look_alikes(note: Note, hits: Sequence[Passage], alike: float = _ALIKE) -> list[Passage]:
    """The hits from other documents that are worded like the evidence, and lack its answer."""
    evidence = _holding(note.citations, hits)
    own = stems(" ".join(each.text for each in evidence))
    return [
        hit
        for hit in _without(note, hits)
        if all(hit.source != each.source for each in evidence)
        if len(own & stems(hit.text)) >= alike * len(own)
    ]


def _without(note: Note, hits: Sequence[Passage]) -> list[Passage]:
    """The hits that are neither the evidence, nor beside it, nor have the answer's words."""
    evidence = _holding(note.citations, hits)
    is_wordless = note.is_quoted or is_verdict(note.text)
    sections = {(p.source, p.heading) for p in evidence if is_wordless}
    return [
        hit
        for hit in hits
        if hit not in evidence
        and (hit.source, hit.heading) not in sections
        and (is_wordless or not has_phrase(note.text, f"{hit.caption} {hit.text}"))
    ]
