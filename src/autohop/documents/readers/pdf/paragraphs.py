"""A page's lines as paragraphs, in reading order."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from autohop.documents.readers.pdf.lines import Line
from autohop.documents.readers.pdf.words import (
    CAPTION,
    HYPHEN,
    TICKS,
    Box,
    around,
    is_right_to_left,
)
from autohop.text import CJK

ITEM = re.compile(
    rf"[•◦▪▫■●○‣⁃➢►✓{TICKS}]|[-–*o]\s|\(?(?:\d\d?|[a-z]|[ivx]+)\)\s|(?:\d\d?|[a-z])\.\s|\[\d+\]\s"
    r"|[a-z]\t"
)
ENDED = re.compile(r"[.:?!。！？][\"'”’)\]]*[⁰¹²³⁴-⁹, ]*$")
_FIELD = re.compile(r"[A-Z][\w ./#'-]{0,30}:\s")
_PRICED = re.compile(r"[A-Z].{0,40}\s\W{0,2}[\d,.]+[.,]\d\d")
_UNSPACED = re.compile(rf"[{CJK}、。，]")
_GLUED = re.compile(r"\S[—–]\n|(?:https?:|www\.)(?:\S*[_=?&]\n|\S*(?<=[:/.])\n[a-z\d/]\S*[./]\w)")
"""A line's end that is no space: after a dash, or within a link."""
_SECTION = re.compile(r"(?:\d\d?|[A-Z])(?:\.\d\d?)+\.?\s")
_FULL_CHARS = 24
_ADDRESS_CHARS = 40


def leadings(lines: Iterable[Line]) -> dict[float, float]:
    """For each size of type, how many times that size its lines are apart within a sentence."""
    pitches: dict[float, list[float]] = defaultdict(list)
    for a, b in pairwise(lines):
        is_within = a.size == b.size and b.text[0].islower() and not ENDED.search(a.text)
        if is_within and 0.9 * b.size < a.box.y - b.box.y < 2.6 * b.size:
            pitches[b.size].append((a.box.y - b.box.y) / b.size)
    return {size: max(median(each), 1.2) for size, each in pitches.items()}


def paragraphs(lines: Sequence[Line], leadings: Mapping[float, float]) -> list[Line]:
    """Each paragraph as one long line. It keeps a line break only where a line was left short."""
    blocks: list[list[Line]] = []
    for line in lines:
        if not blocks or not _follows(blocks[-1][-1], line, leadings.get(line.size, 1.45)):
            blocks.append([])
        blocks[-1].append(line)
    return [paragraph for block in _in_order(_feet_last(blocks)) for paragraph in _parted(block)]


def _follows(last: Line, line: Line, leading: float) -> bool:
    """Whether a line stands right under another of the same type."""
    if (
        last.table
        or line.table
        or last.has_value
        or (line.has_value and not line.text[0].islower())
    ):
        return False
    if CAPTION.fullmatch(last.text) and last.box.is_over(line.box):  # Its title is under it.
        return 0 < last.box.y - line.box.y < 2 * line.size
    runs_on = line.text[0].islower() and not ITEM.match(line.text)
    pitch, size = last.box.y - line.box.y, max(last.size, line.size)
    if (
        not last.box.is_over(line.box)
        or abs(last.size - line.size) > (0.2 if runs_on else 0.06) * size
    ):
        return False
    return 0 < pitch < (1.5 if runs_on and not ENDED.search(last.text) else 1.2) * leading * size


def _feet_last(blocks: Sequence[list[Line]]) -> list[list[Line]]:
    """The blocks, with a page's foot at the end though it is drawn before the text above it."""
    boxes = [around([line.box for line in block]) for block in blocks]
    body: list[int] = []
    feet: list[int] = []
    for at, box in reversed(list(enumerate(boxes))):
        later = [boxes[each] for each in body]
        is_lowest = all(each.top > box.y for each in later)
        is_early = is_lowest and sum(map(box.is_over, later)) > sum(map(box.is_over, boxes[:at]))
        (feet if is_early else body).append(at)
    return [blocks[at] for at in reversed(feet + body)]


