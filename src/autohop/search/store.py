"""The index's SQLite file: its format, and every statement that touches it."""

import hashlib
import json
import os
import re
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autohop.documents.passage import Passage
from autohop.errors import AutohopError
from autohop.text import CJK

FORMAT_VERSION = 1
FILE_NAME = "index.sqlite"

# A document's `stamp` is empty until its last passage is in. Vectors are keyed by what was
# embedded, so a renamed file or an untouched paragraph keeps its vector.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS sources (path TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS documents (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, text TEXT);
CREATE TABLE IF NOT EXISTS passages (
    row INTEGER PRIMARY KEY, source TEXT NOT NULL REFERENCES documents ON DELETE CASCADE,
    id TEXT NOT NULL, title TEXT NOT NULL, heading TEXT NOT NULL, text TEXT NOT NULL,
    location TEXT NOT NULL, start INTEGER NOT NULL, metadata TEXT NOT NULL,
    file_name TEXT NOT NULL, digest BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS passages_by_source ON passages (source);
CREATE INDEX IF NOT EXISTS passages_by_digest ON passages (digest);
CREATE TABLE IF NOT EXISTS vectors (digest BLOB PRIMARY KEY, float16 BLOB NOT NULL);
CREATE VIRTUAL TABLE IF NOT EXISTS keywords USING fts5 (
    title, heading, text, file_name, content='', tokenize='porter unicode61 remove_diacritics 2');
CREATE TRIGGER IF NOT EXISTS add_keywords AFTER INSERT ON passages BEGIN
    INSERT INTO keywords (rowid, title, heading, text, file_name) VALUES
    (new.row, bigrams(new.title), bigrams(new.heading), bigrams(new.text), bigrams(new.file_name));
END;
CREATE TRIGGER IF NOT EXISTS drop_keywords AFTER DELETE ON passages BEGIN
    INSERT INTO keywords (keywords, rowid, title, heading, text, file_name) VALUES ('delete',
    old.row, bigrams(old.title), bigrams(old.heading), bigrams(old.text), bigrams(old.file_name));
END;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_FIELDS = ("source", "id", "title", "heading", "text", "location", "start")
_UNEMBEDDED = "FROM passages WHERE digest NOT IN (SELECT digest FROM vectors)"


def bigrams(text: str) -> str:
    """Spell Chinese and Japanese, which have no spaces, as overlapping pairs of characters."""

    def pairs(run: re.Match[str]) -> str:
        return f" {' '.join(run[0][i : i + 2] for i in range(len(run[0])))} "

    return re.sub(f"[{CJK}]+", pairs, text)


def embedded_text(passage: Passage) -> str:
    return f"{passage.caption}\n{passage.text}"


class Store:
    def __init__(self, folder: Path) -> None:
        self._file = folder / FILE_NAME
        self._lock = threading.RLock()
        folder.mkdir(parents=True, exist_ok=True)
        with self._named_errors():
            self._db = sqlite3.connect(self._file, timeout=60, check_same_thread=False)
        self._db.create_function("bigrams", 1, bigrams, deterministic=True)
        [(version,)] = self._query("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise AutohopError(
                f"{self._file} has format version {version}, and this autohop reads up to "
                f"{FORMAT_VERSION}: upgrade autohop"
            )
        self._query("PRAGMA foreign_keys = ON")
        self._query("PRAGMA synchronous = NORMAL")
        if version == 0:
            with self._named_errors():
                self._db.executescript("PRAGMA journal_mode = WAL;" + _SCHEMA)

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise AutohopError(f"{self._file}: {error}") from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Everything inside sees one state of the index, and is stored whole or not at all."""
        with self._lock, self._named_errors(), self._db:
            self._db.execute("BEGIN")
            yield

    def _query(self, sql: str, *values: object) -> list[Any]:
        with self._lock, self._named_errors():
            return self._db.execute(sql, values).fetchall()

    def revision(self) -> tuple[int, int]:
        """Changes whenever this or another process writes."""
        return self._query("PRAGMA data_version")[0][0], self._db.total_changes

    def embedder(self) -> str | None:
        rows = self._query("SELECT value FROM settings WHERE key = 'embedder'")
        return rows[0][0] if rows else None

    def set_embedder(self, name: str) -> None:
        with self.transaction():
            self._query("DELETE FROM vectors")
            self._query("INSERT OR REPLACE INTO settings VALUES ('embedder', ?)", name)

    def sources(self) -> list[Path]:
        return [Path(path) for (path,) in self._query("SELECT path FROM sources ORDER BY path")]

    def add_source(self, path: Path) -> None:
        with self.transaction():
            self._query("INSERT OR IGNORE INTO sources VALUES (?)", str(path))

    def stamps(self, root: Path) -> dict[Path, str]:
        """The stamp of each document at or below `root`."""
        where, values = _below("path", [root])
        rows = self._query(f"SELECT path, stamp FROM documents WHERE {where}", *values)
        return {Path(path): stamp for path, stamp in rows}

    def text(self, path: Path) -> str | None:
        rows = self._query("SELECT text FROM documents WHERE path = ?", str(path))
        return rows[0][0] if rows else None

    def delete_document(self, path: Path) -> None:
        self._query("DELETE FROM documents WHERE path = ?", str(path))

    def start_document(self, path: Path, text: str | None) -> None:
        self.delete_document(path)
        self._query("INSERT INTO documents VALUES (?, '', ?)", str(path), text)

    def finish_document(self, path: Path, stamp: str) -> None:
        self._query("UPDATE documents SET stamp = ? WHERE path = ?", stamp, str(path))

    def add_passages(self, passages: Iterable[Passage], file_name: str) -> None:
        for passage in passages:
            self._query(
                "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(getattr(passage, name) for name in _FIELDS),
                json.dumps(passage.metadata),
                file_name,
                hashlib.sha256(embedded_text(passage).encode()).digest()[:16],
            )

    def is_empty(self) -> bool:
        return not self._query("SELECT 1 FROM passages LIMIT 1")

    def passages(self, rows: Iterable[int]) -> dict[int, Passage]:
        found = self._query(
            f"SELECT row, metadata, {', '.join(_FIELDS)} FROM passages"
            " WHERE row IN (SELECT value FROM json_each(?))",
            json.dumps(list(rows)),
        )
        return {
            row: Passage(metadata=json.loads(metadata), **dict(zip(_FIELDS, values, strict=True)))
            for row, metadata, *values in found
        }

    def count_unembedded(self) -> int:
        return int(self._query(f"SELECT count(*) {_UNEMBEDDED}")[0][0])

    def unembedded(self, after: int, limit: int) -> list[int]:
        sql = f"SELECT row {_UNEMBEDDED} AND row > ? ORDER BY row LIMIT ?"
        return [row for (row,) in self._query(sql, after, limit)]

    def add_vectors(self, rows: Iterable[int], vectors: NDArray[np.float32]) -> None:
        sql = "INSERT OR IGNORE INTO vectors SELECT digest, ? FROM passages WHERE row = ?"
        with self.transaction():
            for row, vector in zip(rows, vectors, strict=True):
                self._query(sql, vector.astype("<f2").tobytes(), row)

    def drop_unused_vectors(self) -> None:
        with self.transaction():
            self._query("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM passages)")

    def vectors(self, within: Sequence[Path]) -> tuple[list[int], NDArray[np.float32]]:
        """The rows that have a vector, in order of id, and the matrix of those vectors."""
        where, values = _below("source", within)
        found = self._query(
            f"SELECT row, float16 FROM passages JOIN vectors USING (digest) WHERE {where}"
            " ORDER BY id, source",
            *values,
        )
        flat = np.frombuffer(b"".join(blob for _, blob in found), "<f2").astype(np.float32)
        return [row for row, _ in found], flat.reshape(len(found), -1) if found else flat

    def bm25(self, terms: Iterable[str], limit: int, within: Sequence[Path]) -> dict[int, float]:
        """The best rows for any of `terms`. Quoting keeps FTS5 from reading them as operators."""
        where, values = _below("source", within)
        found = self._query(
            "SELECT row, -bm25(keywords, 3, 2, 1, 2) AS score FROM keywords"
            f" JOIN passages ON row = keywords.rowid WHERE keywords MATCH ? AND ({where})"
            " ORDER BY score DESC, id, source LIMIT ?",
            " OR ".join('"{}"'.format(term.replace('"', '""')) for term in terms) or '""',
            *values,
            limit,
        )
        return dict(found)


def _below(column: str, roots: Sequence[Path]) -> tuple[str, list[str]]:
    """A condition that `column` is one of `roots` or lies below one. No roots means anywhere."""
    if not roots:
        return "1", []
    folders = [str(root).rstrip(os.sep) for root in roots]
    bounds = [[folder, folder + os.sep, folder + chr(ord(os.sep) + 1)] for folder in folders]
    sql = (
        f"{column} IN (SELECT d.path FROM json_each(?) AS r JOIN documents AS d"
        " ON d.path = json_extract(r.value, '$[0]') OR (d.path > json_extract(r.value, '$[1]')"
        " AND d.path < json_extract(r.value, '$[2]')))"
    )
    return sql, [json.dumps(bounds, ensure_ascii=False)]
