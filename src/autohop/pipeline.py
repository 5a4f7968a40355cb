"""Options to the parts that answer a question. Every front end gets them here."""

import logging
import re
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from os import PathLike

from autohop.config import Answering, Config, complete
from autohop.errors import UsageError
from autohop.grounding.checker import Checker
from autohop.grounding.judge import ChatChecker
from autohop.grounding.meaning import MeaningChecker
from autohop.grounding.words import WordChecker
from autohop.models.load import load, load_model
from autohop.models.meter import Meter
from autohop.models.model import Model
from autohop.reasoning.controller import Budget
from autohop.reasoning.dialect import Dialect, DialectOptions
from autohop.reasoning.dialects.dialect_registry import check_chat, dialect_named
from autohop.reasoning.events import Event
from autohop.reasoning.follow_up import Earlier, following
from autohop.reasoning.loop import run
from autohop.reasoning.trace import Answer
from autohop.reasoning.writer import Writer
from autohop.runtime import tracing
from autohop.runtime.waiting import OnRetry
from autohop.search.reranker import Reranked, Reranker
from autohop.search.retriever import AnyRetriever, Browsable, Retriever, as_function
from autohop.text import clean

_WANTS_PROSE = re.compile(
    r"^(?:please |can you )?(?:why|explain|describe|list|summari[sz]e|outline)\b"
    r"|^how (?:do|does|can|should|to)\b|\b(?:a summary|an overview|a list) of\b|^what are all\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Pipeline:
    """Serves any number of questions, on any thread. `short` asks for a bare answer."""

    config: Config
    model: Model
    dialect: type[Dialect]
    checker: Checker
    """A chat model's. The others were trained with the word check, and keep it."""
    reranker: Reranker | None
    writer: Model | None
    short: bool
    judge: Model | None = None
    """A chat model that checks answers in the checker's place."""

    def __post_init__(self) -> None:
        _ = self.budget, self.new_dialect()  # Wrong options fail here, and not in mid-question.
        if not 0 <= self.config["min_confidence"] <= 1:
            raise UsageError("min_confidence must be from 0 to 1")

    @property
    def budget(self) -> Budget:
        return Budget(self.config["max_searches"], self.config["top_k"], self.config["recall"])

    @property
    def calls(self) -> tuple[str, ...]:
        """The kinds of call that a trained model was taught."""
        manifest = getattr(self.model, "manifest", None)
        return manifest.calls if manifest else ()

    def retriever(self, given: AnyRetriever) -> Retriever:
        search = as_function(given)
        return Reranked(search, self.reranker) if self.reranker else search

    def new_checker(self, cancel: threading.Event | None, on_retry: OnRetry | None) -> Checker:
        if not self.judge:
            return self.checker
        return ChatChecker(self.new_meter(cancel, on_retry, self.judge))

    def new_dialect(
        self,
        browser: Browsable | None = None,
        cancel: threading.Event | None = None,
        on_retry: OnRetry | None = None,
    ) -> Dialect:
        manifest = getattr(self.model, "manifest", None)
        prompt, bar = self.config["system_prompt"], self.config["min_confidence"]
        calibration = manifest and manifest.calibration
        checker = self.new_checker(cancel, on_retry) if self.dialect.is_chat else WordChecker()
        options = DialectOptions(checker, self.short, prompt, bar, calibration)
        lookups = self.budget.max_searches
        return self.dialect(replace(options, lookups=lookups, calls=self.calls, browser=browser))

    def new_meter(
        self,
        cancel: threading.Event | None,
        on_retry: OnRetry | None = None,
        model: Model | None = None,
    ) -> Meter:
        """A meter of `model`, or else of the one that answers."""
        return Meter(model or self.model, self.config["deadline"], cancel, on_retry)

    def new_writer(
        self, cancel: threading.Event | None, on_retry: OnRetry | None = None
    ) -> Writer | None:
        if not self.writer:
            return None
        meter = self.new_meter(cancel, on_retry, self.writer)
        return Writer(meter, self.new_checker(cancel, on_retry), self.config["recall"], self.short)

    def stream(
        self,
        question: str,
        retriever: AnyRetriever,
        history: Earlier = (),
        cancel: threading.Event | None = None,
        on_retry: OnRetry | None = None,
    ) -> Iterator[Event]:
        """The events of answering. The last is the `Answer`."""
        if self.dialect.is_terse and not self.writer and _WANTS_PROSE.search(question):
            logging.getLogger("autohop").warning(
                "this model gives short answers; for explanations, lists and summaries, "
                "choose a chat model such as --model ollama:NAME"
            )
        search = self.retriever(retriever)
        browses = self.dialect.is_chat or "query" in self.calls
        browser = retriever if isinstance(retriever, Browsable) and browses else None
        model, writer = self.new_meter(cancel, on_retry), self.new_writer(cancel, on_retry)
        # A caller's own code may hold what belongs to its thread, such as a database connection.
        any_thread = getattr(retriever, "any_thread", False)

        def answer(question: str) -> Iterator[Event]:
            dialect = self.new_dialect(browser, cancel, on_retry)
            events = run(question, search, model, dialect, self.budget, browser, any_thread)
            return writer.written_up(events, question) if writer else events

        if not history:
            return _traced(answer(question))
        said = [(clean(asked), clean(answered or "")) for asked, answered in history]
        is_chat, rewriter = bool(writer) or self.dialect.is_chat, writer.model if writer else model
        if not is_chat and "rewrite" not in self.calls:
            rewriter = self.new_meter(cancel, on_retry, load_model())
        return _traced(following(said, question, rewriter, answer, is_chat))


def _traced(events: Iterator[Event]) -> Iterator[Event]:
    with tracing.span("question") as span:
        for event in tracing.under(span, events):
            if isinstance(event, Answer):
                span.set_attribute("autohop.stop_reason", event.stop_reason)
                span.set_attribute("autohop.grounded", event.grounded)
                if event.error:
                    tracing.failed(span)
            yield event


def assemble(
    options: Answering, callers: int = 1, tuned: bool = True, short: bool = False
) -> Pipeline:
    """Load what the options name, for `callers` at once. Unless `tuned`, a base model stands in."""
    config = complete(options)

    def loaded(model: Model | str | PathLike[str] | None, callers: int, tuned: bool) -> Model:
        if model is None or isinstance(model, str | PathLike):
            return load(model, config["base_url"], config["context_size"], callers, tuned)
        return model

    model = loaded(config["model"], callers, tuned)
    writer = check_chat(loaded(config["writer"], 1, True), "writer") if config["writer"] else None
    manifest, name = getattr(model, "manifest", None), config["dialect"] or model.dialect
    version = manifest.dialect_version if manifest and manifest.dialect == name else 1
    dialect = dialect_named(name, config["system_prompt"], version)
    if dialect.is_chat:
        roomy = Budget.filling(model.context_size)
        config["max_searches"] = options.get("max_searches", roomy.max_searches)
        config["top_k"] = options.get("top_k", roomy.top_k)
    else:
        config["top_k"] = options.get("top_k", dialect.top_k)
    reranker = _reranker(config["reranker"] or dialect.reranker or "none")
    checker, judge = _checker(config["checker"], lambda name: loaded(name, 1, True))
    return Pipeline(config, model, dialect, checker, reranker, writer, short, judge)


def _checker(
    named: Model | str | PathLike[str], loaded: Callable[[Model | str | PathLike[str]], Model]
) -> tuple[Checker, Model | None]:
    """The checker, and the judge if a chat model is named."""
    if named in ("meaning", "words"):
        return WordChecker() if named == "words" else MeaningChecker(load_model), None
    try:
        model = loaded(named)
    except UsageError as error:
        raise UsageError(f"the checker is meaning, words or a model: {error}") from error
    manifest = getattr(model, "manifest", None)
    if manifest and manifest.dialect == "plan-read" and manifest.dialect_version > 1:
        return MeaningChecker(lambda: model), None
    return WordChecker(), check_chat(model, "checker")


def _reranker(name: str) -> Reranker | None:
    if name == "none":
        return None
    from autohop.models.local.cross_encoder import cross_encoder

    return cross_encoder(name)
