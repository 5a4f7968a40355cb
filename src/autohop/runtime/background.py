"""Blocking work on another thread, as an event loop sees it."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Callable, Iterable
from concurrent.futures import Executor
from contextvars import copy_context
from typing import Generic, TypeVar

T = TypeVar("T")


class Listener(threading.Event, Generic[T]):
    """Takes items from any thread to an event loop. It is set once nobody wants them any more."""

    def __init__(self, cancel: threading.Event | None) -> None:
        super().__init__()
        self._loop, self._cancel = asyncio.get_running_loop(), cancel
        self.arrivals: asyncio.Queue[tuple[T] | None] = asyncio.Queue()

    def is_set(self) -> bool:
        return super().is_set() or bool(self._cancel and self._cancel.is_set())

    def send(self, item: T) -> bool:
        """Pass an item on, and return whether anybody was there to take it.

        After a `cancel` they still want the last items.
        """
        if is_there := not super().is_set():
            self._loop.call_soon_threadsafe(self.arrivals.put_nowait, (item,))
        return is_there


async def relayed(
    produce: Callable[[Listener[T]], Iterable[T]],
    threads: Executor,
    cancel: threading.Event | None = None,
) -> AsyncGenerator[T, None]:
    """What `produce` yields or raises. Leaving early stops it, or keeps it from starting."""
    listener = Listener[T](cancel)

    def work() -> None:
        for item in produce(listener):
            if not listener.send(item):
                return

    job = asyncio.get_running_loop().run_in_executor(threads, copy_context().run, work)
    job.add_done_callback(lambda _: listener.arrivals.put_nowait(None))
    try:
        while arrival := await listener.arrivals.get():
            yield arrival[0]
        await job
    finally:
        listener.set()
        job.cancel()
