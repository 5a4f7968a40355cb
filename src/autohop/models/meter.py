"""One question's use of a model: its tokens are counted and its deadline is kept."""

import time
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from copy import copy
from dataclasses import replace
from threading import Event
from typing import TypeVar

from autohop.errors import Stopped
from autohop.models.model import Model, Reply, Request

T = TypeVar("T")


def drain(stream: Generator[object, None, T]) -> T:
    """Run a generator for its return value."""
    while True:
        try:
            next(stream)
        except StopIteration as stop:
            result: T = stop.value
            return result


class Meter:
    def __init__(
        self, model: Model, deadline: float | None = None, cancel: Event | None = None
    ) -> None:
        self._cancel = cancel
        self._model = model
        self._deadline = deadline
        self._started = time.monotonic()
        self._replies: list[Reply] = []
        self.count_tokens = model.count_tokens

    @property
    def context_size(self) -> int:
        return self._model.context_size

    @property
    def larger(self) -> "Meter":
        """The model's larger one if it has any, on the same account."""
        if not (larger := getattr(self._model, "larger", None)):
            return self
        meter = copy(self)
        meter._model = larger
        return meter

    def time_left(self) -> float | None:
        """Seconds until the deadline. Raises `Stopped` when the question has to end."""
        if self._cancel and self._cancel.is_set():
            raise Stopped("cancelled")
        if self._deadline is None:
            return None
        if (left := self._started + self._deadline - time.monotonic()) <= 0:
            raise Stopped("deadline")
        return left

    def stream(
        self, request: Request, show: Callable[[str], Iterable[T]]
    ) -> Generator[T, None, Reply]:
        """Yield what `show` makes of each piece of text, then return the reply."""
        with closing(self._model.stream(replace(request, timeout=self.time_left()))) as pieces:
            while True:
                try:
                    piece = next(pieces)
                except StopIteration as stop:
                    reply: Reply = stop.value
                    self._replies.append(reply)
                    return reply
                yield from show(piece)
                self.time_left()

    def complete(self, request: Request) -> Reply:
        return drain(self.stream(request, show=lambda _: ()))

    def spent(self) -> tuple[int, int, float]:
        """Tokens read, tokens written and seconds."""
        read = sum(reply.input_tokens for reply in self._replies)
        written = sum(reply.output_tokens for reply in self._replies)
        return read, written, round(time.monotonic() - self._started, 3)
