"""E-mail, with the attachments that other readers can take."""

import email.policy
import re
from collections.abc import Iterator
from dataclasses import replace
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from email.message import EmailMessage
from pathlib import PurePath
from typing import Any

from autohop.documents import formats, limits
from autohop.documents.document import Block, Gap, Heading, Paragraph, Title, table_row
from autohop.documents.files import decode
from autohop.documents.readers import html
from autohop.errors import Unreadable
from autohop.text import one_line

_HEADERS = ("From", "To", "Cc", "Date")
_AS_WRITTEN = HeaderRegistry()
for _name in ("from", "to", "cc"):  # Parsing a malformed address garbles it, or raises.
    _AS_WRITTEN.map_to_type(_name, UnstructuredHeader)  # type: ignore[arg-type]
_POLICY = email.policy.default.clone(header_factory=_AS_WRITTEN)


def message(data: bytes) -> Iterator[Block]:
    return blocks(_parse(data))


def blocks(mail: EmailMessage) -> Iterator[Block]:
    yield Title(str(mail["Subject"] or ""))
    yield from _message(mail, "", 0)


def empty() -> EmailMessage:
    return EmailMessage(_POLICY)


def mailbox(data: bytes) -> Iterator[Block]:
    start = rb"(?m)^From \S+ .*\d:\d\d.*\r?\n"
    for number, each in enumerate(filter(bytes.strip, re.split(start, data)), 1):
        try:
            mail = _parse(re.sub(rb"(?m)^>(>*From )", rb"\1", each))
            yield from _message(mail, f"message {number}", 0)
        except Unreadable as error:
            yield Gap(f"message {number}: {error}")


def _parse(data: bytes) -> EmailMessage:
    data = re.sub(rb"(?<![ \t])[ \t]*(?:\r\n?|\n)", b"\n", data)  # Mail servers may pad lines.
    mail = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_POLICY)
    if not mail.keys():
        raise Unreadable("not an e-mail: it has no headers")
    return mail


def _message(mail: EmailMessage, place: str, depth: int) -> Iterator[Block]:
    limits.check_nesting(depth, limits.ATTACHMENT_NESTING)
    own = place or "message"
    yield Heading(1, str(mail["Subject"] or ""), own)
    yield Paragraph("\n".join(f"{name}: {mail[name]}" for name in _HEADERS if mail[name]), own)
    for part in _parts(mail):
        name = one_line(part.get_filename() or "")
        within = ", ".join(filter(None, (place, f"attachment {name}".strip())))
        suffix = PurePath(name).suffix.lower()
        if part.get_content_maintype() == "text" and not name:
            yield from _body(part, own)
        elif part.get_content_type() == "message/rfc822":
            yield from _message(part.get_content(), within, depth + 1)
        elif suffix == ".eml":
            yield from _message(_parse(_content(part)), within, depth + 1)
        elif _is_decoration(part):
            continue
        elif suffix in formats.READERS and suffix != ".mbox":
            yield from _attachment(_file(part), name, within)
        else:
            yield Gap(f"{within}: not a format that autohop reads")


def _is_decoration(part: EmailMessage) -> bool:
    """A digital signature, or a picture within the body, such as a logo."""
    is_inline = part["Content-ID"] or part.get_content_disposition() != "attachment"
    kind = part.get_content_type()
    return kind.endswith("-signature") or (kind.startswith("image/") and bool(is_inline))


def _parts(part: Any) -> Iterator[EmailMessage]:
    """The pieces of the body and the attachments, in order."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    inner = list(part.iter_parts())
    if part.get_content_subtype() == "alternative":  # The last is the richest, and has the tables.
        inner = [each for each in inner if each.get_content_subtype() != "calendar"][-1:]
    for each in inner:
        yield from _parts(each)


def _body(part: EmailMessage, place: str) -> Iterator[Block]:
    text = decode(_content(part), part.get_content_charset())
    for block in (
        html.from_markup(text) if part.get_content_subtype() == "html" else [Paragraph(text)]
    ):
        if isinstance(block, Paragraph):
            yield replace(block, place=place)
        elif isinstance(block, Heading):
            yield Heading(block.level + 1, block.text, place)


def _content(part: EmailMessage) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _file(part: EmailMessage) -> bytes:
    """A byte order mark tells the attachment's reader what only the message declares."""
    charset = part.get_content_charset()
    is_text = part.get_content_maintype() == "text" and part.get_content_subtype() != "xml"
    is_text &= PurePath(part.get_filename() or "").suffix.lower() in formats.TEXT_SUFFIXES
    return (
        decode(_content(part), charset).encode("utf-8-sig")
        if charset and is_text
        else _content(part)
    )


def _attachment(data: bytes, name: str, place: str) -> Iterator[Block]:
    try:
        document = formats.parse(data, name)
    except Unreadable as error:
        yield Gap(f"{place}: {error}")
        return
    yield from (Gap(f"{place}: {gap}") for gap in document.gaps)
    records = {record.start: record for record in document.records}
    for section in document.sections:
        if text := document.text[section.start : section.end].strip():
            within = ", ".join(filter(None, (place, section.place)))
            row = records.get(section.start)
            yield Heading(1, " > ".join(section.headings) or document.title or name)
            yield table_row(row.columns, row.cells, within) if row else Paragraph(text, within)
