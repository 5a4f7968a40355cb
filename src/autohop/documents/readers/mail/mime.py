"""MIME: a message, a mailbox of them, or a web page that is saved with its pictures."""

import email.message
import re
from collections.abc import Iterator
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import collapse_rfc2231_value
from mimetypes import MimeTypes
from pathlib import PurePath

from autohop.documents import formats, limits
from autohop.documents.document import Block, Gap
from autohop.documents.files import decode
from autohop.documents.readers import html
from autohop.documents.readers.mail import message as stored
from autohop.documents.readers.mail.message import Attachment, Body, Message
from autohop.documents.readers.pictures import Pictures
from autohop.errors import Unreadable
from autohop.text import one_line

_FIELDS = ("From", "Date", "To", "Cc", "Bcc")
_ATTACHED = "application/x-attached-message"
_SUFFIXES = {"text/calendar": ".ics", "application/ics": ".ics", "text/vcard": ".vcf"}
_SUFFIXES |= {"text/x-vcard": ".vcf", "text/rtf": ".rtf", "text/csv": ".csv", _ATTACHED: ".eml"}
_SEPARATOR = re.compile(
    rb"^From(?: .*\d:\d\d.*| ?-? *)\n(?=(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*){2})", re.MULTILINE
)
"""Thunderbird may write it bare. A sentence that begins with "From" has no headers below it."""
_DELETED = 0x8
"""In X-Mozilla-Status. Thunderbird keeps a deleted message until it compacts the mailbox."""
_STUB_SHARE = 0.25


class _Part(email.message.Message):
    """A part that leaves an attached message as bytes, since it may be in base64."""

    def get_content_type(self) -> str:
        kind = super().get_content_type()
        if kind in ("message/rfc822", "message/global"):
            return _ATTACHED
        return "text/plain" if kind.startswith("message/") else kind

    @property
    def data(self) -> bytes:
        payload = self.get_payload(decode=True)
        return payload if isinstance(payload, bytes) else b""

    @property
    def text(self) -> str:
        return decode(self.data, self.get_content_charset())

    @property
    def name(self) -> str:
        found = (self.get_param("filename", "", "content-disposition"), self.get_param("name", ""))
        name = next(filter(None, found), "")
        if isinstance(name, str) and "\ufffd" in name:  # It isn't encoded as it should be.
            header = f"{self.header('content-disposition')};{self.header('content-type')}"
            name = "".join(re.findall(r'name="?([^";]+)', header)[:1])
        return _decoded(collapse_rfc2231_value(name))

    @property
    def is_body(self) -> bool:
        kind = self.get_content_type()
        return kind.startswith(("text/", "multipart/")) and kind not in _SUFFIXES and not self.name

    def header(self, key: str) -> str:
        """Its value as it is written, since parsing a malformed address would garble it."""
        charsets = filter(None, (each.get_content_charset() for each in self.walk()))
        values = (value for name, value in self.raw_items() if name.lower() == key.lower())
        raw = (value.encode("ascii", "surrogateescape") for value in values)
        return ", ".join(
            _decoded(decode(each, None if each.isascii() else next(charsets, None))) for each in raw
        )


def message(data: bytes) -> Iterator[Block]:
    return stored.read(_message(_parsed(data), 0))


def apple_message(data: bytes) -> Iterator[Block]:
    """The blocks of an .emlx file, which has the message between its length and Mail's settings."""
    length, _, rest = data.partition(b"\n")
    return message(rest[: int(length)])


def mailbox(data: bytes) -> Iterator[Block]:
    pictures = Pictures()
    for number, each in enumerate(filter(bytes.strip, _SEPARATOR.split(_tidied(data))), 1):
        try:
            with formats.explained("message.eml"):
                mail = _parsed(re.sub(rb"(?m)^>(>*From )", rb"\1", each))
                status = re.match("[0-9a-fA-F]{4}", mail.header("X-Mozilla-Status"))
                if not (status and int(status[0], 16) & _DELETED):
                    yield from stored.blocks(_message(mail, 0), f"message {number}", pictures)
        except Unreadable as error:
            yield Gap(f"message {number}: {error}")


