"""The three chat protocols: what a request looks like, and what a streamed record means."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any, Protocol

from autohop.models.model import Call, Calling, Message, Request, Token, ToolResult

Json = dict[str, Any]


@dataclass(frozen=True)
class Delta:
    """One record of a stream. A model's thinking is kept apart, whatever field it came in."""

    text: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None
    finished: bool = False
    tokens: tuple[Token, ...] = ()
    stop_reason: str | None = None
    refusal: str = ""
    calls: tuple[tuple[int | None, Call], ...] = ()
    """Pieces of calls. Those with the same number belong together."""
    thought: tuple[int, Json] | None = None
    """A piece of the numbered block of thinking that goes back with the calls."""


class ChatProtocol(Protocol):
    path: str
    context_size: int
    """What to assume unless the user or the server says otherwise."""

    @property
    def dispensable(self) -> tuple[str, ...]:
        """The fields that a request can do without if the server refuses them."""

    def body(self, model: str, request: Request, context_size: int) -> Json: ...

    def delta(self, record: Json) -> Delta: ...


class OpenAI:
    path = "/chat/completions"
    context_size = 16384
    dispensable = ("max_tokens", "temperature", "stop", "stream_options", "logprobs", "seed")
    _continuing = (("continue_final_message", True), ("add_generation_prompt", False))

    def body(self, model: str, request: Request, context_size: int) -> Json:
        return {
            "model": model,
            "messages": list(map(self._message, request.messages)),
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            "stream": True,
            "stream_options": {"include_usage": True},
            **({"stop": list(request.stop)} if request.stop else {}),
            **({"logprobs": True} if request.scored else {}),
            **({"seed": request.seed} if request.temperature else {}),
            **dict(self._continuing if request.begun else ()),
            **_functions(request),
        }

    def _message(self, message: Message) -> Json:
        if isinstance(message, ToolResult):
            return {"role": "tool", "tool_call_id": message.call.id, "content": message.content}
        if not isinstance(message, Calling):
            return asdict(message)
        calls = [
            {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
            | ({"extra_content": c.signature} if c.signature else {})
            for c in message.calls
        ]
        return _calling(message, calls)

    def delta(self, record: Json) -> Delta:
        choice, usage = (record.get("choices") or [{}])[0], record.get("usage") or {}
        said = choice.get("delta") or choice.get("message") or {}
        return Delta(
            _text(said.get("content")),
            usage.get("prompt_tokens"),
            usage.get("completion_tokens"),
            finished=bool(choice.get("finish_reason")),
            tokens=_tokens((choice.get("logprobs") or {}).get("content")),
            stop_reason=choice.get("finish_reason"),
            refusal=said.get("refusal") or "",
            calls=tuple((each.get("index"), _call(each)) for each in said.get("tool_calls") or ()),
            thought=_thought(said, "reasoning_content"),
        )


class Ollama:
    """Its own API, since its OpenAI routes can't set the context size."""

    path = "/api/chat"
    context_size = 16384
    dispensable = ()

    def body(self, model: str, request: Request, context_size: int) -> Json:
        options = {
            "num_ctx": context_size,
            "num_predict": request.max_tokens,
            "temperature": request.temperature,
        }
        options |= {"seed": request.seed} if request.temperature else {}
        return {
            "model": model,
            "messages": list(map(self._message, request.messages)),
            "options": {**options, **({"stop": list(request.stop)} if request.stop else {})},
            "stream": True,
            "truncate": False,  # An error, where it would drop the oldest message: the question.
            **({"logprobs": True} if request.scored else {}),
            **_functions(request),
        }

    def _message(self, message: Message) -> Json:
        if isinstance(message, ToolResult):
            return {"role": "tool", "tool_name": message.call.name, "content": message.content}
        if not isinstance(message, Calling):
            return asdict(message)
        functions = ({"name": c.name, "arguments": json.loads(c.arguments)} for c in message.calls)
        return _calling(message, [{"function": each} for each in functions])

    def delta(self, record: Json) -> Delta:
        said = record.get("message") or {}
        return Delta(
            said.get("content") or "",
            record.get("prompt_eval_count"),
            record.get("eval_count"),
            finished=bool(record.get("done")),
            tokens=_tokens(record.get("logprobs")),
            stop_reason=record.get("done_reason"),
            calls=tuple((None, _call(each)) for each in said.get("tool_calls") or ()),
            thought=_thought(said, "thinking"),
        )


class Anthropic:
    """The system prompt, and the chat so far, are marked for its cache."""

    path = "/v1/messages"
    context_size = 100_000
    dispensable = ("temperature",)

    def body(self, model: str, request: Request, context_size: int) -> Json:
        system = [message for message in request.messages if message.role == "system"]
        turns = groupby((m for m in request.messages if m not in system), lambda m: m.role)
        messages = [{"role": role, "content": self._blocks(list(run))} for role, run in turns]
        tools = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
        messages[-1]["content"] = self._cached(messages[-1]["content"])
        return {
            "model": model,
            "messages": messages,
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            "stream": True,
            **({"system": self._cached(self._blocks(system))} if system else {}),
            **({"stop_sequences": list(request.stop)} if request.stop else {}),
            **({"tools": tools} if tools else {}),
        }

    def _blocks(self, messages: Sequence[Message]) -> list[Json]:
        blocks: list[Json] = []
        for message in messages:
            text = [{"type": "text", "text": message.content}] if message.content else []
            if isinstance(message, ToolResult):
                blocks += [{"type": "tool_result", "tool_use_id": message.call.id, "content": text}]
            elif isinstance(message, Calling):
                blocks += [*map(dict, message.thoughts), *text]
                blocks += (
                    {
                        "type": "tool_use",
                        "id": c.id,
                        "name": c.name,
                        "input": json.loads(c.arguments),
                    }
                    for c in message.calls
                )
            else:
                blocks += text
        return blocks

    def _cached(self, blocks: Any) -> list[Json]:
        return [*blocks[:-1], blocks[-1] | {"cache_control": {"type": "ephemeral"}}]

    def delta(self, record: Json) -> Delta:
        usage = (record.get("message") or record).get("usage") or {}
        part, number = record.get("content_block") or record.get("delta") or {}, record.get("index")
        kind, calls = part.get("type", ""), list[tuple[int | None, Call]]()
        if kind in ("tool_use", "input_json_delta"):
            piece = Call(part.get("id", ""), part.get("name", ""), part.get("partial_json", ""))
            calls.append((number, piece))
        is_thought = "thinking" in kind or kind == "signature_delta"
        thought = {key: part[key] for key in part if key != "type" or "_delta" not in kind}
        return Delta(
            part.get("text") or "",
            sum(count or 0 for name, count in usage.items() if name.endswith("input_tokens")),
            usage.get("output_tokens"),
            finished=record.get("type") == "message_stop",
            stop_reason=part.get("stop_reason"),
            calls=tuple(calls),
            thought=(number or 0, thought) if is_thought else None,
        )


def _text(content: str | list[Json] | None) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""


def _tokens(logprobs: list[Json] | None) -> tuple[Token, ...]:
    return tuple(Token(each["token"], math.exp(each["logprob"])) for each in logprobs or ())


def _functions(request: Request) -> Json:
    tools = [{"type": "function", "function": asdict(tool)} for tool in request.tools]
    return {"tools": tools} if tools else {}


def _call(record: Json) -> Call:
    function = record.get("function") or {}
    given = function.get("arguments") or ""
    arguments = given if isinstance(given, str) else json.dumps(given)
    name = function.get("name") or ""
    return Call(record.get("id") or "", name, arguments, record.get("extra_content"))


def _thought(said: Json, field: str) -> tuple[int, Json] | None:
    return (0, {field: said[field]}) if said.get(field) else None


def _calling(message: Calling, calls: list[Json]) -> Json:
    thoughts = {key: value for each in message.thoughts for key, value in each.items()}
    return {"role": "assistant", "content": message.content, "tool_calls": calls, **thoughts}


PROTOCOLS: dict[str, ChatProtocol] = {
    "openai": OpenAI(),
    "ollama": Ollama(),
    "anthropic": Anthropic(),
}
