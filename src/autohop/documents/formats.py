"""Which reader takes which file. A reader's libraries are imported when it is first needed."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path, PurePath

from autohop.documents import limits
from autohop.documents.assembly import assemble
from autohop.documents.document import Block, Document, Gap, Heading, Paragraph, Title
from autohop.errors import Unreadable
from autohop.text import one_line, unbroken

VERSION = 5
"""Raise it when readers or the splitter change their output, so that files are read again."""

_TEXT = {
    "plain.text": ".txt .text",
    "markdown.read": ".md .markdown .mdx",
    "rst.read": ".rst",
    "html.read": ".html .htm .xhtml",
    "sheets.delimited": ".csv .tsv",
    "records.read": ".json .jsonl .ndjson",
    "records.from_yaml": ".yaml .yml",
    "records.from_toml": ".toml",
    "records.from_xml": ".xml",
    "notebook.read": ".ipynb",
    "subtitles.read": ".vtt .srt",
    "calendar.events": ".ics .ical",
    "calendar.contacts": ".vcf .vcard",
    "outlines.asciidoc": ".adoc .asciidoc",
    "outlines.org": ".org",
    "plain.log": ".log",
}
_BINARY = {
    "pdf.pages.read": ".pdf",
    "pdf.ocr.picture": ".png .jpg .jpeg .tif .tiff .bmp .webp .gif",
    "word.read": ".docx .docm .dotx .dotm",
    "slides.read": ".pptx .pptm .ppsx .ppsm .potx .potm",
    "sheets.workbook": ".xlsx .xlsm .xltx .xltm",
    "converted.word": ".doc .odt .ott .fodt .rtf",
    "converted.presentation": ".ppt .pps .odp .otp .fodp",
    "converted.workbook": ".xls .xlt .xlsb .ods .ots .fods",
    "epub.read": ".epub",
    "mail.mime.message": ".eml",
    "mail.mime.apple_message": ".emlx",
    "mail.mime.mailbox": ".mbox",
    "mail.mime.web_archive": ".mhtml .mht",
    "mail.outlook.read": ".msg .oft",
}
TEXT_SUFFIXES = frozenset(" ".join(_TEXT.values()).split())
READERS = {s: reader for reader, suffixes in (_TEXT | _BINARY).items() for s in suffixes.split()}
_WITH_PATH = frozenset({"records.read"})
"""The readers that also get the path, to look things up in the files around it."""
_Reader = Callable[..., Document | Iterable[Block]]


class _Transient(OSError):
    """A failure of the machine and not of the file, which is therefore tried again."""


def read_document(path: Path, alive: Callable[[], object] = lambda: None) -> Document:
    """The file's text and sections. `alive` is called whenever the reader gets further."""
    is_text = path.suffix.lower() in TEXT_SUFFIXES
    limits.check_size(path.stat().st_size, limits.TEXT_BYTES if is_text else limits.FILE_BYTES)
    return parse(path.read_bytes(), path.name, alive, path)


def parse(
    data: bytes, name: str, alive: Callable[[], object] = lambda: None, path: Path | None = None
) -> Document:
    def watched(found: Iterable[Block]) -> Iterator[Block]:
        for block in found:
            alive()
            yield _unbroken(block)

    with explained(name):
        read = _read(data, name, path)
        return read if isinstance(read, Document) else assemble(watched(read))


def inner_blocks(data: bytes, name: str) -> Iterator[Block]:
    """The blocks of a file within another, such as an attachment. Its fault is only a gap."""
    try:
        if PurePath(name).suffix.lower() not in READERS:
            raise Unreadable("not a format that autohop reads")
        with explained(name):
            if isinstance(read := _read(data, name), Document):
                for each in read.sections:
                    yield Heading(1, " > ".join(each.headings))
                    yield Paragraph(read.text[each.start : each.end])
            else:
                yield from read
    except Unreadable as error:
        yield Gap(str(error))


def _read(data: bytes, name: str, path: Path | None = None) -> Document | Iterable[Block]:
    dotted = READERS[PurePath(name).suffix.lower()]
    module, _, function = dotted.rpartition(".")
    reader: _Reader = getattr(import_module(f"autohop.documents.readers.{module}"), function)
    return reader(data, path) if dotted in _WITH_PATH else reader(data)


def _unbroken(block: Block) -> Block:
    if (
        isinstance(block, Title | Heading | Paragraph)
        and (text := unbroken(block.text)) != block.text
    ):
        return replace(block, text=text)
    return block


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn whatever a reader raises into its cause."""
    try:
        yield
    except (ImportError, MemoryError) as error:  # The file isn't to blame.
        raise _Transient(str(error) or "out of memory") from error
    except (Unreadable, _Transient):
        raise
    except RecursionError as error:
        raise Unreadable(f"nested deeper than the limit of {limits.NESTING} levels") from error
    except Exception as error:  # Each library has its own errors for a damaged file.
        cause, suffix = one_line(str(error))[:200] or type(error).__name__, PurePath(name).suffix
        raise Unreadable(f"damaged, or not a {suffix.lower()} file ({cause})") from error


def abilities() -> str:
    """A text that changes whenever reading the same file again might give more."""
    programs = [name for name in ("soffice", "tesseract") if shutil.which(name)]
    return ":".join([f" {VERSION}", *programs, os.environ.get("AUTOHOP_OCR_LANGUAGES", "")])
