"""Where and on how many threads CTranslate2 runs."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

_MOST_THREADS = 8


def cores() -> int:
    """What `OMP_NUM_THREADS` says, or else the cores that this process may use."""
    if (wanted := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        return max(int(wanted), 1)
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_THREADS)


def start(engine: Callable[..., Any], folder: Path, **threads: int) -> Any:
    """Load a converted model, on a GPU if there is one.

    Loading leaves an OpenMP team behind on the thread that did it. Once there are more such
    threads than cores, OpenMP sleeps at every barrier, so a passing thread does the loading.
    """
    device = os.environ.get("AUTOHOP_DEVICE", "auto")
    with ThreadPoolExecutor(1) as loader:
        return loader.submit(engine, str(folder), device=device, **threads).result()
