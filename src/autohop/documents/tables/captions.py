"""What a table is about, and the scale of its figures, from the words in it and above it."""

import re
from dataclasses import dataclass

from autohop.documents.tables.amounts import CODE, SIGN
from autohop.text import one_line, sentences, stems

_TITLE_CHARS = 120
_CLOSING_SENTENCES = 3
_MONEY = (
    rf"(?:(?:U\.?S\.?\s?)?(?-i:{SIGN}|{CODE}|Rs\b\.?)"
    r"|(?:(?:U\.?S\.?|\w+ian)\s)?(?:dollars|euros?|pounds|yen|yuan|rupees|francs)\b)"
)
_MANY = r"(?:thousand|million|billion|lakh|crore)s?\b"
_NOUGHTS = r"['’‘]?000(?:['’]?s)?\b"
_SCALE = re.compile(
    rf"""(?:\(\s?)?(?:(?:all|table|tabular)\s)?(?:(?:amounts|figures|values|numbers)\s)?
        (?:in\s(?:the\s|this\s)?table\s)?(?:are\s)?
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
    is_short = len(text) <= _TITLE_CHARS or not (text[2 * _TITLE_CHARS :] or sentences(text)[1:])
    return is_short and not text.endswith((*".:;?!。：",))


def without_scale(text: str) -> str:
    def rest(scale: re.Match[str]) -> str:
        """A bracket that opened before the scale still has to close."""
        return ")" * (scale[0].count(")") > scale[0].count("("))

    text = re.sub(r"[,;] \)", ")", one_line(_SCALE.sub(rest, one_line(text))))
    return re.sub(r"\.? \.(?!\.)", ".", text.replace(" :", ":")).strip(" ,")


def introduction(paragraph: str) -> str:
    """The words with which a paragraph introduces the table below it, if it does."""
    text = one_line(paragraph)
    if _NUMBERED.match(text):
        return text
    every = [text[start:end] for start, end in reversed(sentences(text))]
    scales = [each for each in every if is_scale(each)][:1]
    last, *_ = rest = [each for each in every if not is_scale(each)] or [""]
    named = next(filter(_NAMES_A_TABLE.search, rest), "")
    if scale_in(last) or (last.endswith((":", "：")) and not scale_in(named)):
        named = last
    elif named not in rest[:_CLOSING_SENTENCES] and not scale_in(named):
        named = ""
    return " ".join([named, *scales]).strip()


def clipped(caption: str, chars: int = _TITLE_CHARS, ending: int = _TITLE_CHARS // 3) -> str:
    """A long caption less its middle, since its end may have the subject or the period."""
    if len(caption) <= chars:
        return caption
    end = caption[-ending:].split(" ", 1)[-1]
    start = caption[: chars - len(end) - 4].rsplit(" ", 1)[0]
    return f"{start.rstrip(',;')} ... {end}"


def subject(words: str) -> str:
    """A title or an introduction, less its scale and the words that only point at the table."""
    text = _POINTER.sub("", without_scale(words).rstrip(".:： ")).strip(" ,")
    return text[:1].upper() + text[1:] if re.search(r"[^\W\d]|\d{4}", text) else ""
