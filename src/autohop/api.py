"""Ask a question from Python."""

import logging
import re
import threading
from collections import deque
from collections.abc import Iterator
from os import PathLike
from typing import TypedDict, Unpack, cast

from autohop import defaults
from autohop.errors import UsageError
from autohop.models.load import load_model
from autohop.models.model import Model
from autohop.reasoning.dialects import dialect_named
from autohop.reasoning.events import Event
from autohop.reasoning.loop import Budget, run
from autohop.reasoning.meter import Meter
from autohop.reasoning.trace import Answer
from autohop.search.retriever import Browsable, Retriever, check_question

log = logging.getLogger("autohop")
_WANTS_PROSE = re.compile(
    r"^(?:please |can you )?(?:why|explain|describe|list|summari[sz]e|outline)\b"
    r"|^how (?:do|does|can|should|to)\b|\b(?:a summary|an overview|a list) of\b|^what are all\b",
    re.IGNORECASE,
)


class _Options(TypedDict, total=False):
    model: Model | str | PathLike[str] | None
    dialect: str | None
    system_prompt: str | None
    max_searches: int
    top_k: int
    recall: bool
    deadline: float | None
    cancel: threading.Event | None


def stream(
    question: str,
    retriever: Retriever,
    *,
    model: Model | str | PathLike[str] | None = None,
    dialect: str | None = None,
    system_prompt: str | None = None,
    max_searches: int = defaults.MAX_SEARCHES,
    top_k: int = defaults.TOP_K,
    recall: bool = False,
    deadline: float | None = None,
    cancel: threading.Event | None = None,
) -> Iterator[Event]:
    """The events of answering `question`, ending with the `Answer`.

    `retriever` is an `Index` or your own `search(query, k)`. `deadline` is in seconds, and
    `recall` allows answers from the model's own knowledge.
    """
    question, budget = check_question(question), Budget(max_searches, top_k, recall)
    if not callable(retriever):
        raise UsageError("the retriever must be an autohop.Index or a function search(query, k)")
    if model is None or isinstance(model, str | PathLike):
        model = load_model(model)
    dialect = dialect or model.dialect
    if dialect == "plan-read" and _WANTS_PROSE.search(question):
        log.warning(
            "this model gives short answers; for explanations, lists and summaries, "
            "choose a chat model such as --model ollama:NAME"
        )
    spoken = dialect_named(dialect, False, system_prompt, isinstance(retriever, Browsable))
    return run(question, retriever, Meter(model, deadline, cancel), spoken, budget)


def ask(question: str, retriever: Retriever, **options: Unpack[_Options]) -> Answer:
    """The `Answer` to `question`. Takes the same options as `stream`."""
    return cast(Answer, deque(stream(question, retriever, **options), maxlen=1)[0])
