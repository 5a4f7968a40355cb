"""`autohop show`."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from autohop.errors import AutohopError, UsageError

if TYPE_CHECKING:
    from autohop.documents.passage import Passage
    from autohop.documents.workers import Extraction

_PAGE = re.compile(r"(?:^|, )(?:page|slide) (\d+)$")


def show(
    file: Annotated[Path, Argument(help="The document to show.", exists=True, dir_okay=False)],
    page: Annotated[
        int | None, Option(metavar="N", min=1, help="Show only this page of a PDF, or this slide.")
    ] = None,
) -> None:
    """Print a file's passages and tables as the model sees them, and what wasn't read."""
    from rich.console import Console

    from autohop.cli import display
    from autohop.documents.identity import identified

    say, extraction = partial(display.say, Console()), _read(file)
    passages = identified(extraction.passages, file.name)
    shown = passages if page is None else _on_page(passages, page, file)
    for passage in shown:
        say(f"{passage.caption}  [{passage.location}]", "bold")
        say(re.sub(r"(?m)^(?=.)", "  ", passage.text) + "\n")
    if page and not shown:
        say(f"Nothing was read on page {page}.")
    ids = {passage.id for passage in shown}
    for table in extraction.tables:
        if not ids.isdisjoint(table.passage_ids):
            say(f"Table: {table.caption}  [rows: {len(table.passage_ids)}]", "bold")
            for column in table.columns:
                notes = (column.kind, column.unit, column.doubt)
                say(f"  {column.name} ({', '.join(filter(None, notes))})")
            say("".join(f"  Note: {gap}\n" for gap in table.gaps))
    for gap in extraction.gaps:
        say(f"Not read: {gap}", "yellow")


def _read(file: Path) -> "Extraction":
    """The file as `index` reads it, in a process of its own."""
    from autohop.documents.formats import READERS
    from autohop.documents.workers import read_all

    if file.suffix.lower() not in READERS:
        raise AutohopError(f"{file}: not a format that autohop reads")
    [extraction] = read_all([file.absolute()], 1)
    if extraction.problem and not extraction.gaps:
        raise AutohopError(f"{file}: {extraction.problem}")
    return extraction


def _on_page(passages: Sequence["Passage"], page: int, file: Path) -> list["Passage"]:
    pages = [_PAGE.search(passage.location) for passage in passages]
    if passages and not any(pages):
        raise UsageError(f"{file} is cited by headings, rows or lines: leave out --page")
    return [each for each, on in zip(passages, pages, strict=True) if on and int(on[1]) == page]
