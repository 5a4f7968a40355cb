"""The signs that an answer is right, which a model's calibration turns into a chance."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autohop.grounding.answers import is_derived, is_verdict
from autohop.grounding.checker import Note
from autohop.grounding.names import strange_names
from autohop.models.meter import Meter
from autohop.reasoning.actions import Calculate, QueryTables
from autohop.reasoning.dialects.built_in.reader import Reading, read_once
from autohop.reasoning.dialects.built_in.rivals import Verdict
from autohop.text import has_phrase, stems

Signals = Mapping[str, float]
UNCALIBRATED: Signals = {"presence": 1, "words": 1}
"""The weights for a model that has none of its own: the reading's own odds."""
_FURTHEST = 5.0
_STRONG = 0.8


@dataclass(frozen=True)
class Candidate:
    """An answer, and what it rests on: one verdict, or one for each hop."""

    note: Note
    verdicts: Sequence[Verdict]
    is_chain: bool = False
    is_compared: bool = False
    """Whether code chose the answer, by comparing the chain's notes."""
    split: float = 0
    """The chance that the question has several hops."""
    whole: Reading | None = None
    """Beside a chain, the reading for the whole question."""
    beaten: "Candidate | None" = None
    """Beside such a reading, a chain that ended in another answer."""

    @property
    def readings(self) -> list[Reading]:
        return [each.reading for each in self.verdicts]

    @property
    def strength(self) -> float:
        return min(each.strength for each in self.readings)

    @property
    def presence(self) -> float:
        return min(each.presence for each in self.readings)

    @property
    def is_strong(self) -> bool:
        """Whether it is so likely that another reading would only cost time."""
        return self.strength >= _STRONG


def signals(question: str, chosen: Candidate, model: Meter) -> Signals:
    note, readings, last = chosen.note, chosen.readings, chosen.readings[-1]
    is_queried = isinstance(last.work, QueryTables)
    second_presence, second_agrees = _second_opinion(question, chosen, model)
    relevance = min(max((p.score for p in each.evidence), default=-10) for each in readings)
    is_stated = any(has_phrase(note.text, each.quote) for each in note.citations)
    wording = max(sum(math.log(each.probability or 1e-9) for each in readings), -_FURTHEST)
    seen = " ".join(f"{p.path} {p.caption} {p.text}" for each in readings for p in each.evidence)
    seen += "".join(f" {each.work.query}" for each in readings if each.work)
    unmet = stems(question) - stems(seen)
    return {
        "unmet": len(unmet) / (len(stems(question)) or 1),
        "unmet_figure": any(map(str.isdigit, "".join(unmet))),
        "unmet_name": bool(strange_names(question, seen)),
        "presence": _log_odds(chosen.presence),
        "words": wording,
        "second_presence": _log_odds(second_presence),
        "second_agrees": second_agrees,
        "relevance": 0 if is_queried else max(min(relevance / 2, _FURTHEST), -_FURTHEST),
        "unsplit": 0 if chosen.is_chain else chosen.split,
        "chain": chosen.is_chain,
        "beaten": chosen.beaten.strength if chosen.beaten else 0,
        "hops": max(len(readings) - 2, 0),
        "quoted": note.is_quoted,
        "derived": is_derived(note.text, question),
        "verdict": is_verdict(note.text) and not chosen.is_chain,
        "stated": is_stated and not note.is_quoted and not last.work,
        "echo": has_phrase(note.text, question) and not is_derived(note.text, question),
        "queried": is_queried,
        "query_words": is_queried * wording,
        "calculated": isinstance(last.work, Calculate),
        "rivalled": any(each.lost for each in chosen.verdicts),
        "choice": math.log(math.prod(each.chance for each in chosen.verdicts) or 1e-9),
    }


def _second_opinion(question: str, chosen: Candidate, model: Meter) -> tuple[float, bool]:
    """Another reading's presence, and whether it agrees. Without need of one, the answer's own."""
    last, second = chosen.readings[-1], chosen.whole
    if chosen.is_strong or (isinstance(last.work, QueryTables) and not chosen.is_chain):
        return chosen.presence, True
    if not chosen.is_chain:  # Without the other hits to lean on, a near miss looks more like one.
        second = read_once(question, last.evidence, model)
    return (second.presence, second.agrees_with(chosen.note)) if second else (0, False)


def confidence(seen: Signals, weights: Signals) -> float:
    score = weights.get("bias", 0) + sum(weights.get(name, 0) * each for name, each in seen.items())
    return round(1 / (1 + math.exp(-score)), 3)


def _log_odds(chance: float) -> float:
    return max(min(math.log((chance + 1e-9) / (1 - chance + 1e-9)), _FURTHEST), -_FURTHEST)
