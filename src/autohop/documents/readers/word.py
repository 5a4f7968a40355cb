"""Word, with its footnotes, text boxes, comments and tracked insertions."""

import io
import re
from collections.abc import Iterator
from zipfile import ZipFile

import mammoth
from lxml import etree

from autohop.documents import limits
from autohop.documents.document import Block, Gap, Heading, Paragraph
from autohop.documents.readers import html, office
from autohop.documents.readers.office import Element, attribute
from autohop.documents.readers.word_shown import Rewriter
from autohop.documents.readers.word_styles import Numbering, Styles
from autohop.text import one_line

# Word's Title ranks above its Heading 1.
_STYLES = "\n".join(
    [
        "p[style-name='Title'] => h1:fresh",
        *(f"p[style-name='Heading {level}'] => h{level + 1}:fresh" for level in range(1, 6)),
        *(f"p[style-name='toc {level}'] => !" for level in range(1, 10)),
    ]
)
_NOTE_LINK = re.compile(r'<a href="#(?:foot|end)note-[^>]*>[^<]*</a>')
_LOSES_NOTHING = re.compile(
    r"Unrecognised \w+ style|\w+ style with ID|Ignoring complex field"
    r"|.*ignored: w:(?:perm|tblPrEx|sdt\w*Pr|\w+Pr$|customXml\w+Range|\w*[sS]eparator)"
)
_PAGE_NUMBER = re.compile(r"\W*(?:page)?\W*\d*\W*(?:of)?\W*\d{0,3}\W*", re.IGNORECASE)


def read(data: bytes) -> Iterator[Block]:
    package = limits.checked_zip(data)
    main = next(iter(office.related(package, "", "officeDocument").values()), "word/document.xml")

    def parts(*kinds: str) -> dict[str, Element]:
        names = (name for kind in kinds for name in office.related(package, main, kind).values())
        return {name: office.xml(package.read(name)) for name in names}

    styles, lists = Styles([*parts("styles").values()]), [*parts("numbering").values()]
    texts = {main: office.xml(package.read(main))} | parts("footnotes", "endnotes")
    comments, running = parts("comments"), parts("header", "footer")
    for name, root in (texts | comments | running).items():
        rewriter = Rewriter(package, name, root, styles)
        rewriter.rewrite(Numbering(lists, styles))
        yield from map(Gap, rewriter.gaps)
    for root in comments.values():
        _place_comments(root, texts[main])
    page = mammoth.convert_to_html(
        _repacked(package, texts), style_map=_STYLES, include_embedded_style_map=False
    )
    yield from (Gap(m.message) for m in page.messages if not _LOSES_NOTHING.match(m.message))
    # The items have their numbers already.
    yield from html.from_markup(re.sub("<(/?)ol>", r"<\1ul>", _NOTE_LINK.sub("", page.value)))
    yield Heading(1, "")
    lines = {_text(p): office.name(root) for root in running.values() for p in root.iter("{*}p")}
    for text, part in lines.items():
        if not _PAGE_NUMBER.fullmatch(text) or (len(text) > 5 and text.isdecimal()):
            yield Paragraph(text, "page header" if part == "hdr" else "page footer")


def _text(element: Element) -> str:
    pieces = element.iter("{*}t", "{*}tab", "{*}br", "{*}p")
    return one_line(
        "".join(each.text or "" if office.name(each) == "t" else " " for each in pieces)
    )


def _place_comments(comments: Element, document: Element) -> None:
    """Each follows the paragraph or table that it is about, and says that it is a comment."""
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