def _in_order(blocks: Sequence[list[Line]]) -> list[list[Line]]:
    """Blocks as they are drawn, except that none comes after one that lies under it."""
    ordered: list[list[Line]] = []
    boxes: list[Box] = []
    for block in blocks:
        box = around([line.box for line in block])
        under = (at for at, each in enumerate(boxes) if each.top < box.y and each.is_over(box))
        at = next(under, len(ordered))
        ordered.insert(at, block)
        boxes.insert(at, box)
    return ordered


def _parted(block: Sequence[Line]) -> Iterator[Line]:
    """A block's paragraphs, which show by their indents, their type and their short last lines."""
    width = around([line.box for line in block])
    own, text = [block[0]], block[0].text
    is_stacked = is_address([line.text for line in block])
    for last, line in pairwise(block):
        is_backwards = not last.text.isascii() and is_right_to_left(last.text)
        room = last.box.left - width.left if is_backwards else width.right - last.box.right
        is_unspaced = bool(_UNSPACED.match(last.text[-1]) and _UNSPACED.match(line.text))
        is_full = room < (line.size if is_unspaced else line.lead) + line.size
        is_full &= (len(last.text) > _FULL_CHARS and not is_stacked) or is_unspaced
        if _opens(own, line, is_full):
            yield _whole(own, text)
            own, text = [line], line.text
            continue
        is_own = "\t" in line.text[5:] and "\t" in last.text[5:]
        is_own |= bool(_FIELD.match(line.text) and _FIELD.match(own[0].text))
        is_own |= bool(_PRICED.fullmatch(line.text) and _PRICED.fullmatch(last.text))
        runs_on = line.text[0].islower() and len(last.text) > _FULL_CHARS
        if last.text[-1] in f"-\xad{HYPHEN}" and last.text[-2:-1].strip():
            text += "\n"  # `hyphens` decides.
        elif is_own or not (is_full or runs_on or line.is_bold):
            text += "\n"
        elif not (is_unspaced or _GLUED.search(f"{last.text.rpartition(' ')[2]}\n{line.text}")):
            text += " "
        own, text = [*own, line], text + line.text
    yield _whole(own, text)


def is_address(lines: Sequence[str]) -> bool:
    """Whether lines are set like an address: several, all short, and none part of a sentence."""
    return len(lines) > 2 and not any(
        len(line) > _ADDRESS_CHARS or line[:1].islower() or ENDED.search(line) for line in lines
    )


def _opens(paragraph: Sequence[Line], line: Line, is_full: bool) -> bool:
    """Whether a line begins a paragraph, though no gap is above it."""
    last = paragraph[-1]
    has_ended = bool(ENDED.search(last.text))
    if item := ITEM.match(line.text):
        is_bullet = len(item[0]) == 1
        return is_bullet or has_ended or not is_full or bool(ITEM.match(paragraph[0].text))
    if line.is_bold and _SECTION.match(line.text):
        return last.is_bold or not is_full
    if line.text[0].islower() or last.text[-1] in f",-{HYPHEN}":
        return last.is_bold and not (line.is_bold or is_full) and len(paragraph) == 1
    if len(paragraph) == 1 and CAPTION.fullmatch(last.text):
        return False
    if last.is_bold != line.is_bold or last.is_italic != line.is_italic:
        is_title = all(e.is_bold or e.is_italic or CAPTION.fullmatch(e.text) for e in paragraph)
        return has_ended or not is_full or (is_title and last.is_bold)
    is_indented = line.box.left - last.box.left > 0.7 * line.size and len(paragraph) > 1
    return has_ended and (is_indented or not is_full)


def _whole(lines: Sequence[Line], text: str) -> Line:
    return replace(
        lines[0],
        text=text,
        box=around([line.box for line in lines]),
        is_bold=all(line.is_bold for line in lines),
        is_italic=all(line.is_italic for line in lines),
    )
