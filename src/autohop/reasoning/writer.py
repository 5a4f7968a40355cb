"""Let a small model do the searching, and call a chat model once to write the answer."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from autohop.errors import ModelError, Stopped, UsageError
from autohop.models.model import Model
from autohop.reasoning import claims
from autohop.reasoning.chat import NOT_FOUND, read_plainly
from autohop.reasoning.dialect import Conclude
from autohop.reasoning.events import Event, Reasoning
from autohop.reasoning.loop import result
from autohop.reasoning.meter import Meter
from autohop.reasoning.trace import Answer, Step, StopReason, Trace, citations_of
from autohop.text import words

_CUT_OFF = ("cancelled", "deadline", "error")


def check_writer(model: Model) -> Model:
    if model.dialect != "chat":
        raise UsageError("a writer is a chat model: hf:, ollama:, openai: or anthropic:NAME")
    return model


def written_up(
    events: Iterable[Event], question: str, writer: Meter, recall: bool
) -> Iterator[Event]:
    """The same events, but with the writer's answer, checked sentence by sentence, at the end."""
    for event in events:
        if isinstance(event, Answer) and event.stop_reason not in _CUT_OFF:
            yield Reasoning(" Writing the answer from the evidence.")
            event = rewritten(event, question, writer, recall, short=False)
        yield event


def rewritten(draft: Answer, question: str, writer: Meter, recall: bool, short: bool) -> Answer:
    """`short` asks for a bare answer, as a benchmark scores it, and with `recall` for a guess."""
    trace = _evidence(draft, question)
    if not trace.passages() or draft.stop_reason in _CUT_OFF:
        return draft
    ending: Conclude | StopReason = "not_found"
    error = None
    try:
        text = read_plainly(trace, writer, short, may_refuse=not (short and recall))
        if not words(text):
            ending = "unparsable"
        elif not NOT_FOUND.fullmatch(text):
            answer = claims.conclude(text, trace, short)
            ending = answer if recall or citations_of(answer.claims) else "not_found"
    except Stopped as stop:
        ending = stop.reason
    except ModelError as failure:
        ending, error = "error", str(failure)
    final = result(ending, error, Trace(question, draft.steps), writer)
    searching, writing = draft.usage, final.usage
    usage = replace(
        writing,
        input_tokens=searching.input_tokens + writing.input_tokens,
        output_tokens=searching.output_tokens + writing.output_tokens,
        writer_tokens=writing.input_tokens + writing.output_tokens,
    )
    grounded = final.grounded and not Trace(question, draft.steps).count("recall")
    return replace(final, grounded=grounded, usage=usage)


def _evidence(draft: Answer, question: str) -> Trace:
    """After several hops, what was quoted and each best hit. Otherwise all that was found."""
    quoted = {(citation.source, citation.passage_id) for citation in draft.citations}

    def trimmed(step: Step) -> Step:
        kept = (p for rank, p in enumerate(step.passages) if not rank or (p.source, p.id) in quoted)
        return replace(step, passages=tuple(kept))

    is_chain = draft.grounded and len(quoted) > 1
    return Trace(question, tuple(map(trimmed, draft.steps)) if is_chain else draft.steps)
