"""Planning calls, with checks for the mistakes that a small planner makes."""

from typing import Literal

from autohop.grounding.answers import is_derived, is_verdict
from autohop.grounding.checker import citations_of
from autohop.grounding.names import names, strange_names
from autohop.models.meter import Meter
from autohop.models.model import Message, Request
from autohop.reasoning.actions import Compare, Conclude, GiveUp, Operator, Search
from autohop.reasoning.comparing import chain_ends, direction
from autohop.reasoning.dialect import Fault, Stage
from autohop.reasoning.dialects.built_in.plans import Plan, parse_plan
from autohop.reasoning.dialects.plan_read_1 import prompts
from autohop.reasoning.trace import Trace
from autohop.text import words

_PLAN_TOKENS = 96
Verb = Literal["search", "answer"] | Operator
"""How a plan can be made to begin."""


def plan(
    trace: Trace, model: Meter, stage: Stage, fault: Fault | None
) -> tuple[Plan | None, float]:
    """What to do next, and how likely the model thought its first choice."""
    # Greedy decoding would only repeat a fault, so each one has its own way out.
    start_over = GiveUp() if trace.has_asked(trace.question, "search") else Search(trace.question)
    if stage == "guess":
        return _call(trace, model, "answer")[0], 0
    if fault in ("repeated", "unsupported"):
        return start_over, 0
    repair: Verb | None = ("answer" if trace.notes() else "search") if fault else None
    choice, probability = _call(trace, model, repair)

    if isinstance(choice, Conclude) and (verb := _comparing_verb(choice.text, trace)):
        choice = _call(trace, model, verb)[0] or choice
    if stage == "search" and _is_too_early(choice, trace):
        further, _ = _call(trace, model, "search")
        if isinstance(further, Search) and not trace.has_asked(further.query, "search"):
            choice = further
    if isinstance(choice, Search) and strange_names(choice.query, trace.known()):
        return start_over, 0
    return choice, probability


def _call(trace: Trace, model: Meter, verb: Verb | None) -> tuple[Plan | None, float]:
    prompt = Message("user", prompts.plan_prompt(trace))
    opening = f"{verb.capitalize()}:" if verb else ""
    reply = model.complete(Request((prompt,), _PLAN_TOKENS, prefix=opening))
    return parse_plan(reply.text), reply.probability or 1


def _comparing_verb(answer: str, trace: Trace) -> Verb | None:
    """How the plan should have begun, if the planner made a comparison in its head."""
    if len(trace.notes()) < 2 or not is_derived(answer, trace.question):
        return None
    if is_verdict(answer):
        return "same" if "same" in words(trace.question) else None
    return "lowest" if direction(trace.question, [answer], []) else None


def _is_too_early(choice: Plan | None, trace: Trace) -> bool:
    """Whether the plan concludes while something that the question names is still unseen."""
    if isinstance(choice, Compare):
        return chain_ends(choice.options, trace) is None
    if not isinstance(choice, Conclude):
        return False
    quoted = {citation.passage_id for citation in citations_of(trace.notes())}
    texts = [f"{p.caption} {p.text}" for p in trace.passages() if p.id in quoted]
    seen = set(words(" ".join([*texts, *(step.query or "" for step in trace.steps)])))
    return any(seen.isdisjoint(name) for name in names(trace.question))
