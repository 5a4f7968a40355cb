"""Makes dialogues from questions, as a job that can be sent to another machine."""

import random
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from autohop.config import Config
from autohop.models.local.engine import cores
from autohop.pipeline import assemble
from autohop.reasoning.controller import Budget
from autohop.reasoning.dialects.dialect_registry import check_chat
from autohop.reasoning.trace import Answer
from autohop.research.datasets.collection import Collection
from autohop.research.datasets.dialogues import Dialogue
from autohop.research.datasets.layouts import Question
from autohop.research.fingerprint import Record, fingerprint
from autohop.research.synthesis.from_evidence import from_evidence
from autohop.research.synthesis.from_labels import synthesize
from autohop.research.synthesis.from_mistakes import from_mistake
from autohop.research.synthesis.from_tables import from_table
from autohop.research.synthesis.from_teacher import teach
from autohop.research.synthesis.journal import Outcome, journaled
from autohop.research.synthesis.teacher import Teacher
from autohop.runtime import progress
from autohop.search.retriever import Browsable, retrieve


@dataclass(frozen=True)
class Job:
    """How questions become dialogues. Without a `collection`, only plans are taught."""

    collection: Collection | None
    config: Config
    """Its model, if it names one, is the teacher."""
    withhold: float
    seed: int
    student: str | None = None
    """With one, only the questions that it gets wrong give dialogues."""

    @property
    def settings(self) -> object:
        """All that may change a dialogue."""
        budget = Budget(self.config["max_searches"], self.config["top_k"])
        search = self.collection and self.collection.settings
        limits = Record("Budget", budget, "max_searches top_k recall")
        settings = self.config["model"], limits, self.withhold, self.seed, search
        return (settings, self.student) if self.student else settings

    def maker(self, cancel: threading.Event | None = None) -> Callable[[Question], Dialogue]:
        make, collection = self._first_maker(cancel), self.collection
        if not self.student or not collection:
            return make
        student = assemble({"model": self.student}, cores())

        def make_if_wrong(question: Question) -> Dialogue:
            dialogue, search = make(question), collection.retriever_for(question)
            *_, attempt = student.stream(question.text, search, cancel=cancel)
            return from_mistake(dialogue, cast(Answer, attempt), collection.key(question))

        return make_if_wrong

    def _first_maker(self, cancel: threading.Event | None) -> Callable[[Question], Dialogue]:
        pipeline = assemble(self.config) if self.config["model"] else None
        if pipeline:  # A wrong name is better told before a corpus is indexed.
            check_chat(pipeline.model, "teacher")
        collection = self.collection and self.collection.for_workers()
        if not pipeline or not collection:
            return self._from_labels

        def make(question: Question) -> Dialogue:
            chance = random.Random(f"{self.seed}:{question.id}")
            teacher = Teacher(pipeline.new_meter(cancel), chance)
            retriever = pipeline.retriever(collection.retriever_for(question))
            return teach(question, teacher, retriever, pipeline.budget, self.withhold)

        return make

    def _from_labels(self, question: Question) -> Dialogue:
        search = self.collection.retriever_for(question) if self.collection else None
        if "sql" in question.metadata and search and isinstance(search, Browsable):
            hits = retrieve(search, question.text, self.config["top_k"])
            return from_table(question, hits, search, random.Random(f"{self.seed}:{question.id}"))
        if search and question.evidence:
            return from_evidence(question, search, self.config["top_k"])
        return synthesize(question, search, self.config["top_k"], self.withhold, self.seed)


def synthesize_all(
    make: Callable[[Question], Dialogue],
    questions: Sequence[Question],
    settings: object,
    journal: Path,
    workers: int,
    keep: int | None = None,
) -> Outcome:
    """Take the questions in order, until `keep` dialogues are kept.

    An entry of the journal is used again only for the same question and the same `settings`.
    """
    result = Outcome()

    def key(question: Question) -> str:
        return fingerprint(settings, _record(question))[:16]

    made = journaled(lambda q: make(q).to_dict(), questions, key, journal, workers, "dialogue")
    with progress.bar("Synthesizing", len(questions), "questions") as bar, closing(made) as entries:
        for entry in entries:
            if "dropped" in entry:
                result.dropped[entry["dropped"]] += 1
            else:
                result.kept.append(entry["dialogue"])
            bar.set_postfix(kept=len(result.kept), refresh=False)
            bar.update()
            if len(result.kept) == keep:
                break
    return result


def _record(question: Question) -> Record:
    fields = "text id title heading source location start score metadata"
    passages = tuple(Record("Passage", each, fields) for each in question.passages)
    return Record(
        "Question", question, "id text answers metadata passages benchmark", passages=passages
    )
