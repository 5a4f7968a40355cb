"""Fuse keyword and vector scores into one ranking."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath

from autohop.documents.passage import Passage
from autohop.search.stores.store import bigrams
from autohop.text import STOP_WORDS, THAI_AND_KIN, one_line, words

KEYWORD_WEIGHT = 0.3
NAMED_BONUS = 0.2
FILE_BONUS = 1.0
_IDENTIFIER = re.compile(r"\b[^\W_]+(?:_[^\W_]+)+")
_THOUSANDS = re.compile(r"(?<![\w.,])[1-9](?:\d{3,14}|\d{0,2}(?:,\d{3}){1,4})(?![\w]|,\d)")


def query_terms(query: str) -> list[str]:
    terms = list(dict.fromkeys(re.findall(r"(?:[^\W_]|[\u0300-\u036f])+", bigrams(query.lower()))))
    identifiers = dict.fromkeys(_IDENTIFIER.findall(query.lower()))  # FTS5 takes each for a phrase.
    others = [*identifiers, *map(_respelled, _THOUSANDS.findall(query))]
    others += re.findall(f"[{THAI_AND_KIN}]{{3,}}", query)  # An older OpenSearch index has these.
    return [term for term in [*terms, *others] if term not in STOP_WORDS] or terms


def _respelled(number: str) -> str:
    """12480 for 12,480, and the reverse. As a phrase, that is 12.480 and 12 480 as well."""
    return number.replace(",", "") if "," in number else f"{int(number):,}"


def fuse(
    query: str,
    keyword: Mapping[int, float],
    dense: Mapping[int, float],
    passages: Mapping[int, Passage],
) -> dict[int, float]:
    """A weighted sum of both scores, plus a bonus for a title, heading or file in the query."""
    keyword, dense = _rescale(keyword, floor=0), _rescale(dense, min(dense.values(), default=0))
    asked = f" {' '.join(words(query))} "
    sources = {passage.source for passage in passages.values()}
    named = {source for source in sources if _is_named(PurePath(source).name, asked)}
    return {
        row: KEYWORD_WEIGHT * keyword.get(row, 0)
        + (1 - KEYWORD_WEIGHT) * dense.get(row, 0)
        + NAMED_BONUS * any(_is_named(name, asked) for name in _names(passage))
        + FILE_BONUS * (passage.source in named)
        for row, passage in passages.items()
    }


def best(scores: Mapping[int, float], passages: Mapping[int, Passage], k: int) -> list[Passage]:
    """The top `k`, ties broken by id. Text that stands in several places takes one."""
    hits: dict[tuple[str, str], Passage] = {}
    for row in sorted(passages, key=lambda row: (-scores[row], passages[row].id)):
        passage = replace(passages[row], score=scores[row])
        hits.setdefault((passage.heading, one_line(passage.text)), passage)
        if len(hits) == k:
            break
    return list(hits.values())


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
