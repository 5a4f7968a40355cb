"""Asking, searching, listing and reading as tools of the Model Context Protocol."""

from collections.abc import Iterator
from contextlib import aclosing, contextmanager
from dataclasses import dataclass, fields
from importlib.metadata import version
from typing import Annotated, Any, Literal, cast

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field
from starlette.exceptions import HTTPException

from autohop.documents.passage import Passage
from autohop.errors import AutohopError, ModelError, Stopped
from autohop.grounding.checker import Citation
from autohop.reasoning.actions import Form
from autohop.reasoning.events import Searching
from autohop.reasoning.trace import Answer, StopReason
from autohop.server.access import Filters, Globs, Key, Metadata, Paths, Text
from autohop.server.listing import matching
from autohop.server.replies import unless_left
from autohop.server.schemas import AskRequest, Query
from autohop.server.served_documents import Missing
from autohop.server.service import Events, Service

_LISTED = 200
Source = Annotated[Text | Globs, Field(description="Only files that match a glob, such as *.pdf.")]
Within = Annotated[Text | Paths, Field(description="Only these documents and folders, by path.")]


@dataclass(frozen=True)
class Brief:
    """A result without its steps, which would fill the calling model's context."""

    answer: str | None
    grounded: bool
    stop_reason: StopReason
    citations: tuple[Citation, ...]
    searches: list[str]
    outcome: Literal["sure", "unsure", "not_found"]
    form: Form | None
    confidence: float | None
    closest: tuple[Passage, ...]
    missing: str | None
    incomplete: tuple[str, ...]


@dataclass(frozen=True)
class Sources:
    """One page of the documents' paths. `total` counts all that match."""

    sources: list[str]
    total: int


def tools(service: Service) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer("autohop", version=version("autohop"), log_level="WARNING")
    harmless = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    documents = service.documents

    @server.tool(annotations=harmless)
    async def ask(
        question: Text,
        context: Context[Any, Any],
        source: Source = None,
        where: Metadata = None,
        within: Within = None,
    ) -> Brief:
        """Answer a question from the user's documents, searching as often as it takes.

        The question has to stand alone. Citations are verbatim quotations. If `outcome` is
        "unsure", `answer` is only a possibility, and if "not_found" it is null. In both cases,
        read the `closest` passages.
        """
        asked = AskRequest(question=question, **_filters(source, where, within))
        work = _brief(service.ask(_key(context), asked), context)
        # Over HTTP, the SDK stops a call for a client that has left only in the newest protocol.
        request = context.request_context.request
        with _named_errors():
            return await (work if request is None else unless_left(request, work))

    @server.tool(annotations=harmless)
    async def search(
        query: Text,
        context: Context[Any, Any],
        top_k: Annotated[int, Field(ge=1, le=100)] = 5,
        source: Source = None,
        where: Metadata = None,
        within: Within = None,
    ) -> list[Passage]:
        """Find passages in the user's documents by keywords and meaning, best first."""
        asked = Query(query=query, top_k=top_k, **_filters(source, where, within))
        with _named_errors():
            return await service.search(_key(context), asked)

    @server.tool(annotations=harmless)
    async def list_documents(
        context: Context[Any, Any],
        match: Annotated[str, Field(description="Words of the name or the folder.")] = "",
        offset: Annotated[int, Field(ge=0)] = 0,
        source: Source = None,
        where: Metadata = None,
        within: Within = None,
    ) -> Sources:
        """List the paths of the user's documents, 200 at a time."""

        def listed() -> Sources:
            visible = documents.visible(_key(context), Filters(**_filters(source, where, within)))
            found = matching(documents.inventory(visible).indexed, match)
            paths = [each.source for each in found if each.passages]
            return Sources(paths[offset : offset + _LISTED], len(paths))

        with _named_errors():
            return await service.look_through_all(listed)

    @server.tool(annotations=harmless)
    async def read(
        document: Annotated[Text, Field(description="A passage's `source`, or a listed path.")],
        context: Context[Any, Any],
        after: Annotated[Text | None, Field(description="A passage's id.")] = None,
        count: Annotated[int, Field(ge=1, le=100)] = 10,
        source: Source = None,
        where: Metadata = None,
        within: Within = None,
    ) -> list[Passage]:
        """Read on in a document, from its start or after a passage. It is empty at the end."""

        def following() -> list[Passage]:
            view = documents.view(_key(context), Filters(**_filters(source, where, within)))
            if (passages := view.following(document, after, count)) is None:
                raise Missing("there is no such document or passage")
            return passages

        with _named_errors():
            return await service.look_through_all(following)

    return server


async def _brief(events: Events, context: Context[Any, Any]) -> Brief:
    searches: list[str] = []
    async with aclosing(events):
        async for event in events:
            if isinstance(event, Searching):
                searches.append(event.query)
                await context.report_progress(len(searches), message=event.query)
    assert isinstance(event, Answer)
    if event.error:
        raise ModelError(event.error)
    own = {each.name: getattr(event, each.name, None) for each in fields(Brief)}
    outcome = "sure" if event.grounded else "unsure" if event.answer else "not_found"
    return Brief(**cast(dict[str, Any], own | {"searches": searches, "outcome": outcome}))


def _key(context: Context[Any, Any]) -> Key:
    """The caller's key. Whoever started the process, and speaks over stdio, needs none."""
    request = context.request_context.request
    return Key() if request is None else cast(Key, request.state.key)


def _filters(source: Source, where: Metadata, within: Within) -> dict[str, Any]:
    given = {"source": source, "where": where, "within": within}
    return {name: [own] if isinstance(own, str) else own for name, own in given.items()}


@contextmanager
def _named_errors() -> Iterator[None]:
    try:
        yield
    except (AutohopError, HTTPException, Stopped) as error:
        raise ToolError(str(error)) from error
