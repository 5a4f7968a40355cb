"""The tables that one question has come across, in a database that can only be read."""

import re
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import PurePath
from typing import TYPE_CHECKING

from autohop.documents.tables.columns import Column
from autohop.documents.tables.table import Table, distinct, likeness
from autohop.errors import UsageError
from autohop.models.remote.credentials import masked
from autohop.search.sql import functions
from autohop.text import one_line, words

if TYPE_CHECKING:
    from autohop.search.sql.query import Query

MOST_ROWS = 200
MOST_COLUMNS = 1999
"""SQLite's limit, less one for the rows' numbers."""
SECONDS = 5
UNCOUNTED = "another table with the same columns wasn't counted"
_LONGEST_VALUE = 1_000_000
EXAMPLE_CHARS = 40
_EXAMPLES = 8
_COLUMNS_DESCRIBED = 60
_QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*\]"""
_HARMLESS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)


@dataclass(frozen=True)
class Result:
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    is_cut: bool
    used: Sequence[tuple[Table, Sequence[int]]]
    """Each table that was read, and which of its rows the result comes from."""
    notes: Sequence[str] = ()
    """The cells and rows that were left out, and whatever else may make the result wrong."""

    def lines(self) -> list[str]:
        """Each row as a document's own are written."""
        shown = ((f"{v:.15g}" if isinstance(v, float) else v for v in row) for row in self.rows)
        fields = (map("{}: {}".format, self.columns, row) for row in shown)
        return [one_line(f"- {'; '.join(row)}") for row in fields]


