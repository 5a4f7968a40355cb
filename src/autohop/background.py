"""Blocking work on another thread, as an event loop sees it."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Callable, Iterable
from concurrent.futures import Executor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")
Producer = Callable[[threading.Event], Iterable[T]]
"""It is given an event that is set once nobody wants its items any more."""


async def relayed(produce: Producer[T], threads: Executor) -> AsyncGenerator[T, None]:
    """What `produce` yields or raises. Leaving early stops it, or keeps it from starting."""
    loop, left = asyncio.get_running_loop(), threading.Event()
    arrivals: asyncio.Queue[tuple[T] | None] = asyncio.Queue()

    def work() -> None:
        for item in produce(left):
            if left.is_set():
                return
            loop.call_soon_threadsafe(arrivals.put_nowait, (item,))

    job = loop.run_in_executor(threads, copy_context().run, work)
    job.add_done_callback(lambda _: arrivals.put_nowait(None))
    try:
        while arrival := await arrivals.get():
            yield arrival[0]
        await job
    finally:
        left.set()
        job.cancel()
