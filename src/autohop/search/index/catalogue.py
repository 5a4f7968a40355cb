"""An index's documents one by one, for people who look through them. No file is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autohop.documents.passage import Passage
from autohop.search.stores.store import Scope, Store

_SURROUNDING_CHARS = 20_000


@dataclass(frozen=True)
class Entry:
    """`problem` says why some or all of the document is missing."""

    source: str
    passages: int
    problem: str | None


@dataclass(frozen=True)
class Excerpt:
    """A passage, with up to 20,000 characters of its document's text on each side."""

    before: str
    passage: Passage
    after: str


def entries(store: Store, roots: Sequence[Path]) -> list[Entry]:
    return [Entry(*row) for row in store.documents(roots)]


def excerpt(store: Store, roots: Sequence[Path], source: str, id: str) -> Excerpt | None:
    with store.reading():
        for passage in store.passages(store.rows_with_id(source, id, Scope(roots))).values():
            start, end = passage.start, passage.start + len(passage.text)
            before = store.text(source, max(start - _SURROUNDING_CHARS, 0), start)
            return Excerpt(before, passage, store.text(source, end, end + _SURROUNDING_CHARS))
    return None
