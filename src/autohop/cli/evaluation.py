"""`autohop eval`."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from autohop import defaults
from autohop.cli import options
from autohop.errors import UsageError


def evaluate(
    questions: Annotated[Path, Argument(help="JSONL with question and golden_answers.")],
    corpus: Annotated[Path, Option(help="The corpus file or folder to search.")],
    method: Annotated[
        list[str] | None, Option(help="autohop or single; may be repeated. [default: autohop]")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write DIR/METHOD.jsonl.")] = None,
    limit: options.Limit = None,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    context_size: options.ContextSize = None,
    dialect: options.DialectName = None,
    search: options.Search = options.Mode.hybrid,
    embedder: options.Embedder = None,
    top_k: options.TopK = defaults.TOP_K,
    max_searches: options.MaxSearches = defaults.MAX_SEARCHES,
    deadline: options.Deadline = None,
    recall: options.Recall = True,
    json: options.Json = False,
) -> None:
    """Score methods on questions with known answers."""
    from autohop.cli import display
    from autohop.evaluation import run
    from autohop.evaluation.methods import METHODS, Setup
    from autohop.evaluation.questions import read_questions
    from autohop.reasoning.loop import Budget
    from autohop.search.index import corpus_index

    methods = dict.fromkeys(method or ["autohop"])
    if unknown := [name for name in methods if name not in METHODS]:
        raise UsageError(f"no method {unknown[0]!r}: choose from {', '.join(METHODS)}")
    asked = read_questions(questions)[:limit]
    if out:
        out.mkdir(parents=True, exist_ok=True)
    retriever = partial(corpus_index(corpus, search.value, embedder).search, mode=search.value)
    budget = Budget(max_searches, top_k, recall)
    setup = Setup(retriever, budget, deadline, model, base_url, context_size, dialect)
    summaries = {name: run.evaluate(name, asked, setup, out) for name in methods}
    if json:
        scores = {name: asdict(summary) for name, summary in summaries.items()}
        display.print_json({"version": 1, "methods": scores})
    else:
        display.print_scores(summaries)
