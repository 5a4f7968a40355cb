"""The built-in model's reading calls."""

from collections.abc import Sequence
from dataclasses import dataclass

from autohop.documents.passage import Passage
from autohop.models.model import Message, Reply, Request
from autohop.reasoning import plan_read_format as form
from autohop.reasoning.citations import support
from autohop.reasoning.meter import Meter
from autohop.reasoning.trace import Note, Trace, citations_of

_NOTE_TOKENS = 40
_REVIEWED_PASSAGES = 5
_SURE_ABSTENTION = 0.5
"""Below this, the model thought some answer likelier than none, and is asked for it."""
_SURE_ALONE = 0.4
"""A note this likely from the best hit stands. Other hits would cost time, and often mislead."""


@dataclass(frozen=True)
class Reading:
    """A note, and how likely the model thought its words."""

    note: Note
    probability: float


def read(query: str, passages: Sequence[Passage], model: Meter) -> Reading | None:
    """What the passages say on `query`. None if they don't say, or no sentence bears it out."""
    passages = form.worth_reading(query, passages)
    if not passages:
        return None
    if len(passages) > 1:
        reply = _call(query, passages[:1], model, must_answer=False)
        if (first := _backed(reply, query, passages[:1])) and first.probability >= _SURE_ALONE:
            return first
    reply = _call(query, passages, model, must_answer=False)
    if reply.text.lower() == form.UNANSWERABLE:
        if (reply.probability or 1) >= _SURE_ABSTENTION:
            return None
        reply = _call(query, passages, model, must_answer=True)
    return _backed(reply, query, passages)


def guess(query: str, passages: Sequence[Passage], model: Meter) -> Reading:
    """The likeliest answer to `query`, whether or not the passages have one."""
    reply = _call(query, passages, model, must_answer=True)
    return Reading(Note(reply.text, support(reply.text, passages, query)), reply.probability or 0)


def evidence(trace: Trace) -> list[Passage]:
    """The question's own best hits and the passages that the notes quote, then other good hits."""
    quoted = {(c.source, c.passage_id) for c in citations_of(trace.notes())}
    cited = [p for p in trace.passages() if (p.source, p.id) in quoted]
    searches = [step for step in trace.steps if step.kind == "search"]
    own = next((step.passages for step in searches if step.query == trace.question), ())
    ranked = sorted((pair for s in searches for pair in enumerate(s.passages)), key=lambda p: p[0])
    distinct = {(p.source, p.id): p for p in [*own[:2], *cited, *own, *(p for _, p in ranked)]}
    return list(distinct.values())[: max(len(cited) + 2, _REVIEWED_PASSAGES)]


def _backed(reply: Reply, query: str, passages: Sequence[Passage]) -> Reading | None:
    citations = (
        () if reply.text.lower() == form.UNANSWERABLE else support(reply.text, passages, query)
    )
    return Reading(Note(reply.text, citations), reply.probability or 1) if citations else None


def _call(query: str, passages: Sequence[Passage], model: Meter, must_answer: bool) -> Reply:
    """One call, on as many of the passages as the context holds.

    An untuned larger model is better where some answer is due, and worse at saying there is none.
    """
    prompts = (
        form.read_prompt(query, passages[:n], must_answer) for n in range(len(passages), 0, -1)
    )
    prompt = next((p for p in prompts if model.count_tokens(p) <= model.context_size), query)
    avoid = form.UNANSWERABLE if must_answer else ""
    request = Request((Message("user", prompt),), _NOTE_TOKENS, avoid=avoid, hard=must_answer)
    return model.complete(request)
