"""The tuned model held to one search, which sets the gain from iterating apart from training's."""

from dataclasses import dataclass

from replies import RememberingSetup

from autohop.evaluation.workbench import Workbench
from autohop.models.model import Model
from autohop.reasoning import reader

METHOD = "one_search:answer"


def answer(question: str, bench: Workbench) -> str:
    """The passages that `single` gets, read in the words that the tuned model knows."""
    return reader.guess(question, bench.search(question, 5), bench.model).note.text


@dataclass(frozen=True, kw_only=True)
class TunedSetup(RememberingSetup):
    """Every method gets the weights that `autohop` has."""

    def model(self, method: str) -> Model:
        return super().model("autohop")

    def settings(self, method: str) -> dict[str, object]:
        return super().settings(method) | {"weights": super().settings("autohop")["weights"]}
