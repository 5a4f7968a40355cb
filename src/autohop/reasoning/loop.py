"""The dialogue between a model and a search: Auto-RAG's Algorithm 2."""

from collections.abc import Generator, Iterator
from dataclasses import replace

from autohop.documents.passage import Passage
from autohop.errors import ModelError, Stopped
from autohop.grounding.checker import citations_of
from autohop.models.meter import Meter
from autohop.reasoning.actions import Conclude, Read, Recall, Search
from autohop.reasoning.dialect import Dialect
from autohop.reasoning.events import Event, Found, Recalled, Searching
from autohop.reasoning.referee import Budget, Referee
from autohop.reasoning.trace import Answer, ReadStep, Step, StopReason, Trace, Usage
from autohop.search.retriever import MAX_QUERY_CHARS, Browsable, Retriever, retrieve
from autohop.text import one_line

MEMORY = "the model's memory"


def run(
    question: str, retriever: Retriever, model: Meter, dialect: Dialect, budget: Budget
) -> Iterator[Event]:
    """Yield what happens as it happens. The last event is always the `Answer`."""
    referee = Referee(Trace(question), model, dialect, budget)
    ending: Conclude | StopReason | None = None
    error = None
    try:
        while ending is None:
            thought, action = yield from referee.next_action()
            match action:
                case Search() | Read():
                    step = yield from _search(action, referee.trace, retriever, dialect, budget)
                case Recall(query):
                    step = yield from _recall(query, referee.trace, model, dialect)
                case _:
                    step, ending = Step("answer", ""), action
            referee.trace = referee.trace.then(replace(step, reasoning=thought))
    except Stopped as stop:
        ending = stop.reason
    except ModelError as failure:
        ending, error = "error", str(failure)
    yield result(ending, error, referee.trace, model)


def _search(
    action: Search | Read, trace: Trace, retriever: Retriever, dialect: Dialect, budget: Budget
) -> Generator[Event, None, Step]:
    query = action.query[:MAX_QUERY_CHARS]
    yield Searching(query)
    seen = trace.passages() if dialect.remembers_passages else []
    if isinstance(action, Search) and action.further:
        seen += [passage for s in trace.steps if s.query == query for passage in s.passages]
    shown = {(passage.caption, one_line(passage.text)) for passage in seen}
    if isinstance(action, Search) or not isinstance(retriever, Browsable):
        hits = retrieve(retriever, query, budget.top_k + len(shown))
    elif isinstance(action.target, Passage):
        hits = retriever.around(action.target, budget.top_k)
    else:
        hits = retriever.opening(action.target[:MAX_QUERY_CHARS], budget.top_k + len(shown))
    fresh: dict[tuple[str, str], Passage] = {}
    for hit in hits:
        fresh.setdefault((hit.caption, one_line(hit.text)), hit)
    passages = tuple(hit for key, hit in fresh.items() if key not in shown)[: budget.top_k]
    yield Found(passages)
    return (ReadStep if isinstance(action, Read) else Step)("search", "", query, passages)


def _recall(
    query: str, trace: Trace, model: Meter, dialect: Dialect
) -> Generator[Event, None, Step]:
    text = dialect.recall(trace, query, model)
    yield Recalled(query, text)
    memory = Passage(text=text, id=f"memory-{trace.count('recall') + 1}", source=MEMORY)
    return Step("recall", "", query, (memory,))


def result(ending: Conclude | StopReason, error: str | None, trace: Trace, model: Meter) -> Answer:
    usage = Usage(trace.count("search"), *model.spent())
    if not isinstance(ending, Conclude):
        evidence = () if ending == "not_found" else citations_of(trace.notes())
        closest = trace.closest()
        return Answer(None, False, ending, error, evidence, trace.steps, usage, closest=closest)
    return Answer(
        ending.text,
        ending.grounded,
        "answered",
        None,
        citations_of(ending.hops + ending.claims),
        trace.steps,
        usage,
        ending.form,
        ending.confidence,
        () if ending.grounded else trace.closest(),
    )
