"""Threads for one kind of work, with a limit on how much may wait for them."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from autohop.errors import AutohopError

P = ParamSpec("P")
T = TypeVar("T")


class Busy(AutohopError):
    """The queue is full."""


class BoundedPool(ThreadPoolExecutor):
    def __init__(self, work: str, at_once: int, waiting: int) -> None:
        super().__init__(at_once, work)
        self._refusal = f"the server is busy: it takes {at_once + waiting} {work} at a time"
        self._room, self._counting = at_once + waiting, threading.Lock()
        self.load = 0
        """Jobs that are running or waiting."""

    def submit(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        with self._counting:
            if self.load >= self._room:
                raise Busy(self._refusal)
            self.load += 1
        job = super().submit(work, *args, **kwargs)
        job.add_done_callback(self._leave)
        return job

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.wrap_future(self.submit(work, *args, **kwargs))

    def _leave(self, _: object) -> None:
        with self._counting:
            self.load -= 1
