"""Where CTranslate2 runs."""

import os
from typing import Any


def engine_options() -> dict[str, Any]:
    """A GPU if there is one, and otherwise the cores that this process may use, up to 8."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = 0 if "OMP_NUM_THREADS" in os.environ else min(cores or 1, 8)
    return {"device": os.environ.get("AUTOHOP_DEVICE", "auto"), "intra_threads": threads}
