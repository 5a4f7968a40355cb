"""`autohop ask` and `autohop search`."""

import logging
import signal
import threading
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from autohop import defaults
from autohop.cli import options
from autohop.cli.groups import Answering, Indexing, flattened
from autohop.errors import AutohopError

if TYPE_CHECKING:
    from autohop.search.index import Index


@flattened
def ask(
    question: Annotated[str, Argument(help="What you want to know.")],
    paths: Annotated[
        list[Path] | None,
        Argument(help="Folders and files to index and search. [default: the whole index]"),
    ] = None,
    *,
    indexing: Indexing,
    source: options.Source = None,
    answering: Answering,
    json: options.Json = False,
) -> None:
    """Answer a question from your documents, showing each step."""
    from autohop.api import stream
    from autohop.cli import display
    from autohop.search.retriever import check_question

    check_question(question)
    with indexing.updated(paths or [], answering.embedder) as index:
        index.check_filled()
        mode = _ready_mode(index, answering.search, may_embed=bool(paths))
        view = index.view(mode=mode, within=paths or (), source=source or ())
        arguments = answering.arguments()
        arguments |= {"model": answering.load(answering.model), "cancel": _cancel_on_interrupt()}
        events = stream(question, view, **arguments)
        answer = display.follow(events)
    if json:
        display.print_json(answer.to_dict())
    elif not answer.error:
        display.print_answer(answer)
    if answer.error:
        raise AutohopError(answer.error)
    if answer.stop_reason in ("unparsable", "cancelled"):
        raise Exit(1)


def search(
    query: Annotated[str, Argument(help="What to look for.")],
    index: options.IndexDir = defaults.INDEX,
    source: options.Source = None,
    search: options.Search = options.Mode.hybrid,
    top_k: Annotated[int, Option("--top-k", "-k", min=1, max=1000, help="How many hits.")] = 5,
    json: options.Json = False,
) -> None:
    """Show what the retriever returns for a query."""
    from autohop.cli import display
    from autohop.search.index import Index

    with Index(index) as opened:
        hits = opened.search(query, top_k, mode=search.value, source=source or ())
    if json:
        display.print_json([asdict(hit) for hit in hits])
    else:
        display.print_hits(hits)


def _ready_mode(index: "Index", wanted: options.Mode, may_embed: bool) -> defaults.SearchMode:
    """Embed what is new, unless that would be a long wait and keywords can stand in."""
    waiting = 0 if wanted == "keyword" else index.count_unembedded()
    if wanted == "hybrid" and waiting > defaults.WORTH_WAITING_FOR:
        logging.getLogger("autohop").warning(
            "answering by keywords alone, since %d passages have no vector yet; "
            "`autohop index` adds them",
            waiting,
        )
        return "keyword"
    if may_embed and wanted != "keyword":
        index.embed()
    return wanted.value


def _cancel_on_interrupt() -> threading.Event:
    """The first Ctrl-C ends the question with the evidence so far. The second ends the program."""
    cancel = threading.Event()

    def interrupted(*_: object) -> None:
        cancel.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, interrupted)
    return cancel
