"""A `Store` in one SQLite file."""

import json
import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock, Timeout

from autohop import defaults
from autohop.documents.passage import Passage
from autohop.documents.tables.table import Table, packed, unpacked
from autohop.errors import StoreError
from autohop.search.embedders import Vectors
from autohop.search.index.sources import Source
from autohop.search.stores.sqlite import neighbours, privacy
from autohop.search.stores.sqlite.conditions import below, in_scope
from autohop.search.stores.sqlite.database import Database
from autohop.search.stores.sqlite.keywords import Keywords
from autohop.search.stores.sqlite.neighbours import Neighbours
from autohop.search.stores.store import FIELDS, KEYWORD_WEIGHTS, Scope, digest, names
from autohop.text import clean

FILE_NAME = "index.sqlite"
_UNEMBEDDED = "FROM passages WHERE digest NOT IN (SELECT digest FROM vectors)"
_EMBEDDED = "embedded_through"
"""The last passage, while all have a vector. Finding that out takes seconds in a large index."""
_LEFTOVERS = "leftovers"
"""Where deleted words may still be: "edited" or "removed" files', or from before, "anywhere"."""
log = logging.getLogger("autohop")


class SqliteStore:
    is_shared = False

    def __init__(self, folder: Path) -> None:
        self._file = folder / FILE_NAME
        folder.mkdir(0o700, parents=True, exist_ok=True)
        privacy.protect(self._file)
        self._db = Database(self._file)
        self._query = self._db.query
        self._keywords = Keywords(self._db.reader, folder)
        self._neighbours = Neighbours(self._db.reader, folder)
        self._new_neighbours = Neighbours(self._db.writer, folder)
        self._has_searched = False

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def lock(self, work: str, wait: bool = True) -> Iterator[None]:
        lock = FileLock(self._file.with_name(f"{work}.lock"))
        try:
            lock.acquire(timeout=1)
        except Timeout as error:
            if not wait:
                raise StoreError(f"{self._file.parent} has another writer") from error
            log.warning("waiting for another writer of %s", self._file.parent)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def reading(self) -> AbstractContextManager[None]:
        """A transaction in which everything sees one state of the index."""
        return self._db.transaction("reader", "DEFERRED")

    def writing(self) -> AbstractContextManager[None]:
        """A transaction that is stored whole or not at all."""
        return self._db.transaction("writer", "IMMEDIATE")

    def setting(self, key: str) -> str | None:
        rows = self._query("SELECT value FROM settings WHERE key = ?", key)
        return rows[0][0] if rows else None

    def set_setting(self, key: str, value: str) -> None:
        self._query("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, value)

    def embedder(self) -> str | None:
        return self.setting("embedder")

    def set_embedder(self, name: str) -> None:
        with self.writing():
            self._query("DELETE FROM vectors")
            self._query("DELETE FROM settings WHERE key IN (?, ?)", neighbours.SETTING, _EMBEDDED)
            self.set_setting("embedder", name)
        self._refresh_shortlist()

    def sources(self) -> list[Source]:
        rows = self._query("SELECT path, rules FROM sources ORDER BY path")
        return [Source(Path(path), **json.loads(rules)) for path, rules in rows]

    def add_source(self, source: Source) -> None:
        rules = asdict(source)
        self._query(
            "INSERT INTO sources (path, rules) VALUES (?, ?) ON CONFLICT (path)"
            " DO UPDATE SET rules = excluded.rules WHERE rules != excluded.rules",
            str(rules.pop("path")),
            json.dumps(rules),
        )

    def left_out(self, source: Path) -> dict[str, list[str]]:
        rows = self._query("SELECT left_out FROM sources WHERE path = ?", str(source))
        return dict(json.loads(rows[0][0])) if rows else {}

    def set_left_out(self, source: Path, paths: Mapping[str, list[str]]) -> None:
        sql, text = (
            "UPDATE sources SET left_out = ? WHERE path = ? AND left_out != ?",
            json.dumps(paths),
        )
        self._query(sql, text, str(source), text)

    def remove(self, roots: Sequence[Path]) -> int:
        where, values = below("path", roots) if roots else ("0", [])
        with self.writing():
            for source in self.sources():
                if any(map(source.path.is_relative_to, roots)):
                    self._query("DELETE FROM sources WHERE path = ?", str(source.path))
            return self._delete(where, *values, how="removed")

    def _delete(self, where: str, *values: str, how: str) -> int:
        """Delete the documents, and note that `_wipe` has work to do."""
        if count := len(self._query(f"DELETE FROM documents WHERE {where} RETURNING 1", *values)):
            self._query("DELETE FROM settings WHERE key = ? AND value = 'edited'", _LEFTOVERS)
            self._query("INSERT OR IGNORE INTO settings VALUES (?, ?)", _LEFTOVERS, how)
        return count

    def stamps(self) -> dict[str, str]:
        return dict(self._query("SELECT path, stamp FROM documents"))

    def stamps_of(self, paths: Collection[str]) -> dict[str, str]:
        sql = "SELECT path, stamp FROM documents WHERE path IN (SELECT value FROM json_each(?))"
        return dict(self._query(sql, json.dumps([*paths], ensure_ascii=False)))

    def problems(self, skipped: bool) -> dict[str, str]:
        has_passages = "EXISTS (SELECT 1 FROM passages WHERE source = problems.path)"
        sql = f"SELECT path, cause FROM problems WHERE {has_passages} != ? ORDER BY path"
        return dict(self._query(sql, skipped))

    def holds(self, path: Path, text: str, passages: Sequence[Passage]) -> bool:
        if not self._query("SELECT 1 FROM documents WHERE path = ? AND text = ?", str(path), text):
            return False
        rows = self._query("SELECT row FROM passages WHERE source = ?", str(path))
        return list(self.passages(row for (row,) in rows).values()) == list(passages)

    def delete_document(self, path: Path) -> None:
        self._delete("path = ?", str(path), how="removed")

    def start_document(self, path: Path, text: str | None) -> None:
        self._delete("path = ?", str(path), how="edited" if text != "" else "removed")
        self._query("INSERT INTO documents VALUES (?, '', ?)", str(path), text)

    def finish_document(
        self, path: Path, stamp: str, problem: str = "", tables: Sequence[Table] = ()
    ) -> None:
        self._query("INSERT OR REPLACE INTO tables VALUES (?, ?)", str(path), packed(tables))
        self._query("UPDATE documents SET stamp = ? WHERE path = ?", stamp, str(path))
        self._query("DELETE FROM problems WHERE path = ?", str(path))
        if problem:
            self._query("INSERT INTO problems VALUES (?, ?)", str(path), clean(problem))

    def tables(self, path: str) -> list[Table]:
        found = self._query("SELECT json FROM tables WHERE path = ?", path)
        return [table for (text,) in found for table in unpacked(text)]

    def add_passages(self, passages: Iterable[Passage]) -> None:
        self._query("DELETE FROM settings WHERE key = ?", _EMBEDDED)
        for passage in passages:
            self._query(
                f"INSERT INTO passages ({', '.join(FIELDS)}, metadata, file_name, digest)"
                f" VALUES ({'?, ' * len(FIELDS)}?, ?, ?)",
                *(getattr(passage, name) for name in FIELDS),
                json.dumps(passage.metadata),
                names(passage),
                digest(passage),
            )

    def is_empty(self) -> bool:
        return not self._query("SELECT 1 FROM passages LIMIT 1")

    def count_passages(self) -> int:
        return int(self._query("SELECT count(*) FROM passages")[0][0])

    def documents(self, within: Sequence[Path]) -> list[tuple[str, int, str | None]]:
        where, values = below("path", within)
        return self._query(
            "SELECT path, (SELECT count(*) FROM passages WHERE source = documents.path), cause"
            f" FROM documents LEFT JOIN problems USING (path) WHERE {where} ORDER BY path",
            *values,
        )

    def text(self, path: str, start: int, end: int) -> str:
        sql = "SELECT substr(text, ?, ?) FROM documents WHERE path = ?"
        return self._query(sql, start + 1, end - start, path)[0][0] or ""

    def rows_with_id(self, path: str, id: str, scope: Scope) -> list[int]:
        where, values = in_scope(scope)
        sql = f"SELECT row FROM passages WHERE source = ? AND id = ? AND {where}"
        return [row for (row,) in self._query(sql, path, id, *values)]

    def labels(self, within: Sequence[Path]) -> list[tuple[int, str, str]]:
        """Each passage's row, file and metadata. Here each passage is its own label."""
        where, values = below("source", within)
        return self._query(f"SELECT row, source, metadata FROM passages WHERE {where}", *values)

    def document_rows(self, path: str, title: str | None, scope: Scope) -> list[tuple[int, str]]:
        where, values = in_scope(scope)
        sql = (
            "SELECT row, id FROM passages WHERE source = ? AND title = coalesce(?, title)"
            f" AND {where} ORDER BY row"
        )
        return self._query(sql, path, title, *values)

    def passages(self, rows: Iterable[int]) -> dict[int, Passage]:
        found = self._query(
            f"SELECT row, metadata, {', '.join(FIELDS)} FROM passages"
            " WHERE row IN (SELECT value FROM json_each(?)) ORDER BY row",
            json.dumps(list(rows)),
        )
        return {
            row: Passage(metadata=json.loads(metadata), **dict(zip(FIELDS, values, strict=True)))
            for row, metadata, *values in found
        }

    def count_unembedded(self, within: Sequence[Path] = ()) -> int:
        if self.setting(_EMBEDDED) == self._last_passage():
            return 0
        where, values = below("source", within)
        return int(self._query(f"SELECT count(*) {_UNEMBEDDED} AND {where}", *values)[0][0])

    def unembedded(self, after: int, limit: int) -> list[int]:
        sql = f"SELECT row {_UNEMBEDDED} AND row > ? ORDER BY row LIMIT ?"
        return [row for (row,) in self._query(sql, after, limit)]

    def vector_size(self) -> int | None:
        rows = self._query("SELECT length(float16) / 2 FROM vectors LIMIT 1")
        return rows[0][0] if rows else None

    def add_vectors(self, passages: Mapping[int, Passage], vectors: Vectors) -> None:
        sql = "INSERT OR IGNORE INTO vectors (rowid, digest, float16) VALUES (?, ?, ?)"
        with self.writing():
            pairs = zip(passages.values(), vectors, strict=True)
            for id, (passage, vector) in enumerate(pairs, self._new_neighbours.next_id()):
                self._query(sql, id, digest(passage), vector.astype("<f2").tobytes())
            if not self.unembedded(max(passages, default=0), 1):
                self._note_if_embedded()
        self._refresh_shortlist()

    def drop_unused_vectors(self) -> None:
        with self.writing():
            self._query("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM passages)")

    def nearest(
        self, vector: Vectors, terms: Sequence[str], limit: int, scope: Scope
    ) -> dict[int, float]:
        if not self._has_searched and (waiting := self.count_unembedded(scope.roots)):
            log.warning("%d passages have no vector yet; `autohop index` adds them", waiting)
        self._has_searched = True
        return self._neighbours.nearest(vector, limit, scope)

    def refresh_caches(self) -> None:
        keywords = Keywords(self._db.writer, self._file.parent)
        is_large = self.count_passages() >= defaults.SHORTLIST_FROM
        # A large index takes minutes to wipe, which is too long for each edit.
        if (leftovers := self.setting(_LEFTOVERS)) and not (is_large and leftovers == "edited"):
            keywords.drop_postings()
            self._wipe(leftovers)
        with self._db.transaction("writer", "DEFERRED"):
            if is_large:
                keywords.write_postings()
            else:
                keywords.drop_postings()
        with self.writing():
            self._note_if_embedded()
            self._new_neighbours.drop_worn_parts()
        self._refresh_shortlist()

    def _wipe(self, leftovers: str) -> None:
        """Clear deleted words out of FTS5's segments and the log. A failure leaves it due."""
        with suppress(StoreError):
            with self.writing():
                self._query("INSERT INTO keywords (keywords) VALUES ('optimize')")
                if leftovers == "anywhere":  # A vacuum may give the vectors other numbers.
                    self._query("DELETE FROM settings WHERE key = ?", neighbours.SETTING)
            if leftovers == "anywhere":
                self._db.maintain("VACUUM")
            [(is_busy, _, _)] = self._db.maintain("PRAGMA wal_checkpoint(TRUNCATE)")
            if not is_busy:
                with self.writing():
                    self._query("DELETE FROM settings WHERE key = ?", _LEFTOVERS)

    def _refresh_shortlist(self) -> None:
        """Move loose vectors into the shortlist a block at a time, so that no writer waits long."""
        is_behind = True
        while is_behind:
            with self.writing():
                self._new_neighbours.delete_unused_files()
                is_behind = self._new_neighbours.take_in()

    def _note_if_embedded(self) -> None:
        if self.setting(_EMBEDDED) != (last := self._last_passage()) and not self.unembedded(0, 1):
            self.set_setting(_EMBEDDED, last)

    def _last_passage(self) -> str:
        return str(self._query("SELECT row, hex(digest) FROM passages ORDER BY row DESC LIMIT 1"))

    def bm25(
        self, terms: Sequence[str], limit: int, scope: Scope, by_name: bool = False
    ) -> dict[int, float]:
        """The best rows for any of `terms`, with their scores.

        Quoting keeps FTS5 from reading the terms as operators.
        """
        is_plain = scope == Scope(scope.roots) and not by_name
        postings = self._keywords.postings(scope.roots) if is_plain else None
        if postings and (quick := postings.bm25(terms, limit)) is not None:
            return quick
        where, values = in_scope(scope)
        match = " OR ".join('"{}"'.format(term.replace('"', '""')) for term in terms) or '""'
        found = self._query(
            "SELECT row, -bm25(keywords, ?, ?, ?, ?) AS score FROM keywords"
            f" JOIN passages ON row = keywords.rowid WHERE keywords MATCH ? AND ({where})"
            " ORDER BY score DESC, id, source LIMIT ?",
            *KEYWORD_WEIGHTS,
            f"{{title file_name}} : ({match})" if by_name else match,
            *values,
            limit,
        )
        return dict(found)
