"""Holds a model to the rules: its budget, the format, no repeats and no answer before a search."""

from collections.abc import Generator
from dataclasses import dataclass, field

from autohop.errors import UsageError
from autohop.grounding.checker import citations_of
from autohop.models.meter import Meter
from autohop.reasoning.actions import Conclude, Decision, GiveUp, Read, Recall, Search
from autohop.reasoning.dialect import Dialect, Fault, Stage
from autohop.reasoning.events import Corrected, Event
from autohop.reasoning.trace import StopReason, Trace

MAX_RECALLS = 5
_FAULTS: dict[Fault, str] = {
    "unparsable": "The reply couldn't be parsed.",
    "repeated": "That query was already tried.",
    "unsupported": "No passage supports that answer.",
}
Action = Search | Read | Recall | Conclude | StopReason


@dataclass(frozen=True)
class Budget:
    max_searches: int
    top_k: int
    recall: bool = False

    def __post_init__(self) -> None:
        if self.max_searches < 1 or self.top_k < 1:
            raise UsageError("max_searches and top_k must be at least 1")


@dataclass
class Referee:
    trace: Trace
    model: Meter
    dialect: Dialect
    budget: Budget
    _forgiven: set[Fault] = field(default_factory=set)

    def next_action(self) -> Generator[Event, None, tuple[str, Action]]:
        """The model's reasoning, and what is to be done. Its notes go into the trace."""
        self._forgiven &= {"unsupported"}  # Each turn gets one repair, each question one objection.
        thought, stage, fault = "", self._stage(), None
        while True:
            turn = yield from self.dialect.turn(self.trace, self.model, stage, fault)
            self.trace, decision = self.trace.noting(turn.notes), turn.decision
            thought = f"{thought} {turn.reasoning}".strip()
            if not self.trace.steps and isinstance(decision, Conclude | GiveUp):
                yield Corrected("Nothing has been searched yet.")
                decision = Search(self.trace.question)
            fault = self._fault(decision, stage)
            if fault and fault not in self._forgiven:
                self._forgiven.add(fault)
                thought = f"{thought} ({_FAULTS[fault]})".strip()
                yield Corrected(_FAULTS[fault])
            elif action := self._allowed(decision, fault, stage):
                return thought, action
            else:
                stage = "guess"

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
            case Search(query, further=False) | Read(query) if self.trace.has_asked(query, stage):
                return "repeated"
            case Conclude(is_supported=False) if stage == "search" and not self.trace.count(
                "recall"
            ):
                return "unsupported"
        return None

    def _allowed(
        self, decision: Decision | None, fault: Fault | None, stage: Stage
    ) -> Action | None:
        """None if only a last guess is left."""
        if decision is None:
            return "unparsable"
        if isinstance(decision, Conclude):
            # An answer with nothing at all behind it is from memory, which the caller must allow.
            return decision if self.budget.recall or citations_of(decision.claims) else "not_found"
        if not isinstance(decision, GiveUp) and not fault and stage in ("search", "recall"):
            return decision if stage == "search" else Recall(decision.query)
        if self.budget.recall and stage != "guess":
            return self._gap() if isinstance(decision, GiveUp) else None
        if fault == "repeated":
            return fault
        return "not_found" if isinstance(decision, GiveUp) and stage != "last" else "budget"

    def _gap(self) -> Recall | None:
        """What the documents left open, unless memory has been asked for it already."""
        query = next((s.query for s in self.trace.misses() if s.query), self.trace.question)
        return None if self.trace.has_asked(query, "recall") else Recall(query)
