"""All that makes a dialogue from a question, in a form that can be sent to another machine."""

import random
import threading
from collections.abc import Callable
from dataclasses import dataclass

from autohop.config import Config
from autohop.datasets.collection import Collection
from autohop.datasets.dialogues import Dialogue
from autohop.datasets.layouts import Question
from autohop.fingerprint import Record
from autohop.pipeline import assemble
from autohop.reasoning.dialects.table import check_chat
from autohop.reasoning.referee import Budget
from autohop.synthesis.from_labels import synthesize
from autohop.synthesis.from_teacher import teach
from autohop.synthesis.teacher import Teacher


@dataclass(frozen=True)
class Job:
    """Without a `collection`, only plans are taught."""

    collection: Collection | None
    config: Config
    """Its model, if it names one, is the teacher."""
    withhold: float
    seed: int

    @property
    def settings(self) -> object:
        """All that may change a dialogue."""
        budget = Budget(self.config["max_searches"], self.config["top_k"])
        search = self.collection and self.collection.settings
        limits = Record("Budget", budget, "max_searches top_k recall")
        return self.config["model"], limits, self.withhold, self.seed, search

    def maker(self, cancel: threading.Event | None = None) -> Callable[[Question], Dialogue]:
        if not self.config["model"] or not self.collection:
            search = self.collection.retriever if self.collection else None
            return lambda q: synthesize(q, search, self.config["top_k"], self.withhold, self.seed)
        pipeline = assemble(self.config)
        check_chat(pipeline.model, "teacher")
        retriever = pipeline.retriever(self.collection.retriever)

        def make(question: Question) -> Dialogue:
            chance = random.Random(f"{self.seed}:{question.id}")
            teacher = Teacher(pipeline.new_meter(cancel), pipeline.checker, chance)
            return teach(question, teacher, retriever, pipeline.budget, self.withhold)

        return make
