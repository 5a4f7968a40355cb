"""A `Store` in OpenSearch. BM25 finds the candidates, and their stored vectors rescore them."""

import json
import threading
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from autohop.documents.passage import Passage
from autohop.documents.tables.table import Table, packed, unpacked
from autohop.search.embedders import Vectors
from autohop.search.index.sources import Source
from autohop.search.stores.opensearch import layout
from autohop.search.stores.opensearch.batch import (
    Batch,
    Version,
    content_of,
    entry,
    fingerprint,
    in_pieces,
    joined,
    row_id,
)
from autohop.search.stores.opensearch.connection import MOST_HITS, Connection, Json
from autohop.search.stores.opensearch.layout import below, having
from autohop.search.stores.opensearch.lease import leased
from autohop.search.stores.store import FIELDS, Scope
from autohop.text import clean

_BATCH = 1000
_RESCORED = 200


class OpenSearchStore:
    """A `Store` on a cluster.

    Writes wait in a batch until it is full, or until the thread that made them reads.
    """

    is_shared = True

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._passages, self._catalog = connection.name, layout.catalog_of(connection)
        self._local = threading.local()
        self._versions: dict[str, Version] = {}
        self._contents: dict[str, str | None] = {}

    def close(self) -> None:
        self._connection.client.close()

    @contextmanager
    def lock(self, work: str, wait: bool = True) -> Iterator[None]:
        with leased(self._connection, self._catalog, work, wait):
            layout.upgrade(self._connection)
            try:
                yield
            finally:
                self._flush()

    def reading(self) -> AbstractContextManager[None]:
        return nullcontext()

    @contextmanager
    def writing(self) -> Iterator[None]:
        yield
        if len(self._batch) >= _BATCH:
            self._flush()

    def setting(self, key: str) -> str | None:
        return next((each.get(key) for each in self._records("settings", [key])), None)

    def set_setting(self, key: str, value: str) -> None:
        self._batch.first.append(entry("settings", "", **{key: value}))

    def embedder(self) -> str | None:
        return self.setting("embedder")

    def set_embedder(self, name: str) -> None:
        """Record the embedder, so that the vectors of any other stop counting.

        Each vector says who made it. With "none", they all stop counting for good.
        """
        if name == "none":
            embedded = {"exists": {"field": "embedder"}}
            self._connection.change_all(self._passages, embedded, "ctx._source.embedder = null")
        self.set_setting("embedder", name)
        self._flush()

    def sources(self) -> list[Source]:
        return [Source(Path(r["path"]), **r["rules"]) for r in self._sources("rules")]

    def add_source(self, source: Source) -> None:
        rules = asdict(source)
        self._batch.first.append(entry("source", str(rules.pop("path")), rules=json.dumps(rules)))

    def left_out(self, source: Path) -> dict[str, list[str]]:
        return next((r["left_out"] for r in self._sources("left_out", path=str(source))), {})

    def set_left_out(self, source: Path, paths: Mapping[str, list[str]]) -> None:
        self._batch.first.append(entry("source", str(source), left_out=json.dumps(paths)))

    def remove(self, roots: Sequence[Path]) -> int:
        if not roots:
            return 0
        going = [record["path"] for record in self._records("document", [], below("path", roots))]
        for path in going:
            with self.writing():
                self.delete_document(Path(path))
        self._flush()
        self._connection.change_all(self._catalog, having(below("path", roots), kind="source"))
        return len(going)

    def stamps(self) -> dict[str, str]:
        records = list(self._records("document", ["stamp", "content"]))
        self._contents = {each["path"]: each.get("content") for each in records}
        return {each["path"]: each["stamp"] for each in records}

    def stamps_of(self, paths: Collection[str]) -> dict[str, str]:
        return {r["path"]: r["stamp"] for r in self._records("document", ["stamp"], path=[*paths])}

    def documents(self, within: Sequence[Path]) -> list[tuple[str, int, str | None]]:
        records = list(self._records("document", ["problem"], below("path", within)))
        groups = self._connection.groups(self._passages, _within(Scope(within)), "source")
        counts = {group["key"]["source"]: group["doc_count"] for group in groups}
        return [(r["path"], counts.get(r["path"], 0), r.get("problem") or None) for r in records]

    def problems(self, skipped: bool) -> dict[str, str]:
        records = self._records("document", ["problem", "passages"], troubled=True)
        return {r["path"]: r["problem"] for r in records if bool(r["passages"]) != skipped}

    def text(self, path: str, start: int, end: int) -> str:
        return self._long_field(path, "text")[start:end]

    def holds(self, path: Path, text: str, passages: Sequence[Passage]) -> bool:
        """Whether the document was stored just so when the writer called `stamps`."""
        return self._contents.get(str(path)) == content_of(text, passages)

    def delete_document(self, path: Path) -> None:
        self._batch.first.append(entry("document", str(path), stamp="", content=None))
        self._batch.settled[str(path)] = ""
        self._batch.last.append({"_op_type": "delete", "_id": fingerprint("document", str(path))})

    def start_document(self, path: Path, text: str | None) -> None:
        self._versions[str(path)] = version = Version()
        version.content.update(repr(text).encode())
        self._batch.first.append(entry("document", str(path), stamp="", content=None))
        self._batch.first += in_pieces(str(path), "text", text)

    def add_passages(self, passages: Iterable[Passage]) -> None:
        self._batch.passages += [self._versions[p.source].record(p) for p in passages]

    def finish_document(
        self, path: Path, stamp: str, problem: str = "", tables: Sequence[Table] = ()
    ) -> None:
        fields = {"stamp": stamp, "problem": clean(problem), "troubled": bool(problem)}
        if version := self._versions.pop(str(path), None):
            self._batch.settled[str(path)] = version.name
            fields |= {"content": version.content.hexdigest(), "passages": version.count}
        self._batch.last += in_pieces(str(path), "tables", packed(tables))
        self._batch.last.append(entry("document", str(path), **fields))

    def tables(self, path: str) -> list[Table]:
        return unpacked(self._long_field(path, "tables"))

    def is_empty(self) -> bool:
        return not self._hits(having(live=True), 1, [], terminate_after=1)

    def count_passages(self) -> int:
        return self._count(having(live=True))

    def labels(self, within: Sequence[Path]) -> list[tuple[int, str, str]]:
        one = {"one": {"top_hits": {"size": 1, "_source": ["label", "source", "metadata"]}}}
        groups = self._connection.groups(self._passages, _within(Scope(within)), "label", aggs=one)
        samples = (group["one"]["hits"]["hits"][0]["_source"] for group in groups)
        return [(int(each["label"], 16), each["source"], each["metadata"]) for each in samples]

    def passages(self, rows: Iterable[int]) -> dict[int, Passage]:
        found = self._scan(having(row=list(map(row_id, rows))), ["metadata", *FIELDS])
        return {
            row: Passage(**record | {"metadata": json.loads(record["metadata"])})
            for row, record in found
        }

    def rows_with_id(self, path: str, id: str, scope: Scope) -> list[int]:
        return [row for row, _ in self._scan(having(_within(scope), source=path, id=id), [])]

    def document_rows(self, path: str, title: str | None, scope: Scope) -> list[tuple[int, str]]:
        own = having(source=path) if title is None else having(part=fingerprint(path, title))
        found = self._scan(having(_within(scope), own), ["id"])
        return [(row, record["id"]) for row, record in found]

    def count_unembedded(self) -> int:
        return self._count(self._unembedded())

    def unembedded(self, after: int, limit: int) -> list[int]:
        hits = self._hits(self._unembedded(), limit, [], sort="row", search_after=[row_id(after)])
        return [int(hit["_id"], 16) for hit in hits]

    def vector_size(self) -> int | None:
        own = having(embedder=self.embedder() or "")
        hits = self._hits(own, 1, ["vector"], terminate_after=1)
        return len(b64decode(hits[0]["_source"]["vector"])) // 2 if hits else None

    def add_vectors(self, passages: Mapping[int, Passage], vectors: Vectors) -> None:
        embedder, texts = self.embedder(), (b64encode(v.astype("<f2")).decode() for v in vectors)
        updates = (
            {
                "_op_type": "update",
                "_id": row_id(row),
                "doc": {"embedder": embedder, "vector": text},
                "retry_on_conflict": 3,
            }
            for row, text in zip(passages, texts, strict=True)
        )
        self._connection.write(self._passages, updates)

    def drop_unused_vectors(self) -> None:
        self._flush()
        self._connection.change_all(self._passages, having(live=False))

    def refresh_caches(self) -> None:
        """Do nothing, since the server keeps its own caches."""

    def bm25(
        self, terms: Sequence[str], limit: int, scope: Scope, by_name: bool = False
    ) -> dict[int, float]:
        hits = self._matches(terms, "names" if by_name else "words", limit, _within(scope), [])
        return {int(hit["_id"], 16): hit["sort"][0] for hit in hits}

    def nearest(
        self, vector: Vectors, terms: Sequence[str], limit: int, scope: Scope
    ) -> dict[int, float]:
        embedded = having(_within(scope), embedder=self.embedder())
        scores = {
            int(hit["_id"], 16): float(
                np.frombuffer(b64decode(hit["_source"]["vector"]), "<f2") @ vector
            )
            for hit in self._matches(terms, "words", max(limit, _RESCORED), embedded, ["vector"])
        }
        return dict(sorted(scores.items(), key=lambda pair: -pair[1])[:limit])

    @property
    def _batch(self) -> Batch:
        batch: Batch = vars(self._local).setdefault("batch", Batch())
        return batch

    def _flush(self) -> None:
        if batch := vars(self._local).pop("batch", None):
            batch.write(self._connection, self.embedder())

    def _records(self, kind: str, fields: list[str], *where: Json, **values: Any) -> Iterator[Json]:
        self._flush()
        query = having(*where, kind=kind, **values)
        return self._connection.scan(self._catalog, query, "path", ["path", *fields])

    def _long_field(self, path: str, name: str) -> str:
        return next(
            (joined(r, name) for r in self._records("document", [f"{name}*"], path=path)), ""
        )

    def _sources(self, field: str, **values: Any) -> Iterator[Json]:
        """The sources' records, with `field` parsed.

        Such fields are kept as JSON text, since an update would merge two objects.
        """
        for record in self._records("source", [field], **values):
            yield record | {field: json.loads(record.get(field, "{}"))}

    def _hits(self, query: Json, size: int, fields: list[str], **body: Any) -> list[Json]:
        self._flush()
        body |= {"size": min(size, MOST_HITS), "_source": fields or False}
        return list(self._connection.search(self._passages, query, **body)["hits"]["hits"])

    def _scan(self, query: Json, fields: list[str]) -> Iterator[tuple[int, Json]]:
        for record in self._connection.scan(self._passages, query, "row", ["row", *fields]):
            yield int(record.pop("row"), 16), record

    def _count(self, query: Json) -> int:
        self._flush()
        found = self._connection.search(self._passages, query, size=0, track_total_hits=True)
        return int(found["hits"]["total"]["value"])

    def _unembedded(self) -> Json:
        return having(live=True, but=[having(embedder=self.embedder() or "")])

    def _matches(
        self, terms: Sequence[str], field: str, limit: int, where: Json, fields: list[str]
    ) -> list[Json]:
        """The best hits for any of the first thousand terms. A query of more would be refused."""
        wanted = [{"match_phrase": {field: term}} for term in terms[:1000]]
        query = {"bool": {"should": wanted, "minimum_should_match": 1, "filter": where}}
        return self._hits(query, limit, fields, sort=["_score", "id", "source"]) if terms else []


def _within(scope: Scope) -> Json:
    labelled = [] if scope.labels is None else [having(label=list(map(row_id, scope.labels)))]
    unwanted = [below("source", scope.without)] if scope.without else []
    return having(below("source", scope.roots), *labelled, but=unwanted, live=True)
