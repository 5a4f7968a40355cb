"""What every interface asks of a server: answers and searches, each kind in a queue of its own."""

import threading
from collections.abc import AsyncGenerator, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from autohop.api import Options, stream
from autohop.background import relayed
from autohop.defaults import SearchMode
from autohop.documents.passage import Passage
from autohop.models.model import Model
from autohop.reasoning.events import Event
from autohop.search.retriever import MAX_QUERY_CHARS
from autohop.server.lane import Lane
from autohop.server.shelf import Shelf

Text = Annotated[str, Field(min_length=1, max_length=MAX_QUERY_CHARS)]
Globs = Annotated[
    Annotated[list[Text], Field(max_length=100)] | None,
    Field(description="Only files that match a glob, such as *.pdf. An empty list matches none."),
]
Metadata = Annotated[dict[str, Any] | None, Field(description="Only passages with this metadata.")]


class Filters(BaseModel):
    """Every request that searches has these, since access rights may hang on them."""

    source: Globs = None
    where: Metadata = None


class Narrowing(Filters):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    search: SearchMode | None = Field(None, description="The default is the server's.")


class Query(Narrowing):
    query: Text = Field(examples=["lift maintenance"])
    top_k: int = Field(5, ge=1, le=1000)


class Exchange(BaseModel):
    question: str
    answer: str


class Question(Narrowing):
    """What is left out is as the server was started."""

    question: Text = Field(examples=["Who insures the firm that maintains our lifts?"])
    history: list[Exchange] = Field([], description="What a follow-up follows, oldest first.")
    stream: bool = Field(False, description="Send each step as a server-sent event.")
    top_k: int | None = Field(None, ge=1, le=100)
    max_searches: int | None = Field(None, ge=1, le=50)
    recall: bool | None = None
    deadline: float | None = Field(None, gt=0, le=86400, description="In seconds.")


@dataclass(frozen=True)
class Started:
    """A question has left the queue. `search` is the mode that it got."""

    search: SearchMode


Events = AsyncGenerator[Started | Event, None]


class Service:
    def __init__(
        self, shelf: Shelf, model: Model, options: Options, workers: int, queue: int
    ) -> None:
        self.shelf, self._options = shelf, options.copy()
        self._options["model"] = model
        stream("Wrong options fail here.", lambda query: [], **self._options)
        dialect = options.get("dialect") or model.dialect
        self.takes_follow_ups = dialect == "chat" or bool(options.get("writer"))
        self.questions = Lane("questions", workers, queue)
        self.lookups = Lane("searches", 4, 256)
        self.changes = Lane("uploads and removals", 1, 16)

    def ask(self, asked: Question) -> Events:
        """Whatever is wrong with the question is raised before the first event."""

        def produce(left: threading.Event) -> Iterator[Started | Event]:
            view = self.shelf.view(asked.search, asked.source, asked.where)
            chosen = asked.model_dump(
                include={"top_k", "max_searches", "recall"}, exclude_none=True
            )
            deadlines = filter(None, (asked.deadline, self._options.get("deadline")))
            chosen |= {"cancel": left, "deadline": min(deadlines, default=None)}
            chosen["history"] = [(each.question, each.answer) for each in asked.history]
            events = stream(asked.question, view, **{**self._options, **chosen})
            yield Started(view.mode)
            yield from events

        return relayed(produce, self.questions)

    async def search(self, query: Query) -> list[Passage]:
        [hits] = await self.search_many([query.query], query.top_k, query)
        return hits

    async def search_many(
        self, queries: Sequence[str], k: int, narrowing: Narrowing
    ) -> list[list[Passage]]:
        def produce(_: threading.Event) -> Iterator[list[Passage]]:
            view = self.shelf.view(narrowing.search, narrowing.source, narrowing.where)
            return (view(query, k) if query else [] for query in queries)

        return [hits async for hits in relayed(produce, self.lookups)]

    def close(self) -> None:
        for lane in (self.questions, self.lookups, self.changes):
            lane.shutdown()
