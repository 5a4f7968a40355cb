"""The dialogue between a model and a search: Auto-RAG's Algorithm 2."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

from autohop import defaults
from autohop.documents.passage import Passage
from autohop.errors import ModelError, Stopped, UsageError
from autohop.reasoning.dialect import Conclude, Decision, Dialect, Fault, GiveUp, Search, Stage
from autohop.reasoning.events import Corrected, Event, Found, Recalled, Searching
from autohop.reasoning.meter import Meter
from autohop.reasoning.trace import Answer, Step, StopReason, Trace, citations_of
from autohop.search.retriever import MAX_QUERY_CHARS, Browsable, Retriever, retrieve
from autohop.text import one_line

MAX_RECALLS = 5
MEMORY = "the model's memory"
_FAULTS: dict[Fault, str] = {
    "unparsable": "The reply couldn't be parsed.",
    "repeated": "That query was already tried.",
    "unsupported": "No passage supports that answer.",
}


@dataclass(frozen=True)
class Budget:
    max_searches: int = defaults.MAX_SEARCHES
    top_k: int = defaults.TOP_K
    recall: bool = False

    def __post_init__(self) -> None:
        if self.max_searches < 1 or self.top_k < 1:
            raise UsageError("max_searches and top_k must be at least 1")


def run(
    question: str, retriever: Retriever, model: Meter, dialect: Dialect, budget: Budget
) -> Iterator[Event]:
    """Yield what happens as it happens. The last event is always the `Answer`."""
    trace, thought = Trace(question), ""
    fault: Fault | None = None
    forgiven: set[Fault] = set()
    guessing = False
    ending: Conclude | StopReason
    error = None
    try:
        while True:
            stage = "guess" if guessing else _stage(trace, budget)
            turn = yield from dialect.turn(trace, model, stage, fault)
            trace, thought = trace.noting(turn.notes), f"{thought} {turn.reasoning}".strip()
            decision = turn.decision
            if not trace.steps and isinstance(decision, Conclude | GiveUp):
                yield Corrected("Nothing has been searched yet.")
                decision = Search(question)
            fault = _fault(decision, trace, stage)
            if fault and fault not in forgiven:
                forgiven.add(fault)
                thought = f"{thought} ({_FAULTS[fault]})".strip()
                yield Corrected(_FAULTS[fault])
                continue

            gap = _gap(trace) if isinstance(decision, GiveUp) else None
            if isinstance(decision, Search) and not fault and stage == "search":
                step = yield from _search(decision, trace, retriever, dialect, budget)
            elif isinstance(decision, Search) and not fault and stage == "recall":
                step = yield from _recall(decision.query, trace, model, dialect)
            elif gap and budget.recall and stage != "guess":
                step = yield from _recall(gap, trace, model, dialect)
            elif isinstance(decision, Search | GiveUp) and budget.recall and stage != "guess":
                guessing = True
                continue
            else:
                ending = _ending(decision, fault, stage, budget)
                trace = trace.then(Step("answer", thought))
                break
            trace, thought, fault = trace.then(replace(step, reasoning=thought)), "", None
            forgiven &= {"unsupported"}  # Each turn gets one repair, each question one objection.
    except Stopped as stop:
        ending = stop.reason
    except ModelError as failure:
        ending, error = "error", str(failure)
    yield result(ending, error, trace, model)


def _stage(trace: Trace, budget: Budget) -> Stage:
    if trace.count("recall") >= MAX_RECALLS:
        return "guess"
    if trace.count("search") < budget.max_searches:
        return "search"
    return "recall" if budget.recall else "last"


def _fault(decision: Decision | None, trace: Trace, stage: Stage) -> Fault | None:
    match decision:
        case None:
            return "unparsable"
        case Search(query) if trace.has_asked(query, stage):
            return "repeated"
        case Conclude(grounded=False) if stage == "search" and not trace.count("recall"):
            return "unsupported"
    return None


def _gap(trace: Trace) -> str | None:
    """What the documents left open, unless memory has been asked for it already."""
    query = next((step.query for step in trace.misses() if step.query), trace.question)
    return None if trace.has_asked(query, "recall") else query


def _search(
    search: Search, trace: Trace, retriever: Retriever, dialect: Dialect, budget: Budget
) -> Generator[Event, None, Step]:
    query = search.query[:MAX_QUERY_CHARS]
    yield Searching(query)
    seen = trace.passages() if dialect.remembers_passages else []
    shown = {(passage.caption, one_line(passage.text)) for passage in seen}
    if not search.read or not isinstance(retriever, Browsable):
        hits = retrieve(retriever, query, budget.top_k + len(shown))
    elif isinstance(search.read, Passage):
        hits = retriever.around(search.read, budget.top_k)
    else:
        hits = retriever.opening(search.read[:MAX_QUERY_CHARS], budget.top_k + len(shown))
    fresh: dict[tuple[str, str], Passage] = {}
    for hit in hits:
        fresh.setdefault((hit.caption, one_line(hit.text)), hit)
    passages = tuple(hit for key, hit in fresh.items() if key not in shown)[: budget.top_k]
    yield Found(passages)
    return Step("search", "", query, passages)


def _recall(
    query: str, trace: Trace, model: Meter, dialect: Dialect
) -> Generator[Event, None, Step]:
    text = dialect.recall(trace, query, model)
    yield Recalled(query, text)
    memory = Passage(text=text, id=f"memory-{trace.count('recall') + 1}", source=MEMORY)
    return Step("recall", "", query, (memory,))


def _ending(
    decision: Decision | None, fault: Fault | None, stage: Stage, budget: Budget
) -> Conclude | StopReason:
    if isinstance(decision, Conclude):
        # An answer with nothing at all behind it is from memory, which the caller must allow.
        return decision if budget.recall or citations_of(decision.claims) else "not_found"
    if fault == "unparsable" or fault == "repeated":
        return fault
    return "budget" if stage == "last" or isinstance(decision, Search) else "not_found"


def result(ending: Conclude | StopReason, error: str | None, trace: Trace, model: Meter) -> Answer:
    usage = model.usage(trace.count("search"))
    if isinstance(ending, Conclude):
        citations = citations_of(ending.hops + ending.claims)
        return Answer(ending.text, ending.grounded, "answered", None, citations, trace.steps, usage)
    evidence = () if ending == "not_found" else citations_of(trace.notes())
    return Answer(None, False, ending, error, evidence, trace.steps, usage)
