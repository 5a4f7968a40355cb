"""Holds a model to the rules: its budget, the format, no repeats and no answer before a search."""

from collections.abc import Generator
from dataclasses import dataclass, field

from autohop import defaults
from autohop.errors import UsageError
from autohop.grounding.checker import citations_of
from autohop.models.meter import Meter
from autohop.reasoning.actions import (
    Calculate,
    Conclude,
    Decision,
    GiveUp,
    Lookup,
    QueryTables,
    Read,
    Recall,
    Search,
)
from autohop.reasoning.dialect import Dialect, Fault, Stage
from autohop.reasoning.events import Corrected, Event
from autohop.reasoning.trace import StopReason, Trace

MAX_RECALLS = 5
_FAULTS: dict[Fault, str] = {
    "unparsable": "The reply couldn't be parsed.",
    "repeated": "That query was already tried.",
    "unsupported": "No passage supports that answer.",
}
Ending = Conclude | GiveUp | StopReason
Action = Lookup | Recall | Ending


@dataclass(frozen=True)
class Budget:
    max_searches: int
    top_k: int
    recall: bool = False

    def __post_init__(self) -> None:
        if self.max_searches < 1 or self.top_k < 1:
            raise UsageError("max_searches and top_k must be at least 1")

    @staticmethod
    def filling(context_size: int) -> "Budget":
        """A chat model's: about as many hits as that many tokens hold, within bounds."""
        searches = min(max(context_size // 1300, defaults.MAX_SEARCHES), 20)
        return Budget(searches, min(max(context_size // 2500, defaults.TOP_K), 8))


@dataclass
class Controller:
    trace: Trace
    model: Meter
    dialect: Dialect
    budget: Budget
    readings: int = 1
    """How many documents or parts the last turn asked for at once."""
    _forgiven: set[Fault] = field(default_factory=set)
    _waiting: list[Lookup] = field(default_factory=list)
    _draft: Conclude | None = None

    def next_action(self) -> Generator[Event, None, tuple[str, Action]]:
        """The model's reasoning, and what is to be done. Its notes go into the trace."""
        if self._waiting and self._stage() == "search":
            return "", self._waiting.pop(0)
        self._forgiven &= {"unsupported"}  # Each turn gets one repair, each question one objection.
        thought, stage, fault = "", self._stage(), None
        while True:
            turn = yield from self.dialect.turn(self.trace, self.model, stage, fault)
            self.trace, decision = self.trace.noting(turn.notes), turn.decision
            thought = f"{thought} {turn.reasoning}".strip()
            if not self.trace.steps and isinstance(decision, Conclude | GiveUp):
                yield Corrected("Nothing has been searched yet.")
                decision = Search(self.trace.question)
            self._waiting = list(turn.more)
            self.readings = sum(isinstance(each, Read) for each in (decision, *turn.more)) or 1
            fault = None if turn.more else self._fault(decision, stage)
            if fault and fault not in self._forgiven:
                self._forgiven.add(fault)
                reason = self._objection(decision) or _FAULTS[fault]
                thought = f"{thought} ({reason})".strip()
                yield Corrected(reason)
            elif action := self._allowed(decision, fault, stage):
                return thought, action
            else:
                stage = "guess"

    def best(self, ending: Ending) -> Ending:
        """The better of `ending` and any draft that was sent back."""
        if not self._draft or ending == "cancelled":
            return ending
        is_better = isinstance(ending, Conclude) and _merit(ending) >= _merit(self._draft)
        return ending if is_better else self._draft

    def _objection(self, decision: Decision | None) -> str | None:
        if not (isinstance(decision, Conclude) and self.dialect.is_chat and decision.unsupported):
            return None
        self._draft = decision
        return "No passage supports: " + " ".join(f"“{each}”" for each in decision.unsupported)

    def _stage(self) -> Stage:
        if self.trace.count("recall") >= MAX_RECALLS:
            return "guess"
        if self.trace.count("search") < self.budget.max_searches:
            return "search"
        return "recall" if self.budget.recall else "last"

    def _fault(self, decision: Decision | None, stage: Stage) -> Fault | None:
        match decision:
            case None:
                return "unparsable"
            case Conclude(is_supported=False) if not self.trace.count("recall"):
                is_faulty = decision.unsupported if self.dialect.is_chat else stage == "search"
                return "unsupported" if is_faulty else None
        is_repeat = isinstance(decision, Lookup) and self._is_repeat(decision, stage)
        return "repeated" if is_repeat else None

    def _is_repeat(self, lookup: Lookup, stage: Stage) -> bool:
        earlier = [step for step in self.trace.steps if step.query == lookup.query]
        match lookup:
            case Read():  # It goes on where it stopped.
                return not all(step.passages for step in earlier)
            case QueryTables() | Calculate():  # One that failed may work once more is known.
                return len(earlier) > 1 or any(step.passages for step in earlier)
        return self.trace.has_asked(lookup.query, stage)

    def _allowed(
        self, decision: Decision | None, fault: Fault | None, stage: Stage
    ) -> Action | None:
        """The action that the rules allow, or None if only a last guess is left."""
        if decision is None:
            return "unparsable"
        if isinstance(decision, Conclude):
            # A small model's answer with nothing at all behind it is a guess, which the caller
            # must allow. A chat model's is always shown, with its marks.
            is_shown = self.dialect.is_chat or self.budget.recall or citations_of(decision.claims)
            return decision if is_shown else "not_found"
        if not isinstance(decision, GiveUp) and not fault and stage in ("search", "recall"):
            return decision if stage == "search" else Recall(decision.query)
        if self.budget.recall and stage != "guess":
            return self._gap() if isinstance(decision, GiveUp) else None
        if fault == "repeated":
            return fault
        return decision if isinstance(decision, GiveUp) and stage != "last" else "budget"

    def _gap(self) -> Recall | None:
        """What the documents left open, unless memory has been asked for it already."""
        query = next((s.query for s in self.trace.misses() if s.query), self.trace.question)
        return None if self.trace.has_asked(query, "recall") else Recall(query)


def _merit(draft: Conclude) -> tuple[int, int]:
    return bool(citations_of(draft.claims)), -len(draft.unsupported)
