"""The ways of answering that an evaluation compares."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autohop.errors import ModelError, Stopped
from autohop.models.load import BUILT_IN, load_model
from autohop.models.manifest import read_manifest
from autohop.models.model import Message, Model, Request
from autohop.models.t5 import T5Model
from autohop.reasoning.citations import support
from autohop.reasoning.dialects import dialect_named
from autohop.reasoning.loop import Budget, run
from autohop.reasoning.meter import Meter
from autohop.reasoning.plan_read_format import excerpt
from autohop.reasoning.trace import Answer, Step
from autohop.search.retriever import Retriever, retrieve

SINGLE_TOP_K = 5
_SINGLE_TASK = "Answer the question from the passages, in a few words."


@dataclass
class Setup:
    """What every method shares."""

    retriever: Retriever
    budget: Budget
    deadline: float | None = None
    model_name: str | None = None
    base_url: str | None = None
    context_size: int | None = None
    dialect: str | None = None

    @cached_property
    def model(self) -> Model:
        name = self.model_name or BUILT_IN
        return load_model(name, base_url=self.base_url, context_size=self.context_size)

    @cached_property
    def untuned(self) -> Model:
        """The model without autohop's training."""
        folder = Path(self.model_name or BUILT_IN)
        return T5Model(read_manifest(folder).base) if folder.is_dir() else self.model


def autohop(question: str, setup: Setup) -> Answer:
    dialect = dialect_named(setup.dialect or setup.model.dialect, short=True)
    *_, answer = run(
        question, setup.retriever, Meter(setup.model, setup.deadline), dialect, setup.budget
    )
    assert isinstance(answer, Answer)
    return answer


def single(question: str, setup: Setup) -> Answer:
    """Plain retrieval-augmented generation: one search with the question, and one reading."""
    model = Meter(setup.untuned, setup.deadline)
    passages = tuple(retrieve(setup.retriever, question, SINGLE_TOP_K))
    steps: tuple[Step, ...] = (Step("search", "", question, passages),)
    context = "\n".join(excerpt(question, passage) for passage in passages)
    prompt = f"{_SINGLE_TASK}\n\n{context}\n\nQuestion: {question}\nAnswer:"
    tokens = 32 if isinstance(setup.untuned, T5Model) else model.context_size // 16
    try:
        text = model.complete(Request((Message("user", prompt),), tokens)).text
    except Stopped as stop:
        return Answer(None, False, stop.reason, None, (), steps, model.usage(1))
    except ModelError as error:
        return Answer(None, False, "error", str(error), (), steps, model.usage(1))
    if not text:
        return Answer(None, False, "unparsable", None, (), steps, model.usage(1))
    citations = support(text, passages, question)
    steps = (*steps, Step("answer", ""))
    return Answer(text, bool(citations), "answered", None, citations, steps, model.usage(1))


METHODS: dict[str, Callable[[str, Setup], Answer]] = {"autohop": autohop, "single": single}
