"""EPUB: the chapters of its spine, in order."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from autohop.documents import limits
from autohop.documents.document import Block, Gap, Heading, Title
from autohop.documents.readers import html, office
from autohop.errors import Unreadable


def read(data: bytes) -> Iterator[Block]:
    book = limits.checked_zip(data)

    def elements(member: str, tag: str) -> list[office.Element]:
        return list(office.xml(book.read(member)).iter(f"{{*}}{tag}"))

    package = elements("META-INF/container.xml", "rootfile")[0].get("full-path")
    items = {item.get("id"): item for item in elements(package, "item")}
    spine = [items[reference.get("idref")] for reference in elements(package, "itemref")]
    links = [item.get("href") for item in spine if "nav" not in item.get("properties", "").split()]
    chapters = [posixpath.normpath(posixpath.join(package, "..", unquote(link))) for link in links]
    if "META-INF/encryption.xml" in book.namelist():
        locked = {
            unquote(e.get("URI")) for e in elements("META-INF/encryption.xml", "CipherReference")
        }
        if locked & set(chapters):
            raise Unreadable("it is locked with DRM")
    yield from (Title(title.text or "") for title in elements(package, "title"))
    for chapter in chapters:
        if chapter in book.namelist():
            yield from html.read(book.read(chapter))
        else:
            yield from (Heading(1, ""), Gap(f"the chapter {chapter} is missing"))
