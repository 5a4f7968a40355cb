"""Outlook's .msg, which is read as the e-mail that it holds."""

from collections.abc import Iterator
from email.utils import format_datetime

from oxmsg import Message

from autohop.documents.document import Block, Gap
from autohop.documents.readers import mail
from autohop.text import one_line

_RECIPIENT_TYPE = 0x0C15
_COMPRESSED_RTF = 0x1009


def read(data: bytes) -> Iterator[Block]:
    stored, message = Message.load(data), mail.empty()
    fields = {"Subject": stored.subject, "From": stored.sender or ""}
    for name, kind in (("To", 1), ("Cc", 2)):
        fields[name] = ", ".join(
            f"{each.name} <{each.email_address}>" if each.email_address else each.name
            for each in stored.recipients
            if (each.properties.int_prop_value(_RECIPIENT_TYPE) or 1) == kind
        )
    fields["Date"] = format_datetime(stored.sent_date) if stored.sent_date else ""
    for name, value in fields.items():
        if value:
            message[name] = one_line(value)
    page = stored.html_body
    message.set_content(page or stored.body or "", "html" if page else "plain")
    if not (page or stored.body) and stored.properties.binary_prop_value(_COMPRESSED_RTF):
        yield Gap("its body is only in RTF: save it from Outlook as .eml")
    for attachment in stored.attachments:
        name = one_line(attachment.file_name or "")
        if attachment.file_bytes is None:
            yield Gap(f"attachment {name}".strip() + ": an Outlook item; save it by itself")
        elif not (name and f"cid:{name}" in (page or "")):  # That is a picture within the body.
            message.add_attachment(attachment.file_bytes, "application", "binary", filename=name)
    yield from mail.blocks(message)
