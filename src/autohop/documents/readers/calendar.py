"""iCalendar's events and tasks and vCard's contacts, each with its fields in plain words."""

import quopri
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from typing import Any

import icalendar

from autohop.documents.document import Block, Gap, Heading, Paragraph, Title
from autohop.documents.files import decode
from autohop.documents.readers.forms import listed
from autohop.documents.readers.times import WEEKDAYS, spelled, time_zone
from autohop.errors import Unreadable

_KINDS = {"VEVENT": "event", "VTODO": "task", "VJOURNAL": "note"}
_PERIODS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_ORDINALS = {"1": "first", "2": "second", "3": "third", "4": "fourth", "5": "fifth", "-1": "last"}
_CONTACT = {"FN": "Name", "NICKNAME": "Nickname", "ORG": "Company", "TITLE": "Job title"}
_CONTACT |= {"ROLE": "Role", "TEL": "Phone", "EMAIL": "E-mail", "ADR": "Address", "URL": "Web page"}
_CONTACT |= {"BDAY": "Birthday", "ANNIVERSARY": "Anniversary", "NOTE": "Note", "N": "Name"}
_CARD_LINE = re.compile(r'^(?:[\w-]+\.)?([\w-]+)((?:"[^"\n]*"|[^:"\n])*):(.*)', re.MULTILINE)


def events(data: bytes) -> Iterator[Block]:
    number, source = 0, re.sub(r"(?<![ \t])[ \t]+\n(?![ \t])", "\n", decode(data).strip())
    for calendar in icalendar.Calendar.from_ical(source, multiple=True):
        zone = time_zone(str(calendar.get("X-WR-TIMEZONE", "")))
        yield Title(str(calendar.get("X-WR-CALNAME", "")))
        for entry in (each for each in calendar.walk() if each.name in _KINDS):
            number += 1
            place = f"{_KINDS[entry.name or '']} {number}"
            yield Heading(1, str(entry.get("SUMMARY", "")), place)
            fields = _event(entry, zone)
            if str(calendar.get("METHOD")) == "CANCEL":
                fields["Status"] = "cancelled"
            yield Paragraph(listed(fields), place)
            yield Paragraph(str(entry.get("DESCRIPTION", "")), place)
            yield from (Gap(f"{place}: {key or 'a line'} is damaged") for key, _ in entry.errors)
            if "ATTACH" in entry:
                yield Gap(f"{place}: its attachment isn't read")


def contacts(data: bytes) -> Iterator[Block]:
    # A line goes on after a space, or in quoted-printable after "=".
    source = re.sub(r"\n[ \t]|=\n(?![A-Z-]+[:;])", "", decode(data))
    if len(cards := re.split(r"(?mi)^BEGIN:VCARD", source)) < 2:
        raise Unreadable("not a vCard: it has no line BEGIN:VCARD")
    for number, card in enumerate(cards[1:], 1):
        lines = [(key.upper(), *rest) for key, *rest in _CARD_LINE.findall(card)]
        unwanted = "N" if any(key == "FN" for key, *_ in lines) else ""
        found = [_card_field(*line) for line in lines if line[0] in _CONTACT.keys() - {unwanted}]
        place = f"contact {number}"
        yield Heading(1, dict(found).get("Name", ""), place)
        yield Paragraph("\n".join(listed({label: text}) for label, text in found if text), place)
        if len(lines) < len(card.strip().splitlines()) - card.strip().count("\n\n"):
            yield Gap(f"{place}: a line is damaged")


def _event(entry: Any, zone: tzinfo | None) -> dict[str, str]:
    def value(key: str) -> Any:
        with suppress(AttributeError, ValueError):
            return entry[key].dt if key in entry else None

    start, end = value("DTSTART"), value("DTEND")
    if start and not end and (length := value("DURATION")):
        end = start + length
    if end and not isinstance(end, datetime):  # That is the day after the last.
        end -= timedelta(days=1)
    skipped = (day.dt for days in _all(entry, "EXDATE") for day in getattr(days, "dts", ()))
    added = (day.dt for days in _all(entry, "RDATE") for day in getattr(days, "dts", ()))
    status = str(entry.get("STATUS", "")).lower()
    return {
        "Start": spelled(start, zone),
        "End": spelled(end, zone) if end != start else "",
        "Due": spelled(value("DUE"), zone),
        "Instead of": spelled(moved, zone) if (moved := value("RECURRENCE-ID")) != start else "",
        "Repeats": "; ".join(_rule(rule, zone) for rule in _all(entry, "RRULE")),
        "Also on": "; ".join(spelled(day, zone) for day in added),
        "Except on": "; ".join(spelled(day, zone) for day in skipped),
        "Location": str(entry.get("LOCATION", "")),
        "Status": "" if status == "confirmed" else status,
        "Organiser": ", ".join(map(_person, _all(entry, "ORGANIZER"))),
        "Attendees": ", ".join(map(_person, _all(entry, "ATTENDEE"))),
        "Link": str(entry.get("URL", "")),
    }


def _all(entry: Any, key: str) -> list[Any]:
    """The values of a property that may be repeated, unless it is damaged."""
    found = [] if key in dict(entry.errors) else entry.get(key, [])
    return found if isinstance(found, list) else [found]


def _person(address: Any) -> str:
    name, mail = address.params.get("CN", ""), re.sub("(?i)^mailto:", "", address)
    answer = address.params.get("PARTSTAT", "").lower()
    person = f"{name} <{mail}>" if name and name != mail else mail
    return f"{person} ({answer})" if answer in ("accepted", "declined", "tentative") else person


def _rule(rule: Any, zone: tzinfo | None) -> str:
    """A rule of recurrence in words, such as "every 2 weeks on Monday until …".

    Rare parts are given as they are written.
    """
    parts = {key.upper(): values for key, values in rule.items() if key.upper() != "WKST"}
    [frequency], [interval] = parts.pop("FREQ", [""]), parts.pop("INTERVAL", [1])
    period = _PERIODS.get(frequency, frequency.lower().removesuffix("ly"))
    words = [f"every {interval} {period}s" if interval > 1 else f"every {period}"]
    for key, values in parts.items():
        if key == "BYDAY":
            words.append(f"on {', '.join(map(_weekday, values))}")
        elif key == "UNTIL":
            words.append(f"until {spelled(values[0], zone)}")
        else:
            form = {"COUNT": "({} times)", "BYMONTHDAY": "on day {}", "BYMONTH": "in month {}"}
            words.append(form.get(key, f"{key}={{}}").format(", ".join(map(str, values))))
    return " ".join(words)


def _weekday(code: str) -> str:
    day, number = next(d for d in WEEKDAYS if d[:2].upper() == code[-2:]), code[:-2].lstrip("+")
    return f"the {_ORDINALS.get(number, number)} {day}" if number else day


def _card_field(key: str, settings: str, value: str) -> tuple[str, str]:
    if "quoted-printable" in (settings := settings.lower()):
        charset = re.search(r"charset=([\w-]+)", settings)
        value = decode(quopri.decodestring(value.encode()), charset[1] if charset else None)
    pieces = re.split(r"(?<!\\);", value.removeprefix("tel:"))
    text = " ".join(pieces[1::-1]) if key == "N" else ", ".join(filter(str.strip, pieces))
    kinds = " ".join(re.findall(r"\b(?:home|work|cell|fax)\b", settings)).replace("cell", "mobile")
    label = f"{kinds} {_CONTACT[key].lower()}".capitalize() if kinds else _CONTACT[key]
    return label, re.sub(r"\\(.)", lambda sign: " " if sign[1] in "nN" else sign[1], text)
