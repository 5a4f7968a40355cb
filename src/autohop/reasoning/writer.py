"""Let a small model do the searching, and call a chat model once to write the answer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from autohop.errors import ModelError, Stopped
from autohop.grounding.checker import Checker
from autohop.models.meter import Meter
from autohop.reasoning.controller import Ending
from autohop.reasoning.dialect import DialectOptions
from autohop.reasoning.dialects.chat.reading import answer_in, read_plainly
from autohop.reasoning.events import Event, Reasoning
from autohop.reasoning.loop import result
from autohop.reasoning.trace import Answer, Trace

_CUT_OFF = ("cancelled", "deadline", "error")


@dataclass(frozen=True)
class Writer:
    """Have a chat model word the answer: a bare one if `short`, and with `recall` even a guess."""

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
        trace = Trace(question, draft.steps)
        if not trace.passages() or draft.stop_reason in _CUT_OFF:
            return draft
        try:
            ending = self.model.watch.call(lambda: self._ending(trace))
            final = result(ending, None, trace, self.model)
        except Stopped as stop:
            final = result(stop.reason, None, trace, self.model)
        except ModelError as failure:
            final = result("error", str(failure), trace, self.model)
        searching, writing = draft.usage, final.usage
        usage = replace(
            writing,
            input_tokens=searching.input_tokens + writing.input_tokens,
            output_tokens=searching.output_tokens + writing.output_tokens,
            writer_tokens=writing.input_tokens + writing.output_tokens,
        )
        if trace.count("recall"):
            final = replace(final, grounded=False, closest=trace.closest())
        return replace(final, usage=usage)

    def _ending(self, trace: Trace) -> Ending:
        reply = read_plainly(trace, self.model, self.short, not (self.short and self.recall))
        return answer_in(reply, trace, DialectOptions(self.checker, self.short)) or "unparsable"
