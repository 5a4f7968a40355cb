"""What belongs only to the printed page: running heads, page numbers and contents entries."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from autohop.documents.readers.pdf.lines import Line

_LEADER = re.compile(r"\s*(?:(?:\.\s?){5,}|…{2,}\.*)\s*")
_FOLIO = re.compile(
    r"""(?:^|(?<=\t)|(?<=[|·•–—-][ ])|\b(?:page|p\.|seite|página|pagina|side)[ ]?)
        (?P<number>\d{1,4}|[ivxlc]+)(?:[ ]?(?:/|of|von|de|sur|van|av)[ ]?\d+)?
        (?:$|(?=\t|[ ][|·•–—-]))""",
    re.IGNORECASE | re.VERBOSE,
)
_FEWEST_ENTRIES = 3


def separated(
    pages: Sequence[Sequence[Line]], large: float
) -> Iterator[tuple[list[Line], list[str]]]:
    """Each page's own lines, and the running lines that first appear on it."""
    marks = [
        {line: _mark(line.text, number) for line in page if line.at_edge and line.size <= large}
        for number, page in enumerate(pages)
    ]
    counts = Counter(mark for page in marks for mark in set(page.values()))
    often = 2 if len(pages) < 6 else 3
    lines = (line.text for page in pages for line in page)
    body = _letters(" ".join(text for text in lines if not _LEADER.search(text)))
    seen: set[str] = set()
    for page, own in zip(pages, marks, strict=True):
        running = [line for line in own if counts[own[line]] >= often]
        texts = (_FOLIO.sub("", e.text) if own[e] != e.text else e.text for e in running)
        fresh = [text.strip("\t |·•–—-") for text in texts if re.search(r"\w", text)]
        fresh = [text for text in dict.fromkeys(fresh) if text not in seen]
        seen.update(fresh)
        dropped = {*running, *_contents(page, body, len(pages))}
        yield [_without_leader(line) for line in page if line not in dropped], fresh


def _mark(text: str, page: int) -> str:
    """The text, with a page's number counted from this page's."""

    def shifted(folio: re.Match[str]) -> str:
        return f"<{int(folio['number']) - page}>" if folio["number"].isdecimal() else "<roman>"

    return _FOLIO.sub(shifted, text)


def _contents(page: Sequence[Line], body: str, pages: int) -> list[Line]:
    """Unlike prices, they lead to pages, in order, and their words stand in the text as well."""
    parts = {line: _LEADER.split(line.text) for line in page if not line.table}
    entries = {
        line: int(texts[1]) if texts[1].isdecimal() else 0
        for line, texts in parts.items()
        if len(texts) == 2 and re.fullmatch(r"\d{1,5}|[ivxlc]+", texts[1])
    }
    known = [e for e in entries if entries[e] <= pages and _letters(parts[e][0]) in body]
    numbers = [entries[line] for line in known]
    is_contents = len(known) >= max(_FEWEST_ENTRIES, len(entries) / 2)
    falls = sum(b < a for a, b in pairwise(numbers))
    return known if is_contents and falls <= len(known) // 10 else []


def _letters(text: str) -> str:
    return re.sub(r"[\W\d]+", "", text).lower()


def _without_leader(line: Line) -> Line:
    parts = _LEADER.split(line.text)
    if line.table or len(parts) == 1:
        return line
    return replace(line, text=": ".join(part.rstrip(":") for part in parts if part), opens=True)
