"""What an index holds, and what it lacks."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from autohop.search.index.sources import Sources
from autohop.search.stores.store import Store


@dataclass(frozen=True)
class SourceStatus:
    path: str
    present: bool
    files: int
    passages: int
    include: list[str]
    exclude: list[str]
    metadata: dict[str, Any]
    left_out: dict[str, list[str]]
    """Paths that weren't tried, by the reason."""


@dataclass(frozen=True)
class Status:
    """A summary of an index.

    `skipped` files gave no text and `incomplete` ones gave some. Each has its cause.
    """

    embedder: str | None
    passages: int
    unembedded: int
    sources: list[SourceStatus]
    skipped: dict[str, str]
    incomplete: dict[str, str]


def status_of(store: Store) -> Status:
    with store.reading():
        sources, embedder = Sources(store.sources()), store.embedder()
        files: Counter[object] = Counter()
        passages: Counter[object] = Counter()
        for path, count, _ in store.documents(()):
            if count and (owners := sources.holding(path)):
                files[owners[0].path] += 1
                passages[owners[0].path] += count
        described = [
            SourceStatus(
                str(each.path),
                each.path.exists(),
                files[each.path],
                passages[each.path],
                each.include or [],
                each.exclude or [],
                sources.metadata(str(each.path)),
                store.left_out(each.path),
            )
            for each in sources
        ]
        waiting = 0 if embedder == "none" else store.count_unembedded()
        problems = store.problems(skipped=True), store.problems(skipped=False)
        return Status(embedder, store.count_passages(), waiting, described, *problems)
