"""The format of an index in OpenSearch: NAME holds the passages, and NAME.catalog the rest."""

import os
from collections.abc import Sequence
from pathlib import Path

from opensearchpy import exceptions

from autohop.errors import AutohopError
from autohop.search.stores.opensearch.connection import Connection, Json
from autohop.search.stores.store import KEYWORD_WEIGHTS
from autohop.text import THAI_AND_KIN

FORMAT_VERSION = 2
"""Version 2 gave passages a path and a date. Those of version 1 are read as having neither."""
_KEYWORD = {"type": "keyword"}
_WORDS = {"type": "text", "analyzer": "words"}
# The same words as SQLite's FTS5 finds.
_ANALYSIS = {
    "char_filter": {
        "gaps": {"type": "pattern_replace", "pattern": r"[^\p{L}\p{N}\p{M}]", "replacement": " "},
        "accents": {"type": "pattern_replace", "pattern": r"[\u0300-\u036f]", "replacement": ""},
        # Each letter is a word, so that a query's pairs of letters match as phrases.
        "thai": {
            "type": "pattern_replace",
            "pattern": rf"([[{THAI_AND_KIN}]&&\p{{L}}])\p{{M}}*",
            "replacement": " $1 ",
        },
    },
    "analyzer": {
        "words": {
            "char_filter": ["gaps", "accents", "thai"],
            "tokenizer": "standard",
            "filter": ["lowercase", "asciifolding", "cjk_bigram", "porter_stem"],
        }
    },
}


def _counted(times: int, *also: str) -> Json:
    """The mapping of a field whose words count so many `times` in BM25.

    They are copied that often into the field that is searched.
    """
    return {"type": "text", "index": False, "copy_to": ["words"] * times + list(also)}


_TITLE, _HEADING, _TEXT, _FILE_NAME = KEYWORD_WEIGHTS
_PASSAGES = {
    **dict.fromkeys(("row", "source", "id", "version", "label", "part", "digest"), _KEYWORD),
    "title": _counted(_TITLE, "names"),
    "heading": _counted(_HEADING),
    "text": _counted(_TEXT),
    "file_name": _counted(_FILE_NAME, "names"),
    "words": _WORDS,
    "names": _WORDS,
    "live": {"type": "boolean"},
    "embedder": _KEYWORD,
}
_CATALOG = {"kind": _KEYWORD, "path": _KEYWORD, "troubled": {"type": "boolean"}}


def catalog_of(connection: Connection) -> str:
    return f"{connection.name}.catalog"


def exists(connection: Connection) -> bool:
    """Whether the index has been made in full, up to its catalog, which is made last."""
    return all(_version(connection, index) for index in (connection.name, catalog_of(connection)))


def upgrade(connection: Connection) -> None:
    """Mark the index with the present version. Only a writer does, since a reader may not."""
    for index in (connection.name, catalog_of(connection)):
        if _version(connection, index) < FORMAT_VERSION:
            with connection.named_errors():
                body = {"_meta": {"autohop": FORMAT_VERSION}}
                connection.client.indices.put_mapping(index=index, body=body)


def create(connection: Connection) -> None:
    wanted = (connection.name, _PASSAGES, connection.shards), (catalog_of(connection), _CATALOG, 1)
    for index, fields, shards in wanted:
        settings = {"number_of_shards": shards, "auto_expand_replicas": "0-1"}
        settings |= {"max_terms_count": 2**22, "analysis": _ANALYSIS}
        mappings = {"_meta": {"autohop": FORMAT_VERSION}, "dynamic": False, "properties": fields}
        with connection.named_errors():
            try:
                body = {"settings": settings, "mappings": mappings}
                connection.client.indices.create(index=index, body=body)
            except exceptions.RequestError as error:
                if error.error != "resource_already_exists_exception":
                    raise


def _version(connection: Connection, index: str) -> int:
    """The format's version, or 0 if there is no such index."""
    with connection.named_errors():
        try:
            found = connection.client.indices.get_mapping(index=index)
        except exceptions.NotFoundError:
            return 0
    version = next(iter(found.values()))["mappings"].get("_meta", {}).get("autohop")
    if version is None:
        raise AutohopError(f"{connection}: {index} wasn't made by autohop, so choose another name")
    if version > FORMAT_VERSION:
        raise AutohopError(
            f"{connection} has format version {version}, and this autohop reads up to "
            f"{FORMAT_VERSION}: upgrade autohop"
        )
    return int(version)


def having(*conditions: Json, but: Sequence[Json] = (), **values: object) -> Json:
    """A query. A list of values means any of them."""
    terms = [{"terms" if isinstance(v, list) else "term": {k: v}} for k, v in values.items()]
    return {"bool": {"filter": [*conditions, *terms], "must_not": list(but)}}


def below(field: str, roots: Sequence[Path]) -> Json:
    """A query for where `field` is one of `roots` or lies below one. No roots means anywhere."""
    if not roots:
        return {"match_all": {}}
    folders = [{"prefix": {field: str(root).rstrip(os.sep) + os.sep}} for root in roots]
    return {"bool": {"should": [{"terms": {field: list(map(str, roots))}}, *folders]}}
