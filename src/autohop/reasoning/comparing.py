"""The comparing step. A small model says what to compare, and code does the arithmetic."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from autohop.grounding.comparatives import comparatives
from autohop.grounding.names import names, strange_names
from autohop.grounding.quantities import agree, extreme, in_full, measure
from autohop.reasoning.actions import Compare, Operator
from autohop.reasoning.trace import Step, Trace
from autohop.text import find_phrase, has_phrase, words

_ASKS_WHETHER = re.compile(r"(?:is|are|was|were|do|does|did|has|have|will)\b(?!.*\bor\b)", re.I)


def direction(question: str, options: Sequence[str], values: Sequence[str]) -> Operator | None:
    """Which way the question's comparatives point for such values, if that can be told.

    With no values, it says only whether the question has a comparative.
    """
    asked = [word for word in words(question) if not any(word in words(each) for each in options)]
    found = comparatives(asked)
    if not values:
        return "highest" if found else None
    ways = {each.get(measure(values)) for each in found}
    return "highest" if ways == {1} else "lowest" if ways == {-1} else None


def chain_ends(options: Sequence[str], trace: Trace) -> list[Step] | None:
    """For each option, the step that ends the chain of searches that began with it."""
    rest = [step for step in trace.steps if step.notes]
    starts: dict[str, Step] = {}
    for option in sorted(options, key=len, reverse=True):  # "Heat Wave" chooses before "Heat".
        start = max(rest, key=partial(_mentions, option), default=None)
        if start is None or _mentions(option, start) <= 0.5:
            return None
        starts[option] = start
        rest.remove(start)

    def follow(step: Step) -> Step:
        for later in rest:
            note, query = step.notes[0].text, later.query or ""
            if has_phrase(note, query) or (names(query) and not strange_names(query, note)):
                step = later
        return step

    return [follow(starts[option]) for option in options]


def _mentions(option: str, step: Step) -> float:
    """The share of the option's words that the query has, and one more if they are in a row."""
    named, query = set(words(option)), step.query or ""
    return len(named & set(words(query))) / (len(named) or 1) + has_phrase(option, query)


def compare(comparison: Compare, values: Sequence[str]) -> str | None:
    """The winning option, or yes or no. None if the values tie or can't be compared."""
    if comparison.operator == "same":
        verdicts = {agree(values[0], value) for value in values[1:]}
        return "no" if False in verdicts else None if None in verdicts else "yes"
    best = extreme(values, highest=comparison.operator == "highest")
    return None if best is None else comparison.options[best]


def compared(comparison: Compare, trace: Trace) -> tuple[Compare, list[str], str] | None:
    """The comparison as it was made, the values from the notes, and the answer, if there is one."""
    values = [_value(end) for end in chain_ends(comparison.options, trace) or ()]
    if comparison.operator == "same":
        values = [_part_asked(value, trace.question) for value in values]
    elif operator := direction(trace.question, comparison.options, values):
        comparison = replace(comparison, operator=operator)
    else:  # The planner sees when to compare, but which way no better than by chance.
        return None
    if not values or not (winner := compare(comparison, values)):
        return None
    if comparison.operator != "same" and _ASKS_WHETHER.match(trace.question):
        first = min(comparison.options, key=lambda option: _place(option, trace.question))
        winner = "yes" if winner == first else "no"
    return comparison, values, winner


def _place(option: str, question: str) -> int:
    return next((start for start, _ in find_phrase(option, question)), len(question))


def _value(step: Step) -> str:
    """The step's note, with whatever of its amount the reader left in the passages."""
    note = step.notes[0]
    cited = {each.key for each in note.citations}
    captions = [each.caption for each in step.passages if each.key in cited]
    quotes = "\n".join(each.quote for each in note.citations)
    return in_full(note.text, quotes, "\n".join(captions)) if captions else note.text


def _part_asked(value: str, question: str) -> str:
    """Only the year of a date, if the question is whether two fell in the same year."""
    years = re.findall(r"\b\d{4}\b", value) if has_phrase("same year", question) else []
    return years[0] if len(years) == 1 else value
