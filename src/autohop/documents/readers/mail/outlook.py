"""Outlook's .msg: a message, a contact, an appointment or a task. See [MS-OXMSG]."""

import io
import struct
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.parser import HeaderParser
from email.utils import format_datetime
from pathlib import PurePath

import compressed_rtf
import olefile

from autohop.documents import limits
from autohop.documents.document import Block, Gap
from autohop.documents.files import decode
from autohop.documents.readers.mail import message as stored
from autohop.documents.readers.mail import rtf
from autohop.documents.readers.mail.message import Attachment, Body, Message
from autohop.documents.readers.times import spelled, time_zone
from autohop.text import one_line

# The ids of properties, from [MS-OXPROPS].
_CLASS, _SUBJECT, _SENT, _HEADERS = 0x1A, 0x37, 0x39, 0x7D
_SENDER_NAME, _SENDER_ADDRESS = (0x42, 0xC1A), (0x5D02, 0x65, 0x5D01, 0xC1F)
_NAME, _ADDRESS, _RECIPIENT_TYPE = 0x3001, (0x39FE, 0x3003), 0xC15
_BODY, _RTF, _HTML = 0x1000, 0x1009, 0x1013
_CODE_PAGE, _INTERNET_CODE_PAGE = 0x3FFD, 0x3FDE
_DATA, _FILE_NAME, _CONTENT_ID = 0x3701, (0x3707, 0x3704, 0x3001), 0x3712
_START, _END, _IS_ALL_DAY, _TIME_ZONE = 0x820D, 0x820E, 0x8215, 0x825E
_TEXTS = {
    0x8208: "Location",
    0x8232: "Repeats",
    0x811F: "Owner",
    0x3001: "Name",
    0x3A4F: "Nickname",
    0x3A17: "Job title",
    0x3A18: "Department",
    0x3A16: "Company",
    0x3A19: "Office",
    0x3A1A: "Phone",
    0x3A08: "Work phone",
    0x3A1B: "Work phone 2",
    0x3A57: "Company phone",
    0x3A09: "Home phone",
    0x3A2F: "Home phone 2",
    0x3A1C: "Mobile phone",
    0x3A1F: "Other phone",
    0x3A24: "Work fax",
    0x3A25: "Home fax",
    0x8083: "E-mail",
    0x8093: "E-mail 2",
    0x80A3: "E-mail 3",
    0x801B: "Work address",
    0x801A: "Home address",
    0x801C: "Other address",
    0x3A26: "Country",
    0x3A51: "Web page",
    0x3A4E: "Manager",
    0x3A30: "Assistant",
    0x3A48: "Spouse",
}
_DAYS = {0x3A42: "Birthday", 0x3A41: "Anniversary", 0x8104: "Start", 0x8105: "Due", 0x810F: "Done"}
_NEVER = 4500
"""The year from which a date stands for none."""
_ITEM = "__substg1.0_3701000D"
_CHARSETS = {65001: "utf-8", 20866: "koi8-r", 51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030"}
_CHARSETS |= dict.fromkeys((50220, 50221, 50222), "iso-2022-jp")
_CHARSETS |= {28590 + part: f"iso-8859-{part}" for part in range(1, 16)}
_WINDOWS_PAGES = range(874, 1259)


def read(data: bytes) -> Iterator[Block]:
    with olefile.OleFileIO(io.BytesIO(data)) as file:
        item = _Properties(file, "", 32)
        return stored.read(_message(item, "", 0))


class _Properties:
    """The properties of one folder of the file, which follow a header of the given length."""

    def __init__(
        self, file: "olefile.OleFileIO[str]", folder: str, header: int, charset: str = ""
    ) -> None:
        self._file, self._folder = file, folder
        listing = file.openstream(f"{folder}__properties_version1.0").read()[header:]
        entries = struct.iter_unpack("<HH4xQ", listing[: len(listing) // 16 * 16])
        names = _names(file)
        self._entries = {
            names.get(id, 0) if id >= 0x8000 else id: (f"{id:04X}{kind:04X}", value)
            for kind, id, value in entries
        }
        self.rtf = compressed_rtf.decompress(packed) if (packed := self.data(_RTF)) else b""
        pages = self.number(_CODE_PAGE), rtf.code_page(self.rtf), self.number(_INTERNET_CODE_PAGE)
        self._charset = next((f"cp{n}" for n in pages if n in _WINDOWS_PAGES), charset)

    def number(self, id: int) -> int:
        return int(self._entries.get(id, ("", 0))[1]) & 0xFFFFFFFF

    def time(self, id: int) -> datetime | None:
        with suppress(KeyError, OverflowError):
            since = timedelta(microseconds=self._entries[id][1] // 10)
            if (moment := datetime(1601, 1, 1, tzinfo=UTC) + since).year < _NEVER and since:
                return moment
        return None

    def data(self, id: int) -> bytes:
        stream = f"{self._folder}__substg1.0_{self._entries.get(id, [''])[0]}"
        is_there = self._file.get_type(stream) == olefile.STGTY_STREAM
        return self._file.openstream(stream).read() if is_there else b""

    def text(self, *ids: int) -> str:
        """The first of these properties that has any."""
        for id in filter(self.data, ids):
            tag, page = self._entries[id][0], self.number(_INTERNET_CODE_PAGE)
            own = _CHARSETS.get(page, f"cp{page}") if tag.endswith("0102") else self._charset
            return decode(self.data(id), "utf-16le" if tag.endswith("001F") else own)
        return ""

    def inner(self, prefix: str, header: int = 8) -> list["_Properties"]:
        """The folders inside whose names begin so, such as those of the attachments."""
        depth = self._folder.count("/")
        paths = (path for path in self._file.listdir() if len(path) == depth + 2)
        lists = (path for path in paths if path[-1].startswith("__properties"))
        folders = sorted("/".join(path[:-1]) + "/" for path in lists)
        own = (folder for folder in folders if folder.startswith(self._folder + prefix))
        return [_Properties(self._file, folder, header, self._charset) for folder in own]


def _names(file: "olefile.OleFileIO[str]") -> Mapping[int, int]:
    """The standard id of each property that has another one in this file."""
    stream = "__nameid_version1.0/__substg1.0_00030102"
    entries = file.openstream(stream).read() if file.exists(stream) else b""
    return {0x8000 + at: id for id, kind, at in struct.iter_unpack("<IHH", entries) if not kind & 1}


def _message(item: _Properties, name: str, depth: int) -> Message:
    parts: list[Body | Attachment | Message | Gap] = [_body(item)]
    for file in item.inner("__attach"):
        own = one_line(file.text(*_FILE_NAME))
        if depth < limits.ATTACHMENT_NESTING and (items := file.inner(_ITEM, 24)):
            parts.append(_message(items[0], own, depth + 1))
        elif data := file.data(_DATA):
            suffix, id = PurePath(own).suffix.lower(), file.text(_CONTENT_ID).strip("<>")
            parts.append(Attachment(own, suffix, data, id or own))
        else:
            what = f"attachment {own}".strip()
            parts.append(Gap(f"{what}: a link or an embedded object; save it by itself"))
    kind = item.text(_CLASS).lower()
    if kind.startswith("ipm.distlist"):
        parts.append(Gap("the members of a contact group aren't read: save it as text"))
    fields = ({} if kind.startswith("ipm.contact") else _envelope(item)) | _times(item)
    fields |= {label: item.text(id).strip().replace("\n", ", ") for id, label in _TEXTS.items()}
    return Message(item.text(_SUBJECT), fields, parts, name)


def _body(item: _Properties) -> Body | Attachment:
    text = item.text(_BODY)
    if page := item.text(_HTML) or rtf.page_within(item.rtf, text):
        return Body(page, is_html=True)
    return Attachment("body.rtf", ".rtf", item.rtf) if item.rtf and not text else Body(text)


def _envelope(item: _Properties) -> dict[str, str]:
    def mailbox(holder: _Properties, names: tuple[int, ...], addresses: tuple[int, ...]) -> str:
        # Exchange has addresses of its own, which mean nothing to a reader.
        address = next((text for text in map(holder.text, addresses) if "@" in text), "")
        name = holder.text(*names).strip("'")
        return f"{name} <{address}>" if name and address not in name else name or address

    written, sent = HeaderParser().parsestr(item.text(_HEADERS))["Date"], item.time(_SENT)
    fields = {"From": mailbox(item, _SENDER_NAME, _SENDER_ADDRESS)}
    fields["Date"] = written or (format_datetime(sent) if sent else "")
    recipients = item.inner("__recip")
    for kind, key in enumerate(("To", "Cc", "Bcc"), 1):
        own = (each for each in recipients if (each.number(_RECIPIENT_TYPE) & 3 or 1) == kind)
        fields[key] = ", ".join(mailbox(each, (_NAME,), _ADDRESS) for each in own)
    return fields


def _times(item: _Properties) -> dict[str, str]:
    """An item's dates and times in words, by their labels.

    Times are stored in UTC, and a whole day as the moment when it begins somewhere.
    """

    def day(id: int, later: int = 0) -> str:
        moment = item.time(id)
        return spelled(moment and (moment + timedelta(days=later, hours=12, minutes=30)).date())

    rules = item.data(_TIME_ZONE)
    zone = time_zone(rules[8:][: 2 * int.from_bytes(rules[6:8], "little")].decode("utf-16-le"))
    if item.number(_IS_ALL_DAY) & 1:
        times = {"Start": day(_START), "End": day(_END, -1)}
    else:
        times = {"Start": spelled(item.time(_START), zone), "End": spelled(item.time(_END), zone)}
    return times | {label: day(id) for id, label in _DAYS.items() if day(id)}