class Database:
    def __init__(self) -> None:
        self._db = sqlite3.connect(":memory:", check_same_thread=False, cached_statements=0)
        self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        self._db.execute("PRAGMA temp_store = MEMORY")
        self._tables: dict[str, Table] = {}
        functions.install(self._db)

    def add(self, table: Table) -> str:
        """Load a table, and describe it. Its own totals are left out, or they would count twice."""
        if (width := len(table.columns)) > MOST_COLUMNS:
            limit = f"{width} columns, and the limit is {MOST_COLUMNS}"
            return f"The table in {table.caption} can't be queried: it has {limit}."
        name = [*distinct([*self._tables, table_name(table)], "_")][-1]
        self._tables[name] = table
        declared = (
            f'"{each.name}" {"NUMERIC" if each.kind == "number" else "TEXT"}'
            f" COLLATE {functions.collation(each)}"
            for each in table.columns
        )
        self._db.execute(f'CREATE TABLE "{name}" ({", ".join(declared)})')
        self._insert(name, counted := table.counted)
        self._db.commit()
        size = f"{len(counted)} rows"
        size += f" (besides {len(table.totals)} of totals)" if table.totals else ""
        shown = [f'"{c.name}" {_described(table, c)}' for c in table.columns[:_COLUMNS_DESCRIBED]]
        shown += [f"and {width - len(shown)} more"] if width > len(shown) else []
        return f'Table "{name}" ({table.caption}) has {size}. Columns: {"; ".join(shown)}'

    def name(self, table: Table) -> str | None:
        """What queries call a table, if it has been loaded."""
        return next((name for name, each in self._tables.items() if each == table), None)

    def query(self, sql: str) -> Result:
        """Run one SELECT. Raises a `UsageError` that the model can learn from."""
        from autohop.search.sql.query import AS_WRITTEN, Query  # Its parser is slow to import.

        def as_written(name: str, column: int, row: int | None) -> str | None:
            return None if row is None else self._tables[name].columns[column].texts[row] or None

        self._db.create_function(AS_WRITTEN, 3, as_written, deterministic=True)
        end = time.monotonic() + SECONDS
        try:
            with self._guarded(end) as read:
                self._check(sql, read)
            query = Query(sql, read)
            for name, table in read.items():
                self._insert(name, _totals_named(table, query.texts))
            with self._guarded(end):
                cursor = self._db.execute(query.mended)
                names = [query.unmended(column[0]) for column in cursor.description]
                rows = cursor.fetchmany(MOST_ROWS + 1)
                behind = {name: self._behind(query, name) for name in read}
        except (sqlite3.Error, MemoryError) as error:
            cause = f"it took over {SECONDS} s" if time.monotonic() > end else str(error)
            cause = "it sums text" if cause.startswith("user-defined aggregate") else cause
            known = ", ".join(self._tables) or "none yet, so search or list the documents first"
            raise UsageError(f"The query failed: {cause}. Tables: {known}.") from error
        finally:
            self._db.rollback()
        used = [(read[name], numbers) for name, numbers in behind.items()]
        notes = tuple(dict.fromkeys(self._notes(query, behind)))
        return Result(names, rows[:MOST_ROWS], len(rows) > MOST_ROWS, used, notes)

    def _insert(self, name: str, rows: Iterable[int]) -> None:
        columns = self._tables[name].columns
        names = ", ".join(f'"{each.name}"' for each in columns)
        self._db.executemany(
            f'INSERT INTO "{name}" (_rowid_, {names}) VALUES (?{", ?" * len(columns)})',
            ([row, *(each.values[row] for each in columns)] for row in rows),
        )

    @contextmanager
    def _guarded(self, end: float) -> Iterator[dict[str, Table]]:
        """Allow only reading, until `end`, and gather the tables that are read."""
        read: dict[str, Table] = {}

        def allow(action: int, name: str | None, *_: object) -> int:
            if action == sqlite3.SQLITE_READ and name in self._tables:
                read[name] = self._tables[name]
            is_allowed = action in (*_HARMLESS, sqlite3.SQLITE_READ)
            return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY

        self._db.set_authorizer(allow)
        self._db.set_progress_handler(lambda: time.monotonic() > end, 1000)
        try:
            yield read
        finally:
            self._db.set_authorizer(None)
            self._db.set_progress_handler(None, 0)

    def _check(self, sql: str, read: dict[str, Table]) -> None:
        from autohop.search.sql.query import tables_named

        # SQLite takes a mistyped "name" for text, and would sum it to 0. It doesn't a `name`.
        strict = re.sub(_QUOTED, lambda m: f"`{m[0][1:-1]}`" if m[0][0] == '"' else m[0], sql)
        self._db.execute(f"EXPLAIN {strict}").close()
        # SQLite doesn't report a table of which only the columns in a USING are read.
        joined = (name for name in tables_named(sql) if name in self._tables)
        read.update({name: self._tables[name] for name in joined})
        if not read:
            raise sqlite3.Error("it reads no table")

    def _behind(self, query: "Query", name: str) -> Sequence[int]:
        """The rows that the result comes from. If that can't be told, all of them count."""
        if sql := query.with_rows(name):
            with suppress(sqlite3.Error, ValueError):
                found = self._db.execute(sql).fetchmany(MOST_ROWS)
                lists = (str(each[-1]) for each in found if each[-1] is not None)
                return list(dict.fromkeys(int(n) for each in lists for n in each.split(",")))
        return self._tables[name].counted

    def _notes(self, query: "Query", behind: dict[str, Sequence[int]]) -> Iterator[str]:
        from autohop.search.sql.notes import notes

        read = Counter(likeness(self._tables[name]) for name in behind)
        for name, rows in behind.items():
            table = self._tables[name]
            uses = [use for use in query.uses if use.table == name]
            yield from table.notes(notes(table, uses, rows, query.named))
            if read[likeness(table)] <= table.twins:
                yield from table.notes([UNCOUNTED])


def table_name(table: Table) -> str:
    """The file's name, and the sheet or heading if that says more."""
    stem, last = words(PurePath(table.source).stem), words(table.caption.rpartition(" > ")[2])
    name = "_".join([*stem[:5], *[word for word in last if word not in stem][:3]])
    return name if name[:1].isalpha() and not name.startswith("sqlite") else f"t_{name}"


def _totals_named(table: Table, texts: set[str]) -> list[int]:
    """The totals that a query asks for by a label that no other row has."""
    named: set[int] = set()
    for column in table.columns if table.totals and texts else ():
        own = texts - {column.texts[row].lower() for row in table.counted}
        named |= {row for row in table.totals if column.texts[row].lower() in own}
    return sorted(named)


def _described(table: Table, column: Column) -> str:
    """A column's kind, with its commonest values, so that the model can spell a condition right."""
    counts = Counter(table.values(column))
    if column.kind == "date":
        longest = max(map(len, map(str, counts)), default=10)
        return f"date, {'YYYY-MM-DD HH:MM:SS'[:longest]}"
    if column.kind == "number" or not counts:
        return ", in ".join(filter(None, (column.kind, column.unit)))
    is_few = len(counts) <= _EXAMPLES
    examples = counts.most_common(_EXAMPLES if is_few else 3)
    shown = (repr(masked(str(value))[:EXAMPLE_CHARS]) for value, _ in examples)
    return f"text, {'one of' if is_few else 'such as'} {', '.join(shown)}"
