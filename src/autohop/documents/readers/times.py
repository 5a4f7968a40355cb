"""Days and times in words, the same in every locale."""

from contextlib import suppress
from datetime import date, datetime, tzinfo
from zoneinfo import ZoneInfo

from autohop.documents.dates import Date

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def time_zone(name: str) -> tzinfo | None:
    """The zone that has this name in the IANA database or in Windows."""
    if name:
        from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON  # Slow to import.

        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(WINDOWS_TO_OLSON.get(name, name))
    return None


def spelled(moment: object, zone: tzinfo | None = None) -> str:
    """A date or time in words, such as "Monday 2 March 2026, 14:00 GMT".

    A time in UTC is given in `zone`.
    """
    if not isinstance(moment, date):
        return ""
    time = ""
    if isinstance(moment, datetime):
        moment = moment.astimezone(zone) if zone and moment.tzname() == "UTC" else moment
        time = f", {moment:%H:%M %Z}".rstrip()
    return f"{WEEKDAYS[moment.weekday()]} {Date(moment.year, moment.month, moment.day)}{time}"
