"""What the loop needs from a language model."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    """One greedy completion. Only local models heed `prefix` and `avoid`."""

    messages: tuple[Message, ...]
    max_tokens: int
    stop: tuple[str, ...] = ()
    prefix: str = ""
    """The reply starts with this."""
    avoid: str = ""
    """The reply doesn't use the token that this starts with."""
    timeout: float | None = None


@dataclass(frozen=True)
class Reply:
    text: str
    input_tokens: int
    output_tokens: int
    probability: float | None = None
    """How likely the model thought this text, if it says."""


class Model(Protocol):
    @property
    def dialect(self) -> str:
        """The name of the dialect that the model speaks unless told otherwise."""

    @property
    def context_size(self) -> int: ...

    def count_tokens(self, text: str) -> int: ...

    def stream(self, request: Request) -> Generator[str, None, Reply]:
        """Yield the text as it comes, then return the whole. Raises `Stopped` when late."""
