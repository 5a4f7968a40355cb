"""Plain text and Markdown, which keep their lines so that a citation can name them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt

from autohop.documents.document import Document, Section, table_row
from autohop.documents.files import decode

_FRONT_MATTER = re.compile(r"---\n[\w-]+:.*?\n---\n", re.DOTALL)
_HARD_SPACE = re.compile(r"^(#+)\xa0", re.MULTILINE)  # Many Mac keyboards type one after "#".
_PARSER = MarkdownIt().enable("table").disable("inline")


def text(data: bytes) -> Document:
    whole = decode(data)
    return Document("", whole, (Section((), 0, len(whole)),))


def markdown(data: bytes) -> Document:
    whole = _HARD_SPACE.sub(r"\1 ", decode(data))
    front = match[0] if (match := _FRONT_MATTER.match(whole)) else ""
    lines = whole[len(front) :].split("\n")
    rows = dict(_table_lines(whole[len(front) :]))
    lines = [rows.get(number, line) for number, line in enumerate(lines)]
    whole = front + "\n".join(lines)
    starts = list(accumulate((len(line) + 1 for line in lines), initial=len(front)))
    cuts = sorted({starts[number + side] for number in rows for side in (0, 1)})
    sections = tuple(part for each in _sections(whole, starts) for part in _cut(each, cuts))
    titles = re.findall(r"^title:[ \"']*(.+?)[ \"']*$", front, re.MULTILINE)
    outermost = {section.headings[0] for section in sections if section.headings}
    titles += outermost if len(outermost) == 1 else ()
    return Document(titles[0] if titles else "", whole, sections)


def _table_lines(text: str) -> Iterator[tuple[int, str]]:
    """What each line of a table becomes: a row gets its columns' names, and the header goes."""
    header: list[str] = []
    cells: list[str] = []
    line = 0
    for token in _PARSER.parse(text) if "|" in text else ():
        if token.type == "tr_open" and token.map:
            line, cells = token.map[0], []
        elif token.type == "inline":
            cells.append(token.content)
        elif token.type == "tbody_open":
            header = cells
            yield from ((line, ""), (line + 1, ""))
        elif token.type == "tr_close" and header:
            yield line, table_row(header, cells).text
        elif token.type == "table_close":
            header = []


def _cut(section: Section, cuts: list[int]) -> Iterator[Section]:
    inside = cuts[bisect_right(cuts, section.start) : bisect_left(cuts, section.end)]
    bounds = pairwise([section.start, *inside, section.end])
    return (Section(section.headings, start, end) for start, end in bounds)


def _sections(text: str, line_starts: list[int]) -> Iterator[Section]:
    yield Section((), 0, body := line_starts[0])
    above: dict[str, str] = {}
    start = own_start = body
    for token, title in pairwise(_PARSER.parse(text[body:])):
        if token.type != "heading_open" or token.level or not token.map:
            continue
        end = line_starts[token.map[0]]
        # A heading with nothing under it would be lost, so it stands as its own text.
        is_bare = not text[start:end].strip() and token.tag <= max(above, default="")
        yield Section(tuple(above.values()), own_start if is_bare else start, end)
        above = {tag: name for tag, name in above.items() if tag < token.tag}
        above[token.tag] = title.content
        own_start, start = end, line_starts[token.map[1]]
    yield Section(tuple(above.values()), start if text[start:].strip() else own_start, len(text))
