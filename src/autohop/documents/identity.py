"""Tell a document's date from its path and its first lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import groupby, islice, takewhile
from pathlib import PurePosixPath

from autohop.documents.dates import MONTHS, Date, Mention, find_dates
from autohop.documents.passage import Passage
from autohop.text import sentences, words

_FIRST_LINES = 12
_LETTERHEAD_LINES = 30
_LETTERHEAD_CHARS = 60
_COMPARED_LINES = 200
_LINE_CHARS = 160
_LABEL_WORDS = 8
_RECENT_YEARS = 10
_MAIL_DATE = re.compile(r"^(?:From|To): .*\n(?:\w+: .*\n)*?Date: (.*)", re.MULTILINE)
_OWN = re.compile(r"\W*dated?\W*$|this\b.*\b(?:made|dated|entered into)\b", re.IGNORECASE)
"""What stands before the document's own date: a bare label, or the opening of a contract."""
_OTHER = re.compile(
    r"\b(?:due|until|by\W*$|next|expir|ends?\b|deadline|renewal|birth)", re.IGNORECASE
)
"""What stands before a date that the document only speaks of."""
_IN_FORCE = re.compile(
    r"\b(?:appl(?:y|ies) from|valid from|effect(?:ive)?|in force|correct as|updated|revised)"
    r"(?: from| on| in| of| at)? $",
    re.IGNORECASE,
)
"""What stands before the date from which a document holds, where a sentence gives it."""
_REFERENCE = re.compile(r"(?:\b(?:no|number)\b|#)[.: ]*[a-z-]*(\d{4}[\d-]*)", re.IGNORECASE)
_SHORT_YEAR = re.compile(r"(date\W+\d\d?([./-])\w{1,3}\2)(?=[0-3]\d\b)", re.IGNORECASE)
_YEAR_AND_MONTH = re.compile(r"(?<![^\W_])(\d{4})(0[1-9]|1[0-2])(?![^\W_])")
_IN_FIGURES = re.compile(r"\b(\d\d?)[/-](\d\d?)[/-]\d{4}\b")


def identified(passages: Sequence[Passage], path: str) -> list[Passage]:
    """A file's passages with its `path` and its date. Each message in a mailbox has its own."""
    is_mailbox = path.lower().endswith(".mbox")
    result = []
    for _, run in groupby(passages, lambda each: is_mailbox and each.location.partition(",")[0]):
        own = list(run)
        dated = _date_of(own, path).iso
        result += [replace(passage, path=path, date=dated) for passage in own]
    return result


def _date_of(passages: Sequence[Passage], path: str) -> Date:
    """A document's date: from a mail's header, or else its name, or else its first lines."""
    if (header := _MAIL_DATE.search(passages[0].text)) and (sent := _first(header[1])).year:
        return sent
    lines = list(islice(_lines(passages), _COMPARED_LINES))
    opening = [*_opening(lines), *_lines(p for p in passages if p.location == "page header")]
    stated, title = _stated(opening, lines), passages[0].title
    # "Invoice 2019" has no year in its name if that is the invoice's number.
    for reference in _REFERENCE.findall("\n".join(opening)) if stated.year else ():
        path, title = path.replace(reference, ""), title.replace(reference, "")
    stated = titled.filled_from(stated) if (titled := _first(title)).year else stated
    if (named := _date_in_path(path)).year:
        return named.filled_from(stated)
    return stated if stated.year else _short_date(path)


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
    """The recent month that a name such as minutes_sep26 or bill_202609 gives, or an empty date."""
    name, this_year = PurePosixPath(path).stem, date.today().year
    recent = range(this_year - _RECENT_YEARS, this_year + 2)
    for year, month in _YEAR_AND_MONTH.findall(name):
        if int(year) in recent:
            return Date(int(year), int(month))
    for mention in find_dates(name):
        year, is_joined = 2000 + mention.date.day, name[mention.start : mention.end].isalnum()
        if is_joined and year in recent and name[mention.end - 1].isdigit():
            return Date(year, mention.date.month)
    return Date()


def _opening(lines: Sequence[str]) -> Sequence[str]:
    """The first lines, and more while they are as short as those of a letterhead."""
    short = takewhile(lambda line: len(line) < _LETTERHEAD_CHARS, lines[:_LETTERHEAD_LINES])
    return lines[: max(len(list(short)), _FIRST_LINES)]


def _stated(opening: Sequence[str], lines: Sequence[str]) -> Date:
    """The date that is labelled as the document's, or else the first on a line of its own, or else
    the one from which it holds.

    A label that comes again with other dates is that of a log's entries or of a table's column.
    """
    found = [
        (signs.index(True), label, mention)
        for line in opening
        for label, mention in _labelled(line)
        if any(signs := _signs(line, label, mention)) and not _OTHER.search(label)
    ]
    for _, label, mention in sorted(found, key=lambda each: each[0]):
        others = (each for line in lines if label in line for each in _labelled(line))
        if all(other.readings == mention.readings for same, other in others if same == label):
            return _settled(mention, lines)
    return Date()


def _signs(line: str, label: str, mention: Mention) -> list[bool]:
    """Which of the signs of a document's own date it has, the best first."""
    return [bool(_OWN.match(label)), _is_dateline(line, mention), bool(_IN_FORCE.search(label))]


def _labelled(line: str) -> Iterator[tuple[str, Mention]]:
    """Each date with a month and a year, after the words of its own field that lead up to it."""
    start = 0
    for mention in find_dates(line):
        if mention.date.year and mention.readings[0].month:
            yield line[start : mention.start].rpartition("; ")[2], mention
            start = mention.end


def _settled(mention: Mention, lines: Sequence[str]) -> Date:
    """03/09/2026 in the order that the document's other dates show, or else its currency."""
    text = "\n".join(lines)
    pairs = _IN_FIGURES.findall(text)
    orders = {at for pair in pairs for at, number in enumerate(pair) if int(number) > len(MONTHS)}
    if not orders and set(text) & {"£", "€"} and "$" not in text:
        orders = {0}
    return (
        mention.readings[orders.pop()] if len(orders) == 1 < len(mention.readings) else mention.date
    )


def _is_dateline(line: str, mention: Mention) -> bool:
    rest = words(f"{line[: mention.start]} {line[mention.end :]}")
    is_prose = line.endswith((".", "。")) and len(rest) > 2
    return len(line) < _LINE_CHARS and len(rest) <= _LABEL_WORDS and not is_prose


def _lines(passages: Iterable[Passage]) -> Iterator[str]:
    above: list[str] = []
    for passage in passages:
        headings, text = passage.heading.split(" > "), _SHORT_YEAR.sub(r"\g<1>20", passage.text)
        lines = [*(each for each in headings if each not in above), *text.split("\n")]
        yield from (_dated_start(line.strip()[:_LINE_CHARS]) for line in lines if line.strip())
        above = headings


def _dated_start(line: str) -> str:
    """The line's first sentence if that has a date, or else the whole line."""
    first = line[: next((end for _, end in sentences(line)), 0)]
    return first if first != line and find_dates(first) else line


def _first(text: str) -> Date:
    dates = (each.date for each in find_dates(text) if not _is_word(each, text))
    return next((each for each in dates if each.year), Date())
