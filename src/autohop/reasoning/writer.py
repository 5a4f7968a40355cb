"""Let a small model do the searching, and call a chat model once to write the answer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from autohop.errors import ModelError, Stopped
from autohop.grounding.checker import Checker, citations_of
from autohop.models.meter import Meter
from autohop.reasoning import prose
from autohop.reasoning.actions import Conclude
from autohop.reasoning.dialects.chat.dialect import NOT_FOUND
from autohop.reasoning.dialects.chat.reading import read_plainly
from autohop.reasoning.events import Event, Reasoning
from autohop.reasoning.loop import result
from autohop.reasoning.trace import Answer, Step, StopReason, Trace
from autohop.text import words

_CUT_OFF = ("cancelled", "deadline", "error")


@dataclass(frozen=True)
class Writer:
    """`short` asks for a bare answer, as a benchmark scores it, and with `recall` for a guess."""

    model: Meter
    checker: Checker
    recall: bool
    short: bool

    def written_up(self, events: Iterable[Event], question: str) -> Iterator[Event]:
        """The same events, but ending in the writer's answer, checked sentence by sentence."""
        for event in events:
            if isinstance(event, Answer) and event.stop_reason not in _CUT_OFF:
                yield Reasoning(" Writing the answer from the evidence.")
                event = self.rewritten(event, question)
            yield event

    def rewritten(self, draft: Answer, question: str) -> Answer:
        trace, whole = _evidence(draft, question), Trace(question, draft.steps)
        if not trace.passages() or draft.stop_reason in _CUT_OFF:
            return draft
        try:
            final = result(self._ending(trace), None, whole, self.model)
        except Stopped as stop:
            final = result(stop.reason, None, whole, self.model)
        except ModelError as failure:
            final = result("error", str(failure), whole, self.model)
        searching, writing = draft.usage, final.usage
        usage = replace(
            writing,
            input_tokens=searching.input_tokens + writing.input_tokens,
            output_tokens=searching.output_tokens + writing.output_tokens,
            writer_tokens=writing.input_tokens + writing.output_tokens,
        )
        if whole.count("recall"):
            final = replace(final, grounded=False, closest=whole.closest())
        return replace(final, usage=usage)

    def _ending(self, trace: Trace) -> Conclude | StopReason:
        text = read_plainly(trace, self.model, self.short, not (self.short and self.recall))
        if not words(text) or NOT_FOUND.fullmatch(text):
            return "not_found" if words(text) else "unparsable"
        answer = prose.conclude(text, trace, self.checker, self.short)
        return answer if self.recall or citations_of(answer.claims) else "not_found"


def _evidence(draft: Answer, question: str) -> Trace:
    """After several hops, what was quoted and each best hit. Otherwise all that was found."""
    quoted = {(citation.source, citation.passage_id) for citation in draft.citations}

    def trimmed(step: Step) -> Step:
        kept = (p for rank, p in enumerate(step.passages) if not rank or (p.source, p.id) in quoted)
        return replace(step, passages=tuple(kept))

    is_chain = draft.grounded and len(quoted) > 1
    return Trace(question, tuple(map(trimmed, draft.steps)) if is_chain else draft.steps)
