"""Describe the tables in scope to a model, and run its queries on them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath, PurePosixPath

from autohop.documents.captions import SEPARATOR
from autohop.documents.passage import Passage
from autohop.documents.tables.table import Table
from autohop.errors import UsageError
from autohop.models.remote import credentials
from autohop.reasoning.schema import tables_among
from autohop.reasoning.table_parts import is_data
from autohop.search.retriever import Browsable
from autohop.search.sql.database import EXAMPLE_CHARS, Database, Result, table_name
from autohop.text import has_phrase, words

_MOST_FILES = 40
"""How many are opened at once for their tables."""
_MOST_CHARS = 12_000
_UNKNOWN = "no such table: "
_MORE = "There may be more tables. Listing or reading a document by its name describes its own."


@dataclass
class Tables:
    """One question's tables. A list of them takes about `room` characters at most."""

    browser: Browsable
    room: int
    met: list[Table] = field(default_factory=list)
    _descriptions: list[str] = field(default_factory=list)
    _by_source: dict[str, list[Table]] = field(default_factory=dict)
    _credentials: set[str] = field(default_factory=set)

    def holding(self, passages: Sequence[Passage], room: int) -> str:
        """Describes each new table that one of these is a row of, or that is alone in its file."""
        tables = tables_among(passages, self._of)
        return self._described((each for each in tables if each not in self.met), room)

    def among(self, sources: Sequence[str]) -> str:
        """Describes those files' tables, the longest first."""
        found = sorted(self._in(sources), key=lambda table: -len(table.passage_ids))
        told = self._described(found, self.room)
        return f"{told}\n{_MORE}".strip() if sources[_MOST_FILES:] and _MORE not in told else told

    def query(self, sql: str, only: Sequence[Table] = ()) -> tuple[Result | None, str]:
        """The result, if there is one, and what the model should know of it.

        A table that wasn't met yet is found by its name, unless several have that name.
        """
        database, told = Database() if only else self._database, list[str]()
        for table in only:
            database.add(table)
        while True:
            try:
                return database.query(sql), "\n".join(told)
            except UsageError as error:
                cause = str(error.__cause__)
                if only or not cause.startswith(_UNKNOWN):
                    return None, "\n".join([str(error), *told])
                name = cause.removeprefix(_UNKNOWN).lower()
                near = [each for each in self._near(name) if each not in self.met]
                exact = [each for each in near if table_name(each) == name]
                told += filter(None, [self._described(exact or near, self.room)])
                if len(exact) != 1:
                    several = "Several tables could have that name. Choose one, and ask again."
                    return None, "\n".join([several if exact else str(error), *told])

    def masked(self, text: str) -> str:
        """`text` less the tables' credentials, which can't be told once they leave their rows."""
        for each in sorted((c for c in self._credentials if c in text), key=len, reverse=True):
            text = re.sub(rf"(?<!\w){re.escape(each)}(?!\w)", credentials.MASK, text)
        return text

    def _near(self, name: str) -> Iterator[Table]:
        """The tables of the files that a table of that name could be in."""
        spaced = name.removeprefix("t_").replace("_", " ")

        def is_near(source: str) -> bool:
            stem = " ".join(words(PurePath(source).stem.replace("_", " "))[:5])
            return has_phrase(stem, spaced) or has_phrase(spaced, stem)

        return self._in([each.source for each in self.browser.listing() if is_near(each.source)])

    def _in(self, sources: Sequence[str]) -> Iterator[Table]:
        likeliest = sorted(sources, key=lambda each: not is_data(each))[:_MOST_FILES]
        return (table for source in likeliest for table in self._of(source))

    def _of(self, source: str) -> list[Table]:
        """A file's tables, with its folders in their captions, to tell namesakes apart."""
        if source not in self._by_source:
            found = self.browser.tables(source)
            rows = [row for t in found[:1] for row in self.browser.cited(source, t.passage_ids[0])]
            folders = PurePosixPath(rows[0].path).parent.parts if rows else ()
            folders = tuple(each for each in folders if not has_phrase(each, found[0].caption))
            self._by_source[source] = [
                replace(each, caption=SEPARATOR.join([*folders, each.caption])) for each in found
            ]
        return self._by_source[source]

    def _described(self, tables: Iterable[Table], room: int) -> str:
        lines = list[str]()
        for table in tables:
            if sum(map(len, lines)) > min(room, _MOST_CHARS):
                return "\n".join([*lines, _MORE])
            if table not in self.met:
                self.met.append(table)
                self._credentials.update(_credentials_in(table))
                self._descriptions.append(self.masked(self._database.add(table)))
            lines.append(self._descriptions[self.met.index(table)])
        return "\n".join(lines)

    @cached_property
    def _database(self) -> Database:
        return Database()


def _credentials_in(table: Table) -> Iterator[str]:
    """Each as a result has it, and as a description does."""
    for each in credentials.in_table(table.names, table.rows):
        yield from (each, repr(each[:EXAMPLE_CHARS])[1:-1])
