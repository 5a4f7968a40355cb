"""A chat model behind Ollama, Anthropic or any OpenAI-compatible server."""

import json
import logging
import re
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace

from autohop.errors import ContextOverflow, ModelError, ToolsRefused
from autohop.models.model import Calling, Message, Reply, Request
from autohop.models.remote.accumulator import ReplyAccumulator
from autohop.models.remote.credentials import masked
from autohop.models.remote.endpoint import RETRIES, Refused, backoff, endpoint, pause
from autohop.models.remote.protocols.anthropic import Anthropic
from autohop.models.remote.protocols.ollama import Ollama
from autohop.models.remote.protocols.openai import ChatCompletions
from autohop.models.remote.protocols.protocol import ChatProtocol, Delta, Json
from autohop.models.remote.signatures import still_signed

_PROTOCOLS: dict[str, ChatProtocol] = {
    "openai": ChatCompletions(),
    "ollama": Ollama(),
    "anthropic": Anthropic(),
}
_OWN_CONTEXT, _HOSTED_CONTEXT = 16_384, 100_000
"""A hosted model says if a prompt is too long. One on a desk may cut it, or run out of memory."""

_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window|limit)|prompt is too long|max_model_len", re.IGNORECASE
)
_STATED_LIMIT = re.compile(
    r"(?:context (?:length|size)(?: is| of)? \(?|> |max_model_len\D*)(\d{3,})"
)
_REPLY_LIMIT = re.compile(
    r"max_\w*tokens.*?(?:at most|less than or equal to|>|<=|\[1,) `?(\d{3,})", re.IGNORECASE
)
_OVERLOADED = re.compile(r"overload|rate.limit|try again|unavailable|server.error", re.IGNORECASE)
_OF_TOOLS = re.compile(r"\btool|function.?call|call a function", re.IGNORECASE)


class ServerModel:
    """A model on a server. It learns from each refusal what that server won't take."""

    def __init__(
        self, provider: str, name: str, base_url: str | None = None, context_size: int | None = None
    ) -> None:
        self._name, self._protocol = name, _PROTOCOLS[provider]
        self._endpoint = endpoint(provider, base_url)
        self._refused_fields: set[str] = set()
        self._has_called = False
        self.dialect = "tools"
        is_hosted = provider == "anthropic" or (provider == "openai" and self._endpoint.is_hosted)
        self.context_size = context_size or (_HOSTED_CONTEXT if is_hosted else _OWN_CONTEXT)
        self._longest_reply = self.context_size

    def count_tokens(self, text: str) -> int:
        """An estimate that errs high, since the server's tokenizer isn't at hand."""
        return len(text.encode()) // 3 + 1

    def stream(self, request: Request) -> Generator[str, None, Reply]:
        if request.tools and self.dialect != "tools":
            raise ToolsRefused(f"{self._name} can't call tools")
        messages = tuple(map(_masked, request.messages))
        request, prefix = still_signed(replace(request, messages=messages))
        end, overloads = time.monotonic() + (request.timeout or float("inf")), 0
        while True:
            protocol = self._protocol  # Another question may change it meanwhile.
            gathered, body = ReplyAccumulator(request, prefix), self._body(protocol, request)
            try:
                with closing(self._deltas(protocol, body, request.timeout)) as deltas:
                    for delta in deltas:
                        yield gathered.add(delta)  # Empty too, so that a deadline is seen in time.
                        if gathered.visible.stopped:
                            break
                break
            except Refused as refusal:
                if gathered.visible.text:
                    raise
                is_passing = refusal.status == 200 and _OVERLOADED.search(refusal.said)
                if is_passing and overloads < RETRIES:
                    pause(backoff(overloads), end, str(refusal))
                    overloads += 1
                elif not self._learned(refusal, protocol, request, body):
                    raise
        if piece := gathered.visible.rest():
            yield piece
        reply = gathered.reply(self._estimate(request), self.count_tokens(gathered.visible.raw))
        self._has_called |= bool(reply.calling and reply.calling.calls)
        return reply

    def _estimate(self, request: Request) -> int:
        return sum(self.count_tokens(message.content) for message in request.messages)

    def _body(self, protocol: ChatProtocol, request: Request) -> Json:
        request = replace(request, max_tokens=min(request.max_tokens, self._longest_reply))
        body = protocol.body(self._name, request, self.context_size)
        return {key: value for key, value in body.items() if key not in self._refused_fields}

    def _learned(
        self, refusal: Refused, protocol: ChatProtocol, request: Request, body: Json
    ) -> bool:
        """Whether the request is worth sending again. Raises if the caller has to change it."""
        said = refusal.said
        if _TOO_LONG.search(said):
            stated = [int(limit) for limit in _STATED_LIMIT.findall(said)]
            smaller = stated[0] if stated else self._estimate(request) * 2 // 3
            self.context_size = min(smaller, self.context_size * 3 // 4)
            raise ContextOverflow(f"{refusal} (try a lower --context-size)") from refusal
        limit = _REPLY_LIMIT.search(said)
        if limit and int(limit[1]) < min(request.max_tokens, self._longest_reply):
            self._longest_reply = int(limit[1])
            return True
        if refusal.status in (400, 404, 422):
            if wanted := protocol.after(said):
                self._protocol = wanted
                return True
            sent = [field for field in protocol.dispensable if field in body]
            if named := [field for field in sent if re.search(rf"\b{field}\b", said)]:
                self._refused_fields.add(named[0])
                return True
        if request.tools and _OF_TOOLS.search(said):
            # A model that has called tools can do so. It is only this chat that went wrong.
            self.dialect = "tools" if self._has_called else "chat"
            logging.getLogger("autohop").warning("going on without tools, since %s", refusal)
            raise ToolsRefused(str(refusal)) from refusal
        return False

    def _deltas(
        self, protocol: ChatProtocol, body: Json, timeout: float | None
    ) -> Generator[Delta, None, None]:
        """Send a request, and yield each record of the reply.

        The stream is read to its end, or its connection couldn't be used again.
        """
        finished = False
        with self._endpoint.post(protocol.path, body, timeout) as response:
            for line in _lines(response.iter_bytes()):
                data = line.removeprefix("data:").strip()
                if line.startswith("error:"):
                    raise self._endpoint.refusal(200, line.removeprefix("error:"))
                delta = self._delta(protocol, data) if data.startswith("{") else Delta()
                finished |= delta.finished or data == "[DONE]"
                yield delta
        if not finished:
            raise ModelError(f"{self._endpoint} ended its stream before the reply was whole")

    def _delta(self, protocol: ChatProtocol, data: str) -> Delta:
        try:
            record = json.loads(data)
            kind = record.get("object") or record.get("type")
            if record.get("error") or kind in ("error", "response.failed"):
                raise self._endpoint.refusal(200, data)
            return protocol.delta(record)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise ModelError(f"{self._endpoint} sent something that isn't a chat reply") from error


def _masked(message: Message) -> Message:
    """The message with its credentials masked. The server's own turn goes back as it came."""
    is_own = isinstance(message, Calling)
    return message if is_own else replace(message, content=masked(message.content))


def _lines(chunks: Iterator[bytes]) -> Iterator[str]:
    """Split a stream into lines, at line feeds only.

    httpx's own `iter_lines` also breaks at U+2028, which JSON strings may hold.
    """
    rest = b""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        yield from (line.decode(errors="replace") for line in lines)
    yield rest.decode(errors="replace")
