"""A chat model behind Ollama, Anthropic or any OpenAI-compatible server."""

import json
import re
from collections.abc import Generator, Iterator
from contextlib import closing

from autohop.errors import ContextOverflow, ModelError
from autohop.models.model import Reply, Request, Token
from autohop.models.remote.endpoint import Refused, endpoint
from autohop.models.remote.protocols import PROTOCOLS, Delta, Json
from autohop.models.visible import VisibleText

_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|prompt is too long", re.IGNORECASE)
_STATED_LIMIT = re.compile(r"(?:context (?:length|size)(?: is| of)? \(?|> )(\d{3,})")


class ServerModel:
    dialect = "chat"

    def __init__(
        self, provider: str, name: str, base_url: str | None = None, context_size: int | None = None
    ) -> None:
        self._name, self._protocol = name, PROTOCOLS[provider]
        self._endpoint = endpoint(provider, base_url)
        self._refused_fields: set[str] = set()
        self.context_size = context_size or self._protocol.context_size

    def count_tokens(self, text: str) -> int:
        """An estimate that errs high, since the server's tokenizer isn't at hand."""
        return len(text.encode()) // 3 + 1

    def stream(self, request: Request) -> Generator[str, None, Reply]:
        visible = VisibleText(request.stop, request.thinking)
        scored: list[Token] = []
        input_tokens = output_tokens = None
        with closing(self._adapting(request)) as deltas:
            for delta in deltas:
                input_tokens = delta.input_tokens or input_tokens
                output_tokens = delta.output_tokens or output_tokens
                scored += delta.tokens
                yield visible.add(delta.text)  # Empty too, so that a deadline is seen in time.
                if visible.stopped:
                    break
        if piece := visible.rest():
            yield piece
        return Reply(
            visible.text.strip(),
            input_tokens or self._estimate(request),
            output_tokens or self.count_tokens(visible.raw),
            tokens=tuple(scored),
        )

    def _estimate(self, request: Request) -> int:
        return sum(self.count_tokens(message.content) for message in request.messages)

    def _adapting(self, request: Request) -> Generator[Delta, None, None]:
        """Send the request, and learn from a refusal what this server won't take."""
        while True:
            body = self._protocol.body(self._name, request, self.context_size)
            if "max_tokens" in self._refused_fields:
                body["max_completion_tokens"] = request.max_tokens
            body = {key: value for key, value in body.items() if key not in self._refused_fields}
            try:
                return (yield from self._deltas(body, request.timeout))
            except Refused as refusal:
                if _TOO_LONG.search(refusal.said):
                    stated = [int(limit) for limit in _STATED_LIMIT.findall(refusal.said)]
                    smaller = stated[0] if stated else self._estimate(request) * 2 // 3
                    self.context_size = min(smaller, self.context_size * 3 // 4)
                    raise ContextOverflow(f"{refusal} (try a lower --context-size)") from refusal
                sent = [field for field in self._protocol.dispensable if field in body]
                named = [field for field in sent if re.search(rf"\b{field}\b", refusal.said)]
                if refusal.status not in (400, 422) or not named:
                    raise
                self._refused_fields.add(named[0])

    def _deltas(self, body: Json, timeout: float | None) -> Iterator[Delta]:
        finished = False
        with self._endpoint.post(self._protocol.path, body, timeout) as response:
            for line in _lines(response.iter_bytes()):
                data = line.removeprefix("data:").strip()
                if data == "[DONE]":
                    return
                if line.startswith("error:"):
                    raise self._endpoint.refusal(200, line.removeprefix("error:"))
                delta = self._delta(data) if data.startswith("{") else Delta()
                finished |= delta.finished
                yield delta
        if not finished:
            raise ModelError(f"{self._endpoint} ended its stream before the reply was whole")

    def _delta(self, data: str) -> Delta:
        try:
            record = json.loads(data)
            if record.get("error") or record.get("object") == "error":
                raise self._endpoint.refusal(200, data)
            return self._protocol.delta(record)
        except (AttributeError, LookupError, ValueError) as error:
            raise ModelError(f"{self._endpoint} sent something that isn't a chat reply") from error


def _lines(chunks: Iterator[bytes]) -> Iterator[str]:
    """httpx's own `iter_lines` also breaks at U+2028, which JSON strings may hold."""
    rest = b""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        yield from (line.decode(errors="replace") for line in lines)
    yield rest.decode(errors="replace")
