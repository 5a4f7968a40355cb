"""The search by vectors: exact in a small index, and from a stored shortlist in a large one.

The shortlist's files are a cache, and may be deleted. A setting names them, in the same commit as
the last vector that each holds. Any vector after those is scored exactly.
"""

import json
import sqlite3
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from autohop.search.embedders import Vectors
from autohop.search.stores.sqlite.conditions import in_scope
from autohop.search.stores.store import Scope

if TYPE_CHECKING:
    from autohop.search.stores.sqlite.matrix import Matrix
    from autohop.search.stores.sqlite.shortlist import Shortlist

HAS_FAISS = bool(find_spec("faiss")) and not (sys.platform == "darwin" and find_spec("torch"))
"""On macOS, its OpenMP and torch's crash a process that loads both."""
SETTING = "shortlist"
LARGE = 20_000
"""Vectors. Fewer load in half a second."""
LOOSE = 2000
"""So many may wait outside the shortlist."""
PART = 2**17
_BLOCK = 2**14
_WIDTHS = (2, 32)
"""Times the wanted hits that the shortlist proposes: at first, and if a filter leaves too few."""
_LIVE = 0.8
"""When less than this share of the shortlist is still in use, it is made anew."""


class _Part(NamedTuple):
    file: str
    last: int
    size: int


class Neighbours:
    """Finds the vectors nearest to a query's. Call its methods inside a transaction on `db`."""

    def __init__(self, db: sqlite3.Connection, folder: Path) -> None:
        self._db, self._folder = db, folder / "vectors-1"
        self._state: object = None
        self._shortlist: Shortlist | None = None
        self._matrices: dict[int, tuple[Scope, Matrix]] = {}

    def nearest(self, vector: Vectors, limit: int, scope: Scope) -> dict[int, float]:
        last, unlabelled = self._opened(), replace(scope, labels=None)
        if not self._shortlist or not last:
            return self._matrix(unlabelled, 0).nearest(vector, limit, scope.labels)
        is_known_to_be_narrow = 0 in self._matrices and self._matrices[0][0] == scope
        for width in () if is_known_to_be_narrow else _WIDTHS:
            found = self._scored(self._shortlist.nearest(vector, width * limit), vector, scope)
            if len(found) >= 1.5 * limit:
                found |= self._matrix(unlabelled, last).nearest(vector, limit, scope.labels)
                return dict(sorted(found.items(), key=lambda hit: -hit[1])[:limit])
        return self._matrix(scope, 0).nearest(vector, limit)

    def next_id(self) -> int:
        """The id for a new vector.

        SQLite would give out a deleted vector's again, which the shortlist may still hold.
        """
        [(highest,)] = self._db.execute("SELECT coalesce(max(rowid), 0) FROM vectors")
        return int(max([highest, *(part.last for part in self._parts())])) + 1

    def drop_worn_parts(self) -> None:
        """Drop the parts from the first damaged one on, or all if many vectors are gone."""
        if HAS_FAISS and (parts := self._parts()):
            is_worn = self._count() < max(_LIVE * sum(part.size for part in parts), LARGE)
            if len(kept := [] if is_worn else parts[: len(self._read(parts).parts)]) < len(parts):
                self._record(kept)

    def take_in(self) -> bool:
        """Move a block of loose vectors into the shortlist, if there are enough to be worth it."""
        parts = self._parts()
        last = parts[-1].last if parts else 0
        sql = "SELECT 1 FROM vectors WHERE rowid > ? LIMIT 1 OFFSET ?"
        enough = LOOSE if parts else LARGE
        if not HAS_FAISS or not self._db.execute(sql, [last, enough - 1]).fetchall():
            return False
        from autohop.search.stores.sqlite import shortlist

        is_open = parts and parts[-1].size < PART
        if is_open and not self._read(parts[-1:]).parts:
            self._record(parts[:-1])
            return True
        earlier = parts.pop() if is_open else None
        sql = "SELECT rowid, float16 FROM vectors WHERE rowid > ? ORDER BY rowid LIMIT ?"
        block = self._db.execute(sql, [last, min(_BLOCK, PART)]).fetchall()
        file = shortlist.write(self._folder, earlier and self._folder / earlier.file, block)
        size = len(block) + (earlier.size if earlier else 0)
        self._record([*parts, _Part(file.name, block[-1][0], size)])
        return True

    def delete_unused_files(self) -> None:
        used = {part.file for part in self._parts()}
        for file in self._folder.glob("*.faiss"):
            if file.name not in used:
                with suppress(OSError):  # Windows keeps a file that a reader has mapped.
                    file.unlink()

    def _opened(self) -> int:
        """The last vector in the shortlist. What is in memory holds until any process writes."""
        state, parts = self._db.execute("PRAGMA data_version").fetchall(), self._parts()
        if state != self._state:
            self._matrices.clear()
            self._state, self._shortlist = state, self._read(parts) if parts and HAS_FAISS else None
        whole = parts[: len(self._shortlist.parts)] if self._shortlist else []
        return whole[-1].last if whole else 0

    def _scored(self, ids: Sequence[int], vector: Vectors, scope: Scope) -> dict[int, float]:
        from autohop.search.stores.sqlite.matrix import Matrix

        sql = (
            "SELECT row, float16, source FROM json_each(?) CROSS JOIN vectors"
            " ON vectors.rowid = value CROSS JOIN passages USING (digest)"
            " ORDER BY passages.id, source"
        )
        found = {
            row: blob
            for row, blob, source in self._db.execute(sql, [json.dumps(ids)])
            if scope.reaches(source)
        }
        return Matrix([*found], [[*found.values()]]).nearest(vector, len(found), scope.labels)

    def _matrix(self, scope: Scope, after: int) -> "Matrix":
        if after not in self._matrices or self._matrices[after][0] != scope:
            self._matrices.pop(after, None)  # Or two would be in memory at once.
            self._matrices[after] = scope, load_matrix(self._db, scope, after)
        return self._matrices[after][1]

    def _read(self, parts: Sequence[_Part]) -> "Shortlist":
        from autohop.search.stores.sqlite.shortlist import Shortlist

        return Shortlist([self._folder / part.file for part in parts])

    def _count(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM vectors").fetchone()[0])

    def _parts(self) -> list[_Part]:
        found = self._db.execute("SELECT value FROM settings WHERE key = ?", [SETTING]).fetchall()
        return [_Part(*part) for (text,) in found for part in json.loads(text)]

    def _record(self, parts: Sequence[_Part]) -> None:
        sql = "INSERT OR REPLACE INTO settings VALUES (?, ?)"
        self._db.execute(sql, [SETTING, json.dumps(parts)])


def load_matrix(db: sqlite3.Connection, scope: Scope, after: int) -> "Matrix":
    """Read into memory the vectors in `scope` whose ids are above `after`."""
    from autohop.search.stores.sqlite.matrix import Matrix

    where, values = in_scope(scope)
    tables = "vectors CROSS JOIN passages" if after else "passages CROSS JOIN vectors"
    sql = (
        f"SELECT row, vectors.rowid FROM {tables} USING (digest)"
        f" WHERE vectors.rowid > ? AND {where} ORDER BY id, source"
    )
    ids = dict(db.execute(sql, [after, *values]))
    sql = (
        "SELECT float16 FROM json_each(?) CROSS JOIN vectors ON vectors.rowid = value ORDER BY key"
    )
    order = [*ids.values()]
    blocks = (json.dumps(order[at : at + _BLOCK]) for at in range(0, len(order), _BLOCK))
    return Matrix([*ids], ([blob for (blob,) in db.execute(sql, [b])] for b in blocks))
