"""All that makes a dialogue from a question, in a form that can be sent to another machine."""

import random
import threading
from collections.abc import Callable
from dataclasses import dataclass

from autohop.errors import UsageError
from autohop.evaluation.collection import Collection
from autohop.evaluation.layouts import Question
from autohop.models.load import load_model
from autohop.reasoning.loop import Budget
from autohop.reasoning.meter import Meter
from autohop.training.dialogues import Dialogue
from autohop.training.synthesis import synthesize
from autohop.training.teacher import Teacher
from autohop.training.teaching import teach


@dataclass(frozen=True)
class Workshop:
    """Without a `collection`, only plans are taught."""

    collection: Collection | None
    budget: Budget
    withhold: float
    seed: int
    teacher: str | None
    base_url: str | None
    context_size: int | None

    @property
    def settings(self) -> object:
        """All that may change a dialogue."""
        search = self.collection and self.collection.settings
        return self.teacher, self.budget, self.withhold, self.seed, search

    def maker(self, cancel: threading.Event | None = None) -> Callable[[Question], Dialogue]:
        if not self.teacher or not self.collection:
            search = self.collection.retriever if self.collection else None
            return lambda q: synthesize(q, search, self.budget.top_k, self.withhold, self.seed)
        model = load_model(self.teacher, base_url=self.base_url, context_size=self.context_size)
        if model.dialect != "chat":
            raise UsageError("a teacher is a chat model: hf:, ollama:, openai: or anthropic:NAME")
        retriever = self.collection.retriever

        def make(question: Question) -> Dialogue:
            chance = random.Random(f"{self.seed}:{question.id}")
            teacher = Teacher(Meter(model, cancel=cancel), chance)
            return teach(question, teacher, retriever, self.budget, self.withhold)

        return make
