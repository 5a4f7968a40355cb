"""`autohop ask` with no question: one question after another, with the models loaded once."""

import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from autohop.errors import AutohopError
from autohop.reasoning.follow_up import History
from autohop.reasoning.trace import Answer
from autohop.text import one_line, printable

_GREETING = "Ask a question, or follow up on the last one. /new starts afresh, and /quit ends."


def converse(answer: Callable[[str, History], Answer], keeps_context: bool) -> None:
    """Unless the model `keeps_context`, a question is remembered as it was searched for."""
    with suppress(ImportError):  # Windows' console edits and recalls lines by itself.
        import_module("readline")
    _tell(_GREETING)
    history: list[tuple[str, str]] = []
    while (typed := _typed()) not in ("/quit", "quit", "exit"):
        if typed == "/new":
            history.clear()
        elif typed in ("/help", "help", "?"):
            _tell(_GREETING)
        elif typed:
            try:
                result = answer(typed, tuple(history))
            except AutohopError as error:
                _tell(f"Error: {error}")
            except KeyboardInterrupt:
                _tell("Stopped.")
            else:
                searched = None if keeps_context or not result.steps else result.steps[0].query
                history.append((searched or typed, result.answer or ""))


def _typed() -> str:
    """Ctrl-C drops the line, and Ctrl-D ends."""
    _tell("")
    try:
        if sys.stdout.isatty():
            return input("> ").strip()
        print("> ", end="", file=sys.stderr, flush=True)
        return input().strip()
    except KeyboardInterrupt:
        return ""
    except EOFError:
        _tell("")
        return "/quit"


def _tell(message: str) -> None:
    print(one_line(printable(message)), file=sys.stderr)
