"""A PDF's title, where that isn't simply the heading with which it opens."""

import re
from collections.abc import Collection, Container, Iterator, Mapping, Sequence

from autohop.documents.dates import find_dates
from autohop.documents.document import shortened
from autohop.documents.readers.pdf.lines import Line
from autohop.documents.readers.pdf.paragraphs import ENDED
from autohop.documents.tables.captions import is_aside
from autohop.documents.tables.cells import Row
from autohop.text import has_phrase

_OPENING_LINES = 8
_FIRST_YEAR = 2000
"""An earlier one under a name mostly says when the firm was founded."""
_VALUE = re.compile(r":[ \t]+([^\t:]{1,25})(?=\t|$)")
_NAME = re.compile(r"[^\d,\t|:]{3,40}(?<! )(?= ?[,\t|]|$)")
_REFERENCE = re.compile(r"(?=.*\d)\S{5,}")


def under_head(page: Sequence[Line], levels: Mapping[Line, int]) -> str:
    """The one top heading, if only a small line is above it: a head that no other page repeats.

    A name that the head opens with comes first, since it tells whose invoice or list this is.
    """
    if not _has_top_heading(page, levels, at=1):
        return ""
    head, heading = page[:2]
    is_line = head.box.top - head.box.bottom < 2 * head.size and not ENDED.search(head.text)
    if not (is_line and heading.size > 1.15 * head.size):
        return ""
    name = _NAME.match(head.text)
    named = f"{name[0]}: {heading.text}" if name and not has_phrase(name[0], heading.text) else ""
    return named if named and named == shortened(named) else heading.text


def of_banner(lines: Sequence[Line]) -> str:
    """A page's top line, if it has the largest type and, apart from that, more words in small."""
    heights = {line: line.box.top - line.box.bottom for line in lines if not line.table}
    top = max(lines, key=lambda line: line.box.top, default=None)
    if not top or top is not max(heights, key=heights.__getitem__, default=None):
        return ""
    is_mixed = "\t" in top.text and heights[top] > 1.5 * top.size and not top.is_seen
    return top.text if is_mixed and top.text == shortened(top.text) else ""


def subtitle(page: Sequence[Line], levels: Mapping[Line, int]) -> str:
    """A short line just under the title that names a year, and so tells it from other years'."""
    if not _has_top_heading(page, levels, at=0):
        return ""
    heading, under = page[:2]
    text = under.text.partition("\n")[0]
    is_near = heading.box.is_over(under.box) and heading.box.bottom - under.box.top < heading.size
    if under.table or under in levels or not is_near or is_aside(under.text, ""):
        return ""
    years = (each.date.year for each in find_dates(text) if not each.readings[0].month)
    has_year = any(year >= _FIRST_YEAR for year in years)
    return text if has_year and text == shortened(text) and not ENDED.search(text) else ""


def of_case(
    page: Sequence[Line],
    headings: Container[Line],
    rows: Mapping[Line, list[Row]],
    running: Collection[str],
) -> str:
    """A report's heading, the first fact under it, and a reference that the pages' edges repeat.

    With no such reference, nothing says that the facts are about the whole document. A date
    is left out, since one in a title is taken for the document's own.
    """
    opening = page[:_OPENING_LINES]
    values = [value for line in opening for value in _values(line, rows) if not find_dates(value)]
    codes = filter(_REFERENCE.fullmatch, values)
    reference = next((code for code in codes if any(has_phrase(code, e) for e in running)), "")
    heading = next((line.text.split() for line in opening if line in headings), [])
    if not (reference and heading):
        return ""
    facts = ", ".join(dict.fromkeys([values[0], reference]))
    # The issuer's name comes before the kind of report, so it goes if there is no room.
    titles = (f"{' '.join(heading[at:])}: {facts}" for at in range(len(heading)))
    return next((title for title in titles if title == shortened(title)), facts)


def _has_top_heading(page: Sequence[Line], levels: Mapping[Line, int], at: int) -> bool:
    """Whether the document's only top heading is that one of the page's first two lines."""
    return len(page) > 1 and [line for line, level in levels.items() if level == 1] == [page[at]]


def _values(line: Line, rows: Mapping[Line, list[Row]]) -> Iterator[str]:
    texts = ["\t".join(row.texts) for row in rows[line]] if line.table else line.text.split("\n")
    return (value for text in texts for value in _VALUE.findall(text))
