"""Requests to a cluster, with failover between its nodes and plain errors."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

from opensearchpy import OpenSearch, Transport, exceptions, helpers

from autohop.errors import StoreError, UsageError
from autohop.models.remote.endpoint import RETRIES, backoff
from autohop.runtime import waiting
from autohop.text import one_line

Json = dict[str, Any]
MOST_HITS = 10_000
"""What OpenSearch returns for one search, unless it is set up otherwise."""
_URL = re.compile(
    r"opensearch(?:\+(?P<scheme>https?))?://(?:(?P<user>[^:/]*):(?P<password>.*)@)?"
    r"(?P<hosts>[\w.:,\[\]-]+)/(?P<name>[a-z0-9][a-z0-9_-]*)/?(?:\?shards=(?P<shards>[1-9]\d*))?"
)
_HOST = re.compile(r"(?P<host>\[[\w:]+\]|[\w.-]+)(?::(?P<port>\d{1,5}))?")
_LOOPBACK = {"localhost", "127.0.0.1", "[::1]"}
_BULK_BYTES = 9 * 2**20
"""The smaller hosted clusters refuse a request of over 10 MiB."""


class _Patient(Transport):
    """A transport that waits before it tries a busy cluster again, as the client's own doesn't."""

    def perform_request(self, *args: Any, **kwargs: Any) -> Any:
        for attempt in range(RETRIES):
            try:
                return super().perform_request(*args, **kwargs)
            except exceptions.TransportError as error:
                if error.status_code != 429:
                    raise
            waiting.current().sleep(backoff(attempt))
        return super().perform_request(*args, **kwargs)


class Connection:
    def __init__(self, url: str) -> None:
        parts = _URL.fullmatch(url)
        nodes = [_HOST.fullmatch(each) for each in parts["hosts"].split(",")] if parts else []
        if not parts or not all(nodes):  # It may hold a password, so it isn't repeated.
            raise UsageError(
                "an OpenSearch index is opensearch://HOST[:PORT][,HOST...]/NAME[?shards=N], with "
                "lower-case letters, digits, - and _ in NAME"
            )
        self.name, self.shards = parts["name"], int(parts["shards"] or 1)
        self._shown = f"opensearch://{parts['hosts']}/{self.name}"
        hosts = [(node["host"], node["port"] or 9200) for node in nodes if node]
        scheme = parts["scheme"] or (
            "http" if {host for host, _ in hosts} <= _LOOPBACK else "https"
        )
        user = unquote(parts["user"] or "") or os.environ.get("OPENSEARCH_USERNAME")
        password = unquote(parts["password"] or "") or os.environ.get("OPENSEARCH_PASSWORD", "")
        # It logs a traceback for each node that is down, though another then answers.
        logging.getLogger("opensearch").setLevel(logging.ERROR)
        with self.named_errors():
            self.client: Any = OpenSearch(
                [f"{scheme}://{host}:{port}" for host, port in hosts],
                http_auth=(user, password) if user else None,
                ca_certs=os.environ.get("OPENSEARCH_CA_CERTS") if scheme == "https" else None,
                timeout=120,
                max_retries=5,
                retry_on_status=(500, 502, 503, 504),
                transport_class=_Patient,
                pool_maxsize=32,
            )

    def __str__(self) -> str:
        return self._shown

    @contextmanager
    def named_errors(self) -> Iterator[None]:
        try:
            yield
        except (exceptions.AuthenticationException, exceptions.AuthorizationException) as error:
            fix = "set OPENSEARCH_USERNAME and OPENSEARCH_PASSWORD"
            raise StoreError(f"{self} refused the request ({fix}): {error.error}") from error
        except exceptions.ConnectionError as error:
            fix = " (set OPENSEARCH_CA_CERTS)" if "CERTIFICATE_VERIFY" in str(error) else ""
            raise StoreError(f"can't reach {self}{fix}: {one_line(error.error)}") from error
        except (exceptions.OpenSearchException, exceptions.ImproperlyConfigured) as error:
            raise StoreError(f"{self}: {one_line(str(error))[:400]}") from error

    def search(self, index: str, query: Json, **body: Any) -> Json:
        """Search an index, and fail unless all its shards answer.

        Their word counts are pooled, so that their scores compare.
        """
        with self.named_errors():
            found: Json = self.client.search(
                index=index,
                body={"query": query, "track_total_hits": False, **body},
                search_type="dfs_query_then_fetch",
                allow_partial_search_results=False,
            )
        return found

    def scan(self, index: str, query: Json, order: str, fields: list[str]) -> Iterator[Json]:
        """Every match, by the field `order`, whose values have to differ."""
        page: Json = {"size": MOST_HITS, "sort": order, "_source": fields}
        while True:
            hits = self.search(index, query, **page)["hits"]["hits"]
            yield from (hit["_source"] for hit in hits)
            if len(hits) < MOST_HITS:
                return
            page["search_after"] = hits[-1]["sort"]

    def groups(self, index: str, query: Json, field: str, **more: Any) -> Iterator[Json]:
        """A bucket for each value of `field`."""
        composite: Json = {"size": 5000, "sources": [{field: {"terms": {"field": field}}}]}
        while True:
            wanted = {"all": {"composite": composite, **more}}
            found = self.search(index, query, size=0, aggs=wanted)["aggregations"]["all"]
            yield from found["buckets"]
            if len(found["buckets"]) < composite["size"]:
                return
            composite["after"] = found["after_key"]

    def write(self, index: str, actions: Iterable[Json]) -> None:
        """Send actions in bulk, and raise if any is refused.

        A bulk request succeeds though its items fail, so each is checked.
        """
        if not (actions := list(actions)):
            return
        with self.named_errors():
            sent = helpers.streaming_bulk(
                self.client, actions, 1000, _BULK_BYTES, False, max_retries=5, index=index
            )
            outcomes = [next(iter(item.values())) for succeeded, item in sent if not succeeded]
            # What is to be changed or deleted may have been deleted by another writer.
            if refused := [each for each in outcomes if each.get("status") != 404]:
                cause = one_line(str(refused[0].get("error")))[:400]
                raise StoreError(f"{self} refused {len(refused)} of {len(actions)}: {cause}")
            self.client.indices.refresh(index=index)

    def change_all(self, index: str, query: Json, script: str | None = None) -> None:
        """Delete the matches, or run a script that keeps them from matching, a part at a time."""
        change = self.client.update_by_query if script else self.client.delete_by_query
        body = {"query": query, **({"script": script} if script else {})}
        with self.named_errors():
            while self.client.count(index=index, body={"query": query})["count"]:
                done = change(
                    index=index, body=body, max_docs=MOST_HITS, conflicts="proceed", refresh=True
                )
                if done["failures"]:
                    raise StoreError(f"{self}: {done['failures'][0]}")
