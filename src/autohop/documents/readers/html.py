"""HTML, without its navigation. Word, EPUB, reStructuredText and e-mail come this way too."""

import base64
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from urllib.parse import unquote

import lxml.html
from bs4.dammit import EncodingDetector
from lxml import etree

from autohop.documents import limits
from autohop.documents.document import CAPTION_LEVEL, Block, Gap, Heading, Paragraph, Title
from autohop.documents.files import decode
from autohop.documents.readers import forms, html_tables
from autohop.documents.readers.html_shown import HEADINGS, Element, as_shown, text_of
from autohop.documents.readers.pictures import SCREEN_DPI, Picture, Pictures
from autohop.text import one_line, unbroken

_BLOCKS = frozenset(
    """address article aside blockquote body button caption center dd details div dt fieldset
    figcaption figure footer form header hr legend li main ol p section summary td th tr ul
    """.split()  # noqa: SIM905
)
_ASIDE = re.compile(r"\b(?:note|tip|warning|caution|important|admonition|callout|alert)\b")
"""A box whose heading doesn't govern what follows it."""
_INDENT = re.compile(r"border: *none(?!.*border-left)")
"""Of the <blockquote> with which Gmail only indents."""
_PIXELS = re.compile(r"(?<![\w-])(width|height): *(\d+(?:\.\d+)?)px")
_STRAY = ".//text()[ancestor::*[self::td | self::th | self::caption | self::table][1][self::table]]"
_TERM_LEVEL = 30
_SHELL_CHARS = 100

Fetch = Callable[[str], bytes | None]
"""Gives the file that a page's address stands for, if it is stored with the page."""


@dataclass(frozen=True)
class Quotation:
    blocks: tuple["Block | Quotation", ...]

    @property
    def text(self) -> str:
        return "\n".join(getattr(block, "text", "") for block in self.blocks).strip()


@dataclass(frozen=True)
class _Page:
    """What the walk through one page needs. `terms` counts the definitions that it is inside."""

    fetch: Fetch
    pictures: Pictures
    terms: int = 0


def read(
    data: bytes,
    fetch: Fetch = lambda _: None,
    pictures: Pictures | None = None,
    charset: str | None = None,
) -> Iterator[Block]:
    declared = charset or EncodingDetector.find_declared_encoding(data, is_html=True)
    return _unquoted(content(decode(data, declared), fetch, pictures or Pictures()))


def from_markup(markup: str) -> Iterator[Block]:
    return _unquoted(content(markup, lambda _: None, Pictures()))


def content(markup: str, fetch: Fetch, pictures: Pictures) -> Iterator[Block | Quotation]:
    """The page's blocks, with those that it quotes set apart."""
    page = _parsed(markup)
    stated, has_scripts = one_line(page.findtext("head/title") or ""), page.xpath("//script[@src]")
    main = as_shown(page)
    # A page's title often has the site's name after its own.
    first = next((text_of(heading) for heading in main.iter(*HEADINGS)), "")
    yield Title(first if first and stated.startswith(first) else stated)
    yield from _blocks(main, _Page(fetch, pictures))
    if has_scripts and len(text_of(main)) < _SHELL_CHARS:
        yield Gap("its scripts aren't run, and it has little text without them")


def shown_text(markup: str) -> str:
    return text_of(as_shown(_parsed(markup)))


def _parsed(markup: str) -> Element:
    # In XHTML these may close themselves, where HTML would take the rest for their content.
    markup = re.sub(
        r"(?i)<(title|script|style|textarea|iframe)\b([^<>]*)/>", r"<\1\2></\1>", markup
    )
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    page = etree.fromstring(markup.encode() or b" ", parser)
    page = lxml.html.document_fromstring("<p>") if page is None else page
    limits.check_nesting(_depth(page))
    return page


def _unquoted(blocks: Iterable[Block | Quotation]) -> Iterator[Block]:
    for block in blocks:
        yield from _unquoted(block.blocks) if isinstance(block, Quotation) else [block]


def _depth(page: Element) -> int:
    level, depth = [page], 0
    while level and depth <= limits.NESTING:
        level, depth = [child for element in level for child in element], depth + 1
    return depth


def _blocks(element: Element, page: _Page) -> Iterator[Block | Quotation]:
    """The element's blocks, with runs of inline text joined into paragraphs."""
    for is_text, run in groupby(_pieces(element, page), lambda piece: isinstance(piece, str)):
        if is_text:
            lines = map(one_line, "".join(map(str, run)).split("\0"))
            if text := "\n".join(filter(None, lines)):
                yield Paragraph(text, is_item=text[0] in forms.BOXES)
        else:
            yield from (block for block in run if block and not isinstance(block, str))


