"""Keeps a large index's keywords in tantivy in step with the file."""

import shutil
import sqlite3
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from autohop.search.stores.sqlite.conditions import below

if TYPE_CHECKING:
    from autohop.search.stores.sqlite.postings import Postings

HAS_TANTIVY = find_spec("tantivy") is not None
"""Windows on ARM has none. FTS5 finds the same words, more slowly."""
_SPELLING = 2
"""Raise it when `bigrams` changes, so that a cache with the old words is filled again."""


class Keywords:
    """Opens and updates the cache of keywords. Call its methods inside a transaction on `db`."""

    def __init__(self, db: sqlite3.Connection, folder: Path) -> None:
        self._db, self._keywords = db, folder / "keywords-1"
        self._postings: tuple[object, Postings | None] | None = None

    def postings(self, roots: Sequence[Path]) -> "Postings | None":
        """The keywords, if they are up to date and hold nothing outside `roots`."""
        if not HAS_TANTIVY:
            return None
        written = self._db.execute("PRAGMA data_version").fetchall()
        try:
            state = (self._keywords / "meta.json").stat().st_mtime_ns, written, roots
        except FileNotFoundError:
            return None
        if not self._postings or self._postings[0] != state:
            from autohop.search.stores.sqlite.postings import opened

            where, values = below("path", roots)
            other = self._db.execute(f"SELECT 1 FROM documents WHERE NOT {where} LIMIT 1", values)
            postings = None if other.fetchall() else opened(self._keywords, self._versions())
            self._postings = state, postings
        return self._postings[1]

    def write_postings(self) -> None:
        if not HAS_TANTIVY:
            return
        from autohop.search.stores.sqlite.postings import refresh

        sql = "SELECT row, title, heading, text, file_name FROM passages WHERE source = ?"
        refresh(self._keywords, self._versions(), lambda path: self._db.execute(sql, [path]))

    def drop_postings(self) -> None:
        shutil.rmtree(self._keywords, ignore_errors=True)

    def _versions(self) -> dict[str, str]:
        """For each document, a text that changes whenever its cached keywords have to.

        A document that is removed and added again has its old stamp, but other rows.
        """
        end = "(SELECT {}(row) FROM passages WHERE source = documents.path)"
        version = f"json_array({_SPELLING}, stamp, {end.format('min')}, {end.format('max')})"
        return dict(self._db.execute(f"SELECT path, {version} FROM documents"))
