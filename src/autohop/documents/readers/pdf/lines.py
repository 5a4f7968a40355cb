"""The lines and tables of one page, in order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from autohop.documents.readers.pdf import aligned, ruled
from autohop.documents.readers.pdf.ruled import Table
from autohop.documents.readers.pdf.words import Box, Word, around, text_of

_MARGIN = 0.12


@dataclass(frozen=True, eq=False)
class Line:
    """A line of text, or a whole table. One that `opens` begins a paragraph."""

    text: str
    size: float = 0
    at_edge: bool = False
    opens: bool = True
    table: Table | None = None


def laid_out(
    lines: Sequence[Sequence[Word]],
    page: Box,
    rules: Sequence[Box] = (),
    shading: Sequence[Box] = (),
) -> Iterator[Line]:
    words = [word for line in lines for word in line]
    has_columns = any(rule.left == rule.right for rule in rules)
    tables = list(ruled.tables(words, rules if has_columns else [*rules, *shading]))
    owners = {word: table for table in tables for word in table.words}
    for table in aligned.tables([word for word in words if word not in owners]):
        owners |= dict.fromkeys(table.words, table)
    boxes = {table: around(word.box for word in table.words) for table in owners.values()}
    waiting = sorted(boxes, key=lambda table: -boxes[table].top)
    last: Box | None = None
    for own in filter(None, ([word for word in line if word not in owners] for line in lines)):
        box, size = around(word.box for word in own), min(own[0].size, own[-1].size)
        at_edge = not _MARGIN < (box.y - page.bottom) / (page.top - page.bottom) < 1 - _MARGIN
        # A table may be drawn last, and a page's foot first.
        for table in [each for each in waiting if box.y < boxes[each].y and (last or not at_edge)]:
            if box.is_over(boxes[table]) or box.left < boxes[table].left < page.x:
                waiting.remove(table)
                yield Line(text_of(table.words), table=table)
        opens = not last or last.bottom - own[0].box.top > 0.7 * size
        is_filled = any(word.is_value for word in own)
        yield Line(_text(own), round(size, 1), at_edge and not is_filled, opens or is_filled)
        last = own[-1].box
    yield from (Line(text_of(table.words), table=table) for table in waiting)


def _text(words: Sequence[Word]) -> str:
    """A wide gap is a tab, by which a page's number is told from the running head beside it."""
    text = words[0].text
    for last, word in pairwise(words):
        if word.is_value and word.text not in ("☒", "☐"):
            text = re.sub(r"[:_. ]*$", ": ", text, count=1)
        else:
            text += "\t" if word.box.left - last.box.right > word.size else " "
        text += word.text
    return text
