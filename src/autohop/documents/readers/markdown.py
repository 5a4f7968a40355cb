"""Markdown as it is shown, with each block's line in the file."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, repeat

import yaml
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from autohop.documents.document import Block, Gap, Heading, Paragraph, Title
from autohop.documents.files import decode
from autohop.documents.readers.html import from_markup
from autohop.documents.tables import grid
from autohop.documents.tables.cells import Cell, Row
from autohop.text import one_line

_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(\s*(?:#.*\n)*[\w-]+ *[:=](?s:.*?))\n\1 *(?:\n|\Z)")
_SITE_SETTING = re.compile(
    r"title|layout|slug|weight|order|id|draft|toc|(?:side|nav|redirect|perma|page.id).*", re.I
)
_HARD_SPACE = re.compile(r"^(#+)\xa0", re.MULTILINE)  # Many Mac keyboards type one after "#".
_TEMPLATE = re.compile(
    r"""(?P<code>(?<!`)(`+)(?!`).+?(?<!`)\2(?!`))
      | \{%[^%]{0,2000}%\} | \{\{[^{}]{0,2000}\}\}     # Liquid, Jinja and Hugo
      | \{[#:][^{}\n]*\} | \{[\w:]+\}(?=`) | ^\([\w:-]+\)=$   # Attributes, and MyST's roles
      | ^:::+[ ]*\{?[\w-]*\}? | ^import[ ][^\n]+[ ]from[ ]['"][^\n]+  # Boxes, and MDX
      | ^export[ ](?:const|default|function)[ ](?s:.*) | \{/\*(?s:.{0,2000}?)\*/\}""",
    re.VERBOSE | re.MULTILINE,
)
_BOLD = re.compile(r"\*\*[^*]+\*\*|__[^_]+__")
_UNDERLINED_CHARS = 200
_DEEPEST = 100
"""The parser drops the rest of a file at this level. A list takes two."""
_TEMPLATE_COMMENT = re.compile(r"\{%-? *comment *-?%\}.*?\{%-? *endcomment *-?%\}", re.DOTALL)


def _blanked(match: re.Match[str]) -> str:
    return match.groupdict().get("code") or "\n" * match[0].count("\n")


def _drop_templates(state: StateCore) -> None:
    """Blank out template tags, except in code.

    It runs before links are parsed, since a tag often stands in an address.
    """
    for token in state.tokens:
        if token.type in ("inline", "html_block"):
            token.content = _TEMPLATE.sub(_blanked, token.content)


def _flatten(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Read as a paragraph what would be lost: the very deep, and a comment that never ends."""
    at = state.bMarks[start] + state.tShift[start]
    is_endless = state.src.startswith("<!--", at) and state.src.find("-->", at) < 0
    return (is_endless or state.level > _DEEPEST - 5) and paragraph(state, start, end, silent)


_PARSER = MarkdownIt(options_update={"breaks": True, "maxNesting": _DEEPEST})
_PARSER.enable(["table", "strikethrough"]).block.ruler.before("table", "flatten", _flatten)
_PARSER.core.ruler.after("block", "templates", _drop_templates)


def read(data: bytes) -> Iterator[Block]:
    source = _TEMPLATE_COMMENT.sub(_blanked, _HARD_SPACE.sub(r"\1 ", decode(data)))
    if (front := _FRONT_MATTER.match(source)) and (fields := _fields(*front.groups())):
        yield from _front_matter(fields, front[0])
        source = _blanked(front) + source[front.end() :]
    yield from _blocks(_PARSER.parse(source), source.split("\n"))


def _fields(fence: str, text: str) -> dict[str, object]:
    """The front matter's fields, or none if it isn't front matter and has to be read as text."""
    try:
        fields = tomllib.loads(text) if fence == "+++" else yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, tomllib.TOMLDecodeError):
        return {}
    return fields if isinstance(fields, dict) else {}


def _front_matter(fields: dict[str, object], source: str) -> Iterator[Block]:
    """The title and facts such as a date or an author, but no address or site's setting."""
    yield Title(str(fields.get("title") or ""))
    for key, value in fields.items():
        values = value if isinstance(value, list) else [value]
        text = one_line(", ".join(str(v) for v in values if not isinstance(v, dict | list)))
        if text and not _SITE_SETTING.fullmatch(key) and not re.match(r"https?:|\.*/", text):
            line = source.count("\n", 0, source.find(f"\n{key}") + 1) + 1
            yield Paragraph(f"{key[:1].upper()}{key[1:]}: {text}", line=line, is_item=True)
    for text, is_label in _nested_prose(fields.values()):
        placed = "\n" * source.count("\n", 0, max(source.find(text.partition("\n")[0]), 0))
        placed += f"## {text}" if is_label else text
        yield from _blocks(_PARSER.parse(placed), placed.split("\n"))


def _nested_prose(values: Iterable[object]) -> Iterator[tuple[str, bool]]:
    """The text that a site keeps in a page's front matter, and whether each piece is a label."""
    for value in values:
        if isinstance(value, list):
            yield from _nested_prose(value)
        elif isinstance(value, dict):
            texts = [each for each in value.values() if isinstance(each, str) and " " in each]
            if any(each.rstrip().endswith(".") or "\n" in each for each in texts):
                yield from ((each, each is texts[0] and len(texts) > 1) for each in texts)
            yield from _nested_prose(value.values())


def _blocks(tokens: Sequence[Token], lines: Sequence[str]) -> Iterator[Block]:
    rows: list[Row] = []
    cells: list[Cell] = []
    lists: list[Iterator[str]] = []
    marker, read_until, line = "", 0, 0
    for before, token in zip([Token("", "", 0), *tokens], tokens, strict=False):
        line = token.map[0] + 1 if token.map else line
        match token.type:
            case "bullet_list_open":
                lists.append(repeat("- "))
            case "ordered_list_open":
                lists.append(f"{n}. " for n in count(int(token.attrs.get("start", 1))))
            case "bullet_list_close" | "ordered_list_close":
                lists.pop()
            case _ if line <= read_until:
                pass
            case "list_item_open":
                marker = next(lists[-1])
            case "inline" if before.tag in ("th", "td"):
                is_bold = bool(_BOLD.fullmatch(token.content))
                cells.append(Cell(one_line(_text(token)), before.tag == "th", is_bold))
            case "inline" if _is_heading(before, token):
                yield Heading(int(before.tag[1]), _text(token), line=line)
            case "inline" if (text := _text(token)).strip():
                yield _paragraph(text, line, bool(lists), marker)
                marker = ""
            case "fence" | "code_block":
                yield _paragraph(token.content, line + (token.type == "fence"), bool(lists))
            case "html_block":
                source = token.content
                if end := _table_end(source, lines, line):  # A blank line has cut it short.
                    read_until, source = end, "\n".join(lines[line - 1 : end])
                yield from _html(source, line)
            case "tr_close":
                rows.append(Row([*cells, *_surplus(lines[line - 1], len(cells))], line=line))
                cells = []
            case "table_close":
                yield from grid.table(rows, "stated")
                rows = []
        for image in token.children or ():
            if image.type == "image" and str(image.attrs["src"]).startswith("data:"):
                yield from _html(f'<p><img src="{image.attrs["src"]}">', line)


def _surplus(row: str, columns: int) -> list[Cell]:
    """The cells beyond the header's last, which the parser drops."""
    texts = escapedSplit(_TEMPLATE.sub(_blanked, row).strip(" \t>").removeprefix("|"))[columns:]
    return [Cell(_text(_PARSER.parseInline(text.strip())[0])) for text in texts if text.strip()]


def _is_heading(opening: Token, inline: Token) -> bool:
    """Whether it is a heading, and not a long paragraph with a rule directly below it."""
    is_accident = opening.markup in ("-", "=") and len(inline.content) > _UNDERLINED_CHARS
    return opening.type == "heading_open" and not opening.level and not is_accident


def _paragraph(text: str, line: int, is_item: bool, marker: str = "") -> Paragraph:
    blank_lines = text.count("\n", 0, len(text) - len(text.lstrip()))
    return Paragraph(marker + text.strip(), line=line + blank_lines, is_item=is_item)


def _text(inline: Token) -> str:
    """Its words, on the lines that they have in the file. Struck-out ones are left out."""
    children = inline.children or []
    if any(child.type in ("html_inline", "s_open") for child in children):
        markup = _PARSER.renderer.render([inline], _PARSER.options, {})
        blocks = from_markup(f"<body>{markup}")
        blank_lines = inline.content.removesuffix(inline.content.lstrip())
        return blank_lines + "\n".join(b.text for b in blocks if isinstance(b, Paragraph))
    shown = (child for child in children if child.type != "image")
    return "".join("\n" if child.type.endswith("break") else child.content for child in shown)


def _table_end(markup: str, lines: Sequence[str], line: int) -> int:
    """The line that closes a table which `markup` leaves open, or 0."""
    if markup.lower().count("<table") <= markup.lower().count("</table"):
        return 0
    return next((n + 1 for n in range(line, len(lines)) if "</table" in lines[n].lower()), 0)


def _html(source: str, line: int) -> Iterator[Block]:
    """The blocks of a piece of HTML, each with the line where its first word next stands."""
    position = 0
    unindented = re.sub(r"(?m)^[ \t]+", "", source)  # Or its rows would be taken for code.
    for block in from_markup(f"<body>{_PARSER.render(unindented)}"):
        if isinstance(block, Heading | Paragraph):
            word = re.search(r"\w+", getattr(block, "subject", "") or block.text)
            found = max(source.find(word[0], position) if word else 0, position)
            line, position = line + source.count("\n", position, found), found
            yield replace(block, text=block.text.lstrip("\n"), line=line)
        elif isinstance(block, Gap):
            yield block
