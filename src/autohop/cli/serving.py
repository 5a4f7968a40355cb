"""`autohop serve` and `autohop mcp`."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from autohop.cli.groups import Answering, Indexing, Listening, flattened
from autohop.errors import needs_extra

if TYPE_CHECKING:
    from autohop.server.service import Service

Paths = Annotated[
    list[Path] | None,
    Argument(help="Folders and files to index and answer from. [default: the whole index]"),
]


@flattened
def serve(
    paths: Paths = None, *, listening: Listening, indexing: Indexing, answering: Answering
) -> None:
    """Serve the web page, the HTTP API, OpenAI's chat API and MCP."""
    _listen(_service(paths or [], listening, indexing, answering), listening, mcp_only=False)


@flattened
def mcp(
    context: Context,
    paths: Paths = None,
    http: Annotated[bool, Option("--http", help="Listen on a port, not on stdio.")] = False,
    *,
    listening: Listening,
    indexing: Indexing,
    answering: Answering,
) -> None:
    """Offer `ask` and `search` as tools to an MCP client."""
    starting = _service(paths or [], listening, indexing, answering)
    sources = map(context.get_parameter_source, ("host", "port"))
    if http or any(source and source.name == "COMMANDLINE" for source in sources):
        return _listen(starting, listening, mcp_only=True)
    with needs_extra("serve"):
        from autohop.server.mcp_tools import tools
    with starting as service:
        tools(service).run("stdio")


def _listen(starting: AbstractContextManager["Service"], at: Listening, mcp_only: bool) -> None:
    """The port is taken first, so that a clash shows before any indexing."""
    with needs_extra("serve"):
        from autohop.server import app, listener
        from autohop.server.guard import Policy
    policy = Policy(at.api_key, [at.host, *(at.allow_host or ())], at.allow_origin or ())
    with listener.bound(at.host, at.port, policy) as port, starting as service:
        made = app.create(service, policy, mcp_only)
        print(f"Serving at {listener.url(port)}/{'mcp' * mcp_only}", file=sys.stderr, flush=True)
        listener.run(made, port)


@contextmanager
def _service(
    paths: list[Path], listening: Listening, indexing: Indexing, answering: Answering
) -> Iterator["Service"]:
    from autohop.server.service import Service
    from autohop.server.shelf import Shelf

    arguments = answering.arguments()
    with (
        indexing.updated(paths, answering.embedder) as index,
        closing(Shelf(index, paths, answering.search.value)) as shelf,
    ):
        model = answering.load(answering.model)
        with closing(Service(shelf, model, arguments, listening.workers, listening.queue)) as made:
            yield made
