"""Words and sentences, as the splitter, the search and the citations all see them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from anyascii import anyascii

Span = tuple[int, int]

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
_FUNCTION_WORDS = """a about an and are as at be been both by can could did do does for from had
has have he her his how i if in into is it its me my of on or our s she should that the their them
there they this to was we were what when where which who whom whose why will with would you your"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())

_WORD = re.compile(rf"[{CJK}]|(?:[^\W_{CJK}]|[\u0300-\u036f])+")
_CONTROL_TOKEN = re.compile(
    r"<[|｜]|</?(?:s|think(?:ing)?|tool_\w+|\w+_of_turn|[be]os)>|<</?SYS>>|\[/?(?:INST|SYSTEM_PROMPT)\]"
)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_BOUNDARY = re.compile(
    r"""(?P<stop>[.!?…]["'”’)\]*_]*)\s+(?=["'“‘(\[*_]*(?P<next>\w))
      | [。！？]+[」』”]?
      | \n[ \t]*(?=\n|[-*+•][ \t]|[|>\#]|\d{1,3}[.)][ \t]|[A-Z*][\w *]{0,30}:[ *])""",
    re.VERBOSE,
)
_NOT_AN_END = re.compile(
    r"(?:\b(?:[^\W\d_]|Mrs?|Ms|Dr|Prof|St|Mt|Ft|Jr|Sr|No|Nos|Inc|Co|Bros|Gen|Col|Lt|Capt|Sgt|Rev"
    r"|Hon|Gov|Sen|Fig|Vol|vs|ca|approx|tel|Tel|ext|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|\n *\d{1,3})\.$"
)


def clean(text: str) -> str:
    """Drop what SQLite and JSON can't carry: NUL and lone surrogates."""
    return _UNSTORABLE.sub("", text)


def printable(text: str) -> str:
    """Drop the control codes with which a document could drive a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def sanitised(text: str) -> str:
    """A document's text for a prompt: one line, with no token that could end a model's turn."""
    return _CONTROL_TOKEN.sub(lambda token: f"{token[0][0]} {token[0][1:]}", one_line(text))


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
    """The words that carry meaning, cut short so that "insures" meets "insurer"."""
    return {
        word if word.isdigit() else word.removesuffix("s")[:5]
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
    cuts = [0, *(m.end() for m in _BOUNDARY.finditer(text) if _ends_sentence(text, m)), len(text)]
    spans = (_trim(text, start, end) for start, end in pairwise(cuts))
    return [(start, end) for start, end in spans if start < end]


def _ends_sentence(text: str, boundary: re.Match[str]) -> bool:
    if not boundary["stop"] or boundary[0].count("\n") > 1:
        return True
    end = boundary.end("stop")
    before = text[end - 9 : end] if end > 9 else "\n" + text[:end]
    return not boundary["next"].islower() and not _NOT_AN_END.search(before)


def _trim(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
