"""OpenAI's Responses API, the only one on which its newer models both reason and call tools."""

from collections.abc import Iterator
from dataclasses import asdict

from autohop.models.model import Call, Calling, Message, Request, ToolResult
from autohop.models.remote.protocols.protocol import Delta, Json

_FEWEST_TOKENS = 16


class Responses:
    """Speaks the Responses API.

    Nothing is stored on the server, so the reasoning goes there and back encrypted.
    """

    path = "/responses"
    dispensable = ("temperature", "include")

    def body(self, model: str, request: Request, context_size: int) -> Json:
        tools = [{"type": "function", "strict": False, **asdict(each)} for each in request.tools]
        return {
            "model": model,
            "input": [item for message in request.messages for item in _items(message)],
            "max_output_tokens": max(request.max_tokens, _FEWEST_TOKENS),
            "temperature": request.temperature,
            "stream": True,
            "store": False,
            "include": ["reasoning.encrypted_content"],
            **({"tools": tools} if tools else {}),
        }

    def delta(self, record: Json) -> Delta:
        match record.get("type"):
            case "response.output_text.delta":
                return Delta(record["delta"])
            case "response.refusal.delta":
                return Delta(refusal=record["delta"])
            case "response.output_item.done":
                item, calls = record["item"], list[tuple[int | None, Call]]()
                if item["type"] == "function_call":
                    calls.append((None, Call(item["call_id"], item["name"], item["arguments"])))
                return Delta(calls=tuple(calls), parts=((record["output_index"], item),))
            case "response.completed" | "response.incomplete":
                usage = record["response"].get("usage") or {}
                cause = (record["response"].get("incomplete_details") or {}).get("reason")
                read, written = usage.get("input_tokens"), usage.get("output_tokens")
                return Delta("", read, written, finished=True, stop_reason=cause)
        return Delta()

    def after(self, refusal: str) -> None:
        return None


def _items(message: Message) -> Iterator[Json]:
    if isinstance(message, ToolResult):
        kind = "function_call_output"
        yield {"type": kind, "call_id": message.call.id, "output": message.content}
    elif isinstance(message, Calling) and message.parts:
        yield from map(dict, message.parts)
    else:
        if message.content:
            yield {"role": message.role, "content": message.content}
        for call in message.calls if isinstance(message, Calling) else ():
            fields = {"call_id": call.id, "name": call.name, "arguments": call.arguments}
            yield {"type": "function_call", **fields}
