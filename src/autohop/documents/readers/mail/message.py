"""A message, in whichever format it was stored, with its attachments."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from autohop.documents import formats
from autohop.documents.document import Block, Gap, Heading, Paragraph, Title, shortened
from autohop.documents.readers import html
from autohop.documents.readers.forms import listed
from autohop.documents.readers.mail import quotations
from autohop.documents.readers.pictures import Picture, Pictures
from autohop.text import one_line


@dataclass(frozen=True)
class Body:
    text: str
    is_html: bool = False


@dataclass(frozen=True)
class Attachment:
    """An attached file. `suffix` tells its format, and `id` is how a body refers to it."""

    name: str
    suffix: str
    data: bytes
    id: str = ""
    is_inline: bool = False


@dataclass(frozen=True)
class Message:
    """An e-mail message. `name` is the one under which it is attached to another."""

    subject: str
    fields: Mapping[str, str]
    parts: Sequence["Body | Attachment | Message | Gap"]
    name: str = ""


def read(message: Message) -> Iterator[Block]:
    yield Title(message.subject)
    yield from blocks(message, "", Pictures())


def blocks(message: Message, place: str, pictures: Pictures) -> Iterator[Block]:
    """The fields and the body, under the subject and the sender, and then each attachment."""
    own = place or "message"
    subject = shortened(one_line(message.subject))
    fields = {**message.fields, "Subject": "" if subject == message.subject else message.subject}
    sender = quotations.name_in(message.fields.get("From", ""))
    yield Heading(1, subject, own)
    yield quotations.heading("From", sender, own)
    yield Paragraph(listed(fields), own)
    linked = {f"cid:{each.id}": each for each in message.parts if isinstance(each, Attachment)}
    shown: set[Attachment] = set()

    def fetch(address: str) -> bytes | None:
        if attachment := linked.get(address):
            shown.add(attachment)
        return attachment.data if attachment else None

    people = ", ".join(message.fields.get(key, "") for key in ("From", "To", "Cc"))
    for body in (each for each in message.parts if isinstance(each, Body)):
        content = html.content(body.text, fetch, pictures) if body.is_html else None
        for block in quotations.attributed(content or quotations.plain(body.text), sender, people):
            yield _within(block, own, place, 0)
    for part in message.parts:
        if isinstance(part, Gap):
            yield _within(part, own, place, 0)
        elif not isinstance(part, Body) and not (isinstance(part, Attachment) and part in shown):
            within = ", ".join(filter(None, (place, f"attachment {part.name}".strip())))
            if isinstance(part, Message):
                yield from blocks(part, within, pictures)
            else:
                yield from _attachment(part, within, pictures)


def _attachment(file: Attachment, place: str, pictures: Pictures) -> Iterator[Block]:
    yield Heading(1, "")
    if file.is_inline and formats.READERS.get(file.suffix) == formats.READERS[".png"]:
        found = pictures.read(Picture(file.data))
    else:
        found = formats.inner_blocks(file.data, f"file{file.suffix}")
    heading: Heading | None = Heading(1, file.name, place, is_file=True)
    for block in found:
        if heading and isinstance(block, Heading | Paragraph) and block.text.strip():
            yield heading
            heading = None
        inner = ", ".join(filter(None, (place, getattr(block, "place", ""))))
        yield _within(block, inner, place, 1)


def _within(block: Block, place: str, owner: str, deeper: int) -> Block:
    """A block of a part of the message, as one of the whole file."""
    match block:
        case Heading():
            return replace(block, level=block.level + deeper, place=place, line=0)
        case Paragraph():
            return replace(block, place=place, line=0)
        case Gap() if owner:
            return replace(block, text=f"{owner}: {block.text}")
        case Title():
            return None
    return block
