"""An index's documents one by one, for people who look through them. No file is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autohop.documents.passage import Passage
from autohop.search import ranking
from autohop.search.stores.store import Scope, Store

_SURROUNDING_CHARS = 20_000
_SURROUNDING_PASSAGES = 40
_CANDIDATES = 200


@dataclass(frozen=True)
class Entry:
    """One document of the index. `problem` says why some or all of it is missing."""

    source: str
    passages: int
    problem: str | None


@dataclass(frozen=True)
class Excerpt:
    """A passage, with up to 20,000 characters of its document's text on each side.

    `passages` are it and up to 40 on each side, in order.
    """

    before: str
    passage: Passage
    after: str
    passages: list[Passage]


def entries(store: Store, roots: Sequence[Path]) -> list[Entry]:
    return [Entry(*row) for row in store.documents(roots)]


def excerpt(store: Store, scope: Scope, source: str, id: str, quote: str) -> Excerpt | None:
    """The passage with that `id`, or if an edit has changed the ids, the one with the `quote`."""
    found = store.passages(store.rows_with_id(source, id, scope)) or _quoted(store, source, quote)
    for row, passage in found.items():
        rows = [each for each, _ in store.document_rows(source, passage.title, scope)]
        if row in rows:
            at = rows.index(row)
            near = rows[max(at - _SURROUNDING_PASSAGES, 0) : at + _SURROUNDING_PASSAGES + 1]
            start, end = passage.start, passage.start + len(passage.text)
            before = store.text(source, max(start - _SURROUNDING_CHARS, 0), start)
            after = store.text(source, end, end + _SURROUNDING_CHARS)
            return Excerpt(before, passage, after, list(store.passages(near).values()))
    return None


def _quoted(store: Store, source: str, quote: str) -> dict[int, Passage]:
    if not quote.strip():
        return {}
    rows = store.bm25(ranking.query_terms(quote), _CANDIDATES, Scope([Path(source)]))
    return {row: each for row, each in store.passages(rows).items() if quote in each.text}
