"""Changes to documents, gathered and then written in an order that survives a kill.

OpenSearch has no transactions. So a document first loses its stamp, then gains a new version of its
passages, then has the old version retired, and last of all gets its stamp back. Retired passages
are never found, and stay only to lend their vectors.
"""

import hashlib
import json
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from autohop.documents.passage import Passage
from autohop.search.stores.opensearch.connection import Connection, Json
from autohop.search.stores.opensearch.layout import catalog_of, having
from autohop.search.stores.store import FIELDS, digest, names

_LOOKED_UP_AT_ONCE = 5000
PIECE_CHARS = 1_400_000
"""At six bytes each, they still fit in one request."""


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def row_id(row: int) -> str:
    return f"{row:032x}"


def entry(kind: str, path: str, **fields: Any) -> Json:
    """The action that sets these fields of a record in the catalog."""
    record = {"kind": kind, "path": path, **fields}
    return {
        "_op_type": "update",
        "_id": fingerprint(kind, path),
        "doc": record,
        "doc_as_upsert": True,
    }


def in_pieces(path: str, name: str, text: str | None) -> list[Json]:
    """The actions that set a document's long field. Its first piece has the field's own name."""
    starts = range(PIECE_CHARS, len(text or ""), PIECE_CHARS)
    first: Json = {name: text and text[:PIECE_CHARS], f"{name}_more": len(starts)}
    more = ({f"{name}_{n}": (text or "")[at : at + PIECE_CHARS]} for n, at in enumerate(starts))
    return [entry("document", path, **fields) for fields in (first, *more)]


def joined(record: Json, name: str) -> str:
    more = (record.get(f"{name}_{n}", "") for n in range(record.get(f"{name}_more", 0)))
    return "".join([record.get(name) or "", *more])


@dataclass
class Version:
    """One reading of a document. A row is its name, and then the passage's number."""

    name: str = field(default_factory=lambda: uuid.uuid4().hex[:24])
    count: int = 0
    content: Any = field(default_factory=hashlib.sha256)

    def record(self, passage: Passage) -> Json:
        self.count += 1
        self.content.update(repr(passage).encode())
        metadata = json.dumps(passage.metadata)
        return {name: getattr(passage, name) for name in FIELDS} | {
            "row": f"{self.name}{self.count:08x}",
            "version": self.name,
            "metadata": metadata,
            "file_name": names(passage),
            "label": fingerprint(passage.source, metadata),
            "part": fingerprint(passage.source, passage.title),
            "digest": digest(passage).hex(),
            "live": True,
        }


def content_of(text: str, passages: Iterable[Passage]) -> str:
    whole = "".join([repr(text), *map(repr, passages)])
    return hashlib.sha256(whole.encode()).hexdigest()


@dataclass
class Batch:
    first: list[Json] = field(default_factory=list)
    passages: list[Json] = field(default_factory=list)
    settled: dict[str, str] = field(default_factory=dict)
    """The version that stays, by path. Of a deleted document, none does."""
    last: list[Json] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.first) + len(self.passages) + len(self.last)

    def write(self, connection: Connection, embedder: str | None) -> None:
        connection.write(catalog_of(connection), self.first)
        lent = self._vectors(connection, embedder) if embedder else {}
        whole = ({"_id": p["row"], "_source": p | lent.get(p["digest"], {})} for p in self.passages)
        connection.write(connection.name, whole)
        if self.settled:
            staying = having(version=list(self.settled.values()))
            old = having(source=list(self.settled), live=True, but=[staying])
            connection.change_all(connection.name, old, "ctx._source.live = false")
        connection.write(catalog_of(connection), self.last)

    def _vectors(self, connection: Connection, embedder: str) -> dict[str, Json]:
        """Those that the index already has for these texts, by digest."""
        digests, found = [passage["digest"] for passage in self.passages], dict[str, Json]()
        for first in range(0, len(digests), _LOOKED_UP_AT_ONCE):
            hits = connection.search(
                connection.name,
                having(digest=digests[first : first + _LOOKED_UP_AT_ONCE], embedder=embedder),
                size=_LOOKED_UP_AT_ONCE,
                collapse={"field": "digest"},
                _source=["digest", "embedder", "vector"],
            )["hits"]["hits"]
            found |= {hit["_source"]["digest"]: hit["_source"] for hit in hits}
        return found
