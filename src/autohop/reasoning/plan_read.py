"""The built-in model's dialect: a turn is a short reading call, then a short planning call."""

from collections.abc import Generator
from dataclasses import replace

from autohop.reasoning import narration, planner, reader
from autohop.reasoning.citations import is_derived, support
from autohop.reasoning.compare import Comparison, chain_ends, compare, direction
from autohop.reasoning.dialect import Conclude, Decision, Fault, GiveUp, Search, Stage, Turn
from autohop.reasoning.events import Event, Noted, Reasoning
from autohop.reasoning.meter import Meter
from autohop.reasoning.reader import Reading
from autohop.reasoning.trace import Note, Step, Trace, citations_of
from autohop.text import has_phrase, words

# Chosen on dev questions. A review has to be this many times as likely as the chain's weakest
# call, and this likely in itself if it goes back to an earlier hop's answer.
_REVIEW_ODDS = 2.5
_EARLIER_HOP = 0.8
_SECONDED = 0.5


class PlanRead:
    """Serves one question, since it keeps track of how sure the model has been."""

    remembers_passages = False

    def __init__(self) -> None:
        self._weakest = 1.0
        self._held: Conclude | None = None

    def turn(
        self, trace: Trace, model: Meter, stage: Stage, fault: Fault | None
    ) -> Generator[Event, None, Turn]:
        """A search that comes after an answer is a check on that answer."""
        held, self._held = self._held, None
        if held and not fault:
            turn = yield from self._after_check(held, trace, model)
        else:
            turn = yield from self._read_and_plan(trace, model, stage, fault)
        if isinstance(turn.decision, Conclude) and trace.steps:
            self._held = turn.decision
        return turn

    def _read_and_plan(
        self, trace: Trace, model: Meter, stage: Stage, fault: Fault | None
    ) -> Generator[Event, None, Turn]:
        notes: tuple[Note, ...] = ()
        opening = ""
        if not fault and not (trace.steps and trace.steps[-1].notes):
            if trace.steps and (reading := _reading(trace.steps[-1], model)):
                notes, self._weakest = (reading.note,), min(self._weakest, reading.probability)
                trace = trace.noting(notes)
                yield Noted(reading.note)
            opening = narration.learned(trace) + " "
            yield Reasoning(opening)
        decision, remark = self._decide(trace, model, stage, fault)
        yield Reasoning(remark)
        return Turn(opening + remark, notes, decision)

    def recall(self, trace: Trace, query: str, model: Meter) -> str:
        """A small model remembers little, so it guesses with what was found in view."""
        tried = next((step.passages for step in trace.misses() if step.query == query), ())
        is_whole = query == trace.question
        return reader.guess(query, reader.evidence(trace) if is_whole else tried, model).note.text

    def _decide(
        self, trace: Trace, model: Meter, stage: Stage, fault: Fault | None
    ) -> tuple[Decision | None, str]:
        plan, probability = planner.plan(trace, model, stage, fault)
        self._weakest = min(self._weakest, probability)
        match plan:
            case None:
                return None, ""
            case Search(query):
                return plan, narration.needed(query)
            case GiveUp():
                return plan, "There is nothing more to try."
            case Comparison():
                return _compared(plan, trace, model)
        if _is_echo(plan, trace.question):
            self._weakest = 0
        is_asked = trace.has_asked(trace.question, "search")
        if _REVIEW_ODDS * self._weakest < 1 and len(trace.steps) > is_asked:
            if stage != "search" or is_asked:
                plan = review.text if (review := self._review(trace, model)) else plan
            elif not _is_seconded(plan, trace, model):
                self._held = _conclude(plan, trace)
                return Search(trace.question), narration.doubted(plan)
        return _conclude(plan, trace), narration.concluded(plan)

    def _after_check(
        self, held: Conclude, trace: Trace, model: Meter
    ) -> Generator[Event, None, Turn]:
        review = self._review(trace, model)
        if review and words(review.text) != words(held.text):
            review = replace(review, citations=review.citations or citations_of(trace.notes()))
            yield Noted(review)
            trace = trace.noting((review,))
            said = f"{narration.learned(trace)} {narration.concluded(review.text)}"
            turn = Turn(said, (review,), _conclude(review.text, trace))
        else:
            said = f"These passages change nothing. {narration.concluded(held.text)}"
            turn = Turn(said, (), held)
        yield Reasoning(said)
        return turn

    def _review(self, trace: Trace, model: Meter) -> Note | None:
        """Read the evidence once more against the question itself, for a likelier answer.

        A sub-question can drop a clue, and the last note isn't always what was asked.
        """
        review = reader.guess(trace.question, reader.evidence(trace), model)
        note = review.note
        is_earlier_hop = any(words(hop.text) == words(note.text) for hop in trace.notes()[:-1])
        if review.probability <= max(_REVIEW_ODDS * self._weakest, _EARLIER_HOP * is_earlier_hop):
            return None
        is_backed = note.citations or is_derived(note.text, trace.question)
        return note if is_backed and not _is_echo(note.text, trace.question) else None


def _reading(step: Step, model: Meter) -> Reading | None:
    if step.kind == "recall":
        return Reading(Note(step.passages[0].text), 0) if step.passages[0].text else None
    return reader.read(step.query or "", step.passages, model)


def _compared(comparison: Comparison, trace: Trace, model: Meter) -> tuple[Decision, str]:
    values = [end.notes[0].text for end in chain_ends(comparison.options, trace) or ()]
    if comparison.operator != "same":
        # The planner sees when to compare far more surely than which way.
        operator = direction(trace.question, comparison.options, values) or comparison.operator
        comparison = replace(comparison, operator=operator)
    if values and (winner := compare(comparison, values)):
        return _conclude(winner, trace), narration.compared(comparison, values, winner)
    answer = reader.guess(trace.question, reader.evidence(trace), model).note.text
    return _conclude(answer, trace), narration.concluded(answer)


def _is_seconded(answer: str, trace: Trace, model: Meter) -> bool:
    """Whether the passages behind the notes, read for the whole question, give the same answer."""
    passages = reader.evidence(trace)[: max(len(trace.notes()) + 1, 3)]
    second = reader.guess(trace.question, passages, model)
    return second.probability > _SECONDED and words(second.note.text) == words(answer)


def _is_echo(answer: str, question: str) -> bool:
    """Whether the answer only gives back words of the question."""
    return has_phrase(answer, question) and not is_derived(answer, question)


def _conclude(answer: str, trace: Trace) -> Conclude:
    hops = trace.notes()
    if trace.misses():
        return Conclude(answer, (Note(answer),), hops)
    if noted := [note for note in hops if words(note.text) == words(answer)]:
        citations = noted[-1].citations
    elif is_derived(answer, trace.question):
        citations = citations_of(hops)
    else:
        citations = support(answer, reader.evidence(trace), trace.question)
    return Conclude(answer, (Note(answer, citations),), hops)
