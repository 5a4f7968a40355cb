"""Words and sentences, as the splitter, the search and the citations all see them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from anyascii import anyascii

Span = tuple[int, int]

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
HANGUL = "\uac00-\ud7a3"
THAI_AND_KIN = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3"
"""The letters and vowel signs of Thai, Lao, Burmese and Khmer, which have no spaces either."""
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ⁿ"
_LOWERED = "0123456789+−-()n"
_SMALL = "⁰¹²³⁴-⁹¼-¾⅐-⅞"
_FUNCTION_WORDS = """a about an and are as at be been both by can could did do does for from had
has have he her his how i if in into is it its me my of on or our s she should that the their them
there they this to was we were what when where which who whom whose why will with would you your"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())

_UNIT = r"(?<![^\W\d])[a-z]{1,2}[²³]"
_WORD = re.compile(
    rf"[{CJK}{HANGUL}{THAI_AND_KIN}]|\d*{_UNIT}|[{_SMALL}]+"
    rf"|(?:[^\W_{CJK}{HANGUL}{THAI_AND_KIN}{_SMALL}]|[\u0300-\u036f])+"
)
_MARK = re.compile(
    rf"""{_UNIT} | (?P<base>(?<![\w.,$£€¥₹])\d\d?)?(?P<raised>[{_SUPERSCRIPTS}]+)
      | (?<=\d)(?P<other>[\^{_SMALL}])""",
    re.VERBOSE,
)
_CONTROL_TOKEN = re.compile(
    r"<[|｜]|</?(?:s|think(?:ing)?|tool_\w+|\w+_of_turn|[be]os)>|<</?SYS>>|\[/?(?:INST|SYSTEM_PROMPT)\]"
)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_UNSEEN = re.compile("[\xad\u200b\u2060\ufeff]")
_TERMINAL_CODE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])"
)
_BOUNDARY = re.compile(
    r"""(?P<stop>[.!?…]["'”’)\]*_]*)\s+(?=["'“‘(\[*_]*(?P<next>\w))
      | [。！？]+[」』”]?
      | \n[ \t]*(?=\n|[-*+•][ \t]|[|>\#☐☒]|\d{1,3}[.)][ \t]|[A-Z*][\w *]{0,30}:[ *]
          | \[?\d{1,4}[./-]\d\d?[./-]\d{1,4},?[ ]\d\d?[:.]\d\d)""",
    re.VERBOSE,
)
_NOT_AN_END = re.compile(
    r"(?:\b(?:[^\W\d_]|Mrs?|Ms|Dr|Prof|St|Mt|Ft|Jr|Sr|No|Nos|Inc|Co|Bros|Gen|Col|Lt|Capt|Sgt|Rev"
    r"|Hon|Gov|Sen|Fig|Vol|vs|ca|approx|tel|Tel|ext|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|\n *\d{1,3})\.$"
)
_BRACKETED = re.compile(r"\((?:[^()]|\([^()]*\))*\)")
_NEXT_CELL = r"; (?=(?:[^a-z:;][^:;]{0,199}|[^.,:;]{1,40}): )"
_CELL = re.compile(rf".+?(?:{_NEXT_CELL}|$)")
_TWO_LABELS = re.compile(rf"[^:;]{{1,50}}(?:: |{_NEXT_CELL}).*?{_NEXT_CELL}")
_CELL_CHARS = 300
"""A cell that is longer holds a paragraph, whose sentences are worth telling apart."""


def clean(text: str) -> str:
    """Drop what SQLite and JSON can't carry: NUL and lone surrogates."""
    return _UNSTORABLE.sub("", text)


def unbroken(text: str) -> str:
    """Drop the unseen marks that would split a word: soft hyphens, and spaces of no width."""
    return _UNSEEN.sub("", text)


def uncoloured(text: str) -> str:
    """Drop a terminal's colour codes, whose last letters would join the next word."""
    return _TERMINAL_CODE.sub("", text)


