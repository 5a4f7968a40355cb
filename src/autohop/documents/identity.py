"""Tell a document's date from its path and its first lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import groupby, islice
from pathlib import PurePosixPath

from autohop.documents.dates import Date, Mention, find_dates
from autohop.documents.passage import Passage
from autohop.text import sentences, words

_FIRST_LINES = 12
_COMPARED_LINES = 200
_LINE_CHARS = 160
_LABEL_WORDS = 8
_RECENT_YEARS = 10
_MAIL_DATE = re.compile(r"^(?:From|To): .*\n(?:\w+: .*\n)*?Date: (.*)", re.MULTILINE)


def identified(passages: Sequence[Passage], path: str) -> list[Passage]:
    """A file's passages with its `path` and its date. Each message in a mailbox has its own."""
    named, is_mailbox = _date_in_path(path), path.lower().endswith(".mbox")
    result = []
    for _, run in groupby(passages, lambda each: is_mailbox and each.location.partition(",")[0]):
        own = list(run)
        dated = _date_of(own, named, _short_date(path)).iso
        result += [replace(passage, path=path, date=dated) for passage in own]
    return result


def _date_of(passages: Sequence[Passage], named: Date, guessed: Date) -> Date:
    """A mail's header outranks the name, and the name outranks the first lines."""
    if (header := _MAIL_DATE.search(passages[0].text)) and (sent := _first(header[1])).year:
        return sent
    stated = _date_in_opening(passages)
    if named.year:
        return named.filled_from(stated)
    return stated if stated.year else guessed


def _date_in_path(path: str) -> Date:
    """The innermost date, completed from the names around it, as in 2026/March/notes.md."""
    bare = path.removesuffix(PurePosixPath(path).suffix)
    found = [each.date for each in reversed(find_dates(bare)) if not _is_word(each, bare)]
    known = next((each for each in found if each.year), Date())
    for each in found:
        known = known.filled_from(each)
    return known


def _is_word(mention: Mention, path: str) -> bool:
    """Whether a month's name may be a person's, as in "April Jones", or a year part of a code."""
    before, after = path[: mention.start], path[mention.end :]
    if not mention.date.year and not mention.date.day:
        return not re.search(r"(^|/)[\d\W_]*$", before) or not re.match(r"/|$", after)
    return not mention.date.month and mention.date.year > date.today().year + _RECENT_YEARS


def _short_date(path: str) -> Date:
    """A name such as minutes_sep26 gives a month of a recent year."""
    name, this_year = PurePosixPath(path).stem, date.today().year
    for mention in find_dates(name):
        year, is_joined = 2000 + mention.date.day, name[mention.start : mention.end].isalnum()
        is_recent = this_year - _RECENT_YEARS <= year <= this_year + 1
        if is_joined and is_recent and name[mention.end - 1].isdigit():
            return Date(year, mention.date.month)
    return Date()


def _date_in_opening(passages: Sequence[Passage]) -> Date:
    """The title's date, or that of a first line which does little but state one.

    A line that comes again with other dates is an entry of a log or a row of a table.
    """
    titled = _first(passages[0].title)
    lines = list(islice(_lines(passages), _COMPARED_LINES))
    for line in lines[:_FIRST_LINES]:
        mention = next((m for m in find_dates(line) if m.date.year and m.readings[0].month), None)
        if not mention or not _is_dateline(line, mention):
            continue
        label = line[: mention.start]
        others = (find_dates(each)[:1] for each in lines if each.startswith(label))
        series = {m.readings for found in others for m in found if m.start == mention.start}
        if len({each for each in series if each[0].month}) == 1:
            return titled.filled_from(mention.date) if titled.year else mention.date
    return titled


def _is_dateline(line: str, mention: Mention) -> bool:
    rest = words(f"{line[: mention.start]} {line[mention.end :]}")
    is_prose = line.endswith((".", "。")) and len(rest) > 2
    return len(line) < _LINE_CHARS and len(rest) <= _LABEL_WORDS and not is_prose


def _lines(passages: Iterable[Passage]) -> Iterator[str]:
    above: list[str] = []
    for passage in passages:
        headings = passage.heading.split(" > ")
        lines = [*(each for each in headings if each not in above), *passage.text.split("\n")]
        yield from (_dated_start(line.strip()[:_LINE_CHARS]) for line in lines if line.strip())
        above = headings


def _dated_start(line: str) -> str:
    """The line's first sentence if that has a date, or else the whole line."""
    first = line[: next((end for _, end in sentences(line)), 0)]
    return first if first != line and find_dates(first) else line


def _first(text: str) -> Date:
    dates = (each.date for each in find_dates(text) if not _is_word(each, text))
    return next((each for each in dates if each.year), Date())
