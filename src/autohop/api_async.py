"""Ask a question from an event loop. The one loop runs on a thread of its own."""

import asyncio
import inspect
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from typing import Any, Unpack, cast

from autohop.api import Options, stream
from autohop.reasoning.events import Event
from autohop.reasoning.trace import Answer
from autohop.runtime import waiting
from autohop.runtime.background import relayed
from autohop.search.retriever import AnyRetriever, Browsable, Hit, Retriever, call

AsyncRetriever = Callable[..., Awaitable[Iterable[Hit]]]


async def stream_async(
    question: str, retriever: AnyRetriever | AsyncRetriever, **options: Unpack[Options]
) -> AsyncGenerator[Event, None]:
    """As `stream`, and the retriever may be async too. Cancelling the task stops the work."""
    is_function = callable(retriever) and not isinstance(retriever, Browsable)
    search: Any = _Awaiting(cast(Retriever, retriever)) if is_function else retriever

    def produce(left: threading.Event) -> Iterator[Event]:
        options["cancel"] = left
        return stream(question, search, **options)

    thread = ThreadPoolExecutor(1)
    try:
        async with aclosing(relayed(produce, thread, options.get("cancel"))) as events:
            async for event in events:
                yield event
    finally:
        thread.shutdown(wait=False)


async def ask_async(
    question: str, retriever: AnyRetriever | AsyncRetriever, **options: Unpack[Options]
) -> Answer:
    """As `ask`, without blocking the event loop."""
    events = [event async for event in stream_async(question, retriever, **options)]
    return cast(Answer, events[-1])


class _Awaiting:
    """Wraps a retriever, and awaits its results on the caller's loop, where its clients live."""

    any_thread = True

    def __init__(self, retriever: Retriever) -> None:
        self._retriever, self._loop = retriever, asyncio.get_running_loop()

    def __call__(self, query: str, k: int) -> Iterable[Hit]:
        if not inspect.isawaitable(hits := call(self._retriever, query, k)):
            return hits
        pending = asyncio.run_coroutine_threadsafe(_awaited(hits), self._loop)
        try:
            return waiting.current().result(pending)
        finally:
            pending.cancel()


async def _awaited(hits: Awaitable[Iterable[Hit]]) -> Iterable[Hit]:
    return await hits
