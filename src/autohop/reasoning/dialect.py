"""What the loop and a dialect say to each other."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Literal

from autohop import defaults
from autohop.grounding.checker import Checker, Note
from autohop.models.fitting import reply_tokens
from autohop.models.meter import Meter
from autohop.models.model import Message, Request
from autohop.reasoning.actions import Decision, Lookup
from autohop.reasoning.events import Event
from autohop.reasoning.trace import Trace
from autohop.search.retriever import Browsable


@dataclass(frozen=True)
class Turn:
    """A model's reply: `notes` on the last step's passages, and a `decision` if it made sense."""

    reasoning: str
    notes: tuple[Note, ...]
    decision: Decision | None
    more: tuple[Lookup, ...] = ()
    """Lookups that follow the first with no turn in between."""


Stage = Literal["search", "last", "recall", "guess"]
"""What a turn may do: search the documents; answer from what it has (`last`); put queries to its
own memory (`recall`); or answer as well as it can (`guess`)."""

Fault = Literal["unparsable", "repeated", "unsupported"]
"""Why a turn has to be taken again."""


@dataclass(frozen=True)
class DialectOptions:
    checker: Checker
    short: bool = False
    """Ask for a bare answer, as a benchmark scores it, in place of prose."""
    system_prompt: str | None = None
    min_confidence: float = defaults.MIN_CONFIDENCE
    calibration: Mapping[str, float] | None = None
    lookups: int | None = None
    """How many the model may make, if it is to be told."""
    calls: tuple[str, ...] = ()
    """The kinds of call that a trained model was taught."""
    browser: Browsable | None = None
    """The retriever, if it can also list its documents, read on in one and give its tables."""

    @property
    def can_read(self) -> bool:
        return self.browser is not None


class Dialect(ABC):
    """Renders a trace into a model's input, and parses the reply. Each serves one question."""

    remembers_passages = False
    """The model still sees earlier passages, and so needn't be shown them again."""
    is_chat = False
    """The model follows any instruction, so it can also write, teach and resolve a follow-up."""
    is_terse = False
    """The model answers in a few words, whatever is asked."""
    needs_system_prompt = False
    reranker: str | None = None
    """The one that it works with unless told otherwise."""
    top_k = defaults.TOP_K
    room: int | None = None
    """The characters that a lookup may give, if that isn't set by the model's context."""

    def __init__(self, options: DialectOptions) -> None:
        self.options, self.checker = options, options.checker

    @abstractmethod
    def turn(
        self, trace: Trace, model: Meter, stage: Stage, fault: Fault | None
    ) -> Generator[Event, None, Turn]: ...

    def recall(self, trace: Trace, query: str, model: Meter) -> str:
        """What the model itself has to say on `query`."""
        prompt = f"From your own knowledge, write two or three sentences that answer this: {query}"
        return model.complete(Request((Message("user", prompt),), reply_tokens(model))).text
