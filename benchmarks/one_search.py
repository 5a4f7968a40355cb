"""The tuned model held to one search, which sets the gain from iterating apart from training's."""

from dataclasses import dataclass

from replies import RememberingSetup

from autohop.evaluation.workbench import Workbench
from autohop.pipeline import Pipeline
from autohop.reasoning.dialects.plan_read.reader import Reader

METHOD = "one_search:answer"


def answer(question: str, bench: Workbench) -> str:
    """The passages that `single` gets, read in the words that the tuned model knows."""
    reader = Reader(bench.model, bench.dialect.checker)
    return reader.guess(question, bench.search(question, 5)).note.text


@dataclass(frozen=True, kw_only=True)
class TunedSetup(RememberingSetup):
    """Every method gets the weights that `autohop` has."""

    def pipeline(self, method: str) -> Pipeline:
        return super().pipeline("autohop")

    def settings(self, method: str) -> dict[str, object]:
        return super().settings(method) | {"weights": super().settings("autohop")["weights"]}
