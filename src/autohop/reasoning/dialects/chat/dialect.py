"""The dialect for prompted chat models. It needs plain text only, and no tool calling."""

import re
from collections.abc import Generator, Iterator
from dataclasses import replace
from datetime import date

from autohop.errors import ContextOverflow
from autohop.grounding.statements import MARKERS, cited
from autohop.models.fitting import finished, fitted, reply_tokens
from autohop.models.meter import Meter
from autohop.models.model import Reply, Request
from autohop.reasoning import prose
from autohop.reasoning.actions import Conclude, GiveUp, Lookup
from autohop.reasoning.dialect import Dialect, DialectOptions, Fault, Stage, Turn
from autohop.reasoning.dialects.chat import prompt, replies, tasks
from autohop.reasoning.dialects.chat.reading import answer_in, read_plainly
from autohop.reasoning.events import Event, Noted, Reasoning
from autohop.reasoning.lookups import wants_all
from autohop.reasoning.trace import Trace
from autohop.text import Deltas, one_line, words

_READING = "I will answer from what has been found."
_OBJECTION = (
    "The passages don't bear out these parts of your answer:\n{}\nSearch for what is missing, or "
    "answer again in full: keep the rest, and correct these or leave them out."
)
_RAN_OUT = "the searches ran out"


class Chat(Dialect):
    remembers_passages = is_chat = True

    def __init__(self, options: DialectOptions) -> None:
        super().__init__(options)
        self._today = f"Today is {date.today():%A %d %B %Y}.\n"
        self._objections: dict[int, tuple[str, str]] = {}
        self._draft = self._objection = ""

    def turn(
        self, trace: Trace, model: Meter, stage: Stage, fault: Fault | None
    ) -> Generator[Event, None, Turn]:
        remark = self._remark(trace, stage, fault)
        try:
            reply = yield from self._reply(trace, model, remark)
        except ContextOverflow:
            reply = yield from self._reply(trace, model, remark)
        turn = self._turn(reply, trace)
        yield from map(Noted, turn.notes)
        if trace.passages() and _is_stuck(turn, trace, stage, fault):
            turn = yield from self._unstuck(turn, trace.noting(turn.notes), model, stage)
        if not isinstance(answer := turn.decision, Conclude):
            return turn
        self._draft = reply.text or answer.text
        self._objection = _OBJECTION.format("\n".join(f"- {each}" for each in answer.unsupported))
        ran_out = (_RAN_OUT,) if stage != "search" and wants_all(trace.question) else ()
        return replace(turn, decision=replace(answer, incomplete=answer.incomplete + ran_out))

    def _setting(self) -> prompt.Setting:
        task = tasks.for_text(self.options.short, self.options.can_read)
        return prompt.Setting(task, self._today, self._objections, self.options.lookups)

    def _remark(self, trace: Trace, stage: Stage, fault: Fault | None) -> str:
        """What the model is told before its turn. An objection joins the chat, with its draft."""
        if fault == "unsupported" and self.is_chat:
            self._objections[len(trace.steps)], fault = (self._draft, self._objection), None
        return prompt.remark(stage, fault)

    def _reply(self, trace: Trace, model: Meter, remark: str) -> Generator[Event, None, Reply]:
        written, deltas = "", Deltas()

        def show(piece: str) -> Iterator[Event]:
            """Yield a thought as it comes. Other text may be the answer, which is checked first."""
            nonlocal written
            written += piece
            # The start of a line is held back until it is plain whether it is a label.
            settled = re.sub(r"(?:^|(?<=\n))[^\n]{0,16}\Z|\s*\[[\d, ]*\Z", "", written)
            is_thought = settled.lstrip("*# ").lower().startswith("thought")
            if is_thought and (new := deltas(unnumbered(replies.parse(settled).thought))):
                yield Reasoning(new)

        messages = fitted(prompt.render(trace, self._setting(), remark), model, reply_tokens(model))
        request = Request(messages, reply_tokens(model), stop=(f"\n{prompt.RESULTS}",))
        reply = yield from finished(request, model, show, _looks_up)
        if rest := deltas(unnumbered(self._written(reply).thought)):
            yield Reasoning(rest)
        return reply

    def _written(self, reply: Reply) -> replies.Written:
        """The reply's parts. Prose with citations is an answer, even with no label."""
        written = replies.parse(reply.text)
        if self.is_chat and not written.decisions and not written.notes and cited(reply.text):
            return replies.Written("", [], [("answer", reply.text)])
        return written

    def _turn(self, reply: Reply, trace: Trace) -> Turn:
        written, query = self._written(reply), trace.steps[-1].query if trace.steps else None
        notes = tuple(prose.check(n, trace, query, self.checker) for n in written.notes if query)
        thought, (verb, said) = unnumbered(written.thought), next(iter(written.decisions), ("", ""))
        if verb == "not_found":
            return Turn(thought, notes, GiveUp(one_line(said) if words(said) else None))
        if verb == "answer":
            ending = answer_in(replace(reply, text=said), trace.noting(notes), self.options)
            return Turn(thought, notes, ending)
        offered = {tool.name for tool in tasks.tools(self.options.can_read)}
        allowed = offered if self.is_chat else {"search"}
        asked = (replies.lookup(*each, trace) for each in written.decisions if each[0] in allowed)
        lookups = tuple(dict.fromkeys(filter(None, asked)))
        return Turn(thought, notes, next(iter(lookups), None), lookups[1:] if self.is_chat else ())

    def _unstuck(
        self, turn: Turn, trace: Trace, model: Meter, stage: Stage
    ) -> Generator[Event, None, Turn]:
        """Have a model that keeps searching answer from what it has found, as it often can."""
        reply = read_plainly(trace, model, self.options.short, may_refuse=stage != "guess")
        answer = answer_in(reply, trace, self.options)
        if not isinstance(answer, Conclude):
            return turn
        if stage != "guess" and not any(claim.citations for claim in answer.claims):
            return turn
        yield Reasoning(f" {_READING}")
        return Turn(f"{turn.reasoning} {_READING}".strip(), turn.notes, answer)


class ShortChat(Chat):
    """The dialect of a trained chat model: exactly the prompt that dialogues are rendered with."""

    is_chat, is_terse = False, True

    def __init__(self, options: DialectOptions) -> None:
        super().__init__(replace(options, short=True, browser=None))

    def _setting(self) -> prompt.Setting:
        return prompt.Setting()


def unnumbered(thought: str) -> str:
    """The model's numbers for passages aren't those of the answer's citations."""
    return re.sub(MARKERS, "", thought)


def _looks_up(reply: Reply) -> bool:
    """Whether a reply that was cut off had asked for something before its last line."""
    whole_lines = replies.parse(reply.text.rpartition("\n")[0])
    return any(verb in replies.LOOKUPS for verb, _ in whole_lines.decisions)


def _is_stuck(turn: Turn, trace: Trace, stage: Stage, fault: Fault | None) -> bool:
    """Whether the model repeats a query though it was told so, or searches when it may not."""
    if not isinstance(turn.decision, Lookup):
        return False
    is_repeat = fault == "repeated" and trace.has_asked(turn.decision.query, stage)
    return is_repeat or stage in ("last", "guess")
