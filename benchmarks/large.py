"""Score `built-in:large` beside the default model, and beside one search read by Flan-T5-large.

Usage: python benchmarks/large.py DATA OUT

DATA and OUT are as for quality.py. The same command resumes a stopped run.
"""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

from replies import RememberingSetup

from autohop.evaluation.collection import Collection
from autohop.evaluation.questions import read_questions
from autohop.evaluation.results import Run
from autohop.evaluation.run import evaluate_all
from autohop.evaluation.scoreboard import LABELS, shown
from autohop.evaluation.summary import difference, summarise
from autohop.models.load import LARGE, large_reader
from autohop.models.model import Model
from autohop.models.pair import Pair
from autohop.reasoning.loop import Budget

SETS, QUESTIONS = ("hotpotqa", "2wiki", "musique"), 200
MEASURES = ("f1", "searches", "grounded", "grounded_right")


@dataclass(frozen=True, kw_only=True)
class SharingSetup(RememberingSetup):
    """The quick model's calls are mostly those that it made by itself, and aren't made again."""

    def model(self, method: str) -> Model:
        if self.model_name != LARGE or method != "autohop":
            return super().model(method)
        return Pair(replace(self, model_name=None).model(method), large_reader(self.workers))


data, out = map(Path, sys.argv[1:])
out.mkdir(parents=True, exist_ok=True)
scored: dict[str, Run] = {}
for model, method in ((None, "autohop"), (LARGE, "autohop"), (LARGE, "single")):
    for name in SETS if method == "autohop" else SETS[:1]:
        questions = read_questions(data / name / "test.jsonl")
        collection = Collection(questions, data / name / "corpus.jsonl")
        setup = SharingSetup(
            collection, Budget(recall=True), model_name=model, replies=out / "replies.sqlite"
        )
        folder = out / (f"{name}-large" if model else name)
        [run] = evaluate_all([method], questions[:QUESTIONS], setup, folder)
        measures = summarise(run.results, by_type=False).measures
        figures = [f"{LABELS[each]} {shown(measures[each], each)}" for each in MEASURES]
        if model:
            gap = difference(run, scored[name]).measures["f1"]
            figures.append(f"F1 less the last run's {shown(gap, sign='+')}")
        scored[name] = run
        print(f"{name}, {model or 'default'}, {method}: {', '.join(figures)}", flush=True)
