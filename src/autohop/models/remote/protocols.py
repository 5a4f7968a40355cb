"""The three chat protocols: what a request looks like, and what a streamed record means."""

import math
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from autohop.models.model import Request, Token

Json = dict[str, Any]


@dataclass(frozen=True)
class Delta:
    """One record of a stream. A model's thinking is left out, whatever field it came in."""

    text: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None
    finished: bool = False
    tokens: tuple[Token, ...] = ()


def _tokens(logprobs: list[Json] | None) -> tuple[Token, ...]:
    return tuple(Token(each["token"], math.exp(each["logprob"])) for each in logprobs or ())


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
            "messages": [asdict(message) for message in request.messages],
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            "stream": True,
            "stream_options": {"include_usage": True},
            **({"stop": list(request.stop)} if request.stop else {}),
            **({"logprobs": True} if request.scored else {}),
            **({"seed": request.seed} if request.temperature else {}),
            **dict(self._continuing if request.begun else ()),
        }

    def delta(self, record: Json) -> Delta:
        choice, usage = (record.get("choices") or [{}])[0], record.get("usage") or {}
        return Delta(
            (choice.get("delta") or choice.get("message") or {}).get("content") or "",
            usage.get("prompt_tokens"),
            usage.get("completion_tokens"),
            finished=bool(choice.get("finish_reason")),
            tokens=_tokens((choice.get("logprobs") or {}).get("content")),
        )


class Ollama:
    """Its own API, since its OpenAI routes can't set the context size."""

    path = "/api/chat"
    context_size = 8192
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
            "messages": [asdict(message) for message in request.messages],
            "options": {**options, **({"stop": list(request.stop)} if request.stop else {})},
            "stream": True,
            "truncate": False,  # An error, where it would drop the oldest message: the question.
            **({"logprobs": True} if request.scored else {}),
        }

    def delta(self, record: Json) -> Delta:
        return Delta(
            (record.get("message") or {}).get("content") or "",
            record.get("prompt_eval_count"),
            record.get("eval_count"),
            finished=bool(record.get("done")),
            tokens=_tokens(record.get("logprobs")),
        )


class Anthropic:
    path = "/v1/messages"
    context_size = 100_000
    dispensable = ("temperature",)

    def body(self, model: str, request: Request, context_size: int) -> Json:
        system = "\n\n".join(m.content for m in request.messages if m.role == "system")
        return {
            "model": model,
            "messages": [asdict(m) for m in request.messages if m.role != "system"],
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            "stream": True,
            **({"system": system} if system else {}),
            **({"stop_sequences": list(request.stop)} if request.stop else {}),
        }

    def delta(self, record: Json) -> Delta:
        usage = (record.get("message") or record).get("usage") or {}
        return Delta(
            (record.get("delta") or {}).get("text") or "",
            usage.get("input_tokens"),
            usage.get("output_tokens"),
            finished=record.get("type") == "message_stop",
        )


PROTOCOLS: dict[str, ChatProtocol] = {
    "openai": OpenAI(),
    "ollama": Ollama(),
    "anthropic": Anthropic(),
}
