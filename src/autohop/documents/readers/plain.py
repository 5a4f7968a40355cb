"""Plain text and Markdown, which keep their lines so that a citation can name them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt

from autohop.documents.document import Document, Section, table_row
from autohop.documents.files import decode

_FRONT_MATTER = re.compile(r"---\n[\w-]+:.*?\n---\n", re.DOTALL)
_PARSER = MarkdownIt().enable("table").disable("inline")


def text(data: bytes) -> Document:
    whole = decode(data)
    return Document("", whole, (Section((), 0, len(whole)),))


def markdown(data: bytes) -> Document:
    whole = decode(data)
    front = match[0] if (match := _FRONT_MATTER.match(whole)) else ""
    whole = front + _with_named_cells(whole[len(front) :])
    sections = tuple(_sections(whole, len(front)))
    titles = re.findall(r"^title:[ \"']*(.+?)[ \"']*$", front, re.MULTILINE)
    outermost = {section.headings[0] for section in sections if section.headings}
    titles += outermost if len(outermost) == 1 else ()
    return Document(titles[0] if titles else "", whole, sections)


def _with_named_cells(text: str) -> str:
    """Each row of a table is written again on its own line, as a list item."""
    lines = text.split("\n")
    header: list[str] = []
    cells: list[str] = []
    line = 0
    for token in _PARSER.parse(text) if "|" in text else ():
        if token.type == "tr_open" and token.map:
            line, cells = token.map[0], []
        elif token.type == "inline":
            cells.append(token.content)
        elif token.type == "thead_close":
            header, cells = cells, []
        elif token.type == "tbody_open":
            lines[line : line + 2] = "", ""
        elif token.type == "tr_close" and header:
            lines[line] = f"- {table_row(header, cells).text}"
        elif token.type == "table_close":
            header = []
    return "\n".join(lines)


def _sections(text: str, body: int) -> Iterator[Section]:
    yield Section((), 0, body)
    line_starts = [body, *(body + m.end() for m in re.finditer("\n", text[body:])), len(text)]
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
