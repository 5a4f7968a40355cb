"""The built-in model's turns: the policy's next action, its reasons, and the answer's chance."""

from collections.abc import Generator

from autohop.grounding.checker import Note, citations_of
from autohop.models.meter import Meter
from autohop.reasoning import narration
from autohop.reasoning.actions import Conclude, Decision, Form, GiveUp
from autohop.reasoning.dialect import Dialect, DialectOptions, Fault, Stage, Turn
from autohop.reasoning.dialects.built_in.confidence import (
    UNCALIBRATED,
    Candidate,
    Signals,
    confidence,
    signals,
)
from autohop.reasoning.dialects.built_in.policy import Remark, next_action
from autohop.reasoning.dialects.built_in.reader import read_once
from autohop.reasoning.dialects.built_in.skills import Skills
from autohop.reasoning.events import Event, Noted, Reasoning
from autohop.reasoning.trace import Trace

NOT_FOUND_BELOW = 0.2


class BuiltIn(Dialect):
    reranker = "cross-encoder/ms-marco-MiniLM-L6-v2"
    top_k = 8
    room = 20_000

    def __init__(self, options: DialectOptions) -> None:
        super().__init__(options)
        self.signals: Signals | None = None
        """Those of the answer, for whoever calibrates the model."""
        self.candidate: Conclude | None = None
        """The best answer, even if it is too unlikely to be given."""
        self._skills: Skills | None = None
        self._told = 0
        self._is_done = False

    def turn(
        self, trace: Trace, model: Meter, stage: Stage, fault: Fault | None
    ) -> Generator[Event, None, Turn]:
        if self._is_done:  # Only a guess can follow, which the caller has allowed.
            recalled = [s.passages[0].text for s in trace.steps if s.kind == "recall"]
            guess = Conclude(recalled[-1], (Note(recalled[-1]),)) if any(recalled) else GiveUp()
            return Turn("", (), self.candidate or guess)
        self._skills = self._skills or Skills(model, self.options.calls, self.options.browser)
        action, remarks = next_action(trace, self._skills, may_search=stage == "search")
        new, self._told = remarks[self._told :], len(remarks)
        if isinstance(action, Candidate):
            action, remark = self._conclude(trace.question, action, model)
            new.append(remark)
        self._is_done = isinstance(action, Conclude | GiveUp)
        for number, (sentence, note) in enumerate(new):
            yield from [Noted(note)] if note else []
            yield Reasoning(" " * bool(number) + sentence)
        notes = tuple(note for _, note in new if note)
        return Turn(" ".join(sentence for sentence, _ in new), notes, action)

    def recall(self, trace: Trace, query: str, model: Meter) -> str:
        """A guess with what was found in view, since a small model remembers little."""
        if self.candidate:
            return self.candidate.text
        if reading := read_once(trace.question, trace.closest(), model, hopeless=0):
            return reading.note.text
        return super().recall(trace, query, model)

    def _conclude(self, question: str, chosen: Candidate, model: Meter) -> tuple[Decision, Remark]:
        """The answer with its chance, which is less if documents disagree or it may be a part."""
        self.signals = signals(question, chosen, model)
        chance = confidence(self.signals, self.options.calibration or UNCALIBRATED)
        note, last = chosen.note, chosen.verdicts[-1]
        level = [each for verdict in chosen.verdicts for each in verdict.level]
        if last.level and note == last.reading.note:
            sides = [(each.note, each.evidence[-1]) for each in (last.reading, *last.level)]
            note = Note(narration.alternatives(sides), citations_of([each for each, _ in sides]))
        gaps = tuple(gap for each in chosen.readings for gap in each.gaps)
        shares = len(level) + bool(gaps) + 1
        is_sure = chance >= self.options.min_confidence and shares == 1
        hops = tuple(each.note for each in chosen.readings if chosen.is_chain)
        form: Form = "quoted" if note.is_quoted else "short"
        claims, share = (note, *(each.note for each in level)), round(chance / shares, 3)
        self.candidate = Conclude(note.text, claims, hops, form, share, is_sure, gaps)
        if shares > 1:
            self.signals = None
        if chance < NOT_FOUND_BELOW and not is_sure:
            return GiveUp(), ("Nothing that was found is likely to be the answer.", None)
        said = "The documents disagree." if level else narration.judged(note, is_sure)
        return self.candidate, (said, None if chosen.is_chain else note)
