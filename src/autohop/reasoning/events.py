"""What happens while a question is answered, in the order in which it happens."""

from dataclasses import dataclass

from autohop.documents.passage import Passage
from autohop.grounding.checker import Note
from autohop.reasoning.trace import Answer


@dataclass(frozen=True)
class Reasoning:
    """The next piece of what the model writes. Nothing in it has been checked yet."""

    text: str


@dataclass(frozen=True)
class Noted:
    note: Note


@dataclass(frozen=True)
class Searching:
    query: str


@dataclass(frozen=True)
class Found:
    passages: tuple[Passage, ...]


@dataclass(frozen=True)
class Recalled:
    """The model's own knowledge on a query. It is not from the documents."""

    query: str
    text: str


@dataclass(frozen=True)
class Corrected:
    """The loop didn't accept a turn, and says why."""

    reason: str


Event = Reasoning | Noted | Searching | Found | Recalled | Corrected | Answer
