"""What an index needs from the place that keeps it: one SQLite file, or OpenSearch."""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from autohop.documents.dates import Date
from autohop.documents.passage import Passage
from autohop.documents.tables.table import Table
from autohop.search.embedders import Vectors
from autohop.search.index.sources import Source
from autohop.text import CJK, HANGUL, THAI_AND_KIN, marks_apart

FIELDS = ("source", "id", "title", "heading", "text", "location", "start", "path", "date")
KEYWORD_WEIGHTS = (3, 2, 1, 2)
"""Of a word in the title, the heading, the text and the file's `names`."""


def bigrams(text: str) -> str:
    """Spell scripts that have no spaces, and Korean with its particles, as overlapping pairs."""
    if text.isascii():
        return text

    def pairs(run: re.Match[str]) -> str:
        letters = "".join(filter(str.isalpha, run[0])) if run.lastgroup == "thai" else run[0]
        first = letters[0] if run.lastgroup == "korean" else ""  # A noun may be one syllable.
        return f" {first} {' '.join(letters[i : i + 2] for i in range(len(letters)))} "

    runs = f"[{CJK}]+|(?P<korean>[{HANGUL}]+)|(?P<thai>[{THAI_AND_KIN}]+)"
    return re.sub(runs, pairs, marks_apart(text))


def names(passage: Passage) -> str:
    """The path and the date as keywords. A corpus file's rows have neither."""
    return f"{passage.path} {Date.from_iso(passage.date)}".strip()


def embedded_text(passage: Passage) -> str:
    return f"{passage.caption}\n{passage.text}"


def digest(passage: Passage) -> bytes:
    """Passages with the same digest can share a vector."""
    return hashlib.sha256(embedded_text(passage).encode()).digest()[:16]


@dataclass(frozen=True)
class Scope:
    """The passages below any of `roots`, or anywhere, and of those only the `labels` if given.

    What lies at or below a path in `without` is left out.
    """

    roots: Sequence[Path] = ()
    labels: Sequence[int] | None = None
    without: Sequence[Path] = ()

    def reaches(self, file: str) -> bool:
        """Whether the file lies where the scope does, whatever its labels."""
        if not self.roots and not self.without:
            return True
        lies_in = Path(file).is_relative_to
        is_inside = not self.roots or any(map(lies_in, self.roots))
        return is_inside and not any(map(lies_in, self.without))


class Store(Protocol):
    """Keeps an index's sources, documents, passages and vectors.

    A passage is known by its row, and a document's rows rise in the order of its text.
    """

    is_shared: bool
    """Whether machines that don't have the documents search it too."""

    def close(self) -> None: ...

    def lock(self, work: str, wait: bool = True) -> AbstractContextManager[None]:
        """Keeps out every other process that does this kind of work.

        Unless it is to `wait`, it raises `StoreError` if one is at work.
        """

    def reading(self) -> AbstractContextManager[None]: ...

    def writing(self) -> AbstractContextManager[None]: ...

    def setting(self, key: str) -> str | None: ...

    def set_setting(self, key: str, value: str) -> None: ...

    def embedder(self) -> str | None: ...

    def set_embedder(self, name: str) -> None:
        """Record a new embedder. No passage has a vector after that."""

    def sources(self) -> list[Source]: ...

    def add_source(self, source: Source) -> None: ...

    def left_out(self, source: Path) -> dict[str, list[str]]: ...

    def set_left_out(self, source: Path, paths: Mapping[str, list[str]]) -> None: ...

    def remove(self, roots: Sequence[Path]) -> int:
        """Delete the sources and documents at or below `roots`, and count the documents."""

    def stamps(self) -> dict[str, str]:
        """Each document's stamp, by path. It is empty until the document's last passage is in."""

    def stamps_of(self, paths: Collection[str]) -> dict[str, str]: ...

    def documents(self, within: Sequence[Path]) -> list[tuple[str, int, str | None]]:
        """Each document's path, count of passages and problem, by path."""

    def problems(self, skipped: bool) -> dict[str, str]:
        """The causes, for the files that gave no passage or for those that gave only some."""

    def text(self, path: str, start: int, end: int) -> str:
        """Part of a document's text. A corpus file has none but its passages."""

    def holds(self, path: Path, text: str, passages: Sequence[Passage]) -> bool:
        """Whether the document is stored just so."""

    def delete_document(self, path: Path) -> None: ...

    def start_document(self, path: Path, text: str | None) -> None: ...

    def add_passages(self, passages: Iterable[Passage]) -> None: ...

    def finish_document(
        self, path: Path, stamp: str, problem: str = "", tables: Sequence[Table] = ()
    ) -> None: ...

    def tables(self, path: str) -> list[Table]: ...

    def is_empty(self) -> bool: ...

    def count_passages(self) -> int: ...

    def labels(self, within: Sequence[Path]) -> list[tuple[int, str, str]]:
        """A label for `Scope`, with the file and own metadata (as JSON) of all who have it."""

    def passages(self, rows: Iterable[int]) -> dict[int, Passage]: ...

    def rows_with_id(self, path: str, id: str, scope: Scope) -> list[int]: ...

    def document_rows(self, path: str, title: str | None, scope: Scope) -> list[tuple[int, str]]:
        """The row and id of each passage, in order. In a corpus file, a title makes a document."""

    def count_unembedded(self) -> int: ...

    def unembedded(self, after: int, limit: int) -> list[int]: ...

    def vector_size(self) -> int | None:
        """The length of the vectors that it holds, or None if it has none."""

    def add_vectors(self, passages: Mapping[int, Passage], vectors: Vectors) -> None: ...

    def drop_unused_vectors(self) -> None: ...

    def refresh_caches(self) -> None:
        """Bring the caches up to date and wipe deleted words, once a writer has finished."""

    def bm25(
        self, terms: Sequence[str], limit: int, scope: Scope, by_name: bool = False
    ) -> dict[int, float]:
        """The best rows for any of `terms`, in the text or only in titles and file names."""

    def nearest(
        self, vector: Vectors, terms: Sequence[str], limit: int, scope: Scope
    ) -> dict[int, float]:
        """The best rows by cosine. A store with no vector search looks where `terms` are."""
