"""A table as typed columns, kept beside its rows' passages so that it can be queried."""

import json
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

from autohop.documents.passage import Passage
from autohop.documents.tables.captions import Scale, scale_in
from autohop.documents.tables.cells import BLANK, Cell
from autohop.documents.tables.columns import UNKNOWN, Column, Value, typed
from autohop.documents.tables.totals import totals
from autohop.errors import AutohopError
from autohop.text import one_line

FORMAT_VERSION = 2
"""Of packed tables. The first was a bare list, with only the cells' texts."""
_SPARSEST = 50
"""Records with keys of their own make a table of at most this many times their cells."""


@dataclass(frozen=True, eq=False)
class Frame:
    """What the rows of one table share. Rows are of one table if they have the same frame."""

    scale: Scale | None = None
    """The one that the table itself states."""
    gaps: list[str] = field(default_factory=list)
    """The rows that are missing from it."""
    has_semicolons: bool = False
    name: str | None = None
    """Set for records, whose cells go by their keys and whose headings differ."""


@dataclass(frozen=True)
class Record:
    """A row of a table, which begins at offset `start` of its document's text."""

    headings: tuple[str, ...]
    columns: tuple[str, ...]
    cells: tuple[str, ...]
    start: int
    frame: Frame | None = None
    originals: tuple[Cell, ...] = ()
    """The cells with all that the file says of them, if that is more than their texts."""


@dataclass(frozen=True)
class Table:
    """`passage_ids` has the passage of each row, and `totals` the rows that sum up others.

    `gaps` say which rows are missing, and `doubts` what became of those that may be totals.
    `twins` counts the document's other tables that have this one's caption and columns.
    """

    source: str
    caption: str
    columns: Sequence[Column]
    passage_ids: Sequence[str]
    totals: Sequence[int] = ()
    gaps: Sequence[str] = ()
    twins: int = 0
    doubts: Mapping[int, str] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        """Each row's texts, the totals' too."""
        return list(zip(*(column.texts for column in self.columns), strict=True))

    @property
    def counted(self) -> list[int]:
        """The rows that aren't totals."""
        totals = set(self.totals)
        return [row for row in range(len(self.passage_ids)) if row not in totals]

    def key(self, row: int) -> tuple[str, str]:
        """The `key` of a row's passage."""
        return self.source, self.passage_ids[row]

    def values(self, column: Column) -> list[Value]:
        """A column's values in the rows that are counted, without the empty ones."""
        return [value for row in self.counted if (value := column.values[row]) is not None]

    def scale(self, column: Column, rows: Iterable[int]) -> str:
        """The scale of a column's figures in some rows, in words, if any of them has one."""
        if own := scale_in(column.name):
            return own.of(column.name)
        if not (scale := scale_in(self.caption)):
            return ""
        labels = [each.texts for each in self.columns if each.kind == "text"]
        cells = (
            [*(each[row] for each in labels), f"{column.name}: {column.texts[row]}"]
            for row in rows
            if column.values[row] is not None
        )
        return next(filter(None, (scale.of("; ".join(each), self.caption) for each in cells)), "")

    def notes(self, caveats: Iterable[str]) -> list[str]:
        """Each caveat after the name of the table's file."""
        return [f"{one_line(PurePath(self.source).name)}: {each}" for each in caveats]


def tables(records: Sequence[Record], passages: Sequence[Passage]) -> list[Table]:
    """A document's tables, typed and with their totals told."""
    starts = [passage.start for passage in passages]
    runs: dict[Hashable, list[Record]] = defaultdict(list)
    for record in records:
        runs[record.frame or (record.headings, record.columns)].append(record)
    found = []
    for rows in runs.values():
        own = [passages[bisect_right(starts, row.start) - 1] for row in rows]
        frame = rows[0].frame or Frame()
        # A long row has its own label among its headings, and a row of percentages has no scale.
        headings = sorted(dict.fromkeys(each.heading for each in own), key=len)
        heading = (
            next(filter(scale_in, headings), headings[0]) if frame.name is None else frame.name
        )
        names, cells = _by_place(rows) if frame.name is None else _by_key(rows)
        caption, ids = replace(own[0], heading=heading).caption, [each.id for each in own]
        found.append(_table(own[0].source, caption, names, cells, ids, frame))
    kinds = Counter(map(likeness, found))
    return [replace(table, twins=kinds[likeness(table)] - 1) for table in found]


def likeness(table: Table) -> Hashable:
    """What a table has in common with its twins."""
    return table.source, table.caption, *table.names


def packed(found: Sequence[Table]) -> str:
    """The tables as JSON, in which a column of text doesn't repeat its texts as values."""

    def fields(column: Column) -> dict[str, Any]:
        return vars(column) | ({"values": None} if column.kind == "text" else {})

    kept = [vars(table) | {"columns": list(map(fields, table.columns))} for table in found]
    return json.dumps({"version": FORMAT_VERSION, "tables": kept})


