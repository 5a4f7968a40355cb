"""Join the tables that are parts of one whole, such as monthly sheets, so that a query sees all."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import PurePath

from autohop.documents.captions import SEPARATOR
from autohop.documents.dates import Date, find_dates, undated
from autohop.documents.tables.captions import scale_in
from autohop.documents.tables.columns import Column
from autohop.documents.tables.table import Table, distinct
from autohop.search.retriever import Browsable
from autohop.text import stems

_MOST_FILES = 120
_DATA_FILES = (".csv", ".tsv", ".xls", ".ods", ".json", ".xml")


@dataclass(frozen=True)
class Stack(Table):
    """The rows of all its `parts`. If their `labels` differ, a last column has each row's."""

    parts: Sequence[Table] = ()
    labels: Sequence[str] = ()

    def place(self, row: int) -> int:
        """Which of the parts a row is from."""
        return bisect_right([*accumulate(len(each.passage_ids) for each in self.parts)], row)

    def named(self, question: str) -> Table | None:
        """The part whose label the question has, if it has just one."""
        own = {label: stems(label) for label in self.labels}
        asked = stems(question) - set.intersection(*own.values())
        named = [part for part, x in zip(self.parts, self.labels, strict=True) if own[x] & asked]
        return named[0] if len(named) == 1 else None

    def key(self, row: int) -> tuple[str, str]:
        return self.parts[self.place(row)].source, self.passage_ids[row]


def whole(table: Table, question: str, browser: Browsable) -> Table:
    """The table with its other parts, from its own file or else from files of other dates."""
    sheets = _sheets(table, browser)
    parts = _without_repeats(table, sheets if sheets[1:] else _files(table, question, browser))
    if not parts[1:]:
        return table
    if sheets[1:]:
        return _stacked(table, parts, "Sheet", [_own_headings(each, parts) for each in parts])
    dates = [_date_of(each.source) for each in parts]
    labels = [replace(x, day=x.day or 1).iso if x.year and x.month else str(x) for x in dates]
    return _stacked(table, parts, "File", labels)


def is_data(source: str) -> bool:
    """Whether a file is of a kind that holds tables and little else."""
    return PurePath(source).suffix.lower().startswith(_DATA_FILES)


def _sheets(table: Table, browser: Browsable) -> list[Table]:
    """The file's tables that have the same columns, and the likest names.

    In a report those may differ only by date, since its tables often share just their years.
    """
    alike = [each for each in browser.tables(table.source) if each.names == table.names]
    dated = [each for each in alike if undated(each.caption) == undated(table.caption)]
    titled = [each for each in alike if _headings(each)[-1] == _headings(table)[-1]]
    choices = (dated, titled, alike) if is_data(table.source) else (dated,)
    return next((each for each in choices if each[1:]), [table])


def _files(table: Table, question: str, browser: Browsable) -> list[Table]:
    """The like tables of files that are named for other dates, unless they are its versions.

    They are parts if each logs a period, or if they are the months of a year that is asked about.
    """
    source, own = table.source, _date_of(table.source)
    if not is_data(source) or not any(own.parts):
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


def _date_of(source: str) -> Date:
    """The date in a file's name and those of its two nearest folders."""
    date = Date()
    for mention in reversed(find_dates("/".join(PurePath(source).parts[-3:]))):
        date = date.filled_from(mention.date)
    return date


def _is_log(parts: Sequence[Table]) -> bool:
    """Whether each part is mostly about a period of its own, and isn't one list taken again."""
    by_column = [
        (column.kind, [sorted(map(str, each.values(each.columns[place]))) for each in parts])
        for place, column in enumerate(parts[0].columns)
        if column.kind != "number"
    ]
    if any(kind == "text" and _is_one_list(values) for kind, values in by_column):
        return False
    return any(kind == "date" and _are_apart(values) for kind, values in by_column)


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


def _headings(table: Table) -> list[str]:
    return table.caption.split(SEPARATOR)


def _own_headings(table: Table, parts: Sequence[Table]) -> str:
    own = (x for x in _headings(table) if not all(x in _headings(each) for each in parts))
    return " ".join(own) or _headings(table)[-1]


def _stacked(table: Table, parts: Sequence[Table], name: str, labels: Sequence[str]) -> Table:
    """The parts as one table. If their units differ, `table` alone, which then has twins."""
    by_column = list(zip(*(each.columns for each in parts), strict=True))
    if len({scale_in(each.caption) for each in parts}) > 1 or not all(map(_agree, by_column)):
        return replace(table, twins=len(parts) - 1)
    starts = [0, *accumulate(len(each.passage_ids) for each in parts[:-1])]
    columns = [_joined(each, starts) for each in by_column]
    if len({*labels}) > 1:
        texts = [x for x, each in zip(labels, parts, strict=True) for _ in each.passage_ids]
        are_days = all(re.fullmatch(r"\d{4}-\d\d-\d\d", each) for each in labels)
        *_, name = distinct([*table.names, name], " ")
        columns.append(Column(name, "date" if are_days else "text", texts, texts))
    placed, scale = list(zip(starts, parts, strict=True)), scale_in(table.caption)
    shared = (x for x in _headings(table) if all(x in _headings(each) for each in parts))
    caption = SEPARATOR.join(shared) or " ".join(undated(table.caption))
    return Stack(
        source=table.source,
        caption=f"{caption} ({scale.size})" if scale and not scale_in(caption) else caption,
        columns=columns,
        passage_ids=[id for each in parts for id in each.passage_ids],
        totals=[start + row for start, each in placed for row in each.totals],
        gaps=[gap for each in parts for gap in each.gaps],
        doubts={start + row: x for start, each in placed for row, x in each.doubts.items()},
        parts=parts,
        labels=labels,
    )


def _filled(columns: Sequence[Column]) -> list[Column]:
    return [each for each in columns if any(value is not None for value in each.values)]


def _agree(columns: Sequence[Column]) -> bool:
    filled = _filled(columns)
    return len({x.kind for x in filled}) < 2 and len({x.unit for x in filled if x.unit}) < 2


def _joined(columns: Sequence[Column], starts: Sequence[int]) -> Column:
    placed = zip(starts, columns, strict=True)
    return replace(
        (_filled(columns) or columns)[0],
        texts=[text for each in columns for text in each.texts],
        values=[value for each in columns for value in each.values],
        unit=max(each.unit for each in columns),
        left_out={start + row: x for start, each in placed for row, x in each.left_out.items()},
        doubt=max(each.doubt for each in columns),
    )
