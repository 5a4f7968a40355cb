"""Fits the engine's threads to the cores that other work leaves free.

OpenMP's threads wait for each other hundreds of times in a call. If one has to share its core, all
wait out its turns, and a call takes five times as long. With one thread fewer, none has to share.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import psutil

_WINDOW = 0.3
"""Seconds between looks at the load, which the system counts in hundredths."""
_TOLERATED = 0.25
"""The share of a core that others may take before a thread gives way."""
_beside: set[int] = set()


@contextmanager
def taking_a_core() -> Iterator[None]:
    """Count this thread as taking a core from the engine, inside the block.

    It is for this process's other heavy work, which its CPU time can't tell from the engine's.
    """
    _beside.add(thread := threading.get_ident())
    try:
        yield
    finally:
        _beside.discard(thread)


class _Look(NamedTuple):
    wall: float
    spare: float
    """Seconds for which the cores have been idle or ours."""


def _look() -> _Look:
    each = psutil.cpu_times(percpu=True)
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(len(each))
    # A container may number its cores as the host does, and list only its own.
    own = each if len(usable) >= len(each) else [each[core % len(each)] for core in usable]
    idle = sum(core.idle + getattr(core, "iowait", 0) for core in own)
    return _Look(time.monotonic(), idle + time.process_time())


class ThreadLimiter:
    def __init__(self, most: int, callers: int) -> None:
        """Allow each of the `callers` up to `most` threads."""
        self._most, self._callers = most, callers
        self._last, self._free, self._has_yielded = _look(), float(most * callers), False

    def threads(self) -> int:
        if time.monotonic() - (last := self._last).wall > _WINDOW:
            self._last = now = _look()
            self._free = (now.spare - last.spare) / (now.wall - last.wall)
        free = int(self._free + _TOLERATED) - len(_beside)
        return max(min(free // self._callers, self._most), 1)

    def fit(self) -> None:
        """Set OpenMP's number of threads to what is free.

        Call it on the engine's own thread, since OpenMP keeps a count for each.
        """
        threads = self.threads()
        self._has_yielded |= threads < self._most
        for runtime in runtimes() if self._has_yielded else ():
            runtime.set_num_threads(threads)


@cache
def runtimes() -> list[Any]:
    """The OpenMP runtimes that are loaded.

    Microsoft's is left out: its count is the whole process's, and the engine doesn't use it.
    """
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(prefix=["libgomp", "libiomp"]).lib_controllers)
