"""Plain text, which keeps its lines so that a citation can name them."""

from autohop.documents.document import Document, Section
from autohop.documents.files import decode


def text(data: bytes) -> Document:
    whole = decode(data)
    return Document("", whole, (Section((), 0, len(whole)),))
