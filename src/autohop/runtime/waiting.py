"""Waits that end when their work is cancelled or out of time, whatever they are waiting for."""

import atexit
import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager
from contextvars import ContextVar, copy_context
from queue import SimpleQueue
from typing import TypeVar

from autohop.errors import Stopped

T = TypeVar("T")
R = TypeVar("R")
OnRetry = Callable[[str, float], object]
"""It is told the cause, and the seconds until the next try."""

GLANCE = 0.1
"""Seconds between a wait's looks at its watch."""
_SECONDS_AT_EXIT = 2
_THREAD = "autohop-watched"
_applied: ContextVar["Watch | None"] = ContextVar("watch", default=None)


class Watch:
    """One piece of work's `cancel` and `deadline`, which is in seconds from now."""

    def __init__(
        self,
        deadline: float | None = None,
        cancel: threading.Event | None = None,
        on_retry: OnRetry | None = None,
    ) -> None:
        self.started, self.on_retry = time.monotonic(), on_retry
        self._deadline, self._cancel = deadline, cancel

    def time_left(self) -> float | None:
        """Seconds until the deadline. Raises `Stopped` when the work has to end."""
        if self._cancel and self._cancel.is_set():
            raise Stopped("cancelled")
        if self._deadline is None:
            return None
        if (left := self.started + self._deadline - time.monotonic()) <= 0:
            raise Stopped("deadline")
        return left

    def sleep(self, seconds: float) -> None:
        while self._cancel and seconds > GLANCE:
            self.time_left()
            time.sleep(GLANCE)
            seconds -= GLANCE
        time.sleep(seconds)

    def result(self, future: Future[T]) -> T:
        while not wait([future], GLANCE).done:
            self.time_left()
        return future.result()

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Make this the `current` watch inside the block.

        Requests to model servers then hang up when it stops.
        """
        token = _applied.set(self)
        try:
            yield
        finally:
            _applied.reset(token)

    def call(self, work: Callable[[], R]) -> R:
        def once() -> Generator[R, None, None]:
            yield work()

        [result] = self.relay(once())
        return result

    def relay(self, steps: Generator[T, None, R]) -> Generator[T, None, R]:
        """The same steps, each taken on another thread, which is left behind if it is too slow."""
        if _applied.get() is self or (self._cancel is None and self._deadline is None):
            return (yield from steps)
        wanted: SimpleQueue[Future[T] | None] = SimpleQueue()

        def work() -> None:
            with self.applied(), closing(steps):
                while step := wanted.get():
                    try:
                        step.set_result(next(steps))
                    except BaseException as error:
                        step.set_exception(error)

        threading.Thread(target=copy_context().run, args=[work], name=_THREAD, daemon=True).start()
        try:
            while True:
                wanted.put(step := Future[T]())
                yield self.result(step)
        except StopIteration as end:
            result: R = end.value
            return result
        finally:
            wanted.put(None)


def current() -> Watch:
    return _applied.get() or Watch()


@atexit.register
def _let_threads_finish() -> None:
    """Wait briefly at exit for the threads that were left behind.

    A thread that comes back from a model's engine while Python shuts down would abort it.
    """
    end = time.monotonic() + _SECONDS_AT_EXIT
    for thread in threading.enumerate():
        if thread.name == _THREAD:
            thread.join(max(end - time.monotonic(), 0))
