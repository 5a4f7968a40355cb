"""From a trace to the next action. The model chooses, and this asks it and keeps the books."""

from dataclasses import dataclass, field, replace

from autohop.documents.passage import Passage
from autohop.grounding.answers import is_derived
from autohop.grounding.checker import Citation, Note, citations_of
from autohop.reasoning import narration
from autohop.reasoning.actions import (
    Calculate,
    Compare,
    Conclude,
    GiveUp,
    ListDocuments,
    Lookup,
    Outline,
    Search,
)
from autohop.reasoning.comparing import compared
from autohop.reasoning.dialects.built_in import prompts
from autohop.reasoning.dialects.built_in.confidence import Candidate
from autohop.reasoning.dialects.built_in.overview import overview
from autohop.reasoning.dialects.built_in.reader import LIKELY, Reading, worked_out
from autohop.reasoning.dialects.built_in.rivals import Verdict
from autohop.reasoning.dialects.built_in.skills import Skills
from autohop.reasoning.options import options_in
from autohop.reasoning.trace import Step, Trace
from autohop.text import words

Next = Lookup | Candidate | Conclude | GiveUp
Remark = tuple[str, Note | None]
"""A sentence of reasoning, and the note that it tells of."""


def next_action(trace: Trace, skills: Skills, may_search: bool) -> tuple[Next, list[Remark]]:
    """What to do after `trace`, and all the reasoning that leads there from the question."""
    walk = _Walk(trace, skills, may_search)
    try:
        return walk.answer(), walk.remarks
    except _Needed as needed:
        return needed.lookup, walk.remarks


@dataclass
class _Needed(Exception):
    lookup: Lookup


@dataclass
class _Walk:
    """Goes through the model's choices from the start, as far as the trace has their lookups."""

    trace: Trace
    skills: Skills
    may_search: bool
    remarks: list[Remark] = field(default_factory=list)

    def answer(self) -> Next:
        question = self.trace.question
        self._say("First, the question as it was asked.")
        own = self._found(Search(question))
        opening = self.skills.begin(question, next(iter(own), None))
        if isinstance(opening.action, GiveUp):
            return opening.action
        if isinstance(opening.action, ListDocuments | Outline):
            shown = overview(opening.action, own, self._found)
            if shown:  # With no such documents, "how many members do we have" is a question.
                return shown
        chain, cited = self._follow(opening.action)
        hits = tuple({each.key: each for each in (*cited, *own)}.values())
        whole = self.skills.find(question, hits)
        if chain and not (whole and _beats(whole, chain)):
            return replace(chain, split=opening.split, whole=whole)
        if not whole or not (verdict := self._adopted(question, whole, hits)):
            self._say("The documents don't seem to say.")
            return GiveUp()
        return Candidate(verdict.reading.note, [verdict], split=opening.split, beaten=chain)

    def _follow(self, plan: object) -> tuple[Candidate | None, list[Passage]]:
        """The answer at the end of a chain of sub-questions, and the passages along it."""
        chain, hops = Trace(self.trace.question), list[Verdict]()
        while isinstance(plan, Search) and not chain.has_asked(query := plan.query, "search"):
            self._say(narration.needed(query))
            reading = self.skills.find(query, hits := self._found(plan))
            if not reading or not (verdict := self._adopted(query, reading, hits)):
                self._say("These passages don't say.")
                break
            hops.append(verdict)
            note, evidence = verdict.reading.note, verdict.reading.evidence
            chain = chain.then(Step("search", "", query, evidence, (note,)))
            self._say(narration.learned(chain), note)
            plan = self.skills.go_on(chain)
        plan = _as_comparison(plan, chain) or plan
        if not (answer := self._concluded(plan, chain)):
            return None, chain.passages()
        return Candidate(answer, hops, True, isinstance(plan, Compare)), chain.passages()

    def _concluded(self, plan: object, chain: Trace) -> Note | None:
        cited = citations_of(chain.notes())
        if isinstance(plan, Compare) and (outcome := compared(plan, chain)):
            self._say(narration.compared(*outcome))
            return Note(outcome[-1], cited)
        if not isinstance(plan, Conclude):
            return None
        if calculation := prompts.calculation_in(plan.text):
            note, work = worked_out(calculation, chain.question, cited, self.trace.passages())
            return note and self._shown(note, work)
        return chain.notes()[-1] if plan.text == chain.notes()[-1].text else Note(plan.text, cited)

    def _adopted(self, query: str, reading: Reading, hits: tuple[Passage, ...]) -> Verdict | None:
        """The reading once it has met its rivals, and cites any work that it rests on."""
        verdict = self.skills.settle(query, reading, hits)
        for other in verdict.lost:
            self._say(narration.overruled(other.note, other.evidence[-1]))
        reading, *level = (
            replace(each, note=self._shown(each.note, each.work)) if each.work else each
            for each in (verdict.reading, *verdict.level)
        )
        shown = replace(verdict, reading=reading, level=tuple(level))
        return shown if reading.note.citations else None

    def _shown(self, note: Note, work: Lookup) -> Note:
        self._say("It has to be worked out." if isinstance(work, Calculate) else "A table has it.")
        results = tuple(Citation.of(each, each.text) for each in self._found(work))
        return Note(note.text, (*results, *note.citations))

    def _found(self, lookup: Lookup) -> tuple[Passage, ...]:
        """What the trace has for the lookup. Raises `_Needed` if it is still to be made."""
        for step in self.trace.steps:
            if step.kind == "search" and _is_same(step.query or "", lookup):
                return step.passages
        if self.may_search:
            raise _Needed(lookup)
        return ()

    def _say(self, sentence: str, note: Note | None = None) -> None:
        self.remarks.append((sentence, note))


def _as_comparison(plan: object, chain: Trace) -> Compare | None:
    """The comparison that code can make, where the model has picked an option by itself."""
    if not isinstance(plan, Conclude) or not is_derived(plan.text, chain.question):
        return None
    comparison = Compare("highest", options_in(chain))
    return comparison if comparison.options and compared(comparison, chain) else None


def _is_same(asked: str, lookup: Lookup) -> bool:
    return (
        words(asked) == words(lookup.query) if isinstance(lookup, Search) else asked == lookup.query
    )


def _beats(whole: Reading, chain: Candidate) -> bool:
    """Whether it is surer of another answer than a chain that has an unlikely hop.

    It also wins with an answer that the last hop set aside, since a sub-question may lack the
    words that tell documents apart. In a comparison it does no better than chance.
    """
    is_surer = chain.strength < min(whole.strength, LIKELY)
    is_surer |= whole.strength >= LIKELY and any(
        whole.agrees_with(each.note) for each in chain.verdicts[-1].lost
    )
    return is_surer and not whole.agrees_with(chain.note) and not chain.is_compared
