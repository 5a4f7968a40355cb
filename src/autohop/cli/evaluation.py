"""`autohop eval` and `autohop report`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from autohop import defaults
from autohop.cli import options
from autohop.errors import AutohopError, UsageError

_METHODS = "closed-book, single, fixed, iter-retgen, ircot, flare, autohop, gold"


class Preset(StrEnum):
    paper = "paper"


def evaluate(
    context: Context,
    questions: Annotated[Path, Argument(help="A benchmark's file, or a CSV, TSV or xlsx.")],
    corpus: Annotated[
        Path | None,
        Option(help="The corpus file or folder to search. [default: the questions' own passages]"),
    ] = None,
    retriever: options.RetrieverName = None,
    method: Annotated[
        list[str] | None,
        Option(help=f"{_METHODS} or module:object; may be repeated. [default: autohop]"),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Keep results and a report here, and resume from them."),
    ] = None,
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help="Take the first N, or N at random with --seed.")
    ] = None,
    seed: Annotated[int | None, Option(min=0, help="Seeds the sample and the bootstrap.")] = None,
    preset: Annotated[Preset | None, Option(help="The paper's search settings.")] = None,
    name: Annotated[str | None, Option(help="What the set is called. [default: its own]")] = None,
    rounds: Annotated[int, Option(min=1, help="Searches for fixed and iter-retgen.")] = 3,
    without_gold: Annotated[
        bool, Option("--without-gold", help="Hide each question's gold passages from the search.")
    ] = False,
    workers: Annotated[
        int | None,
        Option(min=1, max=256, help="Questions at once. [default: one a core; 4 for a server]"),
    ] = None,
    model: options.ModelName = None,
    writer: Annotated[
        str | None,
        Option(metavar="MODEL", help="A chat model that words the answers of autohop and fixed."),
    ] = None,
    base_url: options.BaseUrl = None,
    context_size: options.ContextSize = None,
    dialect: options.DialectName = None,
    system_prompt: options.SystemPrompt = None,
    search: options.Search = options.Mode.hybrid,
    embedder: options.Embedder = None,
    top_k: options.TopK = defaults.TOP_K,
    max_searches: options.MaxSearches = defaults.MAX_SEARCHES,
    deadline: options.Deadline = None,
    recall: options.Recall = True,
    ray: options.Ray = None,
    json: options.Json = False,
) -> None:
    """Score methods on questions with known answers."""
    from autohop.cli import display
    from autohop.documents.files import read_text
    from autohop.evaluation import presets, report, run
    from autohop.evaluation.collection import Collection
    from autohop.evaluation.questions import read_questions
    from autohop.evaluation.scoreboard import Scoreboard
    from autohop.evaluation.setup import Setup, method_named
    from autohop.reasoning.loop import Budget

    methods = {each: method_named(each) for each in method or ["autohop"]}
    known = read_questions(questions)
    asked = run.sample(known, limit, seed)
    if without_gold and not any(question.gold_ids for question in asked):
        raise UsageError(f"--without-gold needs gold passages, and {questions} names none")
    name = name or known[0].benchmark or presets.benchmark_named_in(questions)
    chosen = _overlaid(context, presets.paper(name) if preset else {})
    setup = Setup(
        Collection(
            known, corpus, retriever, chosen["search"], chosen["embedder"], without_gold, ray
        ),
        Budget(chosen["max_searches"], chosen["top_k"], chosen["recall"]),
        rounds,
        deadline,
        model,
        base_url,
        context_size,
        dialect,
        read_text(system_prompt) if system_prompt else None,
        workers,
        writer,
    )
    about = {
        "name": name or questions.name,
        "questions": str(questions),
        "limit": limit,
        "seed": seed,
    }
    runs = run.evaluate_all(list(methods), asked, setup, out, about)
    board = Scoreboard(name or questions.name, runs, seed or 0)
    if json:
        display.print_json({"version": 1, **board.to_dict()})
    else:
        display.print_scores(board)
    if out:
        report.write([board], out / "report.html")


def report(
    folders: Annotated[list[Path], Argument(help="Folders that eval wrote, one for each set.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="Write an HTML report.")] = None,
    questions: Annotated[
        Path | None, Option(help="Take the gold answers from this file, by id.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Score saved results again. No model is needed."""
    from autohop.cli import display
    from autohop.evaluation import report
    from autohop.evaluation.collection import Collection
    from autohop.evaluation.questions import read_questions
    from autohop.evaluation.results import load_folder
    from autohop.evaluation.scoreboard import Scoreboard

    if out and out.suffix.lower() not in (".html", ".htm"):
        raise AutohopError(f"the report is an HTML file, so --out can't be {out}")
    known = read_questions(questions) if questions else []
    keys = {question.id: Collection(known).key(question) for question in known}
    boards = []
    for folder in folders:
        runs = load_folder(folder, keys)
        boards.append(Scoreboard(str(folder), runs, runs[0].circumstances.get("seed") or 0))
    if json:
        display.print_json({"version": 1, "sets": {each.name: each.to_dict() for each in boards}})
    else:
        for board in boards:
            display.print_scores(board)
    if out:
        report.write(boards, out)


def _overlaid(context: Context, preset: dict[str, object]) -> dict[str, Any]:
    """The options' values. A preset beats the settings, and a flag beats the preset."""
    sources = {name: context.get_parameter_source(name) for name in preset}
    flags = {name for name, source in sources.items() if source and source.name == "COMMANDLINE"}
    values = context.params | {name: preset[name] for name in preset.keys() - flags}
    return values | {"search": str(values["search"])}
