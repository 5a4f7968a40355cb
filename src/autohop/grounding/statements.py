"""Cut a Markdown answer into the statements that have to be checked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from autohop.text import one_line, sentences, words

_MARKER = r"[ \t]*[\[【]\^?\d+(?:\s*[,;–-]\s*\d+)*[\]】]"
MARKERS = rf"{_MARKER}(?:,?{_MARKER})*"
_LINE = re.compile(r"^[ \t]*(?P<fence>```+)[^\n]*\n(?P<code>(?s:.*?))(?P=fence)|[^\n]+", re.M)
_OPENING = re.compile(r"[ \t>]*(?:(?P<item>(?:[-*+•]|\d{1,3}[.)])[ \t]+)|(?P<heading>#+[ \t]+))?")
_BOLD_LINE = re.compile(r"\*\*(?:\d+\. )?[^*.!?]+\*\*:?")
_PAGE = r" ?\((?:see )?(?:pages?|pp?\.) ?[\d, –-]+\)"
_RULE = re.compile(r"[\s|:-]*-[\s|:-]*")
COUNT = re.compile(r"\b(?:two|three|four|five|six|seven|eight|nine|ten) (?=\w+)", re.IGNORECASE)
_NUMBERING = ("", "#", "No.", "Rank")
_FRAGMENT_WORDS = 6
_COURTESY = re.compile(
    r"^Subject: \D*$|^(?:[^\s\d]+ ){0,3}[^\s\d]+,[ \t]*$(?:(?:\n+[^\n\d.]{1,40}){1,3}\s*\Z)?", re.M
)

Role = Literal["sentence", "label", "row", "code", "courtesy"]


@dataclass(frozen=True)
class Statement:
    """A `label` is a heading, or a line that leads into what follows.

    A `courtesy` is a letter's subject, greeting, closing or signature.
    """

    start: int
    end: int
    role: Role
    readings: tuple[str, ...]
    """What it says, as plain text. An item of a list may only make sense after its label."""
    numbers: frozenset[int]
    """Of the passages that it cites, or else that its line does."""


def statements(answer: str) -> Iterator[Statement]:
    label, header, rows = "", list[str](), 0
    courtesies = [range(*each.span()) for each in _COURTESY.finditer(answer)]
    for line in _LINE.finditer(answer):
        text, opening = line[0].rstrip(), _OPENING.match(answer, line.start())
        assert opening
        if line["fence"]:
            yield Statement(*line.span(), "code", (one_line(line["code"]),), frozenset())
        elif any(line.start() in each for each in courtesies) and _is_courteous(text, opening):
            yield Statement(*line.span(), "courtesy", (plain(text),), frozenset())
        elif text.lstrip().startswith("|") or (header and "|" in text):
            cells = [plain(cell) for cell in text.strip().strip("|").split("|")]
            if not header:
                header, rows = cells, 0
            elif not _RULE.fullmatch(text):
                pairs = [*zip_longest(header, cells, fillvalue="")]
                rows += 1
                if header[0] in _NUMBERING and cells[0] == str(rows):
                    del pairs[0]
                said = "; ".join(f"{name}: {cell}".lstrip(": ") for name, cell in pairs if cell)
                yield Statement(line.start(), line.start() + len(text), "row", (said,), cited(text))
        else:
            header, body = [], text[opening.end() - line.start() :]
            label = label if opening["item"] else ""
            for start, end in sentences(body):
                said = plain(body[start:end])
                is_label = opening["heading"] or said.endswith(":") or _BOLD_LINE.fullmatch(text)
                said = re.sub(r"^\d\d?[.)](?: |$)", "", said) if is_label else said
                if words(said):
                    yield Statement(
                        opening.end() + start,
                        opening.end() + end,
                        "label" if is_label else "sentence",
                        _readings(said, label if opening["item"] and not start else ""),
                        cited(body[start:end]) or cited(body),
                    )
                label = said if is_label else label


def _is_courteous(line: str, opening: re.Match[str]) -> bool:
    """A list's item or a clause of a sentence may end in a comma too."""
    later = line.removeprefix("Subject: ").rstrip(",").split()[2:]
    is_named = all(word[0].isupper() or word in ("or", "and") for word in later)
    return not opening[0] and line[0].isupper() and (is_named or line.startswith("Subject: "))


def _readings(said: str, label: str) -> tuple[str, ...]:
    if not label:
        return (said,)
    whole = f"{COUNT.sub('', label).rstrip(':')}: {said}"
    is_fragment = len(words(said)) <= _FRAGMENT_WORDS and not re.search(r": |\.$", said)
    return (whole,) if is_fragment else (said, whole)


def cells(row: str) -> list[str]:
    """Each cell after a row's first, with its column's name and the row's. A sentence has none."""
    first, *others = pairs = [each.partition(": ") for each in row.split("; ")]
    is_row = others[1:] and all(cell for _, _, cell in pairs[1:])
    subject = first[2] or first[0]
    return [f"{name}: {subject}: {cell}" for name, _, cell in others] if is_row else []


def plain(markdown: str) -> str:
    return one_line(re.sub(rf"{MARKERS}|{_PAGE}|\*+|`|(?<!\w)_+|_+(?!\w)", "", markdown))


def cited(text: str) -> frozenset[int]:
    spans = re.findall(r"(\d{1,4})(?:\s*[–-]\s*(\d{1,4}))?", " ".join(re.findall(MARKERS, text)))
    return frozenset(n for first, last in spans for n in range(int(first), int(last or first) + 1))
