"""Answers multi-hop questions from your own documents, with checked quotations.

The names in `__all__` are the public interface. They load on first use, to keep start-up quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autohop.api import ask, stream
    from autohop.api_async import ask_async, stream_async
    from autohop.documents.passage import Passage
    from autohop.errors import AutohopError
    from autohop.models.load import load_model
    from autohop.reasoning import events
    from autohop.reasoning.trace import Answer
    from autohop.search.index.index import Index

__all__ = [
    "Answer",
    "AutohopError",
    "Index",
    "Passage",
    "ask",
    "ask_async",
    "events",
    "load_model",
    "stream",
    "stream_async",
]

_HOMES = {
    "Answer": "reasoning.trace",
    "AutohopError": "errors",
    "Index": "search.index.index",
    "Passage": "documents.passage",
    "ask": "api",
    "ask_async": "api_async",
    "load_model": "models.load",
    "stream": "api",
    "stream_async": "api_async",
}


def __getattr__(name: str) -> object:
    if name == "events":
        return import_module("autohop.reasoning.events")
    if name not in _HOMES:
        raise AttributeError(f"module 'autohop' has no attribute {name!r}")
    return getattr(import_module(f"autohop.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
