"""Cut a document into passages that end where sentences end."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from autohop.documents.document import PASSAGE_CHARS, Document
from autohop.documents.passage import Passage
from autohop.text import Span, sentences

_PIECE = re.compile(
    rf"""\S.{{0,{PASSAGE_CHARS - 1}}}(?<=\S)\Z
      | \S.{{{PASSAGE_CHARS // 2},{PASSAGE_CHARS - 1}}}(?<=\S)(?=[ ]*\n)  # A line stays whole.
      | \S.{{{PASSAGE_CHARS // 2},{PASSAGE_CHARS - 2}}};(?=\s)  # A cell stays with its label.
      | \S.{{0,{PASSAGE_CHARS - 1}}}(?<=\S)(?=\s)
      | \S{{1,{PASSAGE_CHARS}}}""",
    re.DOTALL | re.VERBOSE,
)


def split(document: Document, path: Path) -> Iterator[Passage]:
    text, title = document.text, document.title or re.sub(r"[-_]+", " ", path.stem)
    for section in document.sections:
        line, counted = section.line, section.start
        for start, end in _pack(text[section.start : section.end]):
            start, end = section.start + start, section.start + end
            line += text.count("\n", counted, start)
            counted = start
            last = line + text.count("\n", start, end)
            lines = f"line {line}" if line == last else f"lines {line}-{last}"
            by_lines = ", ".join((*section.headings[-1:], lines))
            identity = f"{path}\0{start}\0{text[start:end]}"
            yield Passage(
                id=hashlib.sha256(identity.encode()).hexdigest()[:12],
                title=title,
                heading=" > ".join(section.headings),
                text=text[start:end],
                source=str(path),
                location=by_lines if section.place is None else section.place,
                start=start,
            )


def bounded_sentences(text: str) -> list[Span]:
    """Sentences, with any that is longer than a passage cut between lines or words."""
    return [m.span() for start, end in sentences(text) for m in _PIECE.finditer(text, start, end)]


def _pack(text: str) -> list[Span]:
    """Join sentences while they fit. A half-full passage also ends with its paragraph."""
    passages: list[Span] = []
    for start, end in bounded_sentences(text):
        if passages:
            first, last = passages[-1]
            rounded_off = last - first > PASSAGE_CHARS / 2 and text.count("\n", last, start) > 1
            if end - first <= PASSAGE_CHARS and not rounded_off:
                passages[-1] = first, end
                continue
        passages.append((start, end))
    return passages
