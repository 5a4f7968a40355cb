"""`autohop serve` and `autohop mcp`."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from autohop import defaults
from autohop.cli import options
from autohop.errors import needs_extra

if TYPE_CHECKING:
    from autohop.server.service import Service

Paths = Annotated[
    list[Path] | None,
    Argument(help="Folders and files to index and answer from. [default: the whole index]"),
]
Host = Annotated[str, Option(help="The address to listen on. Beyond loopback it needs a key.")]
Port = Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")]
ApiKey = Annotated[
    str | None,
    Option(envvar="AUTOHOP_SERVER_KEY", metavar="KEY", help="What clients have to send."),
]
AllowHost = Annotated[
    list[str] | None, Option(metavar="NAME", help="Another name by which clients reach it.")
]
AllowOrigin = Annotated[
    list[str] | None, Option(metavar="URL", help="Another site whose pages may call it.")
]
Workers = Annotated[int, Option(min=1, max=256, help="Questions at once.")]
Queue = Annotated[int, Option(min=0, help="Questions that may wait. More are refused.")]


def serve(
    context: Context,
    paths: Paths = None,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    api_key: ApiKey = None,
    allow_host: AllowHost = None,
    allow_origin: AllowOrigin = None,
    workers: Workers = 4,
    queue: Queue = 64,
    index: options.IndexDir = defaults.INDEX,
    include: options.Include = None,
    exclude: options.Exclude = None,
    model: options.ModelName = None,
    writer: options.Writer = None,
    base_url: options.BaseUrl = None,
    context_size: options.ContextSize = None,
    dialect: options.DialectName = None,
    system_prompt: options.SystemPrompt = None,
    search: options.Search = options.Mode.hybrid,
    embedder: options.Embedder = None,
    top_k: options.TopK = defaults.TOP_K,
    max_searches: options.MaxSearches = defaults.MAX_SEARCHES,
    deadline: options.Deadline = None,
    recall: options.Recall = False,
) -> None:
    """Serve the web page, the HTTP API, OpenAI's chat API and MCP."""
    _listen(context.params, mcp_only=False)


def mcp(
    context: Context,
    paths: Paths = None,
    http: Annotated[bool, Option("--http", help="Listen on a port, not on stdio.")] = False,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    api_key: ApiKey = None,
    allow_host: AllowHost = None,
    allow_origin: AllowOrigin = None,
    workers: Workers = 4,
    queue: Queue = 64,
    index: options.IndexDir = defaults.INDEX,
    include: options.Include = None,
    exclude: options.Exclude = None,
    model: options.ModelName = None,
    writer: options.Writer = None,
    base_url: options.BaseUrl = None,
    context_size: options.ContextSize = None,
    dialect: options.DialectName = None,
    system_prompt: options.SystemPrompt = None,
    search: options.Search = options.Mode.hybrid,
    embedder: options.Embedder = None,
    top_k: options.TopK = defaults.TOP_K,
    max_searches: options.MaxSearches = defaults.MAX_SEARCHES,
    deadline: options.Deadline = None,
    recall: options.Recall = False,
) -> None:
    """Offer `ask` and `search` as tools to an MCP client."""
    sources = map(context.get_parameter_source, ("host", "port"))
    if http or any(source and source.name == "COMMANDLINE" for source in sources):
        return _listen(context.params, mcp_only=True)
    with needs_extra("serve"):
        from autohop.server.mcp_tools import tools
    with _service(context.params) as service:
        tools(service).run("stdio")


def _listen(flags: Mapping[str, Any], mcp_only: bool) -> None:
    with needs_extra("serve"):
        from autohop.server import app, listener
        from autohop.server.guard import Policy
    policy = Policy(flags["api_key"], [flags["host"], *flags["allow_host"]], flags["allow_origin"])
    with listener.bound(flags["host"], flags["port"], policy) as port, _service(flags) as service:
        made = app.create(service, policy, mcp_only)
        print(f"Serving at {listener.url(port)}/{'mcp' * mcp_only}", file=sys.stderr, flush=True)
        listener.run(made, port)


@contextmanager
def _service(flags: Mapping[str, Any]) -> Iterator["Service"]:
    from autohop.api import Options
    from autohop.documents.files import read_text
    from autohop.models.load import load_model
    from autohop.search.index import Index
    from autohop.server.service import Service
    from autohop.server.shelf import Shelf

    reached = partial(load_model, base_url=flags["base_url"], context_size=flags["context_size"])
    answering = Options(
        writer=reached(flags["writer"]) if flags["writer"] else None,
        dialect=flags["dialect"],
        system_prompt=read_text(Path(flags["system_prompt"])) if flags["system_prompt"] else None,
        top_k=flags["top_k"],
        max_searches=flags["max_searches"],
        deadline=flags["deadline"],
        recall=flags["recall"],
    )
    paths = [Path(path) for path in flags["paths"]]
    with Index(flags["index"], embedder=flags["embedder"]) as index:
        if paths or flags["include"] or flags["exclude"]:
            rules = {name: flags[name] or None for name in ("include", "exclude")}
            index.add(*paths, embed=False, **rules)
        with closing(Shelf(index, paths, flags["search"])) as shelf:
            model = reached(flags["model"])
            with closing(
                Service(shelf, model, answering, flags["workers"], flags["queue"])
            ) as made:
                yield made
