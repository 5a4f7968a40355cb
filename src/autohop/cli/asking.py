"""`autohop ask` and `autohop search`."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from autohop import defaults
from autohop.cli import options
from autohop.cli.options import Flags, flattened
from autohop.config import Config
from autohop.errors import AutohopError, Stopped, UsageError

if TYPE_CHECKING:
    from autohop.reasoning.follow_up import History
    from autohop.reasoning.trace import Answer
    from autohop.search.index.index import Index
    from autohop.search.index.view import View


@flattened
def ask(
    question: Annotated[
        str | None, Argument(help="What you want to know. Leave it out to keep asking.")
    ] = None,
    paths: Annotated[
        list[Path] | None,
        Argument(help="Folders and files to index and search. [default: the whole index]"),
    ] = None,
    *,
    include: Annotated[
        list[str] | None,
        Option(
            metavar="GLOB",
            help="Read and search only the files that match, such as '*.pdf', this time.",
        ),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        Option(
            metavar="GLOB", help="Leave out the files that match, such as 'drafts/', this time."
        ),
    ] = None,
    trace: Annotated[
        bool, Option("--trace", help="Show every search, hit and note, and not just one live line.")
    ] = False,
    source: options.Source = None,
    config: options.Asking,
    json: options.Json = False,
) -> None:
    """Answer a question from your documents, with the quotations behind the answer."""
    from autohop.cli import display, live
    from autohop.pipeline import assemble
    from autohop.search.index.index import Index
    from autohop.search.retriever import check_question

    may_be_path = sys.stdin.isatty() or os.sep in (question or "")  # A script may ask one word.
    if question and may_be_path and os.path.exists(question):  # noqa: PTH110
        paths, question = [Path(question), *(paths or ())], None
    if question is None and not sys.stdin.isatty():
        raise UsageError("give a QUESTION, or run this in a terminal to keep asking")
    question = None if question is None else check_question(question)
    with Index(config["index"], embedder=config["embedder"]) as index:

        def fresh_view() -> "View":
            only = index.prepare(paths or (), include or (), exclude or ())
            index.check_filled()
            may_embed = bool(paths) or config["embedder"] in (None, index.embedder())
            mode = _ready_mode(index, config, may_embed)
            return index.view(mode=mode, within=paths or None, source=source or None).narrowed(only)

        view, pipeline = fresh_view(), assemble(config)

        def answer(asked: str, history: "History") -> "Answer":
            with _cancel_on_interrupt() as cancel:
                result = (live.follow if trace else live.follow_briefly)(
                    pipeline.stream(check_question(asked), view, history, cancel, _tell_retry)
                )
            if json:
                display.print_json(result.to_dict())
            elif not result.error:
                display.print_answer(result)
            if result.error:
                raise AutohopError(result.error)
            if result.answer is None and (include or exclude):
                logging.getLogger("autohop").warning(
                    "only the files that --include and --exclude allow were searched"
                )
            return result

        def answer_afresh(asked: str, history: "History") -> "Answer":
            """Answer from the documents as they are now, since they may have been edited."""
            nonlocal view
            view = fresh_view()
            return answer(asked, history)

        if question is None:
            from autohop.cli.conversation import converse

            converse(answer_afresh)
        elif answer(question, ()).stop_reason in ("unparsable", "cancelled"):
            raise Exit(1)


@flattened
def search(
    query: Annotated[str, Argument(help="What to look for.")],
    config: Annotated[Config, Flags("index", "search", "top_k", top_k=5)],
    source: options.Source = None,
    json: options.Json = False,
) -> None:
    """Show what the retriever returns for a query."""
    from autohop.cli import display
    from autohop.search.index.index import Index

    with Index(config["index"]) as opened:
        hits = opened.search(query, config["top_k"], mode=config["search"], source=source or None)
    if json:
        display.print_json([asdict(hit) for hit in hits])
    else:
        display.print_hits(query, hits)


def _ready_mode(index: "Index", config: Config, may_embed: bool) -> defaults.SearchMode:
    """Embed what is new, unless that would be a long wait and keywords can stand in."""
    from autohop.runtime.waiting import Watch

    wanted = config["search"]
    waiting = 0 if wanted == "keyword" else index.count_unembedded()
    if wanted == "hybrid" and waiting > defaults.WORTH_WAITING_FOR:
        logging.getLogger("autohop").warning(
            "answering by keywords alone, since %d passages have no vector yet; "
            "`autohop index` adds them",
            waiting,
        )
        return "keyword"
    if may_embed and wanted != "keyword":
        try:
            with Watch(config["deadline"]).applied():
                index.embed()
        except Stopped as stop:
            raise AutohopError("the deadline passed while waiting for the embedder") from stop
    return wanted


def _tell_retry(cause: str, seconds: float) -> None:
    logging.getLogger("autohop").warning("%s; trying again in %.1f s", cause, seconds)


@contextmanager
def _cancel_on_interrupt() -> Iterator[threading.Event]:
    """An event that the first Ctrl-C sets, to end the question. The second ends the program."""
    cancel = threading.Event()

    def interrupted(*_: object) -> None:
        cancel.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    before = signal.signal(signal.SIGINT, interrupted)
    try:
        yield cancel
    finally:
        signal.signal(signal.SIGINT, before)
