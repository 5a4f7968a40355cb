"""The dialect for chat models that call tools. Where they can't, it is the one in plain text."""

from collections.abc import Generator
from dataclasses import replace

from autohop.errors import ToolsRefused
from autohop.models.fitting import finished, fitted, reply_tokens
from autohop.models.meter import Meter
from autohop.models.model import Call, Message, Reply, Request
from autohop.reasoning.contents import PART
from autohop.reasoning.dialect import DialectOptions, Fault, Stage
from autohop.reasoning.dialects.chat import exchanges, prompt, replies, tasks
from autohop.reasoning.dialects.chat.dialect import Chat, unnumbered
from autohop.reasoning.dialects.chat.exchanges import Exchange
from autohop.reasoning.events import Event, Reasoning
from autohop.reasoning.trace import Trace
from autohop.text import one_line, words


class Tools(Chat):
    def __init__(self, options: DialectOptions) -> None:
        super().__init__(options)
        self._is_native, self._exchanges = True, list[Exchange]()

    def _remark(self, trace: Trace, stage: Stage, fault: Fault | None) -> str:
        if not self._is_native:
            return super()._remark(trace, stage, fault)
        own = {"unsupported": self._objection, "unparsable": "Call a tool, or give your answer."}
        if fault not in own:
            return prompt.remark(stage, fault)
        return f"{own[fault]}\n\n{prompt.remark(stage, None)}".strip()

    def _reply(self, trace: Trace, model: Meter, remark: str) -> Generator[Event, None, Reply]:
        """Get a reply, and then show its text as a thought if calls follow it."""
        if not self._is_native:
            return (yield from super()._reply(trace, model, remark))
        tools, exchange = tasks.tools(self.options.can_read), Exchange(len(trace.steps), remark)
        setting = replace(self._setting(), task=tasks.for_tools(self.options.short))
        chats = exchanges.render(trace, setting, [*self._exchanges, exchange])
        room = reply_tokens(model) + model.count_tokens(repr(tools))
        messages = fitted(chats, model, min(room, model.context_size // 2))
        try:
            reply = yield from finished(Request(messages, reply_tokens(model), tools=tools), model)
        except ToolsRefused:
            self._is_native = False
            return (yield from super()._reply(trace, model, remark))
        turn = reply.calling or (Message("assistant", reply.text) if reply.text else None)
        lookups = tuple(replies.lookup(*part, trace) for part in _called(reply))
        self._exchanges.append(replace(exchange, turn=turn, lookups=lookups))
        if thought := unnumbered(self._written(reply).thought):
            yield Reasoning(thought)
        return reply

    def _written(self, reply: Reply) -> replies.Written:
        if not self._is_native:
            return super()._written(reply)
        if parts := _called(reply):
            asked = [part for part in parts if part[0] in replies.LOOKUPS]
            given_up = [part for part in parts if part[0] == "not_found"]
            return replies.Written(one_line(reply.text), [], asked or given_up)
        written = replies.parse(reply.text)
        is_plain = not written.decisions and words(reply.text)
        return replies.Written("", [], [("answer", reply.text)]) if is_plain else written


def _called(reply: Reply) -> list[replies.Part]:
    return [(call.name, _argument(call)) for call in (reply.calling.calls if reply.calling else ())]


def _argument(call: Call) -> str:
    """The arguments as they are written in text. The first may be misnamed, but is no count."""
    fields = dict(call.fields)
    part = fields.pop("part", None) or fields.pop("unit", None)
    values = sorted(fields.values(), key=lambda each: not isinstance(each, str))
    return str(next(iter(values), None) or "") + (f"{PART}{part}" if part else "")
