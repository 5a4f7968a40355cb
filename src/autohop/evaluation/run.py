"""Put questions to a method, and sum up how it did."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, median

import numpy as np

from autohop import progress
from autohop.errors import ModelError
from autohop.evaluation.methods import METHODS, Setup
from autohop.evaluation.questions import Question
from autohop.evaluation.scores import exact_match, f1
from autohop.reasoning.trace import Answer

_HOPELESS = 3


@dataclass(frozen=True)
class Summary:
    """Scores are percentages. A question with no answer scores 0."""

    questions: int
    em: float
    f1: float
    f1_interval: tuple[float, float]
    grounded: float
    searches: float
    median_seconds: float
    stop_reasons: dict[str, int]


def evaluate(method: str, questions: Sequence[Question], setup: Setup, out: Path | None) -> Summary:
    """Each result is written to `out`/`method`.jsonl as soon as it is in."""
    setup = replace(setup)  # The copy has no model yet, and frees the one it loads.
    answers: list[Answer] = []
    with progress.bar(method, len(questions), "questions") as bar:
        for question in questions:
            answers.append(METHODS[method](question.text, setup))
            if out:
                record = {"id": question.id, **answers[-1].to_dict()}
                mode = "a" if len(answers) > 1 else "w"
                with (out / f"{method}.jsonl").open(mode, encoding="utf-8") as file:
                    file.write(json.dumps(record, ensure_ascii=False) + "\n")
            # A server that is down or a wrong key is a failed run, not a score of 0.
            if len(answers) == min(_HOPELESS, len(questions)) and all(a.error for a in answers):
                raise ModelError(answers[-1].error)
            bar.update()
    return summarise(questions, answers)


def summarise(questions: Sequence[Question], answers: Sequence[Answer]) -> Summary:
    pairs = [(a.answer or "", q.answers) for q, a in zip(questions, answers, strict=True)]
    scores = [100 * f1(*pair) for pair in pairs]
    return Summary(
        questions=len(pairs),
        em=round(100 * fmean(exact_match(*pair) for pair in pairs), 2),
        f1=round(fmean(scores), 2),
        f1_interval=_interval(scores),
        grounded=round(100 * fmean(answer.grounded for answer in answers), 2),
        searches=round(fmean(answer.usage.searches for answer in answers), 2),
        median_seconds=round(median(answer.usage.seconds for answer in answers), 2),
        stop_reasons=dict(Counter(answer.stop_reason for answer in answers)),
    )


def _interval(scores: Sequence[float]) -> tuple[float, float]:
    """The 95% bootstrap interval of the mean."""
    chance, values = np.random.default_rng(0), np.array(scores)
    means = [chance.choice(values, len(values)).mean() for _ in range(2000)]
    low, high = np.percentile(means, [2.5, 97.5])
    return round(float(low), 2), round(float(high), 2)
