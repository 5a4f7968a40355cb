"""Teach a model some of a folder's questions, and score it on the others before and after."""

import platform
import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath

import torch

from autohop.config import Config
from autohop.documents.passage import Passage
from autohop.errors import AutohopError, UsageError
from autohop.models.load import folder_of
from autohop.models.manifest import FILE_NAME, read_manifest
from autohop.reasoning.dialects.built_in.confidence import UNCALIBRATED
from autohop.research.datasets.collection import Collection
from autohop.research.datasets.dialogues import Dialogue
from autohop.research.datasets.judging import is_right
from autohop.research.datasets.layouts import Question
from autohop.research.evaluation import calibration
from autohop.research.evaluation.results import Result, Run
from autohop.research.evaluation.run import evaluate_all
from autohop.research.evaluation.setup import Setup
from autohop.research.evaluation.summary import Estimate, estimate
from autohop.research.fingerprint import fingerprint
from autohop.research.synthesis.from_evidence import from_evidence
from autohop.research.synthesis.journal import Dropped
from autohop.research.synthesis.plans import known_hops
from autohop.research.training.settings import Settings
from autohop.research.training.train import train
from autohop.runtime import progress
from autohop.search.retriever import Retriever, retrieve

_HITS = 6
_RATE = 5e-5
"""A run is too short to warm up, and at a first round's rate one example sways every reading."""


@dataclass(frozen=True)
class Split:
    taught: Sequence[Question]
    held_out: Sequence[Question]
    hidden: frozenset[str] = frozenset()
    """Documents that training never sees, not even among a search's hits."""


@dataclass(frozen=True)
class Trial:
    model: Path
    before: Run
    after: Run

    @property
    def gains(self) -> list[float]:
        pairs = zip(self.before.results, self.after.results, strict=True)
        return [score(after) - score(before) for before, after in pairs]

    @property
    def gain(self) -> Estimate | None:
        return estimate(self.gains)


def score(result: Result) -> float:
    """100 for a right answer and 50 more for its tick, and -150 for a tick on a wrong one.

    So a tick pays where three in four are right, which is the default --min-confidence.
    """
    is_ticked = result.answer.grounded
    return 100.0 + 50 * is_ticked if is_right(result.answer, result.key) else -150.0 * is_ticked


def by_document(questions: Sequence[Question], share: float, seed: int) -> Split:
    """Hold out documents until they have `share` of the questions, but never all of them."""
    paths = {q.id: {e.path for hop in known_hops(q) for e in hop.evidence} for q in questions}
    documents, hidden = sorted(set().union(*paths.values())), set[str]()

    def touching(some: set[str]) -> list[Question]:
        return [question for question in questions if paths[question.id] & some]

    for document in random.Random(seed).sample(documents, len(documents)):
        is_room = len(touching(hidden | {document})) <= max(2 * share, 0.5) * len(questions)
        if len(touching(hidden)) < share * len(questions) and is_room:
            hidden.add(document)
    if not (held_out := touching(hidden)) or len(held_out) == len(questions):
        raise AutohopError(
            "to hold some documents out, the questions need evidence in several: "
            "use `synthesize` and `train` on a single one"
        )
    return Split([q for q in questions if not paths[q.id] & hidden], held_out, frozenset(hidden))


def trial(
    split: Split, collection: Collection, config: Config, work: Path, settings: Settings
) -> Trial:
    """Score, train, refit the confidence and score again. What `work` holds isn't done again.

    The model reads as many hits as it does in `ask`, whatever `top_k` is in `config`.
    """

    def setup(model: object) -> Setup:
        asking = config | {"model": str(model), "recall": False}
        asking.pop("top_k", None)
        return Setup(collection, asking)

    before = evaluate_all(["autohop"], split.held_out, setup(settings.start), work / "before")[0]
    taught = _dialogues(split, collection)
    known = [[each.to_dict() for each in taught], vars(settings), before.settings["weights"]]
    model = work / f"model-{fingerprint(known)[:12]}"
    if not (model / FILE_NAME).exists():
        train(taught, model, settings)
    start = folder_of(settings.start or "")
    prior = (start and read_manifest(start).calibration) or UNCALIBRATED
    outcomes = calibration.outcomes(split.held_out, setup(model), work / "calibration.journal")
    results = list(before.results)
    for half in (0, 1):  # No question is scored with a confidence that was fitted on it.
        calibration.keep(calibration.fit(outcomes[1 - half :: 2], prior), model)
        asked, out = split.held_out[half::2], work / f"after-{half + 1}"
        results[half::2] = evaluate_all(["autohop"], asked, setup(model), out)[0].results
    calibration.keep(calibration.fit(outcomes, prior), model)
    return Trial(model, before, Run("autohop", results))


def settings_for(start: str, epochs: int, seed: int) -> Settings:
    if not (folder := folder_of(start)) or read_manifest(folder).architecture == "causal":
        raise UsageError(
            f"--from takes built-in or an encoder-decoder made by train, not {start!r}"
        )
    is_plain_cpu = platform.machine() in ("x86_64", "AMD64") and not torch.cuda.is_available()
    return Settings(
        start=start,
        epochs=epochs,
        seed=seed,
        learning_rate=_RATE,
        validation=0,
        precision="int8" if is_plain_cpu else "auto",
    )


def _dialogues(split: Split, collection: Collection) -> list[Dialogue]:
    endings, dialogues = tuple(f"/{path}" for path in split.hidden), []
    with progress.bar("Synthesizing", len(split.taught), "questions") as bar:
        for question in split.taught:
            whole = collection.retriever_for(question)

            def search(query: str, k: int, whole: Retriever = whole) -> list[Passage]:
                hits = retrieve(whole, query, 4 * k)
                return [h for h in hits if not PurePath(h.source).as_posix().endswith(endings)][:k]

            with suppress(Dropped):
                dialogues.append(from_evidence(question, search, _HITS))
            bar.update()
    if not dialogues:
        raise AutohopError(
            "no question's evidence is in the documents, so there is nothing to teach"
        )
    return dialogues
