"""Proper names: the words of a sentence that can't be paraphrased."""

import calendar
import re

from autohop.documents.passage import Passage
from autohop.text import STOP_WORDS, word_spans, words

_CALENDAR = " ".join(calendar.month_name)
"""A document may give a month by its number."""


def names(text: str, *, from_start: bool = False) -> list[list[str]]:
    """Runs of capitalised words. The first word counts only `from_start`."""
    runs: list[list[str]] = []
    last_end = -1
    for word, (start, end) in zip(words(text), word_spans(text), strict=True):
        if not text[start].isupper() or word in STOP_WORDS or len(word) < 2:
            continue
        if last_end < 0 and not text[:start].strip() and not from_start:
            continue
        if runs and text[last_end:start] in (" ", "-"):
            runs[-1].append(word)
        else:
            runs.append([word])
        last_end = end
    return runs


def is_among(word: str, others: set[str]) -> bool:
    """Whether `others` has the word, give or take a short ending, as in India and Indian."""
    if word in others or len(word) < 4 or not word.isalpha():
        return word in others
    return any(
        len(other) >= 4
        and abs(len(other) - len(word)) <= 2
        and (other.startswith(word) or word.startswith(other))
        for other in others
    )


def strange_names(text: str, known: str) -> list[str]:
    """The names in `text` that `known` doesn't have."""
    vocabulary = set(words(known))
    return [" ".join(n) for n in names(text) if not all(is_among(w, vocabulary) for w in n)]


def invented_names(claim: str, known: str) -> list[str]:
    """The strange names of a written claim, where any sentence or label has a capital."""
    known = f"{known} {_CALENDAR} {' '.join(f'{word}s' for word in words(known))}"
    strange = (
        name for part in re.split(r"[.!?:;|]\s", claim) for name in strange_names(part, known)
    )
    return [name for name in strange if name != "ok"]


def is_about(query: str, passage: Passage) -> bool:
    """Whether the passage mentions something that the query names, if it names anything.

    Small readers answer a question about one firm with the same fact about another.
    """
    present = set(words(f"{passage.caption} {passage.text}"))
    named = names(query)
    return not named or any(
        2 * sum(is_among(word, present) for word in name) > len(name) for name in named
    )
