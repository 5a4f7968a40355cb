"""Check a claim by its meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

from autohop.documents.passage import Passage
from autohop.grounding.checker import Citation
from autohop.grounding.numbered import Numbered
from autohop.models.meter import Meter
from autohop.models.model import Message, Reply, Request

ENTAILED, NOT_ENTAILED = "yes", "no"


def check_prompt(claim: str, shown: Numbered) -> str:
    """Worded like the entailment tasks that Flan-T5 was tuned on."""
    return f"Premise: {shown.text} Hypothesis: {claim} Does the premise entail the hypothesis?"


@dataclass(frozen=True)
class MeaningChecker:
    """The model has to have been trained in version 2 of `plan-read`."""

    model: Meter

    def support(
        self, claim: str, passages: Sequence[Passage], query: str = "", quotes: int = 1
    ) -> tuple[Citation, ...]:
        shown = Numbered(claim, passages)
        reply = self._reply(claim, shown, abandon_below=0.5) if shown.sentences else None
        return shown.cited(reply.text)[:quotes] if reply else ()

    def chance(self, claim: str, passages: Sequence[Passage]) -> float:
        """How likely it is that the passages bear the claim out."""
        return self._reply(claim, Numbered(claim, passages), abandon_below=2).prefix_probability

    def _reply(self, claim: str, shown: Numbered, abandon_below: float) -> Reply:
        prompt = (Message("user", check_prompt(claim, shown)),)
        return self.model.complete(
            Request(prompt, 16, prefix=ENTAILED, abandon_below=abandon_below)
        )
