"""Fuse keyword and vector scores into one ranking."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import dropwhile
from pathlib import PurePath

from autohop.documents.dates import find_dates, quarters
from autohop.documents.passage import Passage
from autohop.search import naming
from autohop.search.look_alikes import with_newest
from autohop.search.scraps import is_scrap
from autohop.search.stores.store import bigrams
from autohop.text import STOP_WORDS, THAI_AND_KIN, one_line, words

KEYWORD_WEIGHT = 0.3
NAMED_BONUS = 0.2
FILE_BONUS = 1.0
NAMING_WEIGHT = 0.5
_OF_A_COPY = frozenset({"copy", "of", "backup", "backups", "old", "archive", "final", "v"})
_THOUSANDS = re.compile(r"(?<![\w.,])[1-9](?:\d{3,14}|\d{0,2}(?:,\d{3}){1,4})(?![\w]|,\d)")


def query_terms(query: str) -> list[str]:
    """The words and phrases to look for, with the other spellings of numbers and dates."""
    terms = list(dict.fromkeys(re.findall(r"(?:[^\W_]|[\u0300-\u036f])+", bigrams(query.lower()))))
    identifiers = naming.identifiers(query)  # FTS5 takes each for a phrase.
    others = [*identifiers, *map(_respelled, _THOUSANDS.findall(query))]
    others += re.findall(f"[{THAI_AND_KIN}]{{3,}}", query)  # An older OpenSearch index has these.
    dates = (each for mention in find_dates(query) for each in mention.readings if each.month)
    others += [text for each in dates for text in each.spellings()]
    wanted = dict.fromkeys([*terms, *others, *quarters(query)])
    return [term for term in wanted if term not in STOP_WORDS] or terms


def _respelled(number: str) -> str:
    """12480 for 12,480, and the reverse. As a phrase, that is 12.480 and 12 480 as well."""
    return number.replace(",", "") if "," in number else f"{int(number):,}"


def fuse(
    query: str,
    keyword: Mapping[int, float],
    dense: Mapping[int, float],
    passages: Mapping[int, Passage],
) -> dict[int, float]:
    """A weighted sum of both scores, plus bonuses for what the query names."""
    keyword, dense = _rescale(keyword, floor=0), _rescale(dense, min(dense.values(), default=0))
    asked = f" {' '.join(words(query))} "
    sources = {passage.source for passage in passages.values()}
    named = {source for source in sources if _is_named(PurePath(source).name, asked)}
    return {
        row: KEYWORD_WEIGHT * keyword.get(row, 0)
        + (1 - KEYWORD_WEIGHT) * dense.get(row, 0)
        + NAMED_BONUS * any(_is_named(name, asked) for name in _names(passage))
        + FILE_BONUS * (passage.source in named)
        + NAMING_WEIGHT * own
        for (row, passage), own in zip(
            passages.items(), naming.named(query, [*passages.values()]), strict=True
        )
    }


def best(
    query: str, scores: Mapping[int, float], passages: Mapping[int, Passage], k: int
) -> list[Passage]:
    """The top `k`, ties broken by id, without copies and scraps that add nothing."""
    hits: list[Passage] = []
    places: dict[tuple[str, str], list[Passage]] = defaultdict(list)
    scored = [replace(passage, score=scores[row]) for row, passage in passages.items()]
    scored.sort(key=lambda passage: (-passage.score, passage.id))
    ranked = [*dropwhile(lambda passage: _is_idle(query, passage, scored), scored)]
    for passage in with_newest(query, ranked):
        same = places[passage.heading, one_line(passage.text)]
        if _is_copy(query, passage, same, max(2, k // 3)) or _is_idle(query, passage, scored):
            continue
        same.append(passage)
        hits.append(passage)
        if len(hits) == k:
            break
    return hits


def _is_copy(query: str, passage: Passage, same: Sequence[Passage], most: int) -> bool:
    """Whether the hits that have the `same` text make it needless.

    In another customer's file it is another passage. But a standard clause mustn't fill the hits,
    so beyond `most`, the query has to name that customer.
    """
    named = (naming.in_name(query, each) for each in same)
    if not same or naming.in_name(query, passage).difference(*named):
        return False
    return len(same) >= most or _whose(passage) in map(_whose, same)


def _whose(passage: Passage) -> tuple[str, set[str]]:
    """Its date, and its path and title less the numbers and words that mark a file's copies."""
    path = PurePath(passage.path)
    own = re.sub(r"\d", " ", f"{path.stem} {passage.title}")
    return passage.date, set(words(f"{path.parent} {own}")) - _OF_A_COPY


def _is_idle(query: str, passage: Passage, others: Iterable[Passage]) -> bool:
    """Whether it is a scrap, and a real passage has all that it has of the query."""
    if not is_scrap(passage):
        return False
    own = naming.in_text(query, passage)
    covering = (p for p in others if own <= naming.in_text(query, p) | naming.in_name(query, p))
    return not all(map(is_scrap, covering))


def _rescale(scores: Mapping[int, float], floor: float) -> dict[int, float]:
    span = max(scores.values(), default=0) - floor
    return {row: (score - floor) / span if span else 1.0 for row, score in scores.items()}


def _names(passage: Passage) -> list[str]:
    """The title, and the nearest heading unless it is one word, such as "Description"."""
    heading = passage.heading.rpartition(" > ")[2]
    return [passage.title, *([heading] if len(words(heading.partition("(")[0])) > 1 else [])]


def _is_named(title: str, asked: str) -> bool:
    name = words(re.sub(r"\(.*\)$", "", title))
    return bool(name) and f" {' '.join(name)} " in asked
