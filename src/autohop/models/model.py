"""What the loop needs from a language model."""

import json
from collections.abc import Generator, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, Protocol


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Mapping[str, Any]
    """A JSON Schema."""


@dataclass(frozen=True)
class Call:
    """A model's call of a tool. `arguments` is JSON, if the model has kept to the rules."""

    id: str
    name: str
    arguments: str
    signature: Any = None
    """What the server wants to see again with the call."""

    @property
    def fields(self) -> dict[str, Any]:
        """The arguments by name, or none if they aren't a JSON object."""
        with suppress(ValueError, RecursionError):
            if isinstance(fields := json.loads(self.arguments), dict):
                return fields
        return {}


@dataclass(frozen=True)
class Calling(Message):
    """An assistant's turn as its server gave it, with any calls of tools."""

    calls: tuple[Call, ...]
    parts: tuple[Mapping[str, Any], ...] = ()
    """What the server wants to see again, such as signed thinking, in its own form and order."""
    prefix: str = ""
    """A digest of the request that this was the reply to."""


@dataclass(frozen=True)
class ToolResult(Message):
    call: Call


@dataclass(frozen=True)
class Request:
    """One completion. Only encoder-decoders heed `prefix` and `avoid`, and they never sample.

    If the last message is the assistant's, the reply is what follows it in the same turn.
    """

    messages: tuple[Message, ...]
    max_tokens: int
    stop: tuple[str, ...] = ()
    prefix: str = ""
    """The reply starts with this."""
    abandon_below: float | None = None
    """Ask for the reply's `prefix_probability`, and for no more text if it is less than this."""
    avoid: str = ""
    """The reply doesn't use the token that this starts with."""
    timeout: float | None = None
    temperature: float = 0
    seed: int = 0
    scored: bool = False
    """Ask for the reply's `tokens`."""
    rivals: tuple[str, ...] = ()
    """Each of the `tokens` gets the chance of these in its place, from an encoder-decoder."""
    beams: int = 1
    """With more than one, the built-in engine gives the reply's `choices` and not its `tokens`."""
    thinking: bool = False
    """Leave `<think>` passages in the reply."""
    tools: tuple[Tool, ...] = ()

    @property
    def begun(self) -> str:
        """The turn that the model is to continue, if there is one."""
        return self.messages[-1].content if self.messages[-1].role == "assistant" else ""


@dataclass(frozen=True)
class Token:
    text: str
    probability: float
    rivalry: float = 0


@dataclass(frozen=True)
class Reply:
    text: str
    input_tokens: int
    output_tokens: int
    probability: float | None = None
    """How likely the model thought this text, if it says."""
    tokens: tuple[Token, ...] = ()
    prefix_probability: float = 1
    """How likely the model was to begin with the request's `prefix` by itself."""
    is_cut: bool = False
    """Whether it ended because `max_tokens` ran out."""
    calling: Calling | None = None
    choices: tuple[tuple[str, float], ...] = ()
    """The likeliest texts, each with its probability."""


def flatten(messages: Iterable[Message]) -> str:
    """The messages as one text, for a model that knows no roles."""
    return " ".join(message.content for message in messages)


class Model(Protocol):
    """A language model. A trained one also has a `manifest`."""

    @property
    def dialect(self) -> str:
        """The name of the dialect that the model speaks unless told otherwise."""

    @property
    def context_size(self) -> int: ...

    def count_tokens(self, text: str) -> int: ...

    def stream(self, request: Request) -> Generator[str, None, Reply]:
        """Yield the text as it comes, then return the whole. Raises `Stopped` when late."""
