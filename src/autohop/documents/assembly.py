"""Puts a reader's blocks together as a document."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from autohop.documents import limits
from autohop.documents.document import (
    CAPTION_LEVEL,
    HEADING_CHARS,
    PASSAGE_CHARS,
    Block,
    Document,
    Gap,
    Heading,
    Paragraph,
    Section,
    Title,
    shortened,
)
from autohop.documents.tables import captions
from autohop.documents.tables.captions import Scale
from autohop.documents.tables.table import Frame, Record
from autohop.text import clean, one_line, sentences, stems

_NEAREST_HEADINGS = 2
_LEAD_IN_CHARS = 200
_LEAD_IN_HEADING_CHARS = 110
_TITLE_LINES = 4
_BULLET = re.compile(r"\s*[•◦▪▫■●○‣⁃·\uf0a7\uf0b7]|\s*[-–*] ")


class _Captions:
    """Gives a table's rows the caption and the scale that stand just above the table."""

    def __init__(self) -> None:
        self._recent: deque[Heading | Paragraph] = deque(maxlen=_TITLE_LINES)
        self._frame: Frame | None = None
        self._shape: list[str] = []
        self._caption = ""
        self._scale: Scale | None = None
        self._is_of_several = False
        self._level = self._shared_level = 0
        self._in_full: dict[str, str] = {}
        """The headings that were shortened, as a table's caption gives them."""
        self._shared: Scale | None = None
        """The scale of "the following tables", which may each have a heading of their own."""

    def note(self, block: Heading | Paragraph) -> None:
        if not block.text.strip():
            return
        self._recent.append(block)
        if isinstance(block, Heading):
            self._level = block.level
            if (text := one_line(clean(block.text))) != shortened(text):
                self._in_full[shortened(text)] = captions.clipped(captions.without_scale(text))
            self._shared = self._shared if block.level > self._shared_level else None
        elif (self._shared or "tables" in block.text) and (words := self._introduction()):
            self._shared = captions.scale_in(words) if "tables" in words.split() else None
            self._shared_level = self._level

    def _introduction(self) -> str:
        return captions.introduction(self._recent[-1].text) if self._recent else ""

    def headings(self, above: tuple[str, ...], row: Paragraph) -> tuple[str, ...]:
        """The headings of a row, which end with its table's caption and scale."""
        above = (*above[:-1], *(self._in_full.get(each, each) for each in above[-1:]))
        if not (row.subject or row.columns):
            scale = (row.frame and row.frame.scale) or captions.scale_in(self._introduction())
            return _scaled(above, scale, row) if scale else above
        if row.frame and row.frame is not self._frame:
            self._begin(row.frame, [re.sub(r"\d", "", name) for name in row.columns])
        if stems(self._caption) - stems(" ".join(above[-1:])):
            above = (*above, self._caption)
        return _scaled(above, self._scale, row) if self._scale else above

    def _begin(self, frame: Frame, shape: list[str]) -> None:
        """Find a new table's caption and scale in the blocks above it.

        A table that follows one of its kind, with at most a title between, shares its scale.
        """
        caption, scale = "", frame.scale
        is_next = shape == self._shape or self._is_of_several
        is_captioned = is_several = False
        for above, block in reversed([*pairwise([Paragraph(""), *self._recent])]):
            words, is_heading = one_line(block.text), isinstance(block, Heading)
            is_title = is_heading or (captions.is_title(words) and not getattr(block, "is_item", 0))
            words = words if is_title else captions.introduction(words)
            scale = scale or captions.scale_in(words)
            is_captioned |= is_heading or (is_title and captions.is_aside(block.text, above.text))
            longer = ", ".join(filter(None, (captions.subject(words), caption)))
            if not is_captioned and (not caption or len(longer) <= HEADING_CHARS):
                caption = longer
            if not is_title or (isinstance(block, Heading) and block.level < CAPTION_LEVEL):
                scale = scale or (self._shared if is_heading else None)
                is_next, is_several = False, "tables" in words.split()
                break
        if is_next:
            scale, is_several = scale or self._scale, self._is_of_several
            caption = caption or self._caption
        self._frame, self._shape, self._scale = frame, shape, scale
        self._caption, self._is_of_several = captions.clipped(caption), is_several
        self._recent.clear()


def _scaled(headings: tuple[str, ...], scale: Scale, row: Paragraph) -> tuple[str, ...]:
    last = captions.without_scale("".join(headings[-1:]))
    if said := scale.of(row.text, last):
        last = f"{last} ({shortened(said, _LEAD_IN_HEADING_CHARS)})".strip()
    return (*headings[:-1], last) if last else headings[:-1]


