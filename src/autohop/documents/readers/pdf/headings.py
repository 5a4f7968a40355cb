"""Which paragraphs are headings, and their levels, by their type and their numbers."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from autohop.documents.document import CAPTION_LEVEL
from autohop.documents.readers.pdf.lines import Line
from autohop.documents.readers.pdf.paragraphs import is_address
from autohop.documents.readers.pdf.words import CAPTION, TICKS
from autohop.documents.tables.amounts import CODE, SIGN

_LARGER = 1.15
_LOWEST = 999
_UNNUMBERED = 9
_CHARS = 120
_NUMBER = re.compile(
    r"(?:(?P<word>[A-Z][A-Za-z]+)\s(?:\d+[A-Za-z]?|[IVX]+|[A-Z])\b(?=[.:\s]*[-–—.:\t]|$)"
    r"|(?P<path>(?:\d\d?|[A-Z](?=\.\d))(?:\.\d\d?)*)\.?(?=\s)|[IVX]+\.(?=\s))[-–—.:\s]*"
)
_WORD = re.compile(r"[^\W\d\U0001d400-\U0001d7ff]{2}")
"""Two letters, which aren't those of a formula."""
_STATEMENT = re.compile(rf"\t|:\s.*\d|[$£€¥]\s?\d|[{TICKS}=@]|^[•(]|[.,;:]$")
"""What a fact or a sentence has. It must stay in the text, where it can be quoted."""
_AMOUNT = re.compile(
    rf"[:\t]\s*[-−(]?(?:(?:{SIGN}|{CODE})\s?\d|\d[\d,. ]*(?:[.,]\d\d+|%|{SIGN}|{CODE})$)"
    rf"|{SIGN}\s?[\d,.]+[.,]\d\d$"
)
"""A figure after its label, or a sum to the cent. It is a fact in type of any size."""

Rank = tuple[float, int, bool, bool]


def _body_size(paragraphs: Sequence[Line]) -> float:
    """The size of most of the text. Tables count where the rest is only small print."""
    weights: Counter[float] = Counter()
    for each in paragraphs:
        weights[each.size] += len(each.text) if each.size else 0
    outside = max(weights, key=weights.__getitem__, default=0)
    for word in (word for each in paragraphs if each.table for word in each.table.words):
        weights[round(word.size, 1)] += len(word.text)
    return max(outside, max(weights, key=weights.__getitem__, default=0))


def set_apart(pages: Sequence[list[Line]]) -> None:
    """Make a block of an address and its small label, so that the label heads no table below."""
    body = _body_size([each for page in pages for each in page])
    for page in pages:
        for at, (label, address) in enumerate(pairwise(page)):
            is_label = label.size <= _LARGER * body and not label.block and _rank(label, body)
            if not is_label or address.table or not is_address(address.text.split("\n")):
                continue
            tables = (each.box for each in page[at + 2 :] if each.table)
            width = address.box.right - address.box.left
            if any(t.right - t.left > 2 * width for t in tables):
                page[at : at + 2] = (replace(each, block=-1 - at) for each in (label, address))


def levels(pages: Sequence[Sequence[Line]]) -> dict[Line, int]:
    """The headings among a document's paragraphs, each with its level."""
    paragraphs = [each for page in pages for each in page]
    body = _body_size(paragraphs)
    ranks = {each: rank for each in paragraphs if (rank := _rank(each, body))}
    for each, after in zip(paragraphs, [*paragraphs[1:], None], strict=False):
        # At the body's size, a heading has something under it, and is no part of a sentence.
        is_cut = not after or (after.text[:2].islower() and not each.is_bold)
        if is_cut and each.size <= _LARGER * body:
            ranks.pop(each, None)
    ranks = _with_peers(ranks)
    order = {rank: min(2 * at + 1, _LOWEST) for at, rank in enumerate(sorted(set(ranks.values())))}
    found = {each: order[rank] for each, rank in ranks.items()}
    later = {ranks[each] for page in pages[1:] for each in page if each in ranks}
    for each in pages[0] if later else ():
        # A subtitle or an author's name heads nothing that comes after the next heading.
        if found.get(each, 1) > 1 and ranks[each] not in later and not _NUMBER.match(each.text):
            found[each] = _LOWEST
    for each, after in pairwise(paragraphs):
        if each in ranks and ranks[each] == ranks.get(after) and not _NUMBER.match(after.text):
            found[after] += 1
    # A small heading over one of several blocks side by side heads that block alone.
    return found | {e: CAPTION_LEVEL for e in found if e.block and e.size <= _LARGER * body}


def _with_peers(ranks: Mapping[Line, Rank]) -> dict[Line, Rank]:
    """Headings in the type of numbered ones rank with them, if none of them stands among those."""
    found = dict(ranks)
    for top in {rank for rank in ranks.values() if rank[1] == 1}:
        own = [each for each, rank in ranks.items() if (rank[0], 1, *rank[2:]) == top]
        first, *rest = (at for at, each in enumerate(own) if ranks[each] == top)
        plain = [at for at, each in enumerate(own) if ranks[each][1] == _UNNUMBERED]
        if rest and not any(first < at < rest[-1] for at in plain):
            found |= {own[at]: top for at in plain}
    return found


def _rank(paragraph: Line, body: float) -> Rank | None:
    """What sorts a heading among the others, the highest first. None for any other paragraph."""
    text, size = paragraph.text, paragraph.size
    if (
        not size
        or len(text) > _CHARS
        or CAPTION.match(text)
        or paragraph.has_value
        or paragraph.is_seen
    ):
        return None
    number = _NUMBER.match(text)
    name = text[number.end() :] if number else text
    if not _WORD.search(text) or _AMOUNT.search(name):
        return None
    if size <= _LARGER * body:
        is_capitals = text.isupper() and bool(number)
        stands_out = paragraph.is_bold or paragraph.is_italic or is_capitals
        is_numbered = bool(number and number["path"]) and size > 1.04 * body
        least = 0.87 if number or text.isupper() else 0.93
        if size < least * body or not (stands_out or is_numbered) or text[:2].islower():
            return None
        if _STATEMENT.search(name) or "\n" in text.replace("-\n", ""):
            return None
    path = number and number["path"]
    depth = path.count(".") + 1 if path else 0 if number else _UNNUMBERED
    return -round(size), depth, not paragraph.is_bold, not text.isupper()
