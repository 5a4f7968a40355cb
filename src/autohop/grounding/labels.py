"""The parts of an answer that make no claim, and those that the built-in model can't read."""

import re

from autohop.grounding.figures import hours, lacking
from autohop.grounding.names import invented_names
from autohop.grounding.notation import figures_in
from autohop.grounding.statements import COUNT, Statement
from autohop.text import stems, words

_SOURCES = r"(?:document|passage|file|source|result|record|excerpt|sheet|table|policy|handbook)s?"
_NOT = r"(?:n['’]t|[ ]?not|[ ]unable[ ]to)"
_SAY, _SHOW = "(?:say|mention|state|specify)", "(?:give|show|contain|explain|name|record|list)"
_ABSENCE = rf"""
    I(?:['’]m|[ ](?:could|did|do|can?|was|am|have)){_NOT}(?:[ ]able[ ]to)?
      [ ](?:find|found|see|seen|confirm|locate|tell|say|answer|verify|determine
            |calculate|work[ ]out)
  | I[ ](?:found|see|have)[ ]no
  | (?:the|your|these|those)(?:[ ](?!and\b)\w+){{1,3}}?[ ]do(?:es)?{_NOT}[ ]{_SAY}
  | (?:the|your|these|those)[ ][\w ]{{0,30}}?{_SOURCES}(?:[ ](?:that[ ])?I[ ]\w+)?[ ]do(?:es)?{_NOT}
      [ ]{_SHOW}
  | none[ ]of[ ](?:the|your|these)[ ]{_SOURCES}[\w ]{{0,20}}?[ ](?:{_SAY}|{_SHOW})\w*
  | there(?:[ ]is|['’]s)[ ]no[ ](?:mention|information)"""
_OPENING = r"(?:(?:and|but|so|because|however|unfortunately|sorry|note(?:[ ]that|:)|please),?[ ])*"
_NOT_FOUND = re.compile(rf"{_OPENING}(?:{_ABSENCE})\b", re.IGNORECASE | re.VERBOSE)
_ASIDE = re.compile(
    rf"""{_OPENING}(?:{_ABSENCE}
      | I(?:['’]ve|[ ](?:could|did|have|was))?{_NOT}?(?:[ ]able[ ]to)?(?:[ ]only)?
          [ ](?:read|(?:look|search|open|check)(?:ed)?|saw[ ]only|hope)(?![ ]that)
      | I[ ](?:can|could)(?:[ ]also)?[ ](?:help|look|search|check|calculate|work[ ]out|draft)
      | (?:do[ ])?let[ ]me[ ]know | thank(?:s|[ ]you)(?=\W*$)
      | (?<=please[ ])(?:check|confirm)[ ]with
      | if[ ]you\b.{{0,30}}\b(?:me|like|want)\b[^,]*,[ ](?=I[ ]c|let[ ]me)\w+
      | (?:would|do)[ ]you[ ](?:like|want) | this[ ](?:summary|answer|list)[ ](?:only[ ])?covers
      | (?:you(?:['’]ll|['’]d|[ ]will|[ ]would|[ ]may|[ ]might)[ ](?:need|have|want|wish)[ ]to
          |I[ ]suggest(?:[ ]you)?|it(?:['’]s|[ ]is)[ ](?:best[ ]to|worth))
          [ ](?:ask|check|consult|confirm)(?:ing)?(?![ ]for)
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_CLAUSE = re.compile(
    r"; |,? (?=(?:but|because|although|though|and (?:it|they|found)) )|, (?=(?:so|and|which) )"
    r"| (?=and the .* (?:is|are|was|were|has|have) )"
)
_SIGNPOSTS = stems(
    "here following follows below summary overview answer key main points details steps notes "
    "sources short brief found documents list listed these including include exceptions things"
)
_POINTING = {"here", "following", "follows", "below", "these", "this"}
_UNFINISHED = re.compile(
    r"\b(?:is|are|were|to|if|when|for|by|with|must|should|can|need|includes?|covers?|run|use):$",
    re.IGNORECASE,
)
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|will|must|can|may|not|no|\w+ed)\b")
_LABEL_WORDS = 4
_ENGLISH = re.compile(r"\b(?:the|and|with|are|your?|our|that|by|from|its?|have|must|can)\b", re.I)
_CLEAR_LEAD = 6
"""Of another language over English, in log odds."""


def says_not_found(text: str) -> bool:
    return not asserted(text) and any(map(_NOT_FOUND.match, _CLAUSE.split(text)))


def asserted(text: str) -> str:
    """The sentence, less its clauses about the search, the answer or what to do next."""
    clauses = _CLAUSE.split(text)
    kept = [each for each in clauses if not _ASIDE.match(each) or _has_amount(each)]
    return text if kept == clauses else ", ".join(kept)


def is_aside(statement: Statement, known: str) -> bool:
    """Whether it claims nothing about the documents. `known` is the question and the passages."""
    if statement.role == "label":
        return _only_introduces(statement.readings[0], known)
    return statement.role == "courtesy" or not asserted(statement.readings[0])


def _has_amount(clause: str) -> bool:
    is_given = any(each.is_money or each.kind == "%" or hours(each) for each in figures_in(clause))
    return is_given and not _NOT_FOUND.match(clause)


def _only_introduces(label: str, known: str) -> bool:
    """Whether it names a topic or points at what follows, with no name or figure of its own."""
    text, is_counted = COUNT.subn("", label)
    if lacking(text, known) or (": " in text and invented_names(text.replace(":", ""), known)):
        return False
    if is_foreign(text) or (len(words(text)) <= _LABEL_WORDS and not _VERB.search(text)):
        return True
    if invented_names(text, known):
        return False
    strange = stems(text) - stems(known) - _SIGNPOSTS
    is_familiar = 2 * len(strange) <= len(stems(text))
    is_topic = not strange and not _VERB.search(text) and not label.endswith(":")
    points_on = is_counted or is_topic or _POINTING & set(words(text))
    return bool(_UNFINISHED.search(text) or (is_familiar and points_on))


def is_foreign(text: str) -> bool:
    """Whether it is plainly not English. Names and figures say nothing of the language."""
    common = " ".join(word for word in text.split() if word[0].isalpha() and not word[0].isupper())
    if _ENGLISH.search(text) or (common.isascii() and len(common.split()) < 2):
        return False
    import py3langid  # It takes half a second to load.

    scores = dict(py3langid.rank(common))
    return bool(max(scores.values()) - scores["en"] > _CLEAR_LEAD)
