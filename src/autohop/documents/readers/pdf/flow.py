"""A PDF's pages as headings, paragraphs and tables."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from autohop.documents.dates import find_dates
from autohop.documents.document import CAPTION_LEVEL, Block, Heading, Paragraph, Title
from autohop.documents.readers.pdf import continued, furniture, headings, title
from autohop.documents.readers.pdf.body import TOTAL
from autohop.documents.readers.pdf.contents import without_contents
from autohop.documents.readers.pdf.furniture import Page
from autohop.documents.readers.pdf.hyphens import Speller
from autohop.documents.readers.pdf.lines import Line, laid_out
from autohop.documents.readers.pdf.page_table import PageTable
from autohop.documents.readers.pdf.paragraphs import ITEM, leadings, paragraphs
from autohop.documents.readers.pdf.words import TICKS, is_right_to_left
from autohop.documents.tables import grid
from autohop.documents.tables.cells import BLANK, Cell, Row
from autohop.documents.tables.headers import Expected

_CHOICES = re.compile(rf".{{0,40}}[{TICKS}]")
_REFERENCE = re.compile(r"[A-Z]+[-/]?(?!(?:19|20)\d\d$)\d{3}[-/\w]*")
"""Such as an order's number. Over a column of dates, it is still no header."""


def blocks(printed: Iterable[Page], count: int) -> Iterator[Block]:
    """The blocks of `count` pages. What runs along their edges comes once, at the end."""
    lines: list[list[Line]] = []
    comments: list[Iterable[str]] = []
    running: dict[str, str] = {}
    for number, each in enumerate(furniture.stripped(printed, count), 1):
        lines.append(list(laid_out(each.lines, each.rules, each.shading)))
        comments.append(each.comments)
        for text in each.running:
            running.setdefault(text, f"page {number}")
        yield None
    for page in lines:  # The first page often has the others' head as its foot.
        page[-2:] = [line for line in page[-2:] if line.text not in running or len(page) < 9]
    speller = Speller("\n".join(line.text for page in lines for line in page))
    apart = leadings(line for page in lines for line in page)
    pages = [paragraphs(page, apart) for page in without_contents(lines)]
    headings.set_apart(pages)
    levels = headings.levels(pages)
    rows = {
        line: _rows(line.table, line.text, speller, f"page {number}")
        for number, page in enumerate(pages, 1)
        for line in page
        if line.table
    }
    opening = pages[0] if pages else []
    name = title.of_case(opening, levels, rows, running) or title.under_head(opening, levels)
    if name := name or title.of_banner(lines[0] if lines else []):
        yield Title(speller.mended(name))
    subtitle = title.subtitle(opening, levels)
    continued.join_tables(pages, rows, levels)
    for page in pages:
        continued.lift_captions(page)
    continued.join_sentences(pages, levels)
    for number, (page, notes) in enumerate(zip(pages, comments, strict=True), 1):
        place = f"page {number}"
        has_caption = False
        for at, line in enumerate(page):
            text = "" if line.table else speller.mended(line.text)
            if at and line.block != page[at - 1].block:
                yield Heading(CAPTION_LEVEL, "")
            if line.table:
                yield from grid.table(_dated(rows[line]), _expected(line.table))
                yield Heading(CAPTION_LEVEL, "") if has_caption else None
                has_caption = False
            elif line in levels:
                yield Heading(levels[line], text, place)
                if subtitle and line is opening[0]:
                    yield Heading(2, speller.mended(subtitle), place)
            elif continued.is_caption(line) and any(map(rows.get, page[at + 1 : at + 3])):
                has_caption = True
                yield Heading(CAPTION_LEVEL, text, place)
            else:
                is_item = bool(ITEM.match(line.text) or _CHOICES.match(line.text))
                yield Paragraph(text, place, is_item=is_item)
        yield from (Paragraph(note, place) for note in notes)
    named = {line.text.casefold() for line in levels}
    yield Heading(0, "")
    for text, place in running.items():
        if text.casefold() not in named:
            yield Paragraph(speller.mended(text), place)


def _expected(table: PageTable) -> Expected:
    top = table.rows[0]
    is_facts = len(top) == 2 and not top[1].is_marked and _REFERENCE.fullmatch(top[1].text)
    return "stated" if table.is_form or is_facts else "likely" if table.is_drawn else "unsure"


def _rows(table: PageTable, text: str, speller: Speller, place: str) -> list[Row]:
    own = {c: replace(c, text=speller.mended(c.text)) for row in table.rows for c in row if c.text}
    step = -1 if is_right_to_left(text) else 1
    rows = ([own.get(cell, BLANK) for cell in row[::step]] for row in table.rows)
    return [Row(cells, place) for cells in map(_filled_in, rows) if any(c.text for c in cells)]


def _dated(rows: list[Row]) -> list[Row]:
    """The rows, with a date on each entry where a statement prints a day's date only once."""
    entries = [at for at, row in enumerate(rows) if any(c.kind == "number" for c in row.cells[2:])]
    firsts = [rows[at].cells[0] for at in entries if rows[at].cells[0].text]
    if len(firsts) == len(entries) or not all(map(_is_day, firsts)):
        return rows
    dated = list(rows)
    for above, at in pairwise(entries):
        first, *rest = rows[at].cells
        is_total = rows[at].is_marked or any(TOTAL.search(cell.text) for cell in rest)
        if not (first.text or is_total):
            dated[at] = replace(rows[at], cells=[dated[above].cells[0], *rest])
    return dated


def _is_day(cell: Cell) -> bool:
    days = (each for each in find_dates(cell.text) if each.date.day)
    return cell.kind == "date" or any(2 * (day.end - day.start) > len(cell.text) for day in days)


def _filled_in(row: list[Cell]) -> list[Cell]:
    """A row of a form, less the labels that have no value."""
    cells = [cell for cell, _ in groupby(row)]
    labels = cells[::2]
    if len(cells) % 2 or len(cells) < 4 or not all(cell.text.endswith(":") for cell in labels):
        return row
    bare = {name for name, value in zip(labels, cells[1::2], strict=True) if not value.text}
    return [BLANK if cell in bare else cell for cell in row]
