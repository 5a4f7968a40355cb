"""Search-R1's `POST /retrieve`, so that an index can serve other people's experiments."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import Field

from autohop.documents.passage import Passage
from autohop.errors import UsageError
from autohop.search.retriever import MAX_QUERY_CHARS
from autohop.server.access import Filters
from autohop.server.parameters import Caller
from autohop.server.replies import unless_left
from autohop.server.schemas import Narrowing
from autohop.server.service import Service
from autohop.text import clean, one_line

_MOST_HITS = 100_000


class Batch(Filters):
    queries: list[str] = Field(max_length=10_000, examples=[["lift maintenance"]])
    topk: int | None = Field(None, ge=1, le=1000, description="The default is 3.")
    return_scores: bool = False


def search_r1(service: Service) -> APIRouter:
    router = APIRouter(tags=["Search-R1"])

    @router.post("/retrieve")
    async def retrieve(
        key: Caller, batch: Batch, request: Request
    ) -> dict[str, list[list[dict[str, Any]]]]:
        """Search for each query. One that is empty or endless doesn't fail its batch."""
        queries, k = [one_line(clean(q))[:MAX_QUERY_CHARS] for q in batch.queries], batch.topk or 3
        if len(queries) * k > _MOST_HITS:
            raise UsageError(f"the batch asks for more than the limit of {_MOST_HITS} hits")
        narrowing = Narrowing(source=batch.source, where=batch.where, within=batch.within)
        found = await unless_left(request, service.search_many(key, queries, k, narrowing))
        return {"result": [[_hit(each, batch.return_scores) for each in hits] for hits in found]}

    return router


def _hit(passage: Passage, scored: bool) -> dict[str, Any]:
    """A passage as its clients take it, with the title on the first line of `contents`."""
    title = one_line(passage.caption)
    document = {"id": passage.id, "contents": f'"{title}"\n{passage.text}'}
    return {"document": document, "score": passage.score} if scored else document
