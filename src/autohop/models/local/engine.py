"""Where and on how many threads CTranslate2 runs."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from autohop.errors import ModelError, UsageError
from autohop.text import one_line

_MOST_THREADS = 8
_gpu_failed = False


def cores() -> int:
    """What `OMP_NUM_THREADS` says, or else the cores that this process may use."""
    if (wanted := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        return max(int(wanted), 1)
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_THREADS)


def start(engine: Callable[..., Any], folder: Path, **threads: int) -> Any:
    """Load a converted model, on a GPU if there is one that works.

    Loading leaves an OpenMP team behind on the thread that did it. Once there are more such
    threads than cores, OpenMP sleeps at every barrier, so a passing thread does the loading.
    """
    with ThreadPoolExecutor(1) as loader:
        return loader.submit(_load, partial(engine, str(folder), **threads)).result()


def _load(load: Callable[..., Any]) -> Any:
    from autohop.models.local.ct2 import ctranslate2  # Slow, and many callers want only `cores`.

    global _gpu_failed
    device = os.environ.get("AUTOHOP_DEVICE") or "auto"
    if device not in ("auto", "cpu", "cuda"):
        raise UsageError(f"AUTOHOP_DEVICE is cpu or cuda, not {device!r}")
    may_work = device == "auto" and not _gpu_failed and ctranslate2.get_cuda_device_count()
    if device == "cuda" or may_work:
        try:
            return _tried(load(device="cuda"))
        except (RuntimeError, ValueError) as error:
            cause = f"the GPU can't be used: {one_line(str(error))}"
            if device == "cuda":
                raise ModelError(f"AUTOHOP_DEVICE is cuda, but {cause}") from error
            _gpu_failed = True
            logging.getLogger("autohop").warning("running on the CPU, since %s", cause)
    return load(device="cpu")


def _tried(model: Any) -> Any:
    """The model, after one small call that shows whether it works.

    CTranslate2 looks for cuBLAS only when it first multiplies.
    """
    if hasattr(model, "translate_batch"):
        model.translate_batch([["</s>"] * 2], beam_size=1, max_decoding_length=1)
    else:
        model.forward_batch([[0, 0]])
    return model


def as_array(values: Any) -> Any:
    """A tensor of CTranslate2's, on whatever device, as NumPy's."""
    import numpy as np

    from autohop.models.local.ct2 import ctranslate2

    if values.device != "cpu":
        values = values.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu)
    return np.array(values)
