"""Word, with its footnotes, text boxes, comments and tracked insertions."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from zipfile import ZipFile

import mammoth
from lxml import etree

from autohop.documents import formats, limits
from autohop.documents.dates import find_dates
from autohop.documents.document import Block, Gap, Heading, Paragraph, Title
from autohop.documents.readers import html, markup, office, word_headings
from autohop.documents.readers.markup import Element, attribute, xml
from autohop.documents.readers.pictures import Picture, Pictures
from autohop.documents.readers.word_shown import INSERT, Rewriter
from autohop.documents.readers.word_styles import Numbering, Styles
from autohop.documents.tables.captions import is_title
from autohop.text import one_line

_STYLES = "\n".join(
    [
        *(
            f"p.level{level} => h{min(level, 6)}[aria-level='{level}']:fresh"
            for level in range(1, word_headings.DEEPEST + 1)
        ),
        "p.bullet => ul > li:fresh",
        "p.item => ol[class='unstyled'] > li:fresh",  # It has its number already.
        "p.plain => p:fresh",
        "p.contents => !",
        "r.field => output",
    ]
)
_SIGNATURES = {
    rb"PK": ".docx",
    rb"\{\\rtf": ".rtf",
    rb"(?i)[\w-]+: (?s:.*)boundary=|MIME-V": ".mht",
}
_SIGNATURES |= {rb"(?s).{0,4}\s*<": ".html", rb"": ".txt"}
_NOTES = re.compile(r'<a href="#(?:foot|end)note-[^>]*>[^<]*</a>|<ol>|<li id="\w+note-[^>]*>')
"""The links to and from the notes, and the list in which mammoth puts them."""
_LOSES_NOTHING = re.compile(
    r"Unrecognised \w+ style|\w+ style with ID|Ignoring complex field"
    r"|.*ignored: w:(?:perm|tblPrEx|sdt\w*Pr|\w+Pr$|customXml\w+Range|\w*[sS]eparator)"
)
_PAGE_OF = re.compile(r"\bpage \d+(?: of \d+)?$", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"\W*(?:page)?\W*\d*\W*(?:of)?\W*\d{0,3}\W*", re.IGNORECASE)


def read(data: bytes) -> Iterator[Block]:
    package = limits.checked_zip(data)
    main = next(iter(office.related(package, "", "officeDocument").values()), "word/document.xml")

    def parts(*kinds: str) -> dict[str, Element]:
        names = (name for kind in kinds for name in office.related(package, main, kind).values())
        return {name: xml(package.read(name)) for name in names}

    styles, lists = Styles([*parts("styles").values()]), [*parts("numbering").values()]
    texts = {main: xml(package.read(main))} | parts("footnotes", "endnotes")
    comments, running = parts("comments"), parts("header", "footer")
    inserts: list[Picture | bytes] = []
    pictures = Pictures()

    def expanded(block: Block) -> Iterator[Block]:
        pieces = re.split(rf"{INSERT}(\d+)", block.text) if isinstance(block, Paragraph) else []
        if isinstance(block, Paragraph) and len(pieces) > 1:
            yield replace(block, text="".join(pieces[::2]))
            for insert in (inserts[int(at)] for at in pieces[1::2] if int(at) < len(inserts)):
                if isinstance(insert, Picture):
                    yield from pictures.read(insert, block.place)
                else:
                    yield from _inserted(insert)
        else:
            yield block

    for name, root in (texts | comments | running).items():
        rewriter = Rewriter(package, name, root, styles, inserts)
        rewriter.rewrite(Numbering(lists, styles))
        yield from map(Gap, rewriter.gaps)
    for root in comments.values():
        _place_comments(root, texts[main])
    page = mammoth.convert_to_html(
        _repacked(package, texts), style_map=_STYLES, include_embedded_style_map=False
    )
    yield from (Gap(m.message) for m in page.messages if not _LOSES_NOTHING.match(m.message))
    opening: Block = None
    for block in html.from_markup(_NOTES.sub("", page.value)):
        opening = opening or (block if block and block.text.strip() else None)
        yield from expanded(block)
    yield Heading(1, "")
    lines = {_text(p): markup.name(root) for root in running.values() for p in root.iter("{*}p")}
    for text, part in lines.items():
        if (
            INSERT in text
            or not _PAGE_NUMBER.fullmatch(text)
            or (len(text) > 5 and text.isdecimal())
        ):
            place = "page header" if part == "hdr" else "page footer"
            text = _PAGE_OF.sub("", text)
            if part == "hdr" and not isinstance(opening, Heading) and _could_be_title(text):
                yield Title(text)
            yield from expanded(Paragraph(text, place))


def _could_be_title(line: str) -> bool:
    """Whether a line could be the document's title.

    A word or two are a mark such as "Draft", and a date may be only the template's.
    """
    return is_title(line) and len(line.split()) > 2 and INSERT not in line and not find_dates(line)


def _inserted(data: bytes) -> Iterator[Block]:
    """The blocks of a file that Word shows in place, such as a page of HTML in a report."""
    suffix = next(suffix for start, suffix in _SIGNATURES.items() if re.match(start, data))
    for block in formats.inner_blocks(data, f"file{suffix}"):
        if isinstance(block, Heading):
            if block.text or suffix != ".txt":  # Word's Title ranks above a page's <h1>.
                yield replace(block, level=block.level + 1)
        elif not isinstance(block, Title):
            yield block


def _text(element: Element) -> str:
    pieces = element.iter("{*}t", "{*}tab", "{*}br", "{*}p")
    return one_line(
        "".join(each.text or "" if markup.name(each) == "t" else " " for each in pieces)
    )


def _place_comments(comments: Element, document: Element) -> None:
    """Put each comment after the paragraph or table that it is about."""
    marks = {attribute(mark, "id"): mark for mark in document.iter("{*}commentReference")}
    w = document.tag.partition("}")[0] + "}"
    for comment in reversed(comments.findall("{*}comment")):
        paragraph, author = etree.Element(f"{w}p"), attribute(comment, "author")
        text = etree.SubElement(etree.SubElement(paragraph, f"{w}r"), f"{w}t")
        text.text = f"Comment{author and ' by '}{author}: {_text(comment)}"
        if (mark := marks.get(attribute(comment, "id"))) is not None:
            list(mark.iterancestors("{*}p", "{*}tbl"))[-1].addnext(paragraph)


def _repacked(package: ZipFile, parts: dict[str, Element]) -> io.BytesIO:
    with ZipFile(file := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(package.namelist()):
            if name in parts:
                copy.writestr(name, etree.tostring(parts[name]))
            elif name.endswith((".xml", ".rels")):
                copy.writestr(name, package.read(name))
    return file
