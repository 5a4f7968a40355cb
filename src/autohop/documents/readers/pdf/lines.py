"""The lines and tables of one page, column by column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from autohop.documents.readers.pdf import aligned, beside, columns, ruled
from autohop.documents.readers.pdf.columns import Piece
from autohop.documents.readers.pdf.page_table import PageTable
from autohop.documents.readers.pdf.words import TICKS, Box, Word, around, box_of, text_of

_TALLEST = 2000


@dataclass(frozen=True, eq=False)
class Line:
    """A line of text, or a whole table. `lead` is the width of its first word.

    `block` tells apart the blocks that stand side by side, and is 0 outside them.
    """

    text: str
    box: Box
    size: float = 0
    lead: float = 0
    is_bold: bool = False
    is_italic: bool = False
    has_value: bool = False
    is_seen: bool = False
    table: PageTable | None = None
    block: int = 0


def laid_out(
    lines: Sequence[Sequence[Word]], rules: Sequence[Box] = (), shading: Sequence[Box] = ()
) -> Iterator[Line]:
    words = [word for line in lines for word in line]
    tables = list(ruled.tables(words, rules))
    if not tables and _are_words_shaded(words, shading):
        tables = list(filter(_is_of_words, ruled.tables(words, [*rules, *shading])))
    level = _joined([rule for rule in rules if rule.top == rule.bottom])
    rules = [*level, *(rule for rule in rules if rule.top != rule.bottom)]
    regions = columns.regions(list(_pieces(lines, tables)))
    for block, region in (each for whole in regions for each in beside.blocks(whole)):
        loose = [word for piece in region if not piece.table for word in piece.words]
        owners = {w: table for table in aligned.tables(loose, rules, shading) for w in table.words}
        seen: set[PageTable] = set()
        for _, run in groupby(region, lambda piece: piece.table or piece.line):
            pieces = list(run)
            own = [word for piece in pieces for word in piece.words]
            if not (table := pieces[0].table or owners.get(own[0])):
                yield _line([word for word in own if word not in owners], block)
                continue
            if table not in seen:
                seen.add(table)
                yield Line(text_of(table.words), box_of(table.words), table=table, block=block)
            if not pieces[0].table and (rest := [word for word in own if word not in owners]):
                yield _line(rest, block)


def _are_words_shaded(words: Sequence[Word], shading: Sequence[Box]) -> bool:
    """Whether what stands level with shaded areas is mostly words. It saves looking for cells."""
    spans = {(round(edge.bottom), round(edge.top)) for edge in shading}
    heights = {y for bottom, top in spans for y in range(bottom, min(top, bottom + _TALLEST))}
    shaded = [word.text[0].isalpha() for word in words if round(word.box.y) in heights]
    return sum(shaded) > 0.6 * len(shaded)


def _is_of_words(table: PageTable) -> bool:
    """Whether shading alone shows a table's cells. Figures line up better than stripes show."""
    cells = {cell for row in table.rows for cell in row[1:] if cell.text}
    wide = sum(len({cell for cell in row if cell.text}) > 1 for row in table.rows)
    return wide > 1 and 2 * sum(cell.kind == "text" for cell in cells) > len(cells)


def _joined(rules: Sequence[Box]) -> list[Box]:
    """Level rules, with those that are drawn in pieces made one."""
    found: list[Box] = []
    for rule in sorted(rules, key=lambda rule: (round(rule.top), rule.left)):
        last = found[-1] if found else None
        if last and abs(last.top - rule.top) < 1 and last.left <= rule.left < last.right + 3:
            found[-1] = last._replace(right=max(last.right, rule.right))
        else:
            found.append(rule)
    return found


def _pieces(lines: Sequence[Sequence[Word]], tables: Sequence[PageTable]) -> Iterator[Piece]:
    owners = {word: table for table in tables for word in table.words}
    seen: set[PageTable | None] = {None}
    for number, line in enumerate(lines):
        for table in dict.fromkeys(map(owners.get, line)):
            if table and table not in seen:
                seen.add(table)
                yield Piece(number, table.words, around(w.box for w in table.words), table)
        yield from columns.pieces(number, [word for word in line if word not in owners])


def _line(words: Sequence[Word], block: int) -> Line:
    named = [word for word in words if word.text[0].isalpha()] or words
    return Line(
        _text(words),
        box_of(words),
        round(sorted(word.size for word in named)[len(named) // 2], 1),
        words[0].box.right - words[0].box.left,
        all(word.is_bold for word in named),
        all(word.is_italic for word in named),
        any(word.is_value for word in words),
        words[0].is_seen,
        block=block,
    )


def _text(words: Sequence[Word]) -> str:
    """A line's text, with a tab for a wide gap and a semicolon after a box that ends its label."""
    text = words[0].text
    boxes_follow = words[-1].text in TICKS and text not in TICKS
    for last, word in pairwise(words):
        if word.is_value and word.text not in TICKS:
            text = re.sub(r"[:_. ]*$", ": ", text, count=1)
        elif boxes_follow and last.text in TICKS:
            text += "; "
        else:
            text += "\t" if word.box.left - last.box.right > 0.95 * word.size else " "
        text += word.text
    return text
