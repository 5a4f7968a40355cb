"""Put a streamed reply together."""

import uuid
from collections import defaultdict
from dataclasses import replace

from autohop.errors import ModelError
from autohop.models.model import Call, Calling, Reply, Request, Token
from autohop.models.remote.protocols.protocol import Delta, Json
from autohop.models.visible import VisibleText
from autohop.text import one_line

_CUT = ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")
_GROWING = ("text", "thinking", "signature", "summary", "reasoning_content")
"""The fields of a part that come in pieces. The others are only repeated."""
_WITHHELD = {
    "refusal": "the model refused to answer",
    "content_filter": "the provider's content filter stopped the reply",
}


class ReplyAccumulator:
    def __init__(self, request: Request, prefix: str) -> None:
        self._prefix = prefix
        self.visible = VisibleText(request.stop, request.thinking)
        self._whole = Delta()
        self._tokens: list[Token] = []
        self._calls: dict[object, Call] = {}
        self._parts: dict[object, Json] = defaultdict(dict)

    def add(self, delta: Delta) -> str:
        """Take in a record, and give the text that is now safe to show."""
        whole = self._whole
        self._whole = Delta(
            input_tokens=delta.input_tokens or whole.input_tokens,
            output_tokens=delta.output_tokens or whole.output_tokens,
            stop_reason=delta.stop_reason or whole.stop_reason,
            refusal=whole.refusal + delta.refusal,
        )
        self._tokens += delta.tokens
        for number, piece in delta.calls:
            self._add_call(number, piece)
        for key, fields in delta.parts:
            part = self._parts[key]
            for name, value in fields.items():
                if name in _GROWING and isinstance(value, str):
                    part[name] = (part.get(name) or "") + value
                elif value is not None or name not in part:
                    part[name] = value
        return self.visible.add(delta.text)

    def _add_call(self, number: int | None, piece: Call) -> None:
        """Add a piece to the tool call that it continues, or begin a new call.

        Some servers give their calls no number, or all the same one.
        """
        begun = self._calls.get(number)
        if begun and piece.name and (number is None or piece.id not in ("", begun.id)):
            self._calls[object()], begun = self._calls.pop(number), None
        if begun:
            signature = begun.signature or piece.signature
            piece = Call(begun.id, begun.name, begun.arguments + piece.arguments, signature)
        self._calls[number] = piece

    def reply(self, input_estimate: int, output_estimate: int) -> Reply:
        whole, text = self._whole, self.visible.text.strip()
        if why := _WITHHELD.get("refusal" if whole.refusal else whole.stop_reason or ""):
            raise ModelError(": ".join(filter(None, (why, one_line(whole.refusal)[:400]))))
        calls = tuple(
            replace(call, id=call.id or uuid.uuid4().hex[:9], arguments=call.arguments or "{}")
            for call in self._calls.values()
        )
        turn = Calling("assistant", text, calls, tuple(self._parts.values()), self._prefix)
        return Reply(
            text,
            whole.input_tokens or input_estimate,
            whole.output_tokens or output_estimate,
            tokens=tuple(self._tokens),
            is_cut=whole.stop_reason in _CUT,
            calling=turn if calls or text else None,
        )
