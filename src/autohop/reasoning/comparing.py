"""The comparing step. A small model says what to compare, and code does the arithmetic."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from autohop.grounding.names import names, strange_names
from autohop.grounding.quantities import has_year, same, sizes_of
from autohop.reasoning.actions import Compare, Operator
from autohop.reasoning.trace import Step, Trace
from autohop.text import find_phrase, has_phrase, words

_LOW = "first earlier earliest sooner soonest lower lowest fewer fewest cheaper cheapest \
smaller smallest shorter shortest lighter lightest nearer nearest closer closest slower slowest"
_HIGH = "last later latest recent recently newer newest higher highest larger largest bigger \
biggest greater greatest longer longest taller tallest heavier heaviest dearer dearest pricier \
priciest further furthest farther wider widest deeper deepest"
_SMALL = "affordable economical inexpensive cheap compact lightweight"
"""More of these is less of what is measured."""
_DEGREES = {"more": "highest", "most": "highest", "less": "lowest", "least": "lowest"}
_ASKS_WHETHER = re.compile(r"(?:is|are|was|were|do|does|did|has|have|will)\b(?!.*\bor\b)", re.I)


def direction(question: str, options: Sequence[str], values: Sequence[str]) -> Operator | None:
    """Which way the question's comparative points, if it has one and they all agree."""
    asked = [word for word in words(question) if not any(word in words(each) for each in options)]
    said, low, high = set(asked), False, False
    for word, following in zip(asked, [*asked[1:], ""], strict=True):
        if word in _DEGREES:
            is_low = (_DEGREES[word] == "lowest") != (following in _SMALL.split())
            low, high = low or is_low, high or not is_low
            said.discard(following)
    low, high = low or bool(said & set(_LOW.split())), high or bool(said & set(_HIGH.split()))
    old, young = bool(said & {"older", "oldest"}), bool(said & {"younger", "youngest"})
    if any(map(has_year, values)):  # The older has the lower date, but the higher age.
        old, young = young, old
    low, high = low or young, high or old
    return None if low == high else "lowest" if low else "highest"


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
    """The winning option, or yes or no. None if the values tie or can't be put in order."""
    if comparison.operator == "same":
        return "yes" if all(same(values[0], value) for value in values[1:]) else "no"
    sizes = sizes_of(values)
    if sizes is None:
        return None
    best = min(sizes) if comparison.operator == "lowest" else max(sizes)
    return comparison.options[sizes.index(best)] if sizes.count(best) == 1 else None


def compared(comparison: Compare, trace: Trace) -> tuple[Compare, list[str], str] | None:
    """The comparison as it was made, the values from the notes, and the answer, if there is one."""
    values = [end.notes[0].text for end in chain_ends(comparison.options, trace) or ()]
    if comparison.operator != "same":
        # The planner sees when to compare far more surely than which way.
        operator = direction(trace.question, comparison.options, values) or comparison.operator
        comparison = replace(comparison, operator=operator)
    if not values or not (winner := compare(comparison, values)):
        return None
    if comparison.operator != "same" and _ASKS_WHETHER.match(trace.question):
        first = min(comparison.options, key=lambda option: _place(option, trace.question))
        winner = "yes" if winner == first else "no"
    return comparison, values, winner


def _place(option: str, question: str) -> int:
    return next((start for start, _ in find_phrase(option, question)), len(question))
