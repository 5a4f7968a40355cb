"""The built-in model's dialect: a turn is a short reading call, then a short planning call."""

from collections.abc import Generator

from autohop.models.model import Message, Request
from autohop.reasoning import plan_read_format as form
from autohop.reasoning import reader
from autohop.reasoning.citations import is_derived, support
from autohop.reasoning.compare import Comparison, chain_ends, compare
from autohop.reasoning.dialect import Conclude, Decision, Fault, GiveUp, Search, Stage, Turn
from autohop.reasoning.events import Event, Noted, Reasoning
from autohop.reasoning.meter import Meter
from autohop.reasoning.names import names, strange_names
from autohop.reasoning.narration import compared, learned, needed
from autohop.reasoning.reader import Reading
from autohop.reasoning.trace import Note, Step, Trace, citations_of
from autohop.text import words

_PLAN_TOKENS = 96
K = dict(strange=True, early=True, review=True, floor=0.0, odds=1.0, sure=1.0, support=True)


class PlanRead:
    remembers_passages = False

    def turn(
        self, trace: Trace, model: Meter, stage: Stage, fault: Fault | None
    ) -> Generator[Event, None, Turn]:
        is_new = not fault and not (trace.steps and trace.steps[-1].notes)
        reading = _reading(trace.steps[-1], model) if is_new and trace.steps else None
        notes = (reading.note,) if reading else ()
        yield from map(Noted, notes)
        trace = trace.noting(notes)
        opening = f"{learned(trace)} " if is_new else ""
        yield Reasoning(opening)
        plan = _plan(trace, model, stage, fault)
        decision, remark = _carry_out(plan, trace, model, reading.probability if reading else 0)
        yield Reasoning(remark)
        return Turn(opening + remark, notes, decision)

    def recall(self, trace: Trace, query: str, model: Meter) -> str:
        """A small model remembers little, so it guesses with what was found in view."""
        tried = next((step.passages for step in trace.misses() if step.query == query), ())
        is_whole = query == trace.question
        return reader.guess(query, reader.evidence(trace) if is_whole else tried, model).note.text


def _reading(step: Step, model: Meter) -> Reading | None:
    if step.kind == "recall":
        return Reading(Note(step.passages[0].text), 0) if step.passages[0].text else None
    return reader.read(step.query or "", step.passages, model)


def _plan(trace: Trace, model: Meter, stage: Stage, fault: Fault | None) -> form.Plan | None:
    def planner(prefix: str = "") -> form.Plan | None:
        prompt = Message("user", form.plan_prompt(trace))
        return form.parse_plan(model.complete(Request((prompt,), _PLAN_TOKENS, prefix=prefix)).text)

    # Greedy decoding would only repeat a fault, so each one has its own way out.
    start_over = GiveUp() if trace.has_asked(trace.question, "search") else Search(trace.question)
    if stage == "guess":
        return planner("Answer:")
    if fault == "unparsable":
        return planner("Answer:" if trace.notes() else "Search:")
    if fault:
        return start_over

    plan = planner()
    if K["early"] and stage == "search" and _is_too_early(plan, trace):
        further = planner("Search:")
        if isinstance(further, Search) and not trace.has_asked(further.query, "search"):
            plan = further
    known = " ".join([trace.question, *(note.text for note in trace.notes())])
    if K["strange"] and isinstance(plan, Search) and strange_names(plan.query, known):
        return start_over
    return plan


def _is_too_early(plan: form.Plan | None, trace: Trace) -> bool:
    """Whether the plan concludes while something that the question names is still unseen."""
    if isinstance(plan, Comparison):
        return chain_ends(plan.options, trace) is None
    if not isinstance(plan, str):
        return False
    quoted = {citation.passage_id for citation in citations_of(trace.notes())}
    texts = [f"{p.caption} {p.text}" for p in trace.passages() if p.id in quoted]
    seen = set(words(" ".join([*texts, *(step.query or "" for step in trace.steps)])))
    return any(seen.isdisjoint(name) for name in names(trace.question))


def _carry_out(
    plan: form.Plan | None, trace: Trace, model: Meter, confidence: float
) -> tuple[Decision | None, str]:
    match plan:
        case Search(query):
            return plan, needed(query)
        case GiveUp():
            return plan, "There is nothing more to try."
        case Comparison(options=options):
            values = [end.notes[0].text for end in chain_ends(options, trace) or ()]
            if values and (winner := compare(plan, values)):
                return _conclude(winner, trace), compared(plan, values, winner)
            answer = reader.guess(trace.question, reader.evidence(trace), model).note.text
        case str():
            answer = _reviewed(plan, trace, model, confidence)
        case None:
            return None, ""
    return _conclude(answer, trace), f"Nothing more is needed: the answer is {answer}."


def _reviewed(answer: str, trace: Trace, model: Meter, confidence: float) -> str:
    """Read the evidence once more against the question itself, and keep the likelier answer.

    A sub-question can drop a clue, and the last note isn't always what was asked.
    """
    if not K["review"] or confidence >= K["sure"] or not trace.steps:
        return answer
    if len(trace.steps) == 1 and trace.has_asked(trace.question, "search"):
        return answer
    review = reader.guess(trace.question, reader.evidence(trace), model)
    text = review.note.text
    is_earlier_hop = any(words(note.text) == words(text) for note in trace.notes()[:-1])
    is_backed = review.note.citations or is_derived(text, trace.question) or not K["support"]
    is_likelier = review.probability > max(K["floor"], K["odds"] * confidence)
    return text if is_backed and is_likelier and not is_earlier_hop else answer


def _conclude(answer: str, trace: Trace) -> Conclude:
    hops = trace.notes()
    if trace.misses():
        citations = ()
    elif noted := [note for note in hops if words(note.text) == words(answer)]:
        citations = noted[-1].citations
    elif is_derived(answer, trace.question):
        citations = citations_of(hops)
    else:
        citations = support(answer, reader.evidence(trace), trace.question)
    return Conclude(answer, (Note(answer, citations),), hops)
