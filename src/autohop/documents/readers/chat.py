"""A chat as WhatsApp exports it, cut so that each message keeps its sender."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import pairwise

from autohop.documents.dates import Date
from autohop.documents.document import PASSAGE_CHARS, Document, Section, shortened

_MESSAGE = re.compile(
    r"""^\[?(?P<day>\d{1,4}[./-][ ]?\d\d?[./-][ ]?\d{1,4})\.?,?[ ]
    [^\s\d]{0,12}[ ]?\d\d?[:.]\d\d[^\]\n-]{0,20}(?:\]|[ ][-–])[ ]
    (?:(?P<sender>[^:\n]{1,60}):(?:[ ]|$))?""",
    re.MULTILINE | re.VERBOSE,
)
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_OPENING_CHARS = 2000


def read(text: str) -> Document | None:
    """The chat, or None if the text isn't one."""
    if not _MESSAGE.search(_plain(text[:_OPENING_CHARS])):
        return None
    text = _plain(text)
    messages = list(_MESSAGE.finditer(text))
    if not any(message["sender"] for message in messages):
        return None
    return Document("", text, tuple(_sections(text, messages)))


def _plain(text: str) -> str:
    return re.sub("[\xa0\u202f]", " ", _DIRECTION_MARKS.sub("", text))


def _sections(text: str, messages: list[re.Match[str]]) -> Iterator[Section]:
    """The chat's sections, each with as many of one day's messages as fit a passage.

    A long message has a section of its own, under its sender's name.
    """
    days = _days({message["day"] for message in messages})
    section, is_open = Section((), 0, messages[0].start()), False
    spans = pairwise([*(message.start() for message in messages), len(text)])
    for message, (start, end) in zip(messages, spans, strict=True):
        day = days[message["day"]]
        is_whole = end - start <= PASSAGE_CHARS and not re.search(r"\n\s*\n\s*\S", text[start:end])
        is_near = section.headings == (day,) and end - section.start <= PASSAGE_CHARS
        if is_open and is_whole and is_near:
            section = replace(section, end=end)
            continue
        yield section
        headings = (day,) if is_whole else (day, f"From {shortened(message['sender'] or '')}")
        line = section.line + text.count("\n", section.start, start)
        section, is_open = Section(headings, start, end, line=line), is_whole
    yield section


def _days(written: set[str]) -> dict[str, str]:
    """Each day in words, if only one order of day and month fits them all, or else as written."""
    numbers = {day: " ".join(re.findall(r"\d+", day)) for day in written}
    readings = []
    for order in ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y"):
        try:
            days = {day: datetime.strptime(each, order) for day, each in numbers.items()}
        except ValueError:
            continue
        readings.append(
            {day: str(Date(each.year, each.month, each.day)) for day, each in days.items()}
        )
    is_settled = readings and all(each == readings[0] for each in readings)
    return readings[0] if is_settled else {day: day for day in written}
