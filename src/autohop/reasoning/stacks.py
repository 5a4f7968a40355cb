"""Join the tables that are parts of one whole, such as monthly sheets, so that a query sees all."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import accumulate

from autohop.documents.captions import SEPARATOR
from autohop.documents.dates import Date, find_dates, undated
from autohop.documents.tables.captions import scale_in
from autohop.documents.tables.columns import Column
from autohop.documents.tables.table import Table, distinct
from autohop.text import stems, words

_BOUNDS = {"since", "after", "before", "until", "till", "to", "by", "through", "except"}
"""Words before a date that ask about other periods than its own."""


@dataclass(frozen=True)
class Stack(Table):
    """The rows of all its `parts`. If their `labels` differ, a last column has each row's."""

    parts: Sequence[Table] = ()
    labels: Sequence[str] = ()

    def place(self, row: int) -> int:
        """Which of the parts a row is from."""
        return bisect_right([*accumulate(len(each.passage_ids) for each in self.parts)], row)

    def named(self, question: str, by_date: bool) -> Table | None:
        """The part whose label the question has, if it has just one."""
        if periods := _periods(self.labels):
            dates = find_dates(question)
            if any(_BOUNDS.intersection(words(question[: x.start])[-1:]) for x in dates):
                return None
            asked = [x.date for x in dates if not all(map(x.date.agrees_with, periods))]
            fitting = [n for n, x in enumerate(periods) if all(map(x.agrees_with, asked))]
            return self.parts[fitting[0]] if by_date and len(fitting) == 1 else None
        own = {label: stems(label) for label in self.labels}
        telling = stems(question) - set.intersection(*own.values())
        named = [part for part, x in zip(self.parts, self.labels, strict=True) if own[x] & telling]
        return named[0] if len(named) == 1 else None

    def key(self, row: int) -> tuple[str, str]:
        return self.parts[self.place(row)].source, self.passage_ids[row]


def stacked(table: Table, parts: Sequence[Table], name: str, labels: Sequence[str]) -> Table:
    """The parts as one table. If their units differ, `table` alone, which then has twins."""
    if not parts[1:]:
        return table
    by_column = list(zip(*(each.columns for each in parts), strict=True))
    if len({scale_in(each.caption) for each in parts}) > 1 or not all(map(_agree, by_column)):
        return replace(table, twins=len(parts) - 1)
    starts = [0, *accumulate(len(each.passage_ids) for each in parts[:-1])]
    columns = [_joined(each, starts) for each in by_column]
    if periods := _periods(labels):
        labels, name = [*map(str, periods)], _period_name(periods)
    if len({*labels}) > 1:
        are_days = periods and all(each.year and each.month for each in periods)
        cells = [replace(x, day=x.day or 1).iso for x in periods] if are_days else labels
        texts = [x for x, each in zip(cells, parts, strict=True) for _ in each.passage_ids]
        name = "Date" if are_days and not is_dated(table) else name
        *_, name = distinct([*table.names, name], " ")
        columns.append(Column(name, "date" if are_days else "text", texts, texts))
    placed, scale = list(zip(starts, parts, strict=True)), scale_in(table.caption)
    shared = (x for x in headings(table) if all(x in headings(each) for each in parts))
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


def is_dated(table: Table) -> bool:
    return any(each.kind == "date" for each in table.columns)


def headings(table: Table) -> list[str]:
    return table.caption.split(SEPARATOR)


def _periods(labels: Sequence[str]) -> list[Date]:
    """Each label's date, if the labels differ in nothing else."""
    dates = [*map(_period, labels)]
    are_periods = len({*map(undated, labels)}) == 1 and len({*dates} - {Date()}) == len(labels)
    return dates if are_periods else []


def _period(label: str) -> Date:
    """Its dates as one. A full month stands alone, since "Feb 26" beside it may give the year."""
    dates = [each.date for each in find_dates(label)]
    full = (each for each in dates if each.year and each.month)
    return next(full, reduce(Date.filled_from, dates, Date()))


def _period_name(periods: Sequence[Date]) -> str:
    days, months = (any(each.parts[place] for each in periods) for place in (2, 1))
    return "Day" if days else "Month" if months else "Year"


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
