"""Join the tables that are parts of one whole, such as monthly sheets, so that a query sees all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import PurePath

from autohop.documents.captions import SEPARATOR
from autohop.documents.dates import Date, find_dates, undated
from autohop.documents.tables.captions import scale_in
from autohop.documents.tables.cells import Cell
from autohop.documents.tables.columns import Column, typed
from autohop.documents.tables.table import Table, distinct
from autohop.search.retriever import Browsable

_MOST_FILES = 120
_DATA_FILES = (".csv", ".tsv", ".xls", ".ods", ".json", ".xml")


@dataclass(frozen=True)
class Stack(Table):
    """The rows of all its `parts`. If their `labels` differ, a last column has each row's."""

    parts: Sequence[Table] = ()
    labels: Sequence[str] = ()

    def key(self, row: int) -> tuple[str, str]:
        ends = accumulate(len(each.passage_ids) for each in self.parts)
        part = next(each for each, end in zip(self.parts, ends, strict=True) if row < end)
        return part.source, self.passage_ids[row]


def whole(table: Table, question: str, browser: Browsable) -> Table:
    """The table with its other parts, from its own file or else from sheets named for other dates.

    Dated files may be versions of one table. They are parts if each logs a period of its own, or
    if the question asks about the whole year that they are in.
    """
    sheets = [each for each in browser.tables(table.source) if _is_beside(each, table)]
    if sheets[1:]:
        return _stacked(table, sheets, "Sheet", [_last_heading(each) for each in sheets])
    if not is_data(table.source) or not (own := _date_of(table.source)):
        return table
    files = [each for each in _series(table.source, browser) if each.names == table.names]
    if not _is_log(files):
        asked = Date(own.year) in (each.date for each in find_dates(question))
        files = [x for x in files if asked and (_date_of(x.source) or own).year == own.year]
    labels = [str(_date_of(each.source)) for each in files]
    return _stacked(table, files, "File", labels) if files[1:] else table


def is_data(source: str) -> bool:
    """Whether a file is of a kind that holds tables and little else."""
    return PurePath(source).suffix.lower().startswith(_DATA_FILES)


def _is_log(parts: Sequence[Table]) -> bool:
    """Whether a column of dates gives each part a period that no other reaches into."""
    for place, column in enumerate(parts[0].columns if parts else ()):
        days = [sorted(map(str, each.values(each.columns[place]))) for each in parts]
        periods = sorted((each[0], each[-1]) for each in days if each)
        are_apart = all(one[1] <= other[0] for one, other in pairwise(periods))
        if column.kind == "date" and are_apart and any(first < last for first, last in periods):
            return True
    return False


def _is_beside(other: Table, table: Table) -> bool:
    """Whether two tables of a file may be parts. A report's tables often share only their years."""
    is_named_alike = undated(other.caption) == undated(table.caption)
    return other.names == table.names and (is_data(table.source) or is_named_alike)


def _series(source: str, browser: Browsable) -> list[Table]:
    """The tables of the files whose paths are the same but for their dates, oldest first."""
    name, suffix = undated(source), PurePath(source).suffix
    dated = [
        (date.parts, each.source)
        for each in browser.listing()
        if each.source.endswith(suffix) and undated(each.source) == name
        if (date := _date_of(each.source))
    ]
    return [t for _, each in sorted(dated) if not dated[_MOST_FILES:] for t in browser.tables(each)]


def _date_of(source: str) -> Date | None:
    """The date in a file's name, or in that and its folder's."""
    path, date = PurePath(source), Date()
    for mention in find_dates(path.stem) + find_dates(path.parent.name):
        date = date.filled_from(mention.date)
    return date if any(date.parts) else None


def _last_heading(table: Table) -> str:
    return table.caption.rpartition(SEPARATOR)[2]


def _stacked(table: Table, parts: Sequence[Table], name: str, labels: Sequence[str]) -> Table:
    """The parts as one table. If their units differ, `table` alone, which then has twins."""
    by_column = list(zip(*(each.columns for each in parts), strict=True))
    if len({scale_in(each.caption) for each in parts}) > 1 or not all(map(_agree, by_column)):
        return replace(table, twins=len(parts) - 1)
    starts = [0, *accumulate(len(each.passage_ids) for each in parts[:-1])]
    columns = [_joined(each, starts) for each in by_column]
    if len({*labels}) == len(labels):
        cells = [Cell(x) for x, each in zip(labels, parts, strict=True) for _ in each.passage_ids]
        columns += typed({[*distinct([*table.names, name], " ")][-1]: cells})
    placed, scale = list(zip(starts, parts, strict=True)), scale_in(table.caption)
    shared = (x for x in table.caption.split(SEPARATOR) if all(x in p.caption for p in parts))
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
