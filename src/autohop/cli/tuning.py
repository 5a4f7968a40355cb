"""`autohop questions` and `autohop tune`."""

import json
import logging
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from autohop.cli import options
from autohop.cli.options import Flags, flattened
from autohop.config import Config
from autohop.defaults import TUNING_EPOCHS
from autohop.documents.jsonl import write_lines
from autohop.errors import AutohopError, UsageError, needs_extra

Folder = Annotated[Path, Argument(help="The folder with your documents.")]
_TEACHER = Option(metavar="MODEL", help="The chat model that writes the questions.")
Teaching = Annotated[Config, Flags("base_url", "context_size", "search", "embedder")]


@dataclass(frozen=True)
class Writing:
    count: Annotated[
        int, Option(min=1, max=100_000, metavar="N", help="How many questions to write.")
    ] = 200
    workers: Annotated[
        int, Option(min=1, max=256, help="How many requests to send to the teacher at once.")
    ] = 4
    seed: options.Seed = 0


@flattened
def questions(
    folder: Folder,
    teacher: Annotated[str, _TEACHER],
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the questions.")],
    *,
    writing: Writing,
    config: Teaching,
) -> None:
    """Write everyday questions about your documents. The same command resumes a stopped run."""
    _write(folder, out, config | {"model": teacher}, writing)
    print(f"Score them with: autohop eval {out}")


@flattened
def tune(
    folder: Folder,
    teacher: Annotated[str | None, _TEACHER] = None,
    questions: Annotated[
        Path | None,
        Option(metavar="FILE", help="Take the questions from this file, in place of a teacher."),
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write the model to.")] = Path(
        "tuned"
    ),
    start: Annotated[
        str,
        Option(
            "--from",
            metavar="MODEL",
            help="The model to start from: built-in, or a folder made by train.",
        ),
    ] = "built-in",
    hold_out: Annotated[
        float,
        Option(
            min=0.05,
            max=0.5,
            help="The share of the questions to keep out of training, and score on.",
        ),
    ] = 0.3,
    epochs: Annotated[
        int, Option(min=1, help="How many times to go through the questions.")
    ] = TUNING_EPOCHS,
    *,
    writing: Writing,
    config: Teaching,
) -> None:
    """Teach a model your documents, and keep it if it is better. The same command resumes."""
    from autohop.cli import scores
    from autohop.research.datasets.collection import Collection
    from autohop.research.datasets.questions import read_questions

    if bool(teacher) == bool(questions):
        raise UsageError("name a --teacher to write the questions, or else a file of --questions")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise AutohopError(f"{out} is already there: name another --out")
    with needs_extra("train"):
        from autohop.research.evaluation import tuning
    settings = tuning.settings_for(start, epochs, writing.seed)
    work = out.resolve().with_name(f"{out.resolve().name}-work")
    _check_outside(work, folder)
    if not questions:
        _write(folder, questions := work / "questions.jsonl", config | {"model": teacher}, writing)
    known = read_questions(questions)
    split = tuning.by_document(known, hold_out, writing.seed)
    print(
        f"Teaching {len(split.taught)} questions, and scoring {len(split.held_out)} "
        f"on {len(split.hidden)} held-out documents.",
        flush=True,
    )
    collection = Collection(known, folder, None, config["search"], config["embedder"])
    trial = tuning.trial(split, collection, config | {"base_url": None}, work, settings)
    scores.print_trial(trial)
    if sum(trial.gains) > 0:
        shutil.copytree(trial.model, out, dirs_exist_ok=True)
        print(f"It is better, and is kept. Use it with: autohop ask QUESTION --model {out}")
    else:
        print(f"It is no better, so {out} wasn't written. The questions and runs are in {work}.")


def _write(folder: Path, out: Path, config: Config, writing: Writing) -> None:
    from autohop.research.synthesis.from_documents.job import kinds_of, write_questions

    _check_outside(out, folder)
    if out.exists() and not out.with_name(f"{out.name}.journal").exists():
        raise AutohopError(f"{out} is already there: name another --out")
    made = write_questions(folder, out, config, writing.count, writing.seed, writing.workers)
    if not made.kept:
        raise AutohopError(f"no question was kept{made.reasons()}")
    _set_aside(out, made.kept)
    write_lines(made.kept, out)
    tried = len(made.kept) + made.dropped.total()
    share = f"{len(made.kept) / tried:.0%} of {tried} tries"
    print(f"Wrote {len(made.kept)} questions to {out} ({kinds_of(made)}), {share}{made.reasons()}")


def _set_aside(out: Path, records: Sequence[object]) -> None:
    """Move away an earlier file that isn't just the start of this one: it may be edited."""
    earlier = out.read_bytes().splitlines() if out.exists() else []
    if earlier != [json.dumps(r, ensure_ascii=False).encode() for r in records[: len(earlier)]]:
        names = (out.with_name(f"{out.name}.earlier-{number}") for number in count(1))
        moved = out.rename(next(name for name in names if not name.exists()))
        logging.getLogger("autohop").warning("%s had other questions, and is now %s", out, moved)


def _check_outside(out: Path, folder: Path) -> None:
    if not folder.exists():
        raise AutohopError(f"{folder}: no such file or folder")
    if out.resolve().is_relative_to(folder.resolve()):
        raise UsageError(
            f"{out} would lie among the documents, where a search would find the answers: "
            "name an --out elsewhere"
        )
