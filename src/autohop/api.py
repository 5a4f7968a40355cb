"""Ask a question from Python."""

import logging
import re
import threading
from collections import deque
from collections.abc import Iterator
from os import PathLike
from typing import TypedDict, Unpack, cast

from autohop import defaults
from autohop.models.load import load_model
from autohop.models.model import Model
from autohop.reasoning.dialects import dialect_named
from autohop.reasoning.events import Event
from autohop.reasoning.follow_up import History, following
from autohop.reasoning.loop import Budget, run
from autohop.reasoning.meter import Meter
from autohop.reasoning.trace import Answer
from autohop.reasoning.writer import check_writer, written_up
from autohop.search.retriever import AnyRetriever, Browsable, as_function, check_question

log = logging.getLogger("autohop")
_WANTS_PROSE = re.compile(
    r"^(?:please |can you )?(?:why|explain|describe|list|summari[sz]e|outline)\b"
    r"|^how (?:do|does|can|should|to)\b|\b(?:a summary|an overview|a list) of\b|^what are all\b",
    re.IGNORECASE,
)


class Options(TypedDict, total=False):
    model: Model | str | PathLike[str] | None
    dialect: str | None
    system_prompt: str | None
    max_searches: int
    top_k: int
    recall: bool
    deadline: float | None
    cancel: threading.Event | None
    writer: Model | str | None
    history: History


def stream(
    question: str,
    retriever: AnyRetriever,
    *,
    model: Model | str | PathLike[str] | None = None,
    dialect: str | None = None,
    system_prompt: str | None = None,
    max_searches: int = defaults.MAX_SEARCHES,
    top_k: int = defaults.TOP_K,
    recall: bool = False,
    deadline: float | None = None,
    cancel: threading.Event | None = None,
    writer: Model | str | None = None,
    history: History = (),
) -> Iterator[Event]:
    """The events of answering `question`, ending with the `Answer`.

    `retriever` is an `Index` or your own `search(query, k)`. `deadline` is in seconds, and
    `recall` allows answers from the model's own knowledge. A `writer` is a chat model that words
    the answer. A chat model takes the question as a follow-up to `history`.
    """
    question, budget = check_question(question), Budget(max_searches, top_k, recall)
    search, model = as_function(retriever), _loaded(model)
    writer = check_writer(_loaded(writer)) if writer else None
    dialect = dialect or model.dialect
    if dialect in ("plan-read", "short-chat") and not writer and _WANTS_PROSE.search(question):
        log.warning(
            "this model gives short answers; for explanations, lists and summaries, "
            "choose a chat model such as --model ollama:NAME"
        )
    spoken = dialect_named(dialect, False, system_prompt, isinstance(search, Browsable))
    searching, writing = Meter(model, deadline, cancel), writer and Meter(writer, deadline, cancel)

    def answer(question: str) -> Iterator[Event]:
        events = run(question, search, searching, spoken, budget)
        return written_up(events, question, writing, recall) if writing else events

    if history and (writing or dialect == "chat"):
        return following(history, question, writing or searching, answer)
    return answer(question)


def ask(question: str, retriever: AnyRetriever, **options: Unpack[Options]) -> Answer:
    """The `Answer` to `question`. Takes the same options as `stream`."""
    return cast(Answer, deque(stream(question, retriever, **options), maxlen=1)[0])


def _loaded(model: Model | str | PathLike[str] | None) -> Model:
    return load_model(model) if model is None or isinstance(model, str | PathLike) else model
