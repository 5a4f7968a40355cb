"""Which of two passages is the later word on a matter."""

import re
from pathlib import PurePath

from autohop.documents.passage import Passage
from autohop.grounding.quantities import date_of

_CHANGE = re.compile(
    r"\b(?:no longer|is now|are now|from (?:now|today|tomorrow|next|\d+\w* [A-Z]\w+)|with effect"
    r"|replac(?:es|ed)|supersed\w+|tak(?:es|en|ing) over|instead of|amended|revised"
    r"|(?:chang|mov|increas|rais|reduc|lower)(?:es|ed) to|(?:rises|goes up|falls) to)\b",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_DATED = re.compile(r"^(?:Date|Dated|Updated|Effective): (.*)", re.MULTILINE)


def newer(question: str, one: Passage, other: Passage) -> Passage | None:
    """The one that announces a change, or else has the later date. None if that doesn't tell.

    A question that names a year isn't about the present, and a document doesn't supersede itself.
    """
    if one.source == other.source or _YEAR.search(question):
        return None
    if bool(_CHANGE.search(one.text)) != bool(_CHANGE.search(other.text)):
        return one if _CHANGE.search(one.text) else other
    first, second = _date(one), _date(other)
    if first is None or second is None or first == second:
        return None
    return one if first > second else other


def _date(passage: Passage) -> float | None:
    labels = [*_DATED.findall(passage.text), passage.title, PurePath(passage.source).stem]
    dates = (date_of(label.replace("_", " ").lower()) for label in labels if _YEAR.search(label))
    return next(filter(None, dates), None)
