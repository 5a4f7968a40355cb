"""Run a function on a Ray cluster. Needs the `ray` extra.

Workers only compute. The caller stores each result once, so a task that Ray runs again after a
worker's death can neither lose a record nor double one.
"""

import logging
import os
import socket
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from autohop.errors import AutohopError, needs_extra
from autohop.text import one_line

with needs_extra("ray"):
    import ray

T = TypeVar("T")
R = TypeVar("R")
_RETRIES = 10
_TASKS_A_CORE = 2
_prepared: dict[str, Callable[[Any], Any]] = {}
_connecting = threading.Lock()


class Cluster:
    def __init__(self, address: str) -> None:
        with _connecting:
            if not ray.is_initialized():
                try:
                    _knock(address)
                    ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
                except (OSError, RuntimeError, ValueError) as error:
                    cause = one_line(str(error))
                    raise AutohopError(f"can't reach Ray at {address}: {cause}") from error

    @property
    def width(self) -> int:
        """How many calls at once keep it busy."""
        return _TASKS_A_CORE * max(int(ray.cluster_resources().get("CPU", 0)), 1)

    def remote(self, prepare: Callable[[], Callable[[T], R]]) -> Callable[[T], R]:
        """A stand-in for `prepare()`, which each worker calls once, to load its models."""
        job = uuid.uuid4().hex, Path.cwd(), [ray.put(prepare)]
        task = ray.remote(max_retries=_RETRIES)(_work)

        def call(item: T) -> R:
            try:
                result: R = ray.get(task.remote(*job, item))
            except ray.exceptions.RayTaskError as error:
                raise error.cause from None
            except ray.exceptions.RayError as error:
                raise AutohopError(f"the Ray cluster failed: {one_line(str(error))}") from error
            return result

        return call


def _knock(address: str) -> None:
    """Fail quickly if the address's port is closed, since Ray would try it for many minutes."""
    place = urlsplit(address if "://" in address else f"//{address}")
    if place.port:
        socket.create_connection((place.hostname, place.port), timeout=10).close()


def _work(job: str, folder: Path, prepare: list[Any], item: object) -> Any:
    """Do one item of a job on a worker, which prepares once for each job.

    `prepare` comes in a list, which keeps Ray from fetching it for every task.
    """
    if job not in _prepared:
        _prepared.clear()
        with suppress(OSError):  # Relative paths then mean what they did to the caller.
            os.chdir(folder)
        _prepared[job] = ray.get(prepare[0])()
    return _prepared[job](item)
