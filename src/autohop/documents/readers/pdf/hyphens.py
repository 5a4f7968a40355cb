"""Words that a line's end has broken, made whole again."""

import re
import unicodedata

from autohop.documents.readers.pdf.words import HYPHEN

_BROKEN = re.compile(rf"(?<![^\W\d])([^\W\d]+)(?:[{HYPHEN}\xad]\s*|-\n)([^\W\d]+)")
_ADDRESS = re.compile(r"@|://|www\.|\w[./_\\]\w")
_LIGATURES = re.compile("[\ufb00-\ufb06]")
_LINES_A_BREAK = 50
"""A program that hyphenates does so more often than once in this many lines."""
_CONJUNCTIONS = ("and", "or", "und", "oder")


class Speller:
    """Tells a word's own hyphen from the typesetter's, by how the document spells elsewhere."""

    def __init__(self, text: str) -> None:
        text = _unligatured(text).lower()
        self._known = set(re.findall(r"[^\W\d]+", whole := _BROKEN.sub(" ", text)))
        self._compounds = set(re.findall(r"(?<![^\W\d])(?=([^\W\d]+)-([^\W\d]+))", whole))
        broken = _BROKEN.findall(text)
        joined = sum(left + right in self._known for left, right in broken)
        # Most word processors break a line only at a hyphen that is there already.
        is_rare = not joined and len(broken) < text.count("\n") / _LINES_A_BREAK
        self._hyphenates = not is_rare and joined + 3 > sum(e in self._compounds for e in broken)

    def mended(self, text: str) -> str:
        text = _BROKEN.sub(self._rejoined, _unligatured(text))
        text = re.sub(rf"{HYPHEN}\s*|(?<=\w)-\n", "-", text)
        return text.replace("\xad", "").replace("\t", " ")

    def _rejoined(self, broken: re.Match[str]) -> str:
        left, right = broken.groups()
        first, second = left.lower(), right.lower()
        before = re.split(r"\s", broken.string[max(broken.start() - 60, 0) : broken.start()])[-1]
        after = re.split(r"\s", broken.string[broken.end() : broken.end() + 60])[0]
        if "\xad" in broken[0]:
            return left + right
        if _ADDRESS.search(before + left + right + after):
            return f"{left}-{right}"
        if first + second in self._known:
            return left + right
        if second in _CONJUNCTIONS and first in self._known and not after.startswith("-"):
            return f"{left}- {right}"
        is_compound = (first, second) in self._compounds or (
            min(len(first), len(second)) > 2 and {first, second} <= self._known
        )
        is_chain = before.endswith("-") or after.startswith("-")
        is_name = right[0].isupper() and not left.isupper()
        keeps = is_compound or is_name or (is_chain and second in self._known)
        return f"{left}{'-' if keeps or not self._hyphenates else ''}{right}"


def _unligatured(text: str) -> str:
    return _LIGATURES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
