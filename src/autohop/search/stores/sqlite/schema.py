"""The index's format, as the steps that lead from each version to the next. Never edit a step."""

import sqlite3
from collections.abc import Iterator

from autohop.errors import Unreadable

# A document's `stamp` is empty until its last passage is in. Vectors are keyed by what was
# embedded, so an untouched paragraph keeps its vector.
_VERSION_1 = """
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE sources (path TEXT PRIMARY KEY);
CREATE TABLE documents (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, text TEXT);
CREATE TABLE passages (
    row INTEGER PRIMARY KEY, source TEXT NOT NULL REFERENCES documents ON DELETE CASCADE,
    id TEXT NOT NULL, title TEXT NOT NULL, heading TEXT NOT NULL, text TEXT NOT NULL,
    location TEXT NOT NULL, start INTEGER NOT NULL, metadata TEXT NOT NULL,
    file_name TEXT NOT NULL, digest BLOB NOT NULL);
CREATE INDEX passages_by_source ON passages (source);
CREATE INDEX passages_by_digest ON passages (digest);
CREATE TABLE vectors (digest BLOB PRIMARY KEY, float16 BLOB NOT NULL);
CREATE VIRTUAL TABLE keywords USING fts5 (
    title, heading, text, file_name, content='', tokenize='porter unicode61 remove_diacritics 2');
CREATE TRIGGER add_keywords AFTER INSERT ON passages BEGIN
    INSERT INTO keywords (rowid, title, heading, text, file_name) VALUES
    (new.row, bigrams(new.title), bigrams(new.heading), bigrams(new.text), bigrams(new.file_name));
END;
CREATE TRIGGER drop_keywords AFTER DELETE ON passages BEGIN
    INSERT INTO keywords (keywords, rowid, title, heading, text, file_name) VALUES ('delete',
    old.row, bigrams(old.title), bigrams(old.heading), bigrams(old.text), bigrams(old.file_name));
END;
"""
_VERSION_2 = """
ALTER TABLE sources ADD COLUMN rules TEXT NOT NULL DEFAULT '{}';
ALTER TABLE sources ADD COLUMN left_out TEXT NOT NULL DEFAULT '{}';
CREATE TABLE problems (
    path TEXT PRIMARY KEY REFERENCES documents ON DELETE CASCADE, cause TEXT NOT NULL);
"""
# A row can be deleted only by the words it was added with, and `bigrams` gives others from here on.
_VERSION_3 = """
CREATE TABLE tables (path TEXT PRIMARY KEY REFERENCES documents ON DELETE CASCADE, json TEXT);
INSERT INTO keywords (keywords) VALUES ('delete-all');
INSERT INTO keywords (rowid, title, heading, text, file_name)
    SELECT row, bigrams(title), bigrams(heading), bigrams(text), bigrams(file_name) FROM passages;
"""
# A passage's `path` is below its source. From here on, `file_name` has that and the date.
# Before version 4, the words of deleted passages could stay anywhere in the file.
_VERSION_4 = """
ALTER TABLE passages ADD COLUMN path TEXT NOT NULL DEFAULT '';
ALTER TABLE passages ADD COLUMN date TEXT NOT NULL DEFAULT '';
INSERT INTO settings SELECT 'leftovers', 'anywhere' WHERE EXISTS (SELECT 1 FROM settings);
"""
STEPS = (_VERSION_1, _VERSION_2, _VERSION_3, _VERSION_4)
FORMAT_VERSION = len(STEPS)


def upgrade(db: sqlite3.Connection) -> None:
    """Bring a new or older file to the present version, in one transaction."""
    if version(db) == FORMAT_VERSION:
        return
    with db:
        db.execute("BEGIN IMMEDIATE")
        for statement in _statements("".join(STEPS[version(db) :])):
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def version(db: sqlite3.Connection) -> int:
    [(found,)] = db.execute("PRAGMA user_version")
    if found > FORMAT_VERSION:
        raise Unreadable(
            f"it has format version {found}, and this autohop reads up to {FORMAT_VERSION}: "
            "upgrade autohop"
        )
    return int(found)


def _statements(script: str) -> Iterator[str]:
    """Split a script into statements, since `executescript` would end the transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        if sqlite3.complete_statement(statement := statement + line):
            yield statement
            statement = ""
