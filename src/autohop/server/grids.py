"""A document's tables as people see them: rows under a header."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from autohop.documents.tables.table import Table
from autohop.search.index.view import View

ROWS = 40
"""So many are shown at a time, which one excerpt of the document covers."""
_NUMBERED = re.compile(r"\b(?:row|line)s? (\d+)[-\d]*$")


@dataclass(frozen=True)
class Row:
    """A row of a table.

    `number` is its row in the sheet or its line in the file, or else its place in the table.
    """

    number: int
    cells: Sequence[str]
    id: str
    marked: bool


@dataclass(frozen=True)
class Grid:
    """The `rows` from `offset` on, of a table's `total`."""

    caption: str
    columns: Sequence[str]
    rows: list[Row]
    offset: int
    total: int


def around(view: View, source: str, id: str, offset: int | None) -> list[Grid]:
    """The table that has that passage as a row, from `offset` on or with the row near its top."""
    return [
        _grid(view, table, range(first, min(first + ROWS, len(table.rows))), first, [id])
        for table in view.tables(source)
        if id in table.passage_ids
        for first in [max(table.passage_ids.index(id) - 5, 0) if offset is None else offset]
    ]


def only(view: View, source: str, ids: Collection[str]) -> list[Grid]:
    """Just the rows that are those passages, table by table."""
    wanted = set(ids)
    return [
        _grid(view, table, places, 0, ())
        for table in view.tables(source)
        if (places := [at for at, id in enumerate(table.passage_ids) if id in wanted])
    ]


def _grid(
    view: View, table: Table, places: Sequence[int], offset: int, marked: Collection[str]
) -> Grid:
    locations: dict[str, str] = {}
    rows = table.rows

    def row(at: int) -> Row:
        if (id := table.passage_ids[at]) not in locations:
            near = [*view.cited(table.source, id), *(view.following(table.source, id, ROWS) or ())]
            locations.update((each.id, each.location) for each in near)
        number = _NUMBERED.search(locations.get(id, ""))
        return Row(int(number[1]) if number else at + 1, rows[at], id, id in marked)

    return Grid(table.caption, table.names, [*map(row, places)], offset, len(rows))
