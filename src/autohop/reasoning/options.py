"""Find the two options of a comparison, from the sub-questions that were asked about them."""

import re
from itertools import groupby, takewhile

from autohop.reasoning.trace import Trace
from autohop.text import STOP_WORDS, has_phrase, word_spans, words


def options_in(trace: Trace) -> tuple[str, ...]:
    """What two parallel sub-questions differ in, if the question names both."""
    starts = [
        step.query or ""
        for before, step in trace.prefixes()
        if not before.misses()
        and not any(has_phrase(n.text, step.query or "") for n in before.notes())
    ]
    if len(starts) != 2:
        return ()
    split = [re.sub(r"('s\b|\?$)", r" \1", query).split() for query in starts]
    head = _shared(*split)
    tail = _shared(*(parts[::-1] for parts in split))
    options = tuple(
        " ".join(parts[head : len(parts) - tail]).replace(" 's", "'s") for parts in split
    )
    if not all(has_phrase(option, trace.question) for option in options):
        one, other = starts
        options = _own_phrase(one, other, trace.question), _own_phrase(other, one, trace.question)
    return options if all(options) else ()


def _own_phrase(query: str, other: str, question: str) -> str:
    """The longest stretch of the question in words that `query` has and `other` hasn't."""
    own = set(words(query)) - set(words(other)) - STOP_WORDS
    placed = zip(words(question), word_spans(question), strict=True)
    runs = [list(run) for is_own, run in groupby(placed, lambda pair: pair[0] in own) if is_own]
    longest = max(runs, key=len, default=None)
    return question[longest[0][1][0] : longest[-1][1][1]] if longest else ""


def _shared(one: list[str], other: list[str]) -> int:
    """How many words both start with, short of any that belong to a name."""
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))
    common = [word for word, _ in pairs]
    while len(common) > 1 and not common[-1][0].islower() and common[-1] != "'s":
        common.pop()
    return len(common)
