"""What turns a sentence round with few words changed: "not", "may" for "must", or an order."""

import re
from itertools import pairwise

from autohop.grounding.names import names
from autohop.text import stems, words

DENIAL = re.compile(r"\b(?:not|no|never|cannot|none|neither|nor|without)\b|\w+n['’]t\b", re.I)
_DUTY = re.compile(r"\b(?:must|shall|(?:needs?|has|have|required) to)\b(?! not)", re.I)
_LEAVE = re.compile(r"\b(?:may|can|(?:allowed|free|able) to)\b(?!['’]t| not| only)", re.I)
_CLAUSE_END = re.compile(r"[,;:.]\s|\b(?:but|and|so|because|if|unless)\b")


def is_denied(claim: str, quoted: str) -> bool:
    """Whether only one of them puts a "not" before the words that they share."""
    return _precedes(DENIAL, claim, quoted, 4) != _precedes(DENIAL, quoted, claim, 4)


def is_loosened(claim: str, quoted: str) -> bool:
    """Whether one says "may" and the other "must", of the same thing."""
    said = [_precedes(modal, claim, quoted, 1) for modal in (_DUTY, _LEAVE)]
    stated = [_precedes(modal, quoted, claim, 1) for modal in (_DUTY, _LEAVE)]
    return sum(said) == sum(stated) == 1 and said != stated


def is_reversed(claim: str, quoted: str) -> bool:
    """Whether two names have changed places round the same words."""
    said, text = (f" {' '.join(words(each))} " for each in (claim, quoted))
    named = (" ".join(name[-2:]) for name in names(claim, from_start=True))
    for one, other in pairwise(named):
        between = said.partition(f" {one} ")[2].partition(f" {other} ")[0]
        if stems(between) and f" {other} {between} {one} " in text:
            return f" {one} {between} {other} " not in text
    return False


def _precedes(small_word: re.Pattern[str], text: str, other: str, reach: int) -> bool:
    clauses = (_CLAUSE_END.split(text[m.end() :])[0] for m in small_word.finditer(text))
    return any(stems(" ".join(words(clause)[:reach])) & stems(other) for clause in clauses)
