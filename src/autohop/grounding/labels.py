"""The parts of an answer that make no claim, and those that the checker can't read."""

import re

from autohop.grounding.figures import lacking
from autohop.grounding.names import invented_names
from autohop.grounding.statements import COUNT, Statement
from autohop.text import stems, words

_SOURCES = r"(?:documents?|passages?|files?|sources?|results?|records?|excerpts?|policy|handbook)"
_ABSENCE = re.compile(
    r"(?:(?:however|but|unfortunately|sorry|note that),? )?"
    r"(?:I (?:could ?n[o'’]t|did ?n[o'’]t|do ?n[o'’]t|can(?:no|['’])t"
    r"|was (?:not |un)able to|was ?n['’]t able to)"
    r" (?:find|see|confirm|locate|tell)|I found no"
    rf"|(?:none of )?(?:the|your|these) [\w ]{{0,30}}?{_SOURCES}(?: I \w+)? (?:do(?:es)? ?n[o'’]t )"
    r"(?:say|mention|state|specify|give|show|contain|explain|name)"
    r"|there(?: is|['’]s) no (?:mention|information))\b(?!.*(?:\bbut\b|;|\bso\b))",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"let me know|would you like|do you want me|I hope|I can (?:also )?help", re.I
)
_SIGNPOSTS = stems(
    "here following follows below summary overview answer key main points details steps notes "
    "sources short brief found documents list listed these including include exceptions things"
)
_POINTS_ON = re.compile(
    r"\b(?:here|following|follows|below|these|this)\b"
    r"|\b(?:is|are|were|to|if|when|for|by|with|must|should|can|need|includes?|covers?|run|use):$",
    re.IGNORECASE,
)
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|will|must|can|may|not|no|\w+ed)\b")
_LABEL_WORDS = 4
_ENGLISH = re.compile(r"\b(?:the|and|with|are|your?|our|that|by|from|its?|have|must|can)\b", re.I)
_CLEAR_LEAD = 6
"""Of another language over English, in log odds."""


def says_not_found(text: str) -> bool:
    return bool(_ABSENCE.match(text))


def is_aside(statement: Statement, question: str) -> bool:
    """Whether it speaks of the answer or the search, or is a label in the question's own words."""
    text = statement.readings[0]
    if statement.role != "label":
        return says_not_found(text) or bool(_COURTESY.match(text))
    return stems(text) <= stems(question) | _SIGNPOSTS and not _VERB.search(text[:-5])


def only_introduces(statement: Statement, known: str) -> bool:
    """A label that names a topic or points at what follows, with no name or figure of its own."""
    text, is_counted = COUNT.subn("", statement.readings[0])
    if statement.role != "label" or lacking(text, known):
        return False
    if is_foreign(text) or (len(words(text)) <= _LABEL_WORDS and not _VERB.search(text)):
        return True
    strange = stems(text) - stems(known) - _SIGNPOSTS
    is_familiar = 2 * len(strange) <= len(stems(text)) and not invented_names(text, known)
    return is_familiar and bool(is_counted or _POINTS_ON.search(text))


def is_foreign(text: str) -> bool:
    """Names and figures say nothing of the language."""
    common = " ".join(word for word in text.split() if word[0].isalpha() and not word[0].isupper())
    if _ENGLISH.search(text) or (common.isascii() and len(common.split()) < 2):
        return False
    import py3langid  # It takes half a second to load.

    scores = dict(py3langid.rank(common))
    return bool(max(scores.values()) - scores["en"] > _CLEAR_LEAD)
