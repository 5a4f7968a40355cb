"""HTML, without its navigation. Word, EPUB, reStructuredText and e-mail come this way too."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import lxml.html
from bs4.dammit import EncodingDetector

from autohop.documents import limits
from autohop.documents.document import Block, Heading, Paragraph, Title, table, table_row
from autohop.documents.files import decode
from autohop.text import one_line

Element = Any
"""An element of lxml's."""

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dt fieldset figcaption
    figure footer form header hr li main ol p section summary td th tr ul""".split()  # noqa: SIM905
)
_UNSEEN = """.//*[self::script or self::style or self::template or self::svg or self::button
    or self::select or self::nav or self::del or @hidden or @role='navigation' or @role='banner'
    or @role='contentinfo' or @role='search'
    or contains(translate(@style, ' ', ''), 'display:none')]
    | .//footer[not(ancestor::article or ancestor::blockquote or ancestor::section)]"""
_NAVIGATION = re.compile(r"\b(?:nav(?:header|footer)|headerlink|(?:id|anchor)_link)\b")
_MAYBE_NAVIGATION = re.compile(
    r"(?<![A-Za-z])(?:nav|menu|toc|index|header|footer|breadcrumb|contents)|sidebar|Nav|Menu"
)
_ASIDE = re.compile(r"\b(?:note|tip|warning|caution|important|admonition|callout|alert)\b")
"""A box whose heading doesn't govern what follows it."""
_LINK_SHARE = 0.5
_TERM_LEVEL = 10
_CAPTION_LEVEL = _TERM_LEVEL + limits.NESTING
_WIDEST_SPAN = 100


def read(data: bytes) -> Iterator[Block]:
    return from_markup(decode(data, EncodingDetector.find_declared_encoding(data, is_html=True)))


def from_markup(markup: str) -> Iterator[Block]:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    page = lxml.html.document_fromstring(markup.encode() if markup.strip() else b"<p>", parser)
    limits.check_nesting(_depth(page))
    stated = one_line(page.findtext("head/title") or "")
    # With no <body> tag, the parser leaves <main> and other newer elements in the head.
    for unseen in page.xpath("head/title | head/noscript | head/noframes | head/xml"):
        unseen.drop_tree()
    mains = page.xpath("//main | //*[@role='main'][not(ancestor::main or descendant::main)]")
    main = mains[0] if len(mains) == 1 else page
    for element in [*main.xpath(_UNSEEN), *filter(_is_navigation, main.iterdescendants("*"))]:
        if element.getparent() is not None:
            element.drop_tree()
    # A page's title often has the site's name after its own.
    first = next((_text(heading) for heading in main.iter(*_HEADINGS)), "")
    yield Title(first if first and stated.startswith(first) else stated)
    yield from _blocks(main, 0)


def _depth(page: Element) -> int:
    level, depth = [page], 0
    while level and depth <= limits.NESTING:
        level, depth = [child for element in level for child in element], depth + 1
    return depth


def _is_navigation(element: Element) -> bool:
    """A name alone is weak evidence, so most of the text has to be links as well."""
    names = f"{element.tag} {element.get('class', '')} {element.get('id', '')}"
    if _NAVIGATION.search(names):
        return True
    if element.tag in (*_HEADINGS, "a", "body") or not _MAYBE_NAVIGATION.search(names):
        return False
    linked = sum(len(_text(link)) for link in element.iterfind(".//a[@href]"))
    return linked > _LINK_SHARE * len(_text(element)) and element.find(".//h1") is None


def _text(element: Element) -> str:
    return one_line(element.text_content())


def _blocks(element: Element, terms: int) -> Iterator[Block]:
    """Runs of inline text are joined into paragraphs."""
    for is_text, run in groupby(_pieces(element, terms), lambda piece: isinstance(piece, str)):
        if is_text:
            lines = map(one_line, "".join(map(str, run)).split("\0"))
            yield Paragraph("\n".join(filter(None, lines)))
        else:
            yield from (block for block in run if block and not isinstance(block, str))


def _pieces(parent: Element, terms: int) -> Iterator[str | Block]:
    """Text and blocks in reading order. None ends a paragraph, and NUL a line."""
    yield parent.text or ""
    for element in parent:
        if element.tag in _HEADINGS and (
            parent.tag == "aside" or _ASIDE.search(parent.get("class", ""))
        ):
            yield Paragraph(_text(element))
        elif element.tag in _HEADINGS:
            yield Heading(int(element.tag[1]), _text(element))
        elif element.tag == "pre":
            yield Paragraph(element.text_content())
        elif element.tag == "br":
            yield "\0"
        elif element.tag == "dl":
            yield from _definitions(element, terms)
        elif element.tag == "table" and _holds_data(element):
            yield from _table(element)
        elif element.tag in _BLOCKS:
            yield None
            yield from _pieces(element, terms)
            yield None
        elif isinstance(element.tag, str):
            yield from _pieces(element, terms)
        yield element.tail or ""


def _definitions(listing: Element, terms: int) -> Iterator[str | Block]:
    """A term heads its definition, since that seldom names it again."""
    yield listing.text or ""
    for is_term, run in groupby(listing.iterchildren("*"), lambda child: child.tag == "dt"):
        if is_term:
            names = [_text(term) for term in run]
            bare = dict.fromkeys(re.sub(r"(?<=\w)\(.*", "", name) for name in names)
            yield Heading(_TERM_LEVEL + terms, ", ".join(bare))
            yield from map(Paragraph, names)
        else:
            for child in run:
                is_group = child.find("dt") is not None
                yield from _definitions(child, terms) if is_group else _blocks(child, terms + 1)
    yield Heading(_TERM_LEVEL + terms, "")


def _holds_data(element: Element) -> bool:
    """Old pages and e-mails use tables for layout."""
    inner = next(element.iterdescendants("table", "h1", "h2", "h3"), None)
    is_wide = any(len(row) > 1 for row in element.iter("tr"))
    return is_wide and inner is None and element.get("role") != "presentation"


def _table(element: Element) -> Iterator[Block]:
    yield from (Heading(_CAPTION_LEVEL, _text(caption)) for caption in element.iter("caption"))
    rows = [row for row in element.iter("tr") if len(row)]
    grid = _grid(rows)
    is_header = [row.getparent().tag == "thead" or row.find("td") is None for row in rows]
    headed = is_header.index(False) if False in is_header else 0
    if headed:
        columns = zip(*grid[:headed], strict=False)
        header = [" ".join(dict.fromkeys(filter(None, names))) for names in columns]
        yield from (table_row(header, cells) for cells in grid[headed:])
    elif all(row[0].tag == "th" and len(row) == 2 for row in rows):
        yield from (table_row(cells[:1], cells[1:]) for cells in grid)
    else:
        yield from table(grid)
    yield Heading(_CAPTION_LEVEL, "")


def _grid(rows: list[Element]) -> list[list[str]]:
    """A cell that spans rows stands in each, and a header that spans columns over each."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        column = 0
        for cell in row.iterchildren("td", "th"):
            while column in grid[number]:
                column += 1
            text = one_line(" ".join(getattr(block, "text", "") for block in _blocks(cell, 0)))
            for below in grid[number : number + _span(cell, "rowspan")]:
                for offset in range(_span(cell, "colspan")):
                    below[column + offset] = text if cell.tag == "th" or not offset else ""
    return [[cells.get(i, "") for i in range(max(cells, default=0) + 1)] for cells in grid]


def _span(cell: Element, name: str) -> int:
    stated = cell.get(name, "").strip()
    return min(max(int(stated), 1), _WIDEST_SPAN) if stated.isdecimal() else 1
