"""How a result, a stream of events or a failure goes over HTTP."""

import asyncio
import json
from collections.abc import AsyncIterable, Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, StreamingResponse
from starlette.exceptions import HTTPException

from autohop.errors import (
    AutohopError,
    DiskError,
    ModelError,
    Stopped,
    StoreError,
    Unreadable,
    UsageError,
)
from autohop.reasoning.trace import Answer
from autohop.server.pool import Busy
from autohop.server.served_documents import Missing
from autohop.server.service import Events
from autohop.text import clean

T = TypeVar("T")
EVENT_STREAM = "text/event-stream"
_RETRY_SECONDS = 5
_STATUSES: dict[type[Exception], int] = {
    UsageError: 400,
    Missing: 404,
    Unreadable: 422,
    Busy: 429,
    ModelError: 502,
    DiskError: 507,
    StoreError: 503,
    Stopped: 504,
    AutohopError: 409,
    OSError: 507,
}
FAILURES = (*_STATUSES, HTTPException, RequestValidationError)


@dataclass(frozen=True)
class Cause:
    message: str


@dataclass(frozen=True)
class Failure:
    """An error, on any route, in the shape that OpenAI's clients expect."""

    error: Cause


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": {"message": clean(message)}}, status, headers)


async def failed(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException) and isinstance(error.__cause__, OSError):
        error = error.__cause__  # FastAPI blames the body when there is no room to spool it.
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, dict(error.headers or {}))
    if isinstance(error, RequestValidationError):
        causes = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
        return refusal(422, "; ".join(causes))
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return refusal(
        status, str(error), {"Retry-After": str(_RETRY_SECONDS)} if status == 429 else {}
    )


async def unless_left(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """The result of `work`, which is cancelled if the client goes. The body must have been read."""
    task, leaving = asyncio.create_task(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait((task, leaving), return_when=asyncio.FIRST_COMPLETED)
        if not task.done():
            raise HTTPException(499, "the client has left")
        return task.result()
    finally:
        task.cancel()
        leaving.cancel()


async def last_of(events: Events) -> Answer:
    [answer] = [event async for event in events if isinstance(event, Answer)]
    return answer


def sse(data: object, event: str | None = None) -> str:
    """One server-sent event. Its JSON is ASCII, so no client finds a line's end inside it."""
    return (f"event: {event}\n" if event else "") + f"data: {json.dumps(data)}\n\n"


def streamed(messages: AsyncIterable[str]) -> StreamingResponse:
    """A response that streams the messages.

    A failure ends it with an `error` event, since the status has already gone out.
    """

    async def guarded() -> AsyncIterable[str]:
        try:
            async for message in messages:
                yield message
        except AutohopError as error:
            yield sse({"error": {"message": str(error)}}, "error")

    return StreamingResponse(
        guarded(), headers={"X-Accel-Buffering": "no"}, media_type=EVENT_STREAM
    )
