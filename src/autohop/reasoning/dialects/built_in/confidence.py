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


def signals(question: str, chosen: Candidate, model: Meter) -> Signals:
    note, readings, last = chosen.note, chosen.readings, chosen.readings[-1]
    is_queried = isinstance(last.work, QueryTables)
    second = _second_reading(question, chosen, model)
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
        "presence": _log_odds(min(each.presence for each in readings)),
        "words": wording,
        "second_presence": _log_odds(second.presence if second else 0),
        "second_agrees": bool(second and second.agrees_with(note)),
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


def _second_reading(question: str, chosen: Candidate, model: Meter) -> Reading | None:
    """The reading that may confirm the answer. A query or a strong reading stands for itself.

    Strong hops don't, since their plan may have left out a part of the question.
    """
    if chosen.is_chain:
        return chosen.whole
    [own] = chosen.readings
    if own.strength >= _STRONG or isinstance(own.work, QueryTables):
        return own
    # Without the other hits to lean on, a near miss looks more like one.
    return read_once(question, own.evidence, model)


def confidence(seen: Signals, weights: Signals) -> float:
    score = weights.get("bias", 0) + sum(weights.get(name, 0) * each for name, each in seen.items())
    return round(1 / (1 + math.exp(-score)), 3)


def _log_odds(chance: float) -> float:
    return max(min(math.log((chance + 1e-9) / (1 - chance + 1e-9)), _FURTHEST), -_FURTHEST)
