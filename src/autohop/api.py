"""Ask a question from Python."""

import threading
from collections import deque
from collections.abc import Iterator
from typing import Unpack, cast

from autohop.config import Answering
from autohop.pipeline import assemble
from autohop.reasoning.events import Event
from autohop.reasoning.follow_up import Earlier
from autohop.reasoning.trace import Answer
from autohop.search.retriever import AnyRetriever, as_function, check_question


class Options(Answering, total=False):
    cancel: threading.Event | None
    history: Earlier


def stream(question: str, retriever: AnyRetriever, **options: Unpack[Options]) -> Iterator[Event]:
    """The events of answering `question`, ending with the `Answer`.

    `retriever` is an `Index` or your own `search(query, k)`. `deadline` is in seconds, and
    `recall` allows answers from the model's own knowledge. A `writer` is a chat model that words
    the answer. With `history`, the question is taken as a follow-up, whatever the model.
    """
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    question, search = check_question(question), as_function(retriever)
    history, cancel = options.pop("history", ()), options.pop("cancel", None)
    return assemble(options).stream(question, search, history, cancel)


def ask(question: str, retriever: AnyRetriever, **options: Unpack[Options]) -> Answer:
    """The `Answer` to `question`. Takes the same options as `stream`."""
    return cast(Answer, deque(stream(question, retriever, **options), maxlen=1)[0])