class _Draft:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.length = 0
        self.sections: list[Section] = []
        self.records: list[Record] = []
        self._last_line = 0
        self._captions = _Captions()
        self._above: dict[int, str] = {}
        self._files: set[str] = set()
        self._bare: list[Heading] = []
        self._open_under: tuple[tuple[str, ...], str] | None = None

    def head(self, heading: Heading) -> None:
        """Begin a section. A heading that no passage would carry whole is also written as text."""
        text = one_line(clean(heading.text))
        is_crowded = text and len(self._bare) == _NEAREST_HEADINGS
        if self._bare and (heading.level <= self._bare[-1].level or is_crowded):
            self.write(_as_paragraph(self._bare[-1]))
        self._above = {level: text for level, text in self._above.items() if level < heading.level}
        if text:
            self._above[heading.level] = shortened(text)
            self._bare.append(heading)
            if heading.is_file:
                self._files.add(shortened(text))
        if text != shortened(text):
            self.write(_as_paragraph(heading))
        self._captions.note(heading)

    def write(self, paragraph: Paragraph) -> None:
        """Add a paragraph.

        Paragraphs share a section while they fit one passage, so that few are cut.
        """
        if not (text := clean(paragraph.text).strip()):
            return
        headings = tuple(self._above.values())
        if paragraph.lead_in:
            headings += (shortened(paragraph.lead_in, _LEAD_IN_HEADING_CHARS),)
        if paragraph.subject and len(text) > PASSAGE_CHARS:
            headings += (shortened(paragraph.subject),)
        place = paragraph.place or "".join(headings[-1:])
        if paragraph.frame and paragraph.frame.name is None:
            headings = self._captions.headings(headings, paragraph)
        elif not paragraph.columns:
            self._captions.note(paragraph)
        files = [each for each in headings[:-_NEAREST_HEADINGS] if each in self._files]
        headings = (*files[-1:], *headings[-_NEAREST_HEADINGS:])
        line = paragraph.line
        gap = "\n" * max(line - self._last_line, 1 if line else 2) if self.pieces else ""
        start = self.length + len(gap)
        shown = None if line else place or f"paragraph {len(self.pieces) + 1}"
        section = Section(headings, start, start + len(text), shown, line)
        if self._open_under == (headings, place) and not paragraph.subject:
            last = self.sections[-1]
            is_lead_in = last.end - last.start < _LEAD_IN_CHARS
            if section.end - last.start <= PASSAGE_CHARS or is_lead_in:
                section = replace(self.sections.pop(), end=section.end)
        self.sections.append(section)
        if paragraph.columns:
            above = tuple(self._above.values())
            row = paragraph.columns, paragraph.cells, start, paragraph.frame, paragraph.originals
            self.records.append(Record(above, *row))
        self.pieces.append(gap + text)
        self.length, self._bare, self._last_line = section.end, [], line + text.count("\n")
        self._open_under = None if paragraph.subject else (headings, place)
        limits.check_size(self.length, limits.TEXT_BYTES)


def assemble(blocks: Iterable[Block]) -> Document:
    """The document that the blocks make.

    The title is the one stated, or else an opening heading that none other equals in rank.
    """
    draft, title, gaps = _Draft(), "", []
    headings: list[int] = []
    opening: Heading | None = None
    for block in _lists_joined(blocks):
        match block:
            case Title(text):
                title = title or one_line(clean(text))
            case Gap(text):
                gaps.append(text)
            case Paragraph():
                draft.write(block)
            case Heading():
                if block.text.strip():
                    opening = opening if headings or draft.pieces else block
                    headings.append(block.level)
                draft.head(block)
    draft.head(Heading(0, ""))
    if not title and opening and sum(level <= opening.level for level in headings) == 1:
        title = one_line(clean(opening.text))
    if not draft.pieces and not gaps:
        gaps.append("it has no text")
    text, distinct = "".join(draft.pieces), tuple(dict.fromkeys(gaps))
    return Document(shortened(title), text, tuple(draft.sections), distinct, tuple(draft.records))


def _lists_joined(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks, with a list's items joined to the paragraph before them, a passage at a time."""
    held: Paragraph | None = None
    lead_in = ""
    for block in blocks:
        if isinstance(block, Paragraph) and not block.frame and _BULLET.match(block.text):
            block = replace(block, is_item=True)
        if held and isinstance(block, Paragraph) and block.is_item:
            gap = block.line - held.line - held.text.count("\n")
            joined = held.text + "\n" * max(gap, 1) + block.text
            fits = len(joined) <= PASSAGE_CHARS or not (held.is_item or lead_in)
            if fits and block.place == held.place:
                held = replace(held, text=joined, is_item=True)
                continue
            yield held
            held = replace(block, lead_in=lead_in)
        elif isinstance(block, Paragraph) and not block.subject:
            if block.text.strip():
                yield held
                held, text = block, block.text.rstrip()
                introduces = text.endswith((":", "：")) and not block.is_item
                lead_in = one_line(text[sentences(text)[-1][0] :]) if introduces else ""
        elif block:
            yield from (held, block)
            held = None
        else:
            yield None
    yield held


def _as_paragraph(heading: Heading) -> Paragraph:
    return Paragraph(one_line(heading.text), heading.place, line=heading.line)
