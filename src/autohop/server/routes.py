"""autohop's own HTTP API."""

from collections.abc import AsyncIterator
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response, UploadFile
from fastapi import Query as Parameter
from fastapi.responses import JSONResponse

from autohop.documents.passage import Passage
from autohop.reasoning import events, wording
from autohop.reasoning.trace import Answer
from autohop.search.index.catalogue import Entry, Excerpt
from autohop.server.replies import EVENT_STREAM, last_of, sse, streamed, unless_left
from autohop.server.service import AskRequest, Happening, Query, Retrying, Service

_EVENT_NAMES: dict[type, str] = {
    events.Reasoning: "reasoning",
    events.Searching: "searching",
    events.Found: "found",
    events.Noted: "noted",
    events.Recalled: "recalled",
    events.Corrected: "corrected",
    Retrying: "retrying",
    Answer: "answer",
}


@dataclass(frozen=True, kw_only=True)
class Result(Answer):
    """What `autohop ask --json` prints, and the same as Markdown."""

    version: int
    markdown: str


@dataclass(frozen=True)
class Document(Entry):
    uploaded: bool


@dataclass(frozen=True)
class Listing:
    """`total` counts the documents that match. Keywords stand in while any are `unembedded`."""

    documents: list[Document]
    total: int
    passages: int
    unembedded: int


@dataclass(frozen=True)
class Health:
    """`questions` are those running or waiting."""

    status: str
    version: str
    follow_ups: bool
    questions: int


def asking(service: Service) -> APIRouter:
    router, release = APIRouter(tags=["Asking"]), version("autohop")

    @router.post("/ask", response_model=Result, responses={200: {"content": {EVENT_STREAM: {}}}})
    async def ask(question: AskRequest, request: Request) -> Response:
        """Answer a question. With `stream`, the events are `started`, `reasoning`, `searching`,
        `found`, `noted`, `recalled`, `corrected` and `retrying`, and last `answer` or `error`."""
        steps = service.ask(question)
        if not question.stream and request.headers.get("accept") != EVENT_STREAM:
            return JSONResponse(_fields(await unless_left(request, last_of(steps))))
        started = await unless_left(request, anext(steps))

        async def messages() -> AsyncIterator[str]:
            yield sse(_fields(started), "started")
            async for event in steps:
                yield sse(_fields(event), _EVENT_NAMES[type(event)])

        return streamed(messages())

    @router.post("/search")
    async def search(query: Query, request: Request) -> list[Passage]:
        """The passages that the retriever finds, best first."""
        return await unless_left(request, service.search(query))

    @router.get("/health")
    async def health() -> Health:
        """Needs no key."""
        return Health("ok", release, service.pipeline.takes_follow_ups, service.questions.load)

    return router


def managing(service: Service) -> APIRouter:
    router, documents = APIRouter(tags=["Documents"]), service.documents

    def described(entry: Entry) -> Document:
        return Document(**asdict(entry), uploaded=Path(entry.source).parent == documents.uploads)

    @router.get("/documents")
    async def list_documents(
        match: Annotated[str, Parameter(description="Only paths that hold this text.")] = "",
        offset: Annotated[int, Parameter(ge=0)] = 0,
        limit: Annotated[int, Parameter(ge=1, le=10_000)] = 1000,
    ) -> Listing:
        """Uploads first, and then the rest by path."""

        def listing() -> Listing:
            every, uploads = documents.entries(), str(documents.uploads)
            matching = [each for each in every if match.casefold() in each.source.casefold()]
            matching.sort(key=lambda each: not each.source.startswith(uploads))
            page = list(map(described, matching[offset : offset + limit]))
            return Listing(
                page, len(matching), sum(e.passages for e in every), documents.unembedded()
            )

        return await service.look_up(listing)

    @router.post("/documents", status_code=201)
    async def upload(file: UploadFile) -> Document:
        """Store one file beside the index. The reply comes when it can be searched."""
        return described(
            await service.changes.run(documents.upload, file.filename or "", file.file)
        )

    @router.delete("/documents", status_code=204)
    async def remove(source: str) -> None:
        """Take a document out of the index. Only an upload is deleted from the disk."""
        await service.changes.run(documents.remove, source)

    @router.get("/passage")
    async def passage(source: str, id: str) -> Excerpt:
        """A passage in its document, from the text that the index holds."""
        return await service.look_up(lambda: documents.excerpt(source, id))

    return router


def _fields(event: Happening) -> dict[str, Any]:
    if isinstance(event, Answer):
        return event.to_dict() | {"markdown": wording.markdown(event)}
    return asdict(event)
