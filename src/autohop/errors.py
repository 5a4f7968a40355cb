"""The errors that autohop raises. Each message is one line that names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal


class AutohopError(Exception):
    """The work could not be done."""


class UsageError(AutohopError):
    """An argument or a setting is wrong."""


class Unreadable(AutohopError):
    """The fault lies with one file, and not with the index or the machine."""


class StoreError(AutohopError):
    """The index's file or cluster failed."""


class DiskError(StoreError):
    """The disk is full, or failed."""


class ModelError(AutohopError):
    """A model could not be loaded or reached, or refused a request."""


class ContextOverflow(ModelError):
    """A server found the prompt too long. The model's `context_size` has been lowered."""


class ToolsRefused(ModelError):
    """The server, or its model, can't call tools. The model's `dialect` has been changed."""


class Stopped(Exception):
    """A question's deadline passed, or its caller cancelled it. The loop turns it into a result."""

    def __init__(self, reason: Literal["deadline", "cancelled"]) -> None:
        self.reason = reason

    def __str__(self) -> str:
        return "the deadline passed" if self.reason == "deadline" else "it was cancelled"


@contextmanager
def needs_extra(name: str) -> Iterator[None]:
    """Turn a failed import into the command that installs the extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise AutohopError(
            f'this needs {error.name}: in autohop\'s checkout, run `pip install ".[{name}]"`'
        ) from error
