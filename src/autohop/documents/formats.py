"""Which reader takes which file. A reader's libraries are imported when it is first needed."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path, PurePath

from autohop.documents import limits
from autohop.documents.document import Block, Document, assemble
from autohop.errors import Unreadable
from autohop.text import one_line

VERSION = 2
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
    "outlines.asciidoc": ".adoc .asciidoc",
    "outlines.org": ".org",
    "plain.log": ".log",
}
_BINARY = {
    "pdf.pages.read": ".pdf",
    "pdf.ocr.picture": ".png .jpg .jpeg .tif .tiff .bmp .webp",
    "word.read": ".docx .docm",
    "slides.read": ".pptx .pptm",
    "sheets.workbook": ".xlsx .xlsm",
    "converted.word": ".doc .odt .rtf",
    "converted.presentation": ".ppt .odp",
    "converted.workbook": ".xls .ods",
    "epub.read": ".epub",
    "mail.message": ".eml",
    "mail.mailbox": ".mbox",
    "outlook.read": ".msg",
}
TEXT_SUFFIXES = frozenset(" ".join(_TEXT.values()).split())
READERS = {s: reader for reader, suffixes in (_TEXT | _BINARY).items() for s in suffixes.split()}


def read_document(path: Path, alive: Callable[[], object] = lambda: None) -> Document:
    """`alive` is called whenever the reader gets further."""
    is_text = path.suffix.lower() in TEXT_SUFFIXES
    limits.check_size(path.stat().st_size, limits.TEXT_BYTES if is_text else limits.FILE_BYTES)
    return parse(path.read_bytes(), path.name, alive)


def parse(data: bytes, name: str, alive: Callable[[], object] = lambda: None) -> Document:
    def watched(blocks: Iterable[Block]) -> Iterator[Block]:
        for block in blocks:
            alive()
            yield block

    suffix = PurePath(name).suffix.lower()
    module, _, function = READERS[suffix].rpartition(".")
    reader = getattr(import_module(f"autohop.documents.readers.{module}"), function)
    try:
        read = reader(data)
        return read if isinstance(read, Document) else assemble(watched(read))
    except (ImportError, MemoryError) as error:  # The file isn't to blame.
        raise OSError(str(error) or "out of memory") from error
    except Unreadable:
        raise
    except RecursionError as error:
        raise Unreadable(f"nested deeper than the limit of {limits.NESTING} levels") from error
    except Exception as error:  # Each library has its own errors for a damaged file.
        cause = one_line(str(error))[:200] or type(error).__name__
        raise Unreadable(f"damaged, or not a {suffix} file ({cause})") from error


def abilities() -> str:
    """Changes whenever reading the same file again might give more."""
    programs = [name for name in ("soffice", "tesseract") if shutil.which(name)]
    return ":".join([f" {VERSION}", *programs, os.environ.get("AUTOHOP_OCR_LANGUAGES", "")])
