"""A PDF's lines as headings and paragraphs, less what belongs only to the printed page."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from autohop.documents.document import Block, Heading, Paragraph, table
from autohop.documents.readers.pdf_page import HYPHEN, Line

_LARGER = 1.15
_HEADING_CHARS = 120
_BROKEN = re.compile(rf"([^\W\d]+)(?:[{HYPHEN}\xad]\s*|-\n)([^\W\d]+)")
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){6,}\s*\w+$")
_LIGATURES = re.compile("[\ufb00-\ufb06]")


def blocks(pages: Sequence[Sequence[Line]]) -> Iterator[Block]:
    weights: Counter[float] = Counter()
    for line in (line for page in pages for line in page if line.size):
        weights[line.size] += len(line.text)
    large = _LARGER * max(weights, key=weights.__getitem__, default=0)
    whole = "\n".join(line.text for page in pages for line in page)
    known = set(re.findall(r"[^\W\d]+(?:-[^\W\d]+)*", _BROKEN.sub(" ", whole).lower()))

    def mended(text: str) -> str:
        text = _LIGATURES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
        text = _BROKEN.sub(lambda match: _rejoined(match[1], match[2], known), text)
        return text.replace(HYPHEN, "-").replace("\xad", "")

    header: tuple[str, ...] = ()
    for number, page in enumerate(_without_running_lines(pages, large), 1):
        place = f"page {number}"
        for lines in _paragraphs(page, large):
            text = mended("\n".join(line.text for line in lines))
            if rows := [tuple(map(mended, row)) for row in lines[0].rows]:
                # A table that runs over from the page before may not repeat its header.
                is_rest = len(header) == len(rows[0]) and header != rows[0] and lines[0] is page[0]
                rows = [header, *rows] if is_rest else rows
                yield from table(rows, place)
            elif lines[0].size > large and len(text) <= _HEADING_CHARS and re.search(r"\w\w", text):
                yield Heading(1000 - min(round(lines[0].size), 999), text, place)
            else:
                yield Paragraph(text, place)
            header = rows[0] if rows else ()


def _without_running_lines(pages: Sequence[Sequence[Line]], large: float) -> Iterator[list[Line]]:
    """Drop contents entries, and what recurs in the margins but for its page number."""
    marks = [
        {line: _marks(line.text, number) for line in page if line.at_edge and line.size <= large}
        for number, page in enumerate(pages)
    ]
    counts = Counter(mark for page in marks for mark in set().union(*page.values()))
    often = 2 if len(pages) < 6 else 3
    for page, own in zip(pages, marks, strict=True):
        running = {line for line in own if any(counts[mark] >= often for mark in own[line])}
        yield [
            line for line in page if line not in running and not _CONTENTS_ENTRY.search(line.text)
        ]


def _marks(text: str, page: int) -> set[str]:
    """The text, and the text with each number in turn counted from this page's."""
    numbers = re.finditer(r"\b\d{1,5}\b", text)
    shifted = {f"{text[: n.start()]}<{int(n[0]) - page}>{text[n.end() :]}" for n in numbers}
    return {re.sub(r"\b[ivxlc]+$", "<roman>", text), *shifted}


def _paragraphs(lines: Sequence[Line], large: float) -> Iterator[list[Line]]:
    for (size, _), alike in groupby(lines, lambda e: (e.size if e.size > large else 0, e.rows)):
        paragraphs: list[list[Line]] = []
        for line in alike:
            if not paragraphs or (line.opens and not size):
                paragraphs.append([])
            paragraphs[-1].append(line)
        yield from paragraphs


def _rejoined(left: str, right: str, known: set[str]) -> str:
    """The hyphen stays where the document's own words suggest a compound."""
    first, second = left.lower(), right.lower()
    is_compound = f"{first}-{second}" in known or (
        min(len(first), len(second)) > 2 and {first, second} <= known
    )
    is_name = right[0].isupper() and not left.isupper()
    keeps = first + second not in known and (is_compound or is_name)
    return f"{left}{'-' if keeps else ''}{right}"
