"""What every interface asks of a server: answers and searches, each kind in a queue of its own."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from autohop.defaults import SearchMode
from autohop.documents.passage import Passage
from autohop.pipeline import Pipeline
from autohop.reasoning.events import Event
from autohop.reasoning.trace import Answer
from autohop.runtime import waiting
from autohop.runtime.background import Listener, relayed
from autohop.runtime.waiting import Watch
from autohop.search.retriever import check_question
from autohop.server.access import Key
from autohop.server.pool import BoundedPool
from autohop.server.schemas import PER_REQUEST, AskRequest, Narrowing, Query
from autohop.server.served_documents import Documents

T = TypeVar("T")


@dataclass(frozen=True)
class Started:
    """The event that a question has left the queue. `search` is the mode that it got."""

    search: SearchMode


@dataclass(frozen=True)
class Retrying:
    """The event that a model's server has failed, and is tried again in so many `seconds`."""

    cause: str
    seconds: float


Happening = Started | Retrying | Event
Events = AsyncGenerator[Happening, None]


class Service:
    def __init__(self, documents: Documents, pipeline: Pipeline, workers: int, queue: int) -> None:
        self.documents, self.pipeline = documents, pipeline
        self.questions = BoundedPool("questions", workers, queue)
        self._lookups = BoundedPool("searches", 4, 256)
        self.changes = BoundedPool("uploads", 1, 16)
        self.removals = BoundedPool("removals", 1, 64)
        self.pictures = BoundedPool("pages", 2, 32)

    def ask(self, key: Key, asked: AskRequest, unread: tuple[str, ...] = ()) -> Events:
        """The events of a question. Whatever is wrong with it is raised before the first."""

        def produce(listener: Listener[Happening]) -> Iterator[Happening]:
            chosen: Any = asked.model_dump(include={*PER_REQUEST}, exclude_none=True)
            deadlines = filter(None, (chosen.get("deadline"), self.pipeline.config["deadline"]))
            chosen["deadline"] = min(deadlines, default=None)
            pipeline = replace(self.pipeline, config=self.pipeline.config | chosen)
            history = [(each.question, each.answer) for each in asked.history]
            view, gaps = Watch(chosen["deadline"], listener).call(
                lambda: (
                    self.documents.view(key, asked, asked.search),
                    self.documents.gaps(key, asked),
                )
            )
            events = pipeline.stream(
                check_question(asked.question),
                view,
                history,
                listener,
                lambda cause, seconds: listener.send(Retrying(cause, seconds)),
            )
            yield Started(view.mode)
            for event in events:
                if isinstance(event, Answer):
                    every = (*event.incomplete, *gaps, *view.gaps(), *unread)
                    event = replace(event, incomplete=tuple(dict.fromkeys(every)))
                yield event

        return relayed(produce, self.questions)

    async def search(self, key: Key, query: Query) -> list[Passage]:
        [hits] = await self.search_many(key, [query.query], query.top_k, query)
        return hits

    async def search_many(
        self, key: Key, queries: Sequence[str], k: int, narrowing: Narrowing
    ) -> list[list[Passage]]:
        def search() -> list[list[Passage]]:
            view = self.documents.view(key, narrowing, narrowing.search)
            found = []
            for query in queries:
                waiting.current().time_left()
                found.append(view(query, k) if query else [])
            return found

        return await self.look_through_all(search, len(queries))

    async def look_through_all(self, work: Callable[[], T], searches: int = 1) -> T:
        """Look up once all files are in, for a reply with no place to say that some aren't."""
        number = await self.look_up(self.documents.keeper.look)
        while not self.documents.keeper.has_finished(number):
            await asyncio.sleep(waiting.GLANCE)
        return await self.look_up(work, searches)

    async def look_up(self, work: Callable[[], T], searches: int = 1) -> T:
        """Do some work in the searches' queue. Each has as long as a question, and a client
        that leaves frees the worker."""
        deadline = self.pipeline.config["deadline"]

        def produce(listener: Listener[T]) -> list[T]:
            return [Watch(deadline and deadline * max(searches, 1), listener).call(work)]

        [result] = [each async for each in relayed(produce, self._lookups)]
        return result

    def close(self) -> None:
        for pool in (self.questions, self._lookups, self.changes, self.removals, self.pictures):
            pool.shutdown(cancel_futures=True)
