"""Find and read text and Markdown files."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import charset_normalizer
from markdown_it import MarkdownIt

from autohop.errors import AutohopError
from autohop.text import clean

MAX_FILE_BYTES = 100 * 2**20
MARKDOWN = (".md", ".markdown")
SUFFIXES = (".txt", ".text", *MARKDOWN)

_FRONT_MATTER = re.compile(r"---\n[\w-]+:.*?\n---\n", re.DOTALL)


@dataclass(frozen=True)
class Section:
    """The stretch of a document's text that lies under one path of headings."""

    headings: tuple[str, ...]
    start: int
    end: int


@dataclass(frozen=True)
class Document:
    source: str
    title: str
    text: str
    sections: tuple[Section, ...]


def walk(folder: Path) -> Iterator[Path]:
    """Every file below `folder`, except hidden ones, lock files and links that lead outside."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")):
            continue
        if path.is_symlink():
            if path.is_file() and path.resolve().is_relative_to(folder):
                yield path
        elif path.is_dir():
            try:
                yield from walk(path)
            except PermissionError as error:
                logging.getLogger("autohop").warning("skipped %s: %s", path, error.strerror)
        elif path.is_file():
            yield path


def read_text(path: Path) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with plain line ends."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise AutohopError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    return decode(path.read_bytes(), path)


def decode(data: bytes, path: Path) -> str:
    text = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise AutohopError(f"{path}: not text in UTF-8, UTF-16 or Windows-1252")
    return re.sub(r"\r\n?", "\n", clean(str(text)))


def read_document(path: Path) -> Document:
    text = read_text(path)
    name = re.sub(r"[-_]+", " ", path.stem)
    if path.suffix.lower() not in MARKDOWN:
        return Document(str(path), name, text, (Section((), 0, len(text)),))
    front = match[0] if (match := _FRONT_MATTER.match(text)) else ""
    sections = tuple(_markdown_sections(text, len(front)))
    titles = re.findall(r"^title:[ \"']*(.+?)[ \"']*$", front, re.MULTILINE)
    outermost = {section.headings[0] for section in sections if section.headings}
    titles += outermost if len(outermost) == 1 else ()
    return Document(str(path), titles[0] if titles else name, text, sections)


def _markdown_sections(text: str, body: int) -> Iterator[Section]:
    yield Section((), 0, body)
    line_starts = [body, *(body + m.end() for m in re.finditer("\n", text[body:])), len(text)]
    tokens = MarkdownIt().disable("inline").parse(text[body:])
    above: dict[str, str] = {}
    start = own_start = body
    for token, title in pairwise(tokens):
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
