"""`autohop synthesize` and `autohop export`."""

import threading
from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from autohop.cli import options
from autohop.cli.options import Flags, flattened
from autohop.config import Config
from autohop.documents.jsonl import write_lines
from autohop.errors import AutohopError


@flattened
def synthesize(
    questions: Annotated[Path, Argument(help="Questions with their answers, as eval takes them.")],
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the dialogues.")],
    corpus: Annotated[
        Path | None,
        Option(
            help="The corpus file or folder to search. With nothing to search, the dialogues "
            "teach planning alone."
        ),
    ] = None,
    retriever: options.RetrieverName = None,
    teacher: Annotated[
        str | None,
        Option(
            metavar="MODEL",
            help="A chat model that works out each question's steps. Without one, the questions' "
            "labels have to give them.",
        ),
    ] = None,
    student: Annotated[
        str | None,
        Option(metavar="MODEL", help="Keep only the questions that this trained model gets wrong."),
    ] = None,
    plans: Annotated[
        Path | None, Option(help="A JSON Lines file with the steps for each question's id.")
    ] = None,
    withhold: Annotated[
        float,
        Option(
            min=0,
            max=1,
            help="How often to put in a failed search, so that the model learns to recover.",
        ),
    ] = 0.25,
    keep: Annotated[
        int | None, Option(min=1, metavar="N", help="Stop once there are N dialogues.")
    ] = None,
    workers: Annotated[
        int, Option(min=1, max=256, help="How many questions to work on at once.")
    ] = 4,
    *,
    config: Annotated[
        Config, Flags("base_url", "context_size", "search", "embedder", "top_k", "max_searches")
    ],
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help="Take only the first N questions.")
    ] = None,
    seed: options.Seed = 0,
    ray: options.Ray = None,
) -> None:
    """Write training dialogues. The same command resumes a stopped run."""
    from autohop.research.datasets.collection import Collection
    from autohop.research.datasets.questions import read_questions
    from autohop.research.synthesis.job import Job, synthesize_all
    from autohop.research.synthesis.plans import with_plans
    from autohop.runtime.parallel import spread

    _check_not_among(out, [questions, corpus, plans])
    known = read_questions(questions)
    asked = (with_plans(known, plans) if plans else known)[:limit]
    collection = Collection(known, corpus, retriever, config["search"], config["embedder"], ray=ray)
    searched = collection if corpus or retriever or teacher or student or known[0].corpus else None
    if ray and searched:
        searched = searched.for_workers()
    job = Job(searched, config | {"model": teacher}, withhold, seed, student)
    cancel = threading.Event()
    make, workers = spread(partial(job.maker, None if ray else cancel), workers, ray)
    journal = out.with_name(f"{out.name}.journal")
    try:
        made = synthesize_all(make, asked, job.settings, journal, workers, keep)
    finally:
        cancel.set()
    if not teacher and not student:  # Such dialogues are quickly made again.
        journal.unlink()
    if not made.kept:
        raise AutohopError(f"no question gave a dialogue{made.reasons()}")
    write_lines(made.kept, out)
    tried = len(made.kept) + made.dropped.total()
    share = f"{len(made.kept) / tried:.0%} of {tried} questions"
    print(f"Wrote {len(made.kept)} dialogues to {out}, from {share}{made.reasons()}")


def export(
    dialogues: Annotated[list[Path], Argument(help="Files that synthesize wrote.")],
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the chats.")],
) -> None:
    """Write dialogues as `messages` JSONL, for other trainers."""
    from autohop.research.datasets.dialogues import read_dialogues
    from autohop.research.training.chat_examples import chat_of

    _check_not_among(out, dialogues)
    rendered = [chat_of(each) for path in dialogues for each in read_dialogues(path)]
    records = [{"messages": list(map(asdict, chat))} for chat in rendered if chat]
    unfit = (
        f"; left out {rendered.count(None)} whose notes have no quotation"
        if None in rendered
        else ""
    )
    if not records:
        raise AutohopError(f"no dialogue gave a chat{unfit}")
    write_lines(records, out)
    print(f"Wrote {len(records)} chats to {out}{unfit}")


def _check_not_among(out: Path, inputs: Iterable[Path | None]) -> None:
    if out.resolve() in {path.resolve() for path in inputs if path}:
        raise AutohopError(f"--out would overwrite {out}, which is an input")
