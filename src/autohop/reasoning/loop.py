"""The dialogue between a model and a search: Auto-RAG's Algorithm 2."""

from collections.abc import Generator, Iterator
from dataclasses import replace

from autohop.documents.passage import Passage
from autohop.errors import ModelError, Stopped, StoreError
from autohop.grounding.checker import citations_of
from autohop.models.meter import Meter
from autohop.reasoning.actions import Conclude, GiveUp, Lookup, Recall
from autohop.reasoning.controller import Budget, Controller, Ending
from autohop.reasoning.dialect import Dialect
from autohop.reasoning.events import Event, Found, Recalled, Searching
from autohop.reasoning.lookups import Lookups
from autohop.reasoning.trace import Answer, Step, Trace, Usage
from autohop.runtime import tracing
from autohop.search.retriever import MAX_QUERY_CHARS, Browsable, Retriever

MEMORY = "the model's memory"


def run(
    question: str,
    retriever: Retriever,
    model: Meter,
    dialect: Dialect,
    budget: Budget,
    browser: Browsable | None = None,
    any_thread: bool = False,
) -> Iterator[Event]:
    """Yield what happens as it happens. The last event is always the `Answer`.

    If the search may run on `any_thread`, a stop doesn't wait for it.
    """
    controller = Controller(Trace(question), model, dialect, budget)
    room = dialect.room or model.context_size  # That many characters fill about a third of it.
    lookups = Lookups(retriever, browser, budget.top_k, dialect.remembers_passages, room)
    turns, error = _turns(controller, lookups, model, dialect), None
    try:
        ending = yield from (model.watch.relay(turns) if any_thread else turns)
    except Stopped as stop:
        ending = stop.reason
    except (ModelError, StoreError) as failure:
        ending, error = "error", str(failure)
    if isinstance(ending := controller.best(ending), Conclude):
        unread = lookups.unread(ending, controller.trace)
        incomplete = tuple(dict.fromkeys(ending.incomplete + unread))
        ending, error = replace(ending, incomplete=incomplete), None
    yield result(ending, error, controller.trace, model)


def _turns(
    controller: Controller, lookups: Lookups, model: Meter, dialect: Dialect
) -> Generator[Event, None, Ending]:
    ending: Ending | None = None
    while ending is None:
        thought, action = yield from controller.next_action()
        if isinstance(action, Lookup):
            yield Searching(action.query[:MAX_QUERY_CHARS])
            with model.watch.applied(), tracing.span("search") as span:
                step = lookups.step(action, controller.trace, controller.readings)
                span.set_attribute("autohop.passages", len(step.passages))
            yield Found(step.passages)
        elif isinstance(action, Recall):
            step = yield from _recall(action.query, controller.trace, model, dialect)
        else:
            step, ending = Step("answer", ""), action
        controller.trace = controller.trace.then(replace(step, reasoning=thought))
    return ending


def _recall(
    query: str, trace: Trace, model: Meter, dialect: Dialect
) -> Generator[Event, None, Step]:
    text = dialect.recall(trace, query, model)
    yield Recalled(query, text)
    memory = Passage(text=text, id=f"memory-{trace.count('recall') + 1}", source=MEMORY)
    return Step("recall", "", query, (memory,))


def result(ending: Ending, error: str | None, trace: Trace, model: Meter) -> Answer:
    usage = Usage(trace.count("search"), *model.spent())
    if isinstance(ending, GiveUp):
        return replace(result("not_found", None, trace, model), missing=ending.missing)
    if not isinstance(ending, Conclude):
        evidence = () if ending == "not_found" else citations_of(trace.notes())
        return Answer(
            answer=None,
            grounded=False,
            stop_reason=ending,
            error=error,
            citations=evidence,
            steps=trace.steps,
            usage=usage,
            closest=trace.closest(),
        )
    return Answer(
        answer=ending.text,
        grounded=ending.grounded,
        stop_reason="answered",
        error=None,
        citations=citations_of(ending.hops + ending.claims),
        steps=trace.steps,
        usage=usage,
        form=ending.form,
        confidence=ending.confidence,
        closest=() if ending.grounded else trace.closest(),
        sentences=ending.sentences,
        incomplete=ending.incomplete,
    )
