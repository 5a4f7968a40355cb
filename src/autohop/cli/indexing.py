"""`autohop index`, `autohop status` and `autohop remove`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

from autohop import defaults
from autohop.cli import options


def index(
    paths: Annotated[
        list[Path] | None,
        Argument(help="Folders, documents or corpus files. [default: all indexed before]"),
    ] = None,
    index: options.IndexDir = defaults.INDEX,
    include: options.Include = None,
    exclude: options.Exclude = None,
    embedder: options.Embedder = None,
    ray: options.Ray = None,
    json: options.Json = False,
) -> None:
    """Build or update an index."""
    from autohop.search.index import Index

    with Index(index, embedder=embedder, ray=ray) as opened:
        changes = asdict(opened.add(*paths or (), include=include, exclude=exclude))
    if json:
        from autohop.cli import display

        display.print_json(changes)
    else:
        print("Files: " + ", ".join(f"{count} {how}" for how, count in changes.items()) + ".")


def status(index: options.IndexDir = defaults.INDEX, json: options.Json = False) -> None:
    """Show what is indexed, and what was skipped and why."""
    from autohop.cli import display
    from autohop.search.index import Index

    with Index(index) as opened:
        found = opened.status()
    if json:
        display.print_json({"version": 1, **asdict(found)})
    else:
        display.print_status(found)


def remove(
    paths: Annotated[list[Path], Argument(help="Sources, as `autohop status` lists them.")],
    index: options.IndexDir = defaults.INDEX,
    json: options.Json = False,
) -> None:
    """Take sources out of the index. The documents themselves are left alone."""
    from autohop.cli import display
    from autohop.search.index import Index

    with Index(index) as opened:
        count = opened.remove(*paths)
    if json:
        display.print_json({"removed": count})
    else:
        print(f"Files: {count} removed from the index.")
