"""Somebody else's search: a server that speaks Search-R1's `POST /retrieve`."""

from dataclasses import replace

import httpx

from autohop.documents.corpus import as_passage
from autohop.documents.passage import Passage
from autohop.errors import AutohopError, UsageError
from autohop.models.remote.endpoint import Endpoint


class RemoteRetriever:
    def __init__(self, url: str) -> None:
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL as error:
            raise UsageError(f"{url!r} is not a server's address: {error}") from error
        address = address.copy_with(path=address.path.rstrip("/") or "/retrieve")
        self._endpoint = Endpoint(address, "a user and password in the URL", "", {})

    def __str__(self) -> str:
        return str(self._endpoint)

    def __call__(self, query: str, k: int) -> list[Passage]:
        # Without scores the reply has another shape, and some versions fail.
        request = {"queries": [query], "topk": k, "return_scores": True}
        with self._endpoint.post("", request) as response:
            response.read()
        try:
            [hits] = response.json()["result"]
            return [self._passage(hit) for hit in hits]
        except (LookupError, TypeError, ValueError) as error:
            raise AutohopError(f"{self} didn't answer as Search-R1's /retrieve does") from error

    def _passage(self, hit: dict[str, object]) -> Passage:
        if not isinstance(document := hit["document"], dict):
            raise TypeError("the document is not an object")
        passage = as_passage({"id": "", **document})
        return replace(passage, source=str(self), score=float(str(hit.get("score") or 0)))
