"""Results to scores, with 95% bootstrap intervals. Scores are percentages."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from statistics import fmean, median
from typing import Any

import numpy as np

from autohop.datasets import scores
from autohop.evaluation.results import Result, Run

Interval = tuple[float, float]
RIGHT = 50
"""An answer counts as right if its F1 is above this."""
_RESAMPLES = 2000


def _scorer(score: Callable[[str, Sequence[str]], float]) -> Callable[[Result], float]:
    def scored(result: Result) -> float:
        text = result.answer.answer
        return 100 * score(text, result.key.golden_answers) if text else 0.0

    return scored


em, f1, contains = map(_scorer, (scores.exact_match, scores.f1, scores.contains))


def gold_recall(result: Result) -> float | None:
    """The share of the gold passages that the method was shown, if they are known."""
    shown = [passage for step in result.answer.steps for passage in step.passages]
    ids, titles = {p.id for p in shown}, {p.title for p in shown}
    found = [id in ids for id in result.key.gold_ids] + [
        t in titles for t in result.key.gold_titles
    ]
    return 100 * fmean(found) if found else None


def searches(result: Result) -> float:
    return result.answer.usage.searches


def tokens(result: Result) -> float:
    return result.answer.usage.input_tokens + result.answer.usage.output_tokens


MEASURES: dict[str, Callable[[Result], float | None]] = {
    "em": em,
    "f1": f1,
    "contains": contains,
    "gold_recall": gold_recall,
    "grounded": lambda result: 100.0 * result.answer.grounded,
    "grounded_right": lambda r: 100.0 * (f1(r) > RIGHT) if r.answer.grounded else None,
    "searches": searches,
    "tokens": tokens,
    "seconds": lambda result: result.answer.usage.seconds,
}
"""A measure is None where it doesn't apply, and such questions stay out of its mean."""


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float


Estimates = dict[str, Estimate | None]


@dataclass(frozen=True)
class Summary:
    questions: int
    measures: Estimates
    median_seconds: float
    stop_reasons: dict[str, int]
    by_type: dict[str, "Summary"]

    def to_dict(self) -> dict[str, Any]:
        by_type = {kind: summary.to_dict() for kind, summary in self.by_type.items()}
        rest = {"median_seconds": self.median_seconds, "stop_reasons": self.stop_reasons}
        return {"questions": self.questions, **_flat(self.measures), **rest, "by_type": by_type}


@dataclass(frozen=True)
class Difference:
    """`method` less `other`, question by question, on the questions that both were asked."""

    method: str
    other: str
    questions: int
    measures: Estimates

    def to_dict(self) -> dict[str, Any]:
        named = {name: value for name, value in asdict(self).items() if name != "measures"}
        return named | _flat(self.measures)


def summarise(results: Sequence[Result], seed: int = 0, by_type: bool = True) -> Summary:
    kinds = defaultdict(list)
    for result in results:
        if by_type and result.key.type:
            kinds[result.key.type].append(result)
    return Summary(
        len(results),
        {name: estimate([of(r) for r in results], seed) for name, of in MEASURES.items()},
        round(median(result.answer.usage.seconds for result in results), 2),
        dict(Counter(result.answer.stop_reason for result in results).most_common()),
        {kind: summarise(kinds[kind], seed, by_type=False) for kind in sorted(kinds)},
    )


def difference(run: Run, other: Run, seed: int = 0) -> Difference:
    theirs = {(result.id, result.key.question): result for result in other.results}
    pairs = [(r, theirs[k]) for r in run.results if (k := (r.id, r.key.question)) in theirs]
    measures = {}
    for name, of in MEASURES.items():
        values = [(of(ours), of(others)) for ours, others in pairs]
        measures[name] = estimate(
            [a - b for a, b in values if a is not None and b is not None], seed
        )
    del measures["grounded_right"]  # Each method has its own grounded answers.
    return Difference(run.method, other.method, len(pairs), measures)


def differences(runs: Sequence[Run], seed: int = 0) -> list[Difference]:
    """Every pair of methods, the one with the higher F1 first."""
    ranked = sorted(runs, key=lambda run: -fmean(map(f1, run.results)))
    return [d for pair in combinations(ranked, 2) if (d := difference(*pair, seed)).questions]


def estimate(values: Sequence[float | None], seed: int = 0) -> Estimate | None:
    """Sorted first, so that the order in which questions finished makes no difference."""
    known = np.sort([value for value in values if value is not None])
    if not known.size:
        return None
    chance = np.random.default_rng(seed)
    batches = (
        chance.integers(known.size, size=(100, known.size)) for _ in range(_RESAMPLES // 100)
    )
    low, high = np.percentile([known[batch].mean(axis=1) for batch in batches], [2.5, 97.5])
    return Estimate(*(round(float(value), 2) for value in (known.mean(), low, high)))


def _flat(measures: Estimates) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in measures.items():
        flat |= {name: value and value.mean, f"{name}_interval": value and (value.low, value.high)}
    return flat
