"""The text that models of version 1 were trained on. It must never change."""

from collections.abc import Sequence

from autohop.documents.passage import Passage
from autohop.reasoning.excerpts import excerpt
from autohop.reasoning.trace import Trace

UNANSWERABLE = "unanswerable"


def plan_prompt(trace: Trace) -> str:
    """The question and the notes, never a passage. A miss drops out once it has been made good."""
    known = [f"{step.query} {step.notes[0].text}." for step in trace.steps if step.notes]
    known += [f"{step.query} unknown." for step in trace.misses()]
    return f"Question: {trace.question} Known: {' '.join(known) or 'nothing.'} Next:"


def read_prompt(query: str, passages: Sequence[Passage], must_answer: bool = False) -> str:
    """The text of a reading call, worded like a task in which Flan-T5 learned to abstain."""
    task = "Read this and answer the question."
    if not must_answer:
        task += f' If the question is unanswerable, say "{UNANSWERABLE}".'
    return " ".join([task, *(excerpt(query, passage) for passage in passages), query])
