"""Find the tables that are parts of one whole, such as monthly sheets or each branch's file."""

import math
from collections.abc import Sequence
from itertools import pairwise
from pathlib import PurePath

from autohop.documents.dates import Date, find_dates, undated
from autohop.documents.tables.table import Table
from autohop.reasoning.stacks import headings, is_dated, stacked
from autohop.search.retriever import Browsable
from autohop.text import has_phrase

_MOST_FILES = 120
_DATA_FILES = (".csv", ".tsv", ".xls", ".ods", ".json", ".xml")


def whole(table: Table, question: str, browser: Browsable) -> Table:
    """The table with its other parts, from its own file or else from files with like names."""
    if (sheets := _sheets(table, browser))[1:]:
        parts = _without_repeats(table, sheets)
        return stacked(table, parts, "Sheet", [_own_headings(each, parts) for each in parts])
    if not is_data(table.source):
        return table
    if (files := _files(table, question, browser))[1:]:
        parts = _without_repeats(table, files)
        return stacked(table, parts, "File", [str(_date_of(each.source)) for each in parts])
    branches = _branches(table, browser)
    return stacked(table, [*branches.values()], "File", [*branches])


def is_data(source: str) -> bool:
    """Whether a file is of a kind that holds tables and little else."""
    return PurePath(source).suffix.lower().startswith(_DATA_FILES)


def _sheets(table: Table, browser: Browsable) -> list[Table]:
    """The file's tables that have the same columns, and the likest names.

    In a report those may differ only by date, since its tables often share just their years.
    """
    alike = [each for each in browser.tables(table.source) if each.names == table.names]
    dated = [each for each in alike if undated(each.caption) == undated(table.caption)]
    titled = [each for each in alike if headings(each)[-1] == headings(table)[-1]]
    choices = (dated, titled, alike) if is_data(table.source) else (dated,)
    return next((each for each in choices if each[1:]), [table])


def _files(table: Table, question: str, browser: Browsable) -> list[Table]:
    """The like tables of files that are named for other dates, unless they are its versions.

    They are parts if each logs a period, or if they are the months of a year that is asked about.
    """
    source, own = table.source, _date_of(table.source)
    if not any(own.parts):
        return [table]
    dates = find_dates(source)
    start, end = source[: dates[0].start], source[dates[-1].end :]
    near = (x.source for x in browser.listing() if x.source.startswith(start))
    series = [each for each in near if each.endswith(end) and undated(each) == undated(source)]
    series = [] if series[_MOST_FILES:] else sorted(series, key=lambda x: _date_of(x).parts)
    files = [each for path in series for each in browser.tables(path) if each.names == table.names]
    if files[1:] and _is_log(files):
        return files
    if own.month and not own.day and Date(own.year) in (x.date for x in find_dates(question)):
        return [each for each in files if _date_of(each.source).year == own.year]
    return [table]


def _branches(table: Table, browser: Browsable) -> dict[str, Table]:
    """The logs in its folder whose names differ from its own in one word, by that word.

    Files that share most rows, or that list the same things, may be versions and so aren't taken.
    """
    if not is_dated(table):
        return {}
    file = PurePath(table.source)
    own, dated = _name(table.source), _date_of(table.source)
    near = (x.source for x in browser.listing() if PurePath(x.source).parent == file.parent)
    names = {x: _name(x) for x in near if x.endswith(file.suffix) and _date_of(x) == dated}
    for place in range(len(own)):
        frame = own[:place], own[place + 1 :]
        series = [x for x, n in names.items() if n[place:] and (n[:place], n[place + 1 :]) == frame]
        if not 1 < len(series) <= _MOST_FILES:
            continue
        tables = (x for path in series for x in browser.tables(path))
        parts = _without_repeats(table, [x for x in tables if x.names == table.names])
        found = {names[x.source][place]: x for x in parts}
        if len(found) > 1 and table in found.values() and not _are_versions(parts):
            return found
    return {}


def _name(source: str) -> tuple[str, ...]:
    return undated(PurePath(source).stem.replace("_", " "))


def _are_versions(parts: Sequence[Table]) -> bool:
    rows = [{*map(tuple, each.rows)} for each in parts]
    shared = sum(map(len, rows)) - len(set().union(*rows))
    return shared > min(map(len, rows)) / 2 or any(map(_is_one_list, _columns(parts, "text")))


def _date_of(source: str) -> Date:
    """The date in a file's name and those of its two nearest folders."""
    date = Date()
    for mention in reversed(find_dates("/".join(PurePath(source).parts[-3:]))):
        date = date.filled_from(mention.date)
    return date


def _is_log(parts: Sequence[Table]) -> bool:
    """Whether each part is mostly about a period of its own, and isn't one list taken again."""
    is_one_list = any(map(_is_one_list, _columns(parts, "text")))
    return not is_one_list and any(map(_are_apart, _columns(parts, "date")))


def _columns(parts: Sequence[Table], kind: str) -> list[list[list[str]]]:
    """For each column of that kind, each part's values in order."""
    places = (place for place, column in enumerate(parts[0].columns) if column.kind == kind)
    return [[sorted(map(str, x.values(x.columns[place]))) for x in parts] for place in places]


def _is_one_list(values: Sequence[Sequence[str]]) -> bool:
    return 1 < len({*values[0]}) == len(values[0]) and all(each == values[0] for each in values)


def _are_apart(days: Sequence[Sequence[str]]) -> bool:
    periods = sorted((each[len(each) // 4], each[-1 - len(each) // 4]) for each in days if each)
    are_apart = all(one[1] <= other[0] for one, other in pairwise(periods))
    return are_apart and any(first < last for first, last in periods)


def _without_repeats(table: Table, parts: Sequence[Table]) -> list[Table]:
    """The parts less copies, and less one that sums up the rest. If that is `table`, it alone."""
    kept = [x for n, x in enumerate(parts) if not any(_is_copy(x, y) for y in parts[:n])]
    sums = [_sums(each) for each in kept]
    halves = [sum(each) / 2 for each in zip(*sums, strict=True)]
    for part, own in zip(kept, sums, strict=True) if kept[2:] and any(halves) else ():
        if all(map(math.isclose, own, halves)):
            return [table] if part == table else [each for each in kept if each is not part]
    return kept


def _is_copy(one: Table, other: Table) -> bool:
    """Whether the rows are the same. Under another date, they are a month like the last."""
    dates = ([x.date for x in find_dates(f"{each.source} {each.caption}")] for each in (one, other))
    return one.rows == other.rows and next(dates) == next(dates)


def _sums(table: Table) -> list[float]:
    return [sum(x for x in table.values(c) if not isinstance(x, str | None)) for c in table.columns]


def _own_headings(table: Table, parts: Sequence[Table]) -> str:
    """What tells it from the other parts. A sheet's name is enough if its title repeats that."""
    own = [x for x in headings(table) if not all(x in headings(each) for each in parts)]
    if own[1:] and has_phrase(own[0], own[1]) and not find_dates(own[0]):
        return own[0]
    return " ".join(own) or headings(table)[-1]
