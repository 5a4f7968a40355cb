"""OpenAI's Chat Completions, which most other servers speak too."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

from autohop.models.model import Call, Calling, Message, Request, ToolResult
from autohop.models.remote.protocols.protocol import (
    ChatProtocol,
    Delta,
    Json,
    function_call,
    functions,
    tokens,
)
from autohop.models.remote.protocols.responses import Responses

_CONTINUING = {"continue_final_message": True, "add_generation_prompt": False}


@dataclass(frozen=True)
class ChatCompletions:
    limit_field: str = "max_tokens"
    always_reasons: bool = False
    """DeepSeek wants `reasoning_content` on every turn of the assistant's, even an empty one."""

    path = "/chat/completions"
    dispensable = ("temperature", "stop", "stream_options", "logprobs", "seed")

    def body(self, model: str, request: Request, context_size: int) -> Json:
        messages = list(map(_message, request.messages))
        if self.always_reasons or any("reasoning_content" in each for each in messages):
            for message in (each for each in messages if each["role"] == "assistant"):
                message.setdefault("reasoning_content", "")
        return {
            "model": model,
            "messages": messages,
            self.limit_field: request.max_tokens,
            "temperature": request.temperature,
            "stream": True,
            "stream_options": {"include_usage": True},
            **({"stop": list(request.stop)} if request.stop else {}),
            **({"logprobs": True} if request.scored else {}),
            **({"seed": request.seed} if request.temperature else {}),
            **(_CONTINUING if request.begun else {}),
            **functions(request),
        }

    def delta(self, record: Json) -> Delta:
        choice, usage = (record.get("choices") or [{}])[0], record.get("usage") or {}
        said = choice.get("delta") or choice.get("message") or {}
        calls = said.get("tool_calls") or ()
        return Delta(
            _text(said.get("content")),
            usage.get("prompt_tokens"),
            usage.get("completion_tokens"),
            finished=bool(choice.get("finish_reason")),
            tokens=tokens((choice.get("logprobs") or {}).get("content")),
            stop_reason=choice.get("finish_reason"),
            refusal=said.get("refusal") or "",
            calls=tuple((each.get("index"), function_call(each)) for each in calls),
            parts=tuple(_reasoning(said)),
        )

    def after(self, refusal: str) -> ChatProtocol | None:
        if re.search(r"v1/responses|Responses API", refusal):
            return Responses()
        if "reasoning_content" in refusal and not self.always_reasons:
            return replace(self, always_reasons=True)
        if self.limit_field == "max_tokens" and "max_tokens" in refusal:
            return replace(self, limit_field="max_completion_tokens")
        return None


def _message(message: Message) -> Json:
    if isinstance(message, ToolResult):
        return {"role": "tool", "tool_call_id": message.call.id, "content": message.content}
    if not isinstance(message, Calling):
        return asdict(message)
    thoughts = [each["reasoning_content"] for each in message.parts if "reasoning_content" in each]
    details = [dict(each) for each in message.parts if "reasoning_content" not in each]
    return {
        "role": "assistant",
        "content": message.content,
        **({"tool_calls": list(map(_call, message.calls))} if message.calls else {}),
        **({"reasoning_content": "".join(thoughts)} if thoughts else {}),
        **({"reasoning_details": details} if details else {}),
    }


def _call(call: Call) -> Json:
    """A tool call as the server takes it, with arguments that are always valid JSON.

    Servers refuse any others, even if their own model wrote them.
    """
    arguments = json.dumps(call.fields, ensure_ascii=False)
    return {
        "id": call.id,
        "type": "function",
        "function": {"name": call.name, "arguments": arguments},
        **({"extra_content": call.signature} if call.signature else {}),
    }


def _text(content: str | list[Json] | None) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""


def _reasoning(said: Json) -> Iterator[tuple[object, Json]]:
    """DeepSeek's `reasoning_content`, and OpenRouter's details, whose encrypted ones come whole."""
    if said.get("reasoning_content"):
        yield "reasoning_content", {"reasoning_content": said["reasoning_content"]}
    for detail in said.get("reasoning_details") or ():
        yield (detail.get("type"), detail.get("index"), detail.get("data")), detail
