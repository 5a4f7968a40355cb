"""Whether a result is right, for questions whose answers may be sentences, lists or absent."""

import re

from autohop.grounding.answers import is_verdict
from autohop.reasoning.trace import Answer
from autohop.research.datasets.evidence import overlap
from autohop.research.datasets.key import Key
from autohop.research.datasets.scores import f1
from autohop.text import STOP_WORDS, has_phrase, words

RIGHT = 0.5
LONGEST_ANSWER = 1500
_SHOWN = 0.6
"""The share of a sentence's pairs of words, or of an item's words, with which it is there."""
_ITEMS = 2 / 3
_TOTALS = ("count", "sum", "average", "group")
_FIGURE = re.compile(
    r"(?P<minus>(?<!\w)[-−])?[$£€]?(?P<digits>\d+(?:,\d{3})*(?:\.\d+)?)"
    r"(?:%| percent| \w+illion| thousand)?"
)
_EITHER = re.compile(r".+ \(.+\.\w+.*\) or .+ \(.+\.\w+.*\)", re.DOTALL)
"""Several files' answers, each with its file's name, of which the user still has to choose one."""


def is_right(result: Answer, key: Key) -> bool:
    """Whether it gives the answer: by the rule for its type, or with no evidence by F1."""
    answer, golds = result.answer, key.golden_answers
    if not answer or key.is_unanswerable or (not result.grounded and _EITHER.fullmatch(answer)):
        return False
    if key.type == "table" and result.form == "quoted" and key.kind in _TOTALS:
        return False  # Quoted rows have such a figure only by chance.
    if key.type in ("table", "calculate") and len(answer) <= LONGEST_ANSWER:
        return any(has_items(answer, gold, key.type == "table") for gold in golds)
    if not key.evidence:
        return bool(golds) and f1(answer, golds) > RIGHT
    if len(answer) > LONGEST_ANSWER:
        return False
    if not golds:
        shown = " ".join([answer, *(citation.quote for citation in result.citations)])
        share = sum(overlap(each, shown) >= _SHOWN for each in key.evidence) / len(key.evidence)
        return share >= (_ITEMS if key.type == "list" else 0.5)
    if key.type == "compare":
        return any(_is_option(answer, gold, key.question) for gold in golds)
    return any(_matches(result, gold, key) for gold in golds)


def has_items(answer: str, gold: str, is_exact: bool) -> bool:
    """Whether it has each name, and each figure to two places or as the gold one is rounded."""
    given = [_number(each) for each in _FIGURE.finditer(answer)]

    def has(item: str) -> bool:
        if not (figure := _FIGURE.fullmatch(item)):
            return has_phrase(item, answer)
        places = 2 if is_exact else min(len(figure["digits"].partition(".")[2]), 2)
        return any(abs(each - _number(figure)) <= 0.51 * 10**-places for each in given)

    return all(map(has, re.split("[;:] ", gold)))


def _number(figure: re.Match[str]) -> float:
    return float(figure["digits"].replace(",", "")) * (-1 if figure["minus"] else 1)


def _is_option(answer: str, gold: str, question: str) -> bool:
    """Whether it is near the gold option, and not the other one, as "Class 1" is for "Class 5"."""
    said, wanted = set(words(answer)), set(words(gold))
    is_other = bool(wanted - said and (said - wanted) & (set(words(question)) - STOP_WORDS))
    return f1(answer, [gold]) >= RIGHT and not is_other


def _matches(result: Answer, gold: str, key: Key) -> bool:
    answer = result.answer or ""
    if is_verdict(gold):
        if result.form == "quoted":
            return any(overlap(each, answer) >= _SHOWN for each in key.evidence)
        return words(answer)[:1] == words(gold)
    if len(items := gold.split("; ")) > 1:
        said = set(words(answer))
        shares = [len(said & own) / len(own) for each in items if (own := set(words(each)))]
        return sum(share >= _SHOWN for share in shares) >= _ITEMS * len(shares)
    if (given := _FIGURE.fullmatch(answer)) and (wanted := _FIGURE.fullmatch(gold)):
        return _number(given) == _number(wanted)
    has_same_figures = set(re.findall(r"\d+", answer)) == set(re.findall(r"\d+", gold))
    return has_phrase(gold, answer) or (f1(answer, [gold]) >= RIGHT and has_same_figures)