def web_archive(data: bytes) -> Iterator[Block]:
    """The page, and then the pages of its frames."""
    parts, pictures = list(_leaves(_parsed(data))), Pictures()
    files = {_file_name(part.header("Content-Location")): part for part in parts}
    files |= {f"cid:{part.header('Content-ID').strip('<>')}": part for part in parts}

    def fetch(address: str) -> bytes | None:
        part = files.get(address) or files.get(_file_name(address))
        return part.data if part else None

    for part in parts:
        if part.get_content_type() == "text/html":
            yield from html.read(part.data, fetch, pictures, part.get_content_charset())


def _file_name(address: str) -> str:
    return re.split(r"[/\\]", address)[-1]


def _tidied(data: bytes) -> bytes:
    """The bytes with plain line ends, and without the spaces with which servers may pad lines."""
    return re.sub(rb"(?<![ \t])[ \t]*(?:\r\n?|\n)", b"\n", data).removeprefix(b"\xef\xbb\xbf")


def _parsed(data: bytes) -> _Part:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):  # Notepad has saved it as UTF-16.
        data = decode(data).encode()
    mail = email.message_from_bytes(_tidied(data).lstrip(), _class=_Part)
    if not isinstance(mail, _Part) or not mail.keys():
        raise Unreadable("not an e-mail: it has no headers")
    return mail


def _decoded(header: str) -> str:
    def words(run: re.Match[str]) -> str:
        try:
            pieces = decode_header(run[0])
        except HeaderParseError:
            return run[0]
        return "".join(p if isinstance(p, str) else decode(p, charset) for p, charset in pieces)

    word = r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?="
    return one_line(re.sub(rf"{word}(?:\s*{word})*", words, header))


def _message(mail: _Part, depth: int, name: str = "") -> Message:
    limits.check_nesting(depth, limits.ATTACHMENT_NESTING)
    parts: list[Body | Attachment | Message | Gap] = []
    invitations: set[bytes] = set()
    for part in _leaves(mail):
        try:
            if part.is_body:
                parts.append(Body(part.text, part.get_content_subtype() == "html"))
            elif (suffix := _suffix(part)) == ".eml":
                parts.append(_message(_parsed(part.data), depth + 1, part.name))
            elif not part.get_content_type().endswith("-signature"):
                if suffix == ".ics":  # It often comes twice: as a form of the body, and attached.
                    if (invitation := b"".join(part.data.split())) in invitations:
                        continue
                    invitations.add(invitation)
                parts.append(_attachment(part, suffix))
        except Unreadable as error:
            what = "its body" if part.is_body else f"attachment {part.name}".strip()
            parts.append(Gap(f"{what}: {error}"))
    return Message(mail.header("Subject"), {key: mail.header(key) for key in _FIELDS}, parts, name)


def _suffix(part: _Part) -> str:
    """The suffix that tells a part's format: that of its name, or else that of its type."""
    kind, named = part.get_content_type(), PurePath(part.name).suffix.lower()
    if kind != _ATTACHED and named in formats.READERS:
        return named
    return _SUFFIXES.get(kind) or MimeTypes().guess_extension(kind) or named


def _attachment(part: _Part, suffix: str) -> Attachment:
    is_text = part.get_content_maintype() == "text" and part.get_content_subtype() != "xml"
    # A byte order mark tells the attachment's reader what only the message declares.
    is_declared = is_text and suffix in formats.TEXT_SUFFIXES and part.get_content_charset()
    data = part.text.encode("utf-8-sig") if is_declared else part.data
    is_inline = part.get_content_disposition() != "attachment"
    return Attachment(part.name, suffix, data, part.header("Content-ID").strip("<>"), is_inline)


def _leaves(part: _Part) -> Iterator[_Part]:
    """The pieces of the body, in one of its forms, and the attachments."""
    if not isinstance(inner := part.get_payload(), list):
        yield part
        return
    forms = [list(_leaves(each)) for each in inner if isinstance(each, _Part)]
    if part.get_content_subtype() == "alternative" and forms:
        # The last form is the richest and has the tables, unless it is empty or only a stub.
        lengths = [sum(_letters(each) for each in form if each.is_body) for form in forms]
        best = max(at for at, length in enumerate(lengths) if length >= _STUB_SHARE * max(lengths))
        forms = [[e for e in form if at == best or not e.is_body] for at, form in enumerate(forms)]
    yield from (each for form in forms for each in form)


def _letters(body: _Part) -> int:
    is_html = body.get_content_subtype() == "html"
    text = html.shown_text(body.text) if is_html else body.text
    return len(re.sub(r"https?://\S+|\W", "", text))
