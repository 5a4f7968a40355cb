"""What the loop and a dialect say to each other."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Literal, Protocol

from autohop.documents.passage import Passage
from autohop.reasoning.events import Event
from autohop.reasoning.meter import Meter
from autohop.reasoning.trace import Note, Trace


@dataclass(frozen=True)
class Search:
    """With `read`, it asks for what lies round that passage, or for the start of that document."""

    query: str
    read: Passage | str | None = None


@dataclass(frozen=True)
class Conclude:
    """An answer, the `claims` that it makes, and the `hops` that led to it."""

    text: str
    claims: tuple[Note, ...]
    hops: tuple[Note, ...] = ()

    @property
    def grounded(self) -> bool:
        return bool(self.claims) and all(note.citations for note in self.claims + self.hops)


@dataclass(frozen=True)
class GiveUp:
    """The documents don't say."""


Decision = Search | Conclude | GiveUp


@dataclass(frozen=True)
class Turn:
    """`notes` are on the last step's passages. `decision` is None if the reply made no sense."""

    reasoning: str
    notes: tuple[Note, ...]
    decision: Decision | None


Stage = Literal["search", "last", "recall", "guess"]
"""What a turn may do: search the documents; answer from what it has (`last`); put queries to its
own memory (`recall`); or answer as well as it can (`guess`)."""

Fault = Literal["unparsable", "repeated", "unsupported"]
"""Why a turn has to be taken again."""


class Dialect(Protocol):
    """Renders a trace into a model's input, and parses the reply into a decision."""

    @property
    def remembers_passages(self) -> bool:
        """Whether the model still sees earlier passages, and so needn't be shown them again."""

    def turn(
        self, trace: Trace, model: Meter, stage: Stage, fault: Fault | None
    ) -> Generator[Event, None, Turn]: ...

    def recall(self, trace: Trace, query: str, model: Meter) -> str:
        """What the model itself has to say on `query`."""
