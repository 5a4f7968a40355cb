"""Plain text, which keeps its lines so that a citation can name them."""

from autohop.documents.dates import find_dates
from autohop.documents.document import Document, Section
from autohop.documents.files import decode
from autohop.documents.readers import chat
from autohop.documents.tables.captions import is_title
from autohop.text import one_line, words

_OPENING_CHARS = 400


def text(data: bytes) -> Document:
    content = decode(data)
    return chat.read(content) or _whole(content, _title(content))


def log(data: bytes) -> Document:
    return _whole(decode(data))


def _title(content: str) -> str:
    """A first line that stands apart and is no sentence. One with a day may open a diary."""
    first, gap, *rest = [*content.lstrip()[:_OPENING_CHARS].splitlines(), "", ""]
    is_apart = not gap.strip(" \t=-") and any(rest)
    is_entry = any(each.date.day for each in find_dates(first))
    return one_line(first) if is_apart and words(first) and is_title(first) and not is_entry else ""


def _whole(content: str, title: str = "") -> Document:
    return Document(title, content, (Section((), 0, len(content)),))
