"""How well a query names each passage's document, among documents that look alike."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from autohop.documents.dates import MONTHS, Date, find_dates, quarters
from autohop.documents.passage import Passage
from autohop.text import STOP_WORDS, words

Term = str | Date
IN_TEXT = 0.5
"""What a word counts for if the passage has it, and its document's name doesn't."""
OTHER_PERIOD = 0.5
"""What a dated document loses if it lacks the query's period, and another's name has it."""
_PERIOD = re.compile(r"(19|20)\d\d|q[1-4]")
_IN_FULL = {month[:3].lower(): month.lower() for month in MONTHS}
_IDENTIFIER = re.compile(r"\b[^\W_]+(?:_[^\W_]+)+")


def named(query: str, passages: Sequence[Passage]) -> list[float]:
    """For each passage, how much of the query its document has that few of the others have.

    A word that only one document has counts 1, and one that all have counts nothing. A corpus
    file's rows have no path, and are not told apart so.
    """
    held = [
        {**dict.fromkeys(in_text(query, p), IN_TEXT), **dict.fromkeys(in_name(query, p), 1.0)}
        if p.path
        else {}
        for p in passages
    ]
    pairs = {
        (p.source, p.date, term) for p, own in zip(passages, held, strict=True) for term in own
    }
    having, total = Counter(term for *_, term in pairs), len({(p.source, p.date) for p in passages})
    rarity = {term: math.log(total / n) / math.log(max(total, 2)) for term, n in having.items()}
    periods = {term for p in passages if p.path for term in in_name(query, p) if _is_period(term)}
    return [
        sum(rarity[term] * weight for term, weight in own.items())
        - OTHER_PERIOD * bool(p.date and periods - own.keys())
        for p, own in zip(passages, held, strict=True)
    ]


def in_name(query: str, passage: Passage) -> frozenset[Term]:
    """The query's terms that the document's path, title or date has."""
    return _shared(query, f"{passage.path}\n{passage.title}\n{passage.date}")


def in_text(query: str, passage: Passage) -> frozenset[Term]:
    """The query's terms that the passage or its headings have."""
    return _shared(query, f"{passage.heading}\n{passage.text}")


def names_period(query: str) -> bool:
    """Whether it has a year, a quarter or a month. "May" by itself is taken for the verb."""
    return bool(quarters(query)) or any(each.date != Date(month=5) for each in find_dates(query))


def _is_period(term: Term) -> bool:
    return isinstance(term, Date) or bool(_PERIOD.fullmatch(term))


@lru_cache(maxsize=4096)
def _shared(query: str, text: str) -> frozenset[Term]:
    asked, dates = _terms(query)
    found: set[Term] = {*asked.intersection([*map(stem, words(text)), *identifiers(text)])}
    stated = [each for mention in find_dates(text) for each in mention.readings] if dates else []
    found.update(date for date in dates if any(each.lies_in(date) for each in stated))
    return frozenset(found)


@lru_cache(maxsize=64)
def _terms(query: str) -> tuple[frozenset[str], tuple[Date, ...]]:
    """The query's stems, and its dates, which are terms as a whole and as their years."""
    dates: list[Date] = []
    rest = query
    for mention in reversed(find_dates(query)):
        if mention.readings[0].month and sum(map(bool, mention.readings[0].parts)) > 1:
            dates += mention.readings
            rest = f"{rest[: mention.start]} {mention.date.year or ''} {rest[mention.end :]}"
    stems = {stem(word) for word in [*words(rest), *quarters(query)] if word not in STOP_WORDS}
    return frozenset([*stems, *identifiers(query)]), tuple(dates)


def identifiers(text: str) -> list[str]:
    """The names such as work_mem."""
    return _IDENTIFIER.findall(text.lower())


def stem(word: str) -> str:
    """The start that a word shares with its other forms. A number or a code stays whole."""
    word = _IN_FULL.get(word, word)
    return word.removesuffix("s")[:6] if word.isalpha() else word.lstrip("0") or word
