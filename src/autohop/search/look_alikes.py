"""Keep the newest of several documents that look alike among the first hits."""

from collections.abc import Sequence
from functools import lru_cache

from autohop.documents.dates import undated
from autohop.documents.passage import Passage
from autohop.search import naming
from autohop.text import words

_SHARED_WORDS = 0.5


def look_alikes(best: Passage, others: Sequence[Passage]) -> list[Passage]:
    """Those from other documents with much the same words as `best`, or its path but for dates."""
    own, series = _wording(best), undated(best.path)
    return [
        each
        for each in others
        if each.path
        and (each.source, each.date) != (best.source, best.date)
        and (undated(each.path) == series or _are_close(own, _wording(each)))
    ]


def with_newest(query: str, ranked: Sequence[Passage]) -> list[Passage]:
    """`ranked` with the newest look-alike of its best passage second, unless a period is named.

    That has to have all the names that the query and the best share, such as a customer's.
    """
    if not ranked or not ranked[0].date or naming.names_period(query):
        return list(ranked)
    best, *rest = ranked
    named = naming.in_name(query, best)
    later = [
        each
        for each in look_alikes(best, [each for each in rest if each.date > best.date])
        if named <= naming.in_name(query, each) | naming.in_text(query, each)
    ]
    newest = max(later, key=lambda each: each.date, default=None)
    return [best, *sorted(rest, key=lambda each: each is not newest)]


def _are_close(one: frozenset[str], other: frozenset[str]) -> bool:
    return len(one & other) >= _SHARED_WORDS * len(one | other)


@lru_cache(maxsize=4096)
def _wording(passage: Passage) -> frozenset[str]:
    return frozenset(filter(str.isalpha, words(f"{passage.heading} {passage.text}")))
