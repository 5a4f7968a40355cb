"""Progress: a bar in a terminal, and elsewhere a line a minute for the `autohop.progress` logger.

`TQDM_DISABLE=1` turns both off.
"""

import logging
import math
import sys
from typing import Any, NoReturn

from tqdm import tqdm

LOG_SECONDS = 60
_LINE = "{desc}: {n} of {total}{unit} in {elapsed}, {remaining} left{postfix}"
log = logging.getLogger("autohop.progress")


class _Log:
    """A file that logs what a bar would draw in it."""

    def write(self, text: str) -> None:
        if text := text.strip():
            log.info(text)

    def flush(self) -> None:
        """Do nothing, since a logger keeps nothing back."""


def bar(
    description: str, total: int, unit: str, done: int = 0, hidden: bool = False
) -> "tqdm[NoReturn]":
    """A bar that appears only if the work lasts."""
    shown: dict[str, Any] = {"delay": 1, "mininterval": 0.2}
    if not (sys.stderr and sys.stderr.isatty()):
        shown = {"file": _Log(), "bar_format": _LINE, "miniters": 1}
        shown |= {"delay": LOG_SECONDS, "mininterval": LOG_SECONDS}
    shown |= {"delay": math.inf} if hidden else {}
    return tqdm(
        desc=description,
        total=total,
        initial=done,
        unit=f" {unit}",
        leave=False,
        smoothing=0.05,
        **shown,
    )
