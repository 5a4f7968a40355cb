"""Give vectors to the passages that have none."""

import threading
from collections.abc import Iterator

from autohop.documents.passage import Passage
from autohop.runtime import progress
from autohop.runtime.parallel import in_order, spread
from autohop.search.embedders import Vectors, check_size, embed
from autohop.search.stores.store import Store, embedded_text

VECTORS_PER_COMMIT = 256


def update_vectors(
    store: Store, embedder: str, ray: str | None, cancel: threading.Event | None
) -> None:
    """Embed the passages that have no vector yet, so that a stopped run goes on where it was."""

    def batches() -> Iterator[dict[int, Passage]]:
        rows = [0]
        while not (cancel and cancel.is_set()) and (
            rows := store.unembedded(after=rows[-1], limit=VECTORS_PER_COMMIT)
        ):
            if passages := store.passages(rows):
                yield passages

    def vectors_of(texts: list[str]) -> Vectors:
        return embed(embedder, texts, "passage")

    work, threads = spread(lambda: vectors_of, 1, ray)

    def embedded(passages: dict[int, Passage]) -> tuple[dict[int, Passage], Vectors]:
        return passages, work(list(map(embedded_text, passages.values())))

    with progress.bar("Embedding", store.count_unembedded(), "passages") as bar:
        done = in_order(embedded, batches(), threads) if ray else map(embedded, batches())
        for passages, vectors in done:
            check_size(embedder, vectors, store.vector_size())
            store.add_vectors(passages, vectors)
            bar.update(len(passages))
