"""The routes that answer and search."""

from collections.abc import AsyncIterator
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from autohop.documents.passage import Passage
from autohop.reasoning import wording
from autohop.reasoning.trace import Answer
from autohop.server.parameters import Caller
from autohop.server.rendering import rendered
from autohop.server.replies import EVENT_STREAM, last_of, sse, streamed, unless_left
from autohop.server.schemas import AskRequest, Query
from autohop.server.service import Happening, Service


@dataclass(frozen=True, kw_only=True)
class Result(Answer):
    """What `autohop ask --json` prints, and the same as Markdown. Prose is `rendered` too."""

    version: int
    markdown: str
    rendered: list[Any] | None


@dataclass(frozen=True)
class Health:
    """The server's state.

    `questions` counts those running or waiting. While it is `reading`, some files aren't indexed
    yet.
    """

    status: str
    version: str
    questions: int
    reading: bool


def asking(service: Service) -> APIRouter:
    router, release = APIRouter(tags=["Asking"]), version("autohop")

    @router.post("/ask", response_model=Result, responses={200: {"content": {EVENT_STREAM: {}}}})
    async def ask(key: Caller, question: AskRequest, request: Request) -> Response:
        """Answer a question. With `stream`, the events are `started`, `reasoning`, `searching`,
        `found`, `noted`, `recalled`, `corrected` and `retrying`, and last `answer` or `error`."""
        steps = service.ask(key, question)
        if not question.stream and request.headers.get("accept") != EVENT_STREAM:
            return JSONResponse(_fields(await unless_left(request, last_of(steps))))
        started = await unless_left(request, anext(steps))

        async def messages() -> AsyncIterator[str]:
            yield sse(_fields(started), "started")
            async for event in steps:
                yield sse(_fields(event), type(event).__name__.lower())

        return streamed(messages())

    @router.post("/search")
    async def search(key: Caller, query: Query, request: Request) -> list[Passage]:
        """The passages that the retriever finds, best first."""
        return await unless_left(request, service.search(key, query))

    @router.get("/health")
    async def health() -> Health:
        """Tell whether the server is up, and whether it is still reading files. Needs no key."""
        load = service.questions.load
        return Health("ok", release, load, service.documents.keeper.is_reading)

    return router


def _fields(event: Happening) -> dict[str, Any]:
    if isinstance(event, Answer):
        tree = rendered(event.answer) if event.answer and event.form == "prose" else None
        return event.to_dict() | {"markdown": wording.markdown(event), "rendered": tree}
    return asdict(event)