def unpacked(text: str | None) -> list[Table]:
    """The tables that this release or an earlier one packed."""
    stored = json.loads(text or "[]")
    if isinstance(stored, list):
        return list(map(_from_first_format, stored))
    if stored["version"] > FORMAT_VERSION:
        raise AutohopError("the index's tables are from a newer release: upgrade autohop")
    return list(map(_from_this_format, stored["tables"]))


def some(places: Sequence[object]) -> str:
    """The first few, and a count of the rest."""
    return ", ".join(map(str, places[:3])) + (f" and {len(places) - 3} more" if places[3:] else "")


def distinct(names: Iterable[str], gap: str) -> Iterator[str]:
    """The names, with a number after each that has been taken, in any case."""
    taken: set[str] = set()
    for name in names:
        tries = (f"{name}{gap}{n}" if n > 1 else name for n in range(1, len(taken) + 2))
        yield (free := next(each for each in tries if each.lower() not in taken))
        taken.add(free.lower())


def _from_this_format(stored: dict[str, Any]) -> Table:
    columns, doubts = list(map(_column, stored["columns"])), _by_row(stored.get("doubts", {}))
    return replace(Table(**stored), columns=columns, doubts=doubts)


def _by_row(stored: Mapping[str, str]) -> dict[int, str]:
    return {int(row): text for row, text in stored.items()}


def _column(stored: dict[str, Any]) -> Column:
    left_out = _by_row(stored["left_out"])
    texts = (None if row in left_out else text or None for row, text in enumerate(stored["texts"]))
    return replace(Column(**stored), left_out=left_out, values=stored["values"] or list(texts))


def _from_first_format(stored: dict[str, Any]) -> Table:
    rows = [Record((), tuple(stored["columns"]), tuple(row), 0) for row in stored["rows"]]
    names, cells = _by_place(rows)
    return _table(stored["source"], stored["caption"], names, cells, stored["passage_ids"], Frame())


def _table(
    source: str,
    caption: str,
    names: Sequence[str],
    rows: Sequence[Sequence[Cell]],
    passage_ids: Sequence[str],
    frame: Frame,
) -> Table:
    labels = distinct((one_line(name).replace('"', "'") or "column" for name in names), " ")
    cells = dict(zip(labels, zip(*rows, strict=True), strict=True))
    columns = typed(cells, frame.has_semicolons)
    found = totals(columns, rows)
    if moved := _labels_moved(columns, cells, found.rows):
        columns = typed({**cells, **moved}, frame.has_semicolons)
    sums = sorted(found.rows)
    return Table(source, caption, columns, passage_ids, sums, [*frame.gaps], doubts=found.doubts)


def _labels_moved(
    columns: Sequence[Column], cells: Mapping[str, Sequence[Cell]], totals: set[int]
) -> dict[str, list[Cell]]:
    """The columns that change if totals named among figures are named where the other rows are."""
    moved: dict[str, list[Cell]] = {}

    def change(name: str) -> list[Cell]:
        return moved[name] if name in moved else moved.setdefault(name, [*cells[name]])

    home = ""
    for at, column in enumerate(columns if totals else ()):
        name, own = column.name, cells[column.name]
        kinds = {cell.kind for n, cell in enumerate(own) if cell.kind and n not in totals}
        if not at or (column.kind != "number" and kinds != {"number"}):
            home = home or (name if column.kind == "text" and name != "Section" else "")
            continue
        for n in (n for n in totals if own[n].text):
            is_name = own[n].kind == "text" and not UNKNOWN.fullmatch(own[n].text)
            has_figure = any(each[n].kind == "number" for each in cells.values())
            if is_name and has_figure and home and not moved.get(home, cells[home])[n].text:
                change(home)[n] = own[n]
                change(name)[n] = BLANK
            elif column.kind == "text":
                change(name)[n] = replace(own[n], fault="a label")
    return moved


def _cells(record: Record) -> Sequence[Cell]:
    return record.originals or [Cell(text) if text else BLANK for text in record.cells]


def _by_place(records: Sequence[Record]) -> tuple[list[str], list[list[Cell]]]:
    """The names and the rows, all of one width."""
    names, rows = records[0].columns, list(map(_cells, records))
    width = max(map(len, (names, *rows)))
    padded = [[*row, *[BLANK] * (width - len(row))] for row in rows]
    return [*names, *[""] * (width - len(names))], padded


def _by_key(records: Sequence[Record]) -> tuple[list[str], list[list[Cell]]]:
    """The keys that any record has, and each record's cells under them."""
    counts = Counter(key for record in records for key in record.columns)
    common = dict(counts.most_common(_SPARSEST * counts.total() // len(records)))
    names = [key for key in counts if key in common]
    keyed = (dict(zip(record.columns, _cells(record), strict=True)) for record in records)
    return names, [[cells.get(name, BLANK) for name in names] for cells in keyed]
