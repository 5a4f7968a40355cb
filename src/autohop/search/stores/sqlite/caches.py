"""The vectors in memory and a large index's keywords in tantivy, kept in step with the file."""

import json
import shutil
import sqlite3
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from autohop.search.stores.sqlite.conditions import below

if TYPE_CHECKING:
    from autohop.search.stores.sqlite.matrix import Matrix
    from autohop.search.stores.sqlite.postings import Postings

_HAS_TANTIVY = find_spec("tantivy") is not None
"""Windows on ARM has none. FTS5 finds the same words, more slowly."""
_SPELLING = 2
"""Raise it when `bigrams` changes, so that a cache with the old words is filled again."""


class Caches:
    """Its methods are called inside a transaction on `db`."""

    def __init__(self, db: sqlite3.Connection, folder: Path) -> None:
        self._db, self._keywords = db, folder / "keywords-1"
        self._matrix: tuple[object, Matrix] | None = None
        self._postings: tuple[object, Postings | None] | None = None

    @property
    def has_matrix(self) -> bool:
        return self._matrix is not None

    def matrix(self, roots: Sequence[Path]) -> "Matrix":
        """The vectors stay in memory until any process writes."""
        state = self._state(), roots
        if not self._matrix or self._matrix[0] != state:
            self._matrix = None  # Or two would be in memory at once.
            self._matrix = state, self._vectors(roots)
        return self._matrix[1]

    def postings(self, roots: Sequence[Path]) -> "Postings | None":
        """The keywords, if they are up to date and hold nothing outside `roots`."""
        if not _HAS_TANTIVY:
            return None
        try:
            state = (self._keywords / "meta.json").stat().st_mtime_ns, self._state(), roots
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
        if not _HAS_TANTIVY:
            return
        from autohop.search.stores.sqlite.postings import refresh

        sql = "SELECT row, title, heading, text, file_name FROM passages WHERE source = ?"
        refresh(self._keywords, self._versions(), lambda path: self._db.execute(sql, [path]))

    def drop_postings(self) -> None:
        shutil.rmtree(self._keywords, ignore_errors=True)

    def _state(self) -> object:
        return self._db.execute("PRAGMA data_version").fetchall()

    def _vectors(self, roots: Sequence[Path]) -> "Matrix":
        from autohop.search.stores.sqlite.matrix import BLOCK, Matrix

        where, values = below("source", roots)
        sql = f"SELECT row FROM passages JOIN vectors USING (digest) WHERE {where}"
        rows = [row for (row,) in self._db.execute(f"{sql} ORDER BY id, source", values)]
        sql = (
            "SELECT float16 FROM json_each(?) CROSS JOIN passages ON row = value"
            " CROSS JOIN vectors USING (digest) ORDER BY key"
        )
        blocks = (json.dumps(rows[at : at + BLOCK]) for at in range(0, len(rows), BLOCK))
        return Matrix(rows, ([blob for (blob,) in self._db.execute(sql, [b])] for b in blocks))

    def _versions(self) -> dict[str, str]:
        """A document that is removed and added again has its old stamp, but other rows."""
        end = "(SELECT {}(row) FROM passages WHERE source = path)"
        version = f"json_array({_SPELLING}, stamp, {end.format('min')}, {end.format('max')})"
        return dict(self._db.execute(f"SELECT path, {version} FROM documents"))
