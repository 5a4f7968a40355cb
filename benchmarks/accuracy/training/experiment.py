"""What the training experiments share. Each step is skipped or resumed if it was begun before."""

import random
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from autohop.config import Answering, complete
from autohop.models.manifest import FILE_NAME
from autohop.research.datasets.collection import Collection
from autohop.research.datasets.dialogues import Dialogue, read_dialogues
from autohop.research.datasets.questions import read_questions
from autohop.research.evaluation.results import Run
from autohop.research.evaluation.run import evaluate_all
from autohop.research.evaluation.scoreboard import LABELS, shown
from autohop.research.evaluation.setup import Setup
from autohop.research.evaluation.summary import Estimate, difference, summarise
from autohop.research.training.settings import Settings
from autohop.research.training.train import train

ROOT = Path(__file__).parents[3]
_MEASURES = ("f1", "gold_recall", "grounded", "searches", "tokens")


@dataclass(frozen=True)
class Experiment:
    data: Path
    out: Path

    def dialogues(self, source: str = "*") -> list[Dialogue]:
        """The built-in model's dialogues, shuffled so that the first few are a fair sample."""
        if not (made := self.out / "train" / "complete").exists():
            script = ROOT / "recipe" / "dialogues.sh"
            subprocess.run([script, self.data, self.out, "train"], check=True)
            made.touch()
        files = sorted(made.parent.glob(f"{source}.jsonl"))
        every = [dialogue for file in files for dialogue in read_dialogues(file)]
        return random.Random(0).sample(every, len(every))

    def trained(self, name: str, dialogues: Sequence[Dialogue], settings: Settings) -> Path:
        if not ((folder := self.out / "models" / name) / FILE_NAME).exists():
            train(dialogues, folder, settings)
        return folder

    def scored(
        self,
        name: str,
        set_name: str,
        limit: int,
        top_k: int,
        options: Answering,
        workers: int | None = None,
    ) -> Run:
        """Score a model on the first `dev` questions of a set, with keyword search."""
        questions = read_questions(self.data / set_name / "dev.jsonl")
        collection = Collection(questions, self.data / set_name / "corpus.jsonl", mode="keyword")
        setup = Setup(collection, complete(options) | {"top_k": top_k, "recall": True}, 3, workers)
        folder = self.out / "scores" / name / set_name
        return replace(evaluate_all(["autohop"], questions[:limit], setup, folder)[0], method=name)


def f1_of(run: Run) -> Estimate:
    score = summarise(run.results).measures["f1"]
    assert score
    return score


def report(run: Run) -> None:
    measures = summarise(run.results).measures
    figures = (f"{LABELS[name]} {shown(measures[name], name, name == 'f1')}" for name in _MEASURES)
    print(f"{run.method}, {len(run.results)} questions: {', '.join(figures)}", flush=True)


def report_gap(run: Run, other: Run) -> None:
    gap = shown(difference(run, other).measures["f1"], sign="+")
    print(f"{run.method} less {other.method}: F1 {gap}", flush=True)


def save_plot(figure: Figure, path: Path) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": path.stem}):
        figure.savefig(path, metadata={"Date": None})
