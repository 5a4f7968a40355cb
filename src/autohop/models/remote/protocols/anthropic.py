"""Anthropic's Messages API."""

from collections.abc import Iterator
from itertools import groupby

from autohop.models.model import Call, Calling, Message, Request, ToolResult
from autohop.models.remote.protocols.protocol import Delta, Json


class Anthropic:
    """Speaks the Messages API. The system prompt and the chat so far are marked for its cache."""

    path = "/v1/messages"
    dispensable = ("temperature",)

    def body(self, model: str, request: Request, context_size: int) -> Json:
        turns: list[Json] = [
            {"role": role, "content": [block for message in run for block in _blocks(message)]}
            for role, run in groupby(request.messages, lambda message: message.role)
        ]
        system = [block for each in turns if each["role"] == "system" for block in each["content"]]
        *earlier, last = (each for each in turns if each["role"] != "system")
        tools = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
        return {
            "model": model,
            "messages": [*earlier, last | {"content": _cached(last["content"])}],
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            "stream": True,
            **({"system": _cached(system)} if system else {}),
            **({"stop_sequences": list(request.stop)} if request.stop else {}),
            **({"tools": tools} if tools else {}),
        }

    def delta(self, record: Json) -> Delta:
        usage = (record.get("message") or record).get("usage") or {}
        part, number = record.get("content_block") or record.get("delta") or {}, record.get("index")
        kind, calls = part.get("type", ""), list[tuple[int | None, Call]]()
        if kind in ("tool_use", "input_json_delta"):
            piece = Call(part.get("id", ""), part.get("name", ""), part.get("partial_json", ""))
            calls.append((number, piece))
        grown = {key: part[key] for key in ("text", "thinking", "signature") if key in part}
        return Delta(
            part.get("text") or "",
            sum(count or 0 for name, count in usage.items() if name.endswith("input_tokens")),
            usage.get("output_tokens"),
            finished=record.get("type") == "message_stop",
            stop_reason=part.get("stop_reason"),
            calls=tuple(calls),
            parts=((number, grown if kind.endswith("_delta") else part),) if kind else (),
        )

    def after(self, refusal: str) -> None:
        return None


def _blocks(message: Message) -> Iterator[Json]:
    """A message's content blocks, less blank text, which the server refuses.

    A turn of the model's goes back block for block, in its own order.
    """
    text: list[Json] = [{"type": "text", "text": message.content}] if message.content else []
    if isinstance(message, ToolResult):
        yield {"type": "tool_result", "tool_use_id": message.call.id, "content": text}
    elif isinstance(message, Calling):
        uses = {
            call.id: {"type": "tool_use", "id": call.id, "name": call.name, "input": call.fields}
            for call in message.calls
        }
        for block in message.parts or [*text, *uses.values()]:
            if block.get("type") == "tool_use":
                yield uses[block["id"]]
            elif block.get("type") != "text" or block["text"].strip():
                yield dict(block)
    else:
        yield from text


def _cached(blocks: list[Json]) -> list[Json]:
    return [*blocks[:-1], blocks[-1] | {"cache_control": {"type": "ephemeral"}}]
