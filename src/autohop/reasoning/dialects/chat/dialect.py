"""The dialect for prompted chat models. It needs plain text only, and no tool calling."""

import re
from collections.abc import Generator, Iterator
from dataclasses import replace

from autohop.errors import ContextOverflow
from autohop.models.fitting import fitted, reply_tokens
from autohop.models.meter import Meter
from autohop.models.model import Reply, Request
from autohop.reasoning import prose
from autohop.reasoning.actions import Decision, GiveUp, Read, Search
from autohop.reasoning.dialect import Briefing, Dialect, Fault, Stage, Turn
from autohop.reasoning.dialects.chat import prompt
from autohop.reasoning.dialects.chat.reading import read_plainly
from autohop.reasoning.events import Event, Noted, Reasoning
from autohop.reasoning.trace import Trace
from autohop.text import Deltas, one_line, words

_READING = "I will answer from what has been found."
_LABEL = r"^[ \t>#*_-]*{}[*_]*:[*_]*[ \t]*"
_FLAGS = re.IGNORECASE | re.MULTILINE
_THOUGHT = re.compile(_LABEL.format("thought"), _FLAGS)
_NOTE = re.compile(_LABEL.format("notes?") + r"(.*)\n?", _FLAGS)
_SEARCH = re.compile(_LABEL.format("search(?: query)?") + r"\n?(.*)\n?", _FLAGS)
_READ = re.compile(_LABEL.format("read(?: on)?") + r"(.*)\n?", _FLAGS)
_ANSWER = re.compile(_LABEL.format("(?:final )?answer"), _FLAGS)
NOT_FOUND = re.compile(r"^[ \t*_\"]*not found(?: in the documents)?[ \t*_\".]*$", _FLAGS)


class Chat(Dialect):
    remembers_passages = is_chat = True

    def turn(
        self, trace: Trace, model: Meter, stage: Stage, fault: Fault | None
    ) -> Generator[Event, None, Turn]:
        try:
            reply = yield from self._reply(trace, model, stage, fault)
        except ContextOverflow:
            reply = yield from self._reply(trace, model, stage, fault)
        turn = self._parse(reply.text, trace)
        yield from map(Noted, turn.notes)
        if trace.passages() and _is_stuck(turn.decision, trace, stage, fault):
            return (yield from self._unstuck(turn, trace.noting(turn.notes), model, stage))
        return turn

    def _reply(
        self, trace: Trace, model: Meter, stage: Stage, fault: Fault | None
    ) -> Generator[Event, None, Reply]:
        written, deltas = "", Deltas()

        def show(piece: str) -> Iterator[Event]:
            nonlocal written
            written += piece
            # The start of a line is held back until it is plain whether it is a label.
            settled = re.sub(r"(?:^|(?<=\n))[^\n]{0,16}\Z", "", written)
            if new := deltas(_prose(settled)):
                yield Reasoning(new)

        prompts = prompt.render(trace, stage, fault, self.briefing.short, self.briefing.can_read)
        messages = fitted(prompts, model, reply_tokens(model))
        request = Request(messages, reply_tokens(model), stop=(f"\n{prompt.RESULTS}",))
        reply = yield from model.stream(request, show)
        if rest := deltas(_prose(written)):
            yield Reasoning(rest)
        return reply

    def _unstuck(
        self, turn: Turn, trace: Trace, model: Meter, stage: Stage
    ) -> Generator[Event, None, Turn]:
        """A small model that can't stop searching can often still read what it has found."""
        text = read_plainly(trace, model, self.briefing.short, may_refuse=stage != "guess")
        if not words(text) or NOT_FOUND.fullmatch(text):
            return turn
        answer = prose.conclude(text, trace, self.checker, self.briefing.short)
        if not answer.grounded and stage != "guess":
            return turn
        yield Reasoning(f" {_READING}")
        return replace(turn, reasoning=f"{turn.reasoning} {_READING}".strip(), decision=answer)

    def _parse(self, text: str, trace: Trace) -> Turn:
        """The first decision counts, since what follows a search was written without its result."""
        labels = (_SEARCH, _ANSWER, NOT_FOUND, *([_READ] if self.briefing.can_read else []))
        found = [m for label in labels if (m := label.search(text))]
        first = min(found, key=re.Match.start, default=None)
        before = text[: first.start()] if first else text
        query = trace.steps[-1].query if trace.steps else None
        said = [line for line in _NOTE.findall(before) if words(line) not in ([], ["none"])]
        notes = (
            tuple(prose.check(line, trace, query, self.checker) for line in said) if query else ()
        )
        decision: Decision | None = None
        if first and first.re is _SEARCH:
            decision = Search(one_line(first[1]).strip('"`*')) if words(first[1]) else None
        elif first and first.re is _READ:
            decision = _reading(one_line(first[1]).strip('"`*'), trace)
        elif first and first.re is _ANSWER:
            answer = _SEARCH.split(text[first.end() :])[0].strip()
            if NOT_FOUND.fullmatch(answer):
                decision = GiveUp()
            elif words(answer):
                decision = prose.conclude(
                    answer, trace.noting(notes), self.checker, self.briefing.short
                )
        elif first:
            decision = GiveUp()
        return Turn(one_line(_prose(before)), notes, decision)


class ShortChat(Chat):
    """Exactly the prompt that dialogues are rendered with."""

    is_chat, is_terse = False, True

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(replace(briefing, short=True, can_read=False))


def _is_stuck(decision: Decision | None, trace: Trace, stage: Stage, fault: Fault | None) -> bool:
    """Whether the model repeats a query though it was told so, or searches when it may not."""
    if not isinstance(decision, Search | Read):
        return False
    is_repeat = fault == "repeated" and trace.has_asked(decision.query, stage)
    return is_repeat or stage in ("last", "guess")


def _reading(target: str, trace: Trace) -> Read | None:
    """A passage's number, or a document's name."""
    if not (number := re.fullmatch(r"\[?(\d{1,3})\]?\.?|.*\[(\d{1,3})\].*", target)):
        return Read(f"{prompt.READ} {target}", target) if words(target) else None
    shown = dict(enumerate(trace.passages(), 1))
    chosen = int(number[1] or number[2])
    return Read(f"{prompt.READ} [{chosen}]", shown[chosen]) if chosen in shown else None


def _prose(text: str) -> str:
    """The text without the lines that have events of their own."""
    return _THOUGHT.sub("", _NOTE.sub("", _SEARCH.sub("", _READ.sub("", text)))).strip()
