"""What a table is about, and the scale of its figures, from the words in it and above it."""

import re
from dataclasses import dataclass

from autohop.documents.tables.amounts import CODE, SIGN
from autohop.text import STOP_WORDS, one_line, sentences, stems

_TITLE_CHARS = 120
_MONEY = (
    rf"(?:(?:U\.?S\.?\s?)?(?-i:{SIGN}|{CODE}|Rs\b\.?)"
    r"|(?:(?:U\.?S\.?|\w+ian)\s)?(?:dollars|euros?|pounds|yen|yuan|rupees|francs)\b)"
)
_MANY = r"(?:thousand|million|billion|lakh|crore)s?\b"
_NOUGHTS = r"['’‘]?000(?:['’]?s)?\b"
_SCALE = re.compile(
    rf"""\(?(?:(?:all|table|tabular)\s)?(?:(?:amounts|figures|values|numbers)\s)?(?:are\s)?
        (?:(?:stated|expressed|shown|presented|reported)\s)?(?<![\w$£€])
        (?P<size>
            (?<=\()(?:[\w$£€]+\s){{0,4}}in\s{_MANY}(?:[,;]|,?\sand)\s
            (?:(?!except)[\w$£€]+\s){{1,4}}in\s{_MANY}
          | (?:{_MONEY}\s(?:amounts\s|and\s\w+\s)?)?in\s(?:{_MANY}|{_NOUGHTS})
            (?:\s(?:of\s)?{_MONEY})?
          | (?:in\s)?{_MONEY}[\s'’]?(?:{_MANY}|{_NOUGHTS}|(?:m|mn|mm|bn|k)\b)
          | (?:^|(?<=\())(?:{_MANY}|Mio\b\.?|(?!000\b){_NOUGHTS})(?:\s(?:of\s)?{_MONEY})?
        )
        (?:[,;]?\s\(?(?P<but>(?:except|unless)\b[^():]*?)(?=[():]|\.?$|\.\s))?
        (?:\)+|(?=[,:;]|\.?$|\.\s|\s\())""",
    re.IGNORECASE | re.VERBOSE,
)
_POINTER = re.compile(
    r"""^(?:(?:the|this)\s)?(?:following\s|below\s)?(?:tables?|schedule)\s(?:below\s)?
        (?:sets?\s(?:forth|out)|(?!of\b)[a-z]+)(?:,[^,]{0,40},)?\s(?:the\s|our\s|an?\s)?
      | ^(?:the\sfollowing|below|here)\s(?:is|are|[a-z]+s)\s(?:the\s|our\s|an?\s)?
      | \s(?:(?:is|are|was|were)\s)?
        (?:(?:[a-z]+ed\s|shown\s|set\s(?:forth|out)\s)?
            (?:as\sfollows|in\sthe\s(?:following\stables?|tables?\sbelow)|below$)
          | [a-z]+\s(?:of\s)?the\sfollowing
        )(?:$|(?=\s(?:for|at|as|in)\s))""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMBERED = re.compile(r"(?:Table|Exhibit|Schedule)\s[A-Z]?[-.\d]*\d[a-z]?[.:\s–—-]+(?![a-z])")
_NAMES_A_TABLE = re.compile(r"\bfollowing tables?\b|\btables? below\b|\bas follows\b", re.I)


@dataclass(frozen=True)
class Scale:
    """`size` is such as "in millions", and `but` such as "except per share amounts"."""

    size: str
    but: str = ""

    def of(self, row: str) -> str:
        """The scale in words. What it excepts is said only of a row that may be excepted."""
        is_excepted = (stems(self.but) - stems("except amounts data")) & stems(row)
        return f"{self.size}, {self.but}" if is_excepted else self.size


def scale_in(text: str) -> Scale | None:
    """The scale that a text states."""
    if not (found := _SCALE.search(text)):
        return None
    size = re.sub(rf"(?i)\bin\b|{_MANY}|dollars", lambda word: word[0].lower(), found["size"])
    return Scale(size, found["but"] or "")


def is_scale(text: str) -> bool:
    """Whether a text states a scale and nothing else."""
    return len(text) < 2 * _TITLE_CHARS and bool(_SCALE.fullmatch(text.rstrip(".:")))


def is_title(paragraph: str) -> bool:
    """Whether a paragraph is a line of a title, and no sentence."""
    text = without_scale(paragraph)
    return len(text) <= _TITLE_CHARS and not text.endswith((*".:;?!。：",))


def without_scale(text: str) -> str:
    def rest(scale: re.Match[str]) -> str:
        """A bracket that opened before the scale still has to close."""
        return ")" * (scale[0].count(")") > scale[0].count("("))

    text = re.sub(r"[,;] \)", ")", one_line(_SCALE.sub(rest, one_line(text))))
    return text.replace(" :", ":").replace(" .", ".").strip(" ,")


def introduction(paragraph: str) -> str:
    """The words with which a paragraph introduces the table below it, if it does."""
    text = one_line(paragraph)
    if _NUMBERED.match(text):
        return text
    closing = [text[start:end] for start, end in sentences(text)][:-4:-1]
    named = (each for each in closing if _NAMES_A_TABLE.search(each))
    is_direct = text.endswith((":", "：")) or scale_in(closing[0])
    return closing[0] if is_direct else next(named, "")


def clipped(caption: str, chars: int) -> str:
    """The caption's first words, which end with one that means something."""
    if len(caption) <= chars:
        return caption
    kept = caption[: chars + 1].split(" ")[:-1] or [caption[:chars]]
    while kept[1:] and kept[-1] in STOP_WORDS:
        kept.pop()
    return " ".join(kept).rstrip(",;")


def subject(words: str) -> str:
    """A title or an introduction, less its scale and the words that only point at the table."""
    text = _POINTER.sub("", without_scale(words).rstrip(".:： ")).strip(" ,")
    return text[:1].upper() + text[1:] if re.search(r"[^\W\d]|\d{4}", text) else ""