def printable(text: str) -> str:
    """Drop the control codes with which a document could drive a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def sanitised(text: str) -> str:
    """A document's text for a prompt: one line, with no token that could end a model's turn."""
    plain = one_line(marks_apart(text))
    return _CONTROL_TOKEN.sub(lambda token: f"{token[0][0]} {token[0][1:]}", plain)


def raised(text: str) -> str:
    """Text that is set above the line, so written that it can't join the number before it."""
    mark = text.strip()
    if re.fullmatch(r"[-\d+−()n, ]+", mark):
        return text.translate(str.maketrans(_LOWERED, _SUPERSCRIPTS))
    is_ordinal = re.fullmatch("st|nd|rd|th|e|er|re|ère|ème|o", mark)
    return text.replace(mark, f"^{mark}") if mark[:1].isalnum() and not is_ordinal else text


def marks_apart(text: str) -> str:
    """The text with its superscripts and fractions set apart from the figures before them.

    Tokenizers make "2501" of "250¹" and "11/2" of "1½". A unit such as "m²" stays whole.
    """

    def apart(match: re.Match[str]) -> str:
        if not match["raised"]:
            return f" {match[0]}" if match["other"] else match[0]
        mark = match["raised"].translate(str.maketrans(_SUPERSCRIPTS, _LOWERED))
        return f"{match['base']} ^{mark}" if match["base"] else f" [{mark}] "

    return _MARK.sub(apart, text)


class Deltas:
    """Turns ever longer versions of a text into the pieces that they add."""

    def __init__(self) -> None:
        self._sent = ""

    def __call__(self, text: str) -> str:
        if self._sent.startswith(text):
            return ""
        piece = text[len(self._sent) :] if text.startswith(self._sent) else "\n" + text
        self._sent = text
        return piece


def words(text: str) -> list[str]:
    """The words of `text`, blind to case, accents and punctuation."""
    return [anyascii(word).lower() for word in _WORD.findall(text)]


def word_spans(text: str) -> list[Span]:
    """Where each of `words(text)` lies."""
    return [match.span() for match in _WORD.finditer(text)]


def stems(text: str) -> set[str]:
    """The words that carry meaning, cut short so that "insures" meets "insurer".

    A figure or a code stays whole, since its neighbours differ at the end.
    """
    return {
        word.removesuffix("s")[: 5 if word.isalpha() else None]
        for word in words(text)
        if word not in STOP_WORDS
    }


def find_phrase(phrase: str, text: str) -> Iterator[Span]:
    """Each place where `text` has the words of `phrase` in a row."""
    wanted, present = words(phrase), words(text)
    starts = [i for i in range(len(present)) if wanted and present[i : i + len(wanted)] == wanted]
    spans = word_spans(text) if starts else []
    return ((spans[i][0], spans[i + len(wanted) - 1][1]) for i in starts)


def has_phrase(phrase: str, text: str) -> bool:
    return any(find_phrase(phrase, text))


def sentences(text: str) -> list[Span]:
    """Where each sentence lies. A list item, a table row or a "Key: value" line counts as one."""
    prose = [(0, len(text))]
    if is_row(text):
        prose = [cell.span() for cell in _CELL.finditer(text) if len(cell[0]) > _CELL_CHARS]
    found = (m for start, end in prose for m in _BOUNDARY.finditer(text, start, end))
    cuts = [0, *(m.end() for m in found if _ends_sentence(text, m)), len(text)]
    spans = (_trim(text, start, end) for start, end in pairwise(cuts))
    return [(start, end) for start, end in spans if start < end]


def is_row(text: str) -> bool:
    """Whether a text is written as a table's row is: "Shop: Leeds; Sales: 5" or "Leeds; Sales: 5".

    It goes by the text, which is all that is sure to reach here from any store or retriever.
    """
    if "; " not in text or "\n" in text:
        return False
    bare = _BRACKETED.sub("()", text)
    has_stop = bare.rstrip(" \"'”’").endswith((*".!?",))
    return bool(_TWO_LABELS.match(bare) if has_stop else re.search(_NEXT_CELL, bare))


def _ends_sentence(text: str, boundary: re.Match[str]) -> bool:
    if not boundary["stop"] or boundary[0].count("\n") > 1:
        return True
    end = boundary.end("stop")
    before = text[end - 9 : end] if end > 9 else "\n" + text[:end]
    is_number = before.endswith(" no.") and boundary["next"].isdigit()
    return not (boundary["next"].islower() or is_number or _NOT_AN_END.search(before))


def _trim(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
