"""The `autohop` command. Each subcommand imports what it needs only when it runs."""

import io
import logging
import sys
from functools import lru_cache
from typing import Annotated, NoReturn

import typer

from autohop.cli import asking, dialogues, evaluation, indexing, serving, showing, training, tuning
from autohop.cli.settings import read_settings
from autohop.errors import AutohopError, UsageError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(asking.ask)
app.command()(indexing.index)
app.command()(asking.search)
app.command()(showing.show)
app.command()(indexing.status)
app.command()(indexing.remove)
app.command("eval")(evaluation.evaluate)
app.command()(evaluation.report)
app.command()(tuning.questions)
app.command()(tuning.tune)
app.command()(dialogues.synthesize)
app.command()(dialogues.export)
app.command()(training.train)
app.command()(evaluation.calibrate)
app.command()(training.merge)
app.command()(serving.serve)
app.command()(serving.mcp)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"autohop {version('autohop')}")
        raise typer.Exit


@app.callback()
def autohop(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Answers multi-hop questions from your own documents, with checked quotations."""
    context.default_map = {context.invoked_subcommand or "": read_settings()}


class _Warnings(logging.Handler):
    """Tells each note just once, since a server meets the same unreadable file at every look."""

    def __init__(self) -> None:
        super().__init__()
        self._tell_once = lru_cache(10_000)(_tell)

    def emit(self, record: logging.LogRecord) -> None:
        self._tell_once(f"Note: {record.getMessage()}")


def _tell(message: str) -> None:
    from tqdm import tqdm

    from autohop.text import one_line, printable

    tqdm.write(one_line(printable(message)), file=sys.stderr)


def _fail(cause: object, status: int) -> NoReturn:
    _tell(f"Error: {cause}")
    sys.exit(status)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    log = logging.getLogger("autohop")
    log.handlers, log.propagate = [_Warnings()], False  # MCP's SDK gives the root a handler.
    logging.getLogger("autohop.progress").setLevel(logging.INFO)
    try:
        app(prog_name="autohop")
    except AutohopError as error:
        _fail(error, 2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else error, 1)
