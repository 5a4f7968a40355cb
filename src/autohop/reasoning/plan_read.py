"""The built-in model's dialect: a turn is a short reading call, then a short planning call."""

from collections.abc import Generator, Sequence

from autohop.documents.passage import Passage
from autohop.models.model import Message, Reply, Request
from autohop.reasoning import plan_read_format as form
from autohop.reasoning.citations import is_derived, support
from autohop.reasoning.compare import Comparison, chain_ends, compare
from autohop.reasoning.dialect import Conclude, Decision, Fault, GiveUp, Search, Stage, Turn
from autohop.reasoning.events import Event, Noted, Reasoning
from autohop.reasoning.meter import Meter
from autohop.reasoning.narration import compared, learned, needed
from autohop.reasoning.trace import Note, Step, Trace, citations_of
from autohop.text import words

_PLAN_TOKENS = 96
_NOTE_TOKENS = 40
SURE_ABSTENTION = 0.7


class PlanRead:
    remembers_passages = False

    def turn(
        self, trace: Trace, model: Meter, stage: Stage, fault: Fault | None
    ) -> Generator[Event, None, Turn]:
        notes: tuple[Note, ...] = ()
        opening = ""
        if not fault:
            notes = _notes(trace.steps[-1], model) if trace.steps else ()
            yield from map(Noted, notes)
            trace = trace.noting(notes)
            opening = learned(trace) + " "
            yield Reasoning(opening)
        decision, remark = _decide(trace, model, stage, fault)
        yield Reasoning(remark)
        return Turn(opening + remark, notes, decision)

    def recall(self, trace: Trace, query: str, model: Meter) -> str:
        """A small model remembers little, so it guesses with the failed searches in view."""
        seen = dict.fromkeys(passage for step in trace.misses() for passage in step.passages)
        return _read(query, list(seen), model, must_answer=True).text


def _notes(step: Step, model: Meter) -> tuple[Note, ...]:
    """What the step's passages say on its query. A note that no sentence supports is no note."""
    query = step.query or ""
    if step.kind == "recall":
        return tuple(Note(passage.text) for passage in step.passages if passage.text)
    passages = form.worth_reading(query, step.passages)
    if not passages:
        return ()
    reply = _read(query, passages, model)
    if reply.text == form.UNANSWERABLE and (reply.probability or 1) < SURE_ABSTENTION:
        reply = _read(query, passages, model, must_answer=True)
    citations = () if reply.text == form.UNANSWERABLE else support(reply.text, passages, query)
    return (Note(reply.text, citations),) if citations else ()


def _decide(
    trace: Trace, model: Meter, stage: Stage, fault: Fault | None
) -> tuple[Decision | None, str]:
    plan = _plan(trace, model, stage, fault)
    if isinstance(plan, Comparison):
        ends = chain_ends(plan.options, trace)
        values = [end.notes[0].text for end in ends or ()]
        if values and (winner := compare(plan, values)):
            return _conclude(winner, trace), compared(plan, values, winner)
        plan = _review(trace, model, must_answer=True)
    match plan:
        case Search(query):
            return plan, needed(query)
        case GiveUp():
            return plan, "There is nothing more to try."
        case str():
            return _conclude(plan, trace), f"Nothing more is needed: the answer is {plan}."
    return None, ""


def _plan(trace: Trace, model: Meter, stage: Stage, fault: Fault | None) -> form.Plan | None:
    """Greedy decoding would only repeat a fault, so each one has its own way out."""
    if stage == "guess":
        return _review(trace, model, must_answer=True)
    if fault == "repeated" and not trace.misses():
        return _review(trace, model, must_answer=False)
    if fault in ("repeated", "unsupported"):
        return GiveUp() if trace.has_asked(trace.question, "search") else Search(trace.question)
    prefix = ("Answer:" if trace.notes() else "Search:") if fault else ""
    request = Request((Message("user", form.plan_prompt(trace)),), _PLAN_TOKENS, prefix=prefix)
    return form.parse_plan(model.complete(request).text)


def _review(trace: Trace, model: Meter, must_answer: bool) -> str | GiveUp:
    """Read the evidence once more, against the question itself."""
    text = _read(trace.question, _evidence(trace) or trace.passages(), model, must_answer).text
    return text if words(text) and text != form.UNANSWERABLE else GiveUp()


def _evidence(trace: Trace) -> list[Passage]:
    cited = {(citation.source, citation.passage_id) for citation in citations_of(trace.notes())}
    return [passage for passage in trace.passages() if (passage.source, passage.id) in cited]


def _conclude(answer: str, trace: Trace) -> Conclude:
    hops = trace.notes()
    if noted := [note for note in hops if words(note.text) == words(answer)]:
        citations = noted[-1].citations
    elif is_derived(answer, trace.question):
        citations = citations_of(hops)
    else:
        citations = support(answer, _evidence(trace), trace.question)
    open_hops = tuple(Note(step.query or "") for step in trace.misses())
    return Conclude(answer, (Note(answer, () if open_hops else citations),), hops)


def _read(
    query: str, passages: Sequence[Passage], model: Meter, must_answer: bool = False
) -> Reply:
    """One reading call, on as many of the passages as the context holds."""
    passages = list(passages)
    while passages and model.count_tokens(form.read_prompt(query, passages)) > model.context_size:
        passages.pop()
    prompt = form.read_prompt(query, passages) if passages else query
    avoid = form.UNANSWERABLE if must_answer else ""
    return model.complete(Request((Message("user", prompt),), _NOTE_TOKENS, avoid=avoid))