def _pieces(parent: Element, page: _Page) -> Iterator[str | Block | Quotation]:
    """Text and blocks in reading order. None ends a paragraph, and NUL a line."""
    yield parent.text or ""
    for element in parent:
        if level := _level(element):
            is_aside = parent.tag == "aside" or _ASIDE.search(parent.get("class", ""))
            yield Paragraph(text_of(element)) if is_aside else Heading(level, text_of(element))
        elif element.tag == "pre":
            yield Paragraph(element.text_content())
        elif element.tag == "br":
            yield "\0"
        elif element.tag == "img":
            yield from _picture(element, page)
        elif element.tag in ("frame", "iframe") and page.fetch(element.get("src", "")) is None:
            yield Gap("a frame that shows another page")
        elif element.tag == "li":
            yield from _item(element, page)
        elif element.tag == "blockquote" and not _INDENT.search(element.get("style", "")):
            yield Quotation(tuple(_blocks(element, page)))
        elif element.tag == "dl":
            yield from _definitions(element, page)
        elif element.tag == "table" and _holds_data(element):
            yield from _table(element, page)
        elif element.tag in _BLOCKS:
            yield None
            yield from _pieces(element, page)
            yield None
        elif isinstance(element.tag, str):
            yield from _pieces(element, page)
        yield element.tail or ""


def _level(element: Element) -> int:
    """The level of a heading, and 0 for anything else."""
    if element.tag not in HEADINGS and element.get("role") != "heading":
        return 0
    stated = element.get("aria-level", "")
    return int(stated if stated.isdecimal() else element.tag[1] if element.tag in HEADINGS else 2)


def _item(element: Element, page: _Page) -> Iterator[Block | Quotation]:
    """An item of a list. One with no bullet has a blank line before it, to end a sentence."""
    is_bulleted = element.getparent().tag != "ol"
    for at, block in enumerate(_blocks(element, page)):
        if isinstance(block, Paragraph) and not (block.subject or block.is_item):
            marker = "- " if is_bulleted and not at else "\n"
            yield replace(block, text=marker + block.text, is_item=True)
        else:
            yield block
    yield None


def _picture(image: Element, page: _Page) -> Iterator[Block]:
    address = image.get("src", "")
    if address.startswith("data:image/") and ";base64," in address and "/svg" not in address[:20]:
        data: bytes | None = b""
        with suppress(ValueError):
            data = base64.b64decode(unquote(address.partition(",")[2]) + "==")
    else:
        data = page.fetch(address)
    stated = f"width:{image.get('width')}px;height:{image.get('height')}px;{image.get('style')}"
    sides = {side: float(pixels) / SCREEN_DPI for side, pixels in _PIXELS.findall(stated)}
    width = sides.get("width")  # A logo is seldom taller than it is wide.
    inches = (width, sides.get("height", width / 2)) if width else None
    return page.pictures.read(Picture(data, inches)) if data else iter(())


def _definitions(listing: Element, page: _Page) -> Iterator[str | Block | Quotation]:
    """Each term as the heading of its definition, since that seldom names it again."""
    yield listing.text or ""
    for is_term, run in groupby(listing.iterchildren("*"), lambda child: child.tag == "dt"):
        children = list(run)
        if is_term:
            names = [text_of(term) for term in children]
            bare = dict.fromkeys(re.sub(r"(?<=\w)\(.*", "", name) for name in names)
            yield Heading(_TERM_LEVEL + page.terms, ", ".join(bare))
            yield from map(Paragraph, names)
        else:
            inside = replace(page, terms=page.terms + 1)
            for child in children:
                is_group = child.find("dt") is not None
                yield from _definitions(child, page) if is_group else _blocks(child, inside)
        yield from (child.tail or "" for child in children)
    yield Heading(_TERM_LEVEL + page.terms, "")


def _holds_data(element: Element) -> bool:
    """Whether a table is more than the layout of an old page or an e-mail."""
    nested = element.find(".//table")
    if nested is not None and not (html_tables.has_labels_on_top(element) and _holds_data(nested)):
        return False
    inner = element.xpath(".//h1 | .//h2 | .//h3 | .//blockquote[@type]")
    is_wide = any(len(list(row.iter("td", "th"))) > 1 for row in element.iter("tr"))
    # Boxes of text side by side, such as an address and an invoice's details.
    is_boxes = element.xpath("count(.//tr) = 1 and .//td[last()][p[2] or .//br] and not(.//output)")
    return is_wide and not (inner or is_boxes) and element.get("role") != "presentation"


def _table(element: Element, page: _Page) -> Iterator[Block]:
    """What stands in a table but in no cell, then its rows, and then its tables and pictures."""
    nested = html_tables.taken_out(element)
    images = list(element.iter("img"))
    for image in images:
        image.drop_tree()

    def text(cell: Element) -> str:
        texts = (getattr(block, "text", "") for block in _unquoted(_blocks(cell, page)))
        return one_line(unbroken(" ".join(text.removeprefix("- ") for text in texts)))

    yield Paragraph(one_line(" ".join(element.xpath(_STRAY))))
    yield from (rows := list(html_tables.blocks(element, text)))
    header = next((row.columns for row in rows if isinstance(row, Paragraph) and row.columns), ())
    for cell, holder in nested:
        yield Heading(CAPTION_LEVEL - 1, html_tables.place_of(cell, header, text))
        yield from _unquoted(_blocks(holder, page))
        yield Heading(CAPTION_LEVEL - 1, "")
    for image in images:
        yield from _picture(image, page)
