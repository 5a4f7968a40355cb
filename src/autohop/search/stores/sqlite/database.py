"""Connections to the index's file: one writes and one reads, so no search waits for a write."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from autohop.errors import DiskError, StoreError, Unreadable
from autohop.search.stores.sqlite import schema, shares
from autohop.search.stores.store import bigrams

_OF_THE_DISK = ("SQLITE_FULL", "SQLITE_IOERR")
_PATIENCE = 60
"""Seconds to wait for another process's transaction."""
Role = Literal["reader", "writer"]


class Database:
    def __init__(self, file: Path) -> None:
        self._file, self._local = file, threading.local()
        is_read_only = file.exists() and not all(os.access(p, os.W_OK) for p in (file, file.parent))
        is_remote = shares.is_remote(file)
        with self._named_errors():
            if is_read_only:
                self.reader = self.writer = _read_only(file, is_remote)
            else:
                self.writer = _connect(shares.uri(file))
                if is_remote:
                    self.writer.execute("PRAGMA journal_mode = DELETE")
                    self.writer.execute("PRAGMA synchronous = FULL")
                elif not schema.version(self.writer):
                    _start_log(self.writer)
                schema.upgrade(self.writer)
                self.reader = _connect(shares.uri(file))
        lock = threading.RLock()
        self._sides = {
            "reader": (self.reader, lock),
            "writer": (self.writer, lock if is_read_only else threading.RLock()),
        }

    def close(self) -> None:
        with suppress(sqlite3.ProgrammingError):  # It is closed already.
            self.reader.interrupt()  # A stopped question may have left a search running.
        for db, lock in self._sides.values():
            with lock:
                db.close()

    @contextmanager
    def transaction(self, role: Role, kind: str) -> Iterator[None]:
        db, lock = self._sides[role]
        with lock, self._named_errors(), db:
            db.execute(f"BEGIN {kind}")
            self._local.role = role
            try:
                yield
            finally:
                self._local.role = "reader"

    def query(self, sql: str, *values: object) -> list[Any]:
        """The rows of a statement, which runs in this thread's transaction if it has one."""
        db, lock = self._sides[getattr(self._local, "role", "reader")]
        with lock, self._named_errors():
            return db.execute(sql, values).fetchall()

    def maintain(self, sql: str) -> list[Any]:
        """Run what can't be in a transaction. It doesn't wait long for others' searches."""
        db, lock = self._sides["writer"]
        with lock, self._named_errors():
            db.execute("PRAGMA busy_timeout = 2000")
            try:
                return db.execute(sql).fetchall()
            finally:
                db.execute(f"PRAGMA busy_timeout = {1000 * _PATIENCE}")

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, Unreadable) as error:
            is_disk = getattr(error, "sqlite_errorname", "").startswith(_OF_THE_DISK)
            raise (DiskError if is_disk else StoreError)(f"{self._file}: {error}") from error


def _connect(uri: str) -> sqlite3.Connection:
    db = sqlite3.connect(uri, timeout=_PATIENCE, check_same_thread=False, uri=True)
    db.create_function("bigrams", 1, bigrams, deterministic=True)
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA secure_delete = ON")
    return db


def _start_log(db: sqlite3.Connection) -> None:
    """Give a new file its write-ahead log, even if another process is doing the same."""
    try:
        db.execute("PRAGMA journal_mode = WAL")
    except sqlite3.OperationalError:  # This statement doesn't wait for a writer, but BEGIN does.
        db.executescript("BEGIN IMMEDIATE; ROLLBACK; PRAGMA journal_mode = WAL")


def _read_only(file: Path, is_remote: bool) -> sqlite3.Connection:
    """A connection that writes nothing, not even a log. An older format is upgraded in a copy."""
    db = None
    if is_remote or Path(f"{file}-wal").exists():
        with suppress(sqlite3.OperationalError):  # It wants a log, and can't make one.
            db = _connect(f"{shares.uri(file)}?mode=ro")
    db = db or _connect(f"{shares.uri(file)}?immutable=1")
    if schema.version(db) < schema.FORMAT_VERSION:
        with closing(db) as old:
            old.backup(db := _connect(""))
        schema.upgrade(db)
        db.execute("PRAGMA query_only = ON")
    return db
