"""`autohop index`, `autohop status` and `autohop remove`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument

from autohop.cli import options
from autohop.cli.options import Flags, flattened
from autohop.config import Config


@dataclass(frozen=True)
class Globs:
    include: options.Include = None
    exclude: options.Exclude = None


@flattened
def index(
    paths: Annotated[
        list[Path] | None,
        Argument(help="Folders, documents or corpus files. [default: all indexed before]"),
    ] = None,
    *,
    config: Annotated[Config, Flags("index", "embedder")],
    globs: Globs,
    ray: options.Ray = None,
    json: options.Json = False,
) -> None:
    """Build or update an index."""
    from autohop.search.index.index import Index

    with Index(config["index"], embedder=config["embedder"], ray=ray) as opened:
        changes = asdict(opened.add(*paths or (), **asdict(globs)))
    if json:
        from autohop.cli import display

        display.print_json(changes)
    else:
        print("Files: " + ", ".join(f"{count} {how}" for how, count in changes.items()) + ".")


@flattened
def status(config: Annotated[Config, Flags("index")], json: options.Json = False) -> None:
    """Show what is indexed, and what was skipped and why."""
    from autohop.cli import display
    from autohop.search.index.index import Index

    with Index(config["index"]) as opened:
        found = opened.status()
    if json:
        display.print_json({"version": 1, **asdict(found)})
    else:
        display.print_status(found)


@flattened
def remove(
    paths: Annotated[list[Path], Argument(help="Sources, as `autohop status` lists them.")],
    config: Annotated[Config, Flags("index")],
    json: options.Json = False,
) -> None:
    """Take sources out of the index. The documents themselves are left alone."""
    from autohop.cli import display
    from autohop.search.index.index import Index

    with Index(config["index"]) as opened:
        count = opened.remove(*paths)
    if json:
        display.print_json({"removed": count})
    else:
        print(f"Files: {count} removed from the index.")
