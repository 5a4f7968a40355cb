"""Usage: search_autohop.py OUT build|search. The given vectors stand in for the embedder."""

import json
import sys
import time
from itertools import count, islice
from pathlib import Path
from unittest.mock import patch

import numpy as np
from timing import Search, queries, timed

from autohop import Index
from autohop.defaults import SearchMode

out, job = Path(sys.argv[1]), sys.argv[2]
began = time.perf_counter()
index = Index(out / "autohop-index")


def searcher(mode: SearchMode) -> Search:
    return lambda text, _: [int(hit.id) for hit in index.search(text, 10, mode=mode)]


if job == "build":
    index.add(out / "corpus.jsonl", embed=False)
    vectors, places = np.load(out / "vectors.npy", mmap_mode="r"), count()
    with patch(
        "autohop.search.index.vectors.embed",
        lambda _, texts, __: vectors[list(islice(places, len(texts)))],
    ):
        index.embed()
    print(json.dumps({"seconds": round(time.perf_counter() - began)}))
else:
    given = {" ".join(text.split()): np.array([v], np.float32) for text, v in queries(out).items()}
    first, second, *_ = given

    def embed(_: str, texts: list[str], __: str) -> object:
        return given.get(" ".join(texts[0].split()), given[first])

    with (
        patch("autohop.search.embedders.embed", embed),
        patch("autohop.search.index.vectors.embed", embed),
    ):
        index.search(first)
        seconds = {"seconds to the first hit": round(time.perf_counter() - began, 2)}
        run = timed(out, searcher("hybrid"), searcher("dense"))
        (note := out / "note.txt").write_text("One more passage.")
        with Index(index.path) as writer:
            writer.add(note)
            began = time.perf_counter()
            index.search(second)
            seconds["seconds after a write"] = round(time.perf_counter() - began, 2)
            writer.remove(note)
    print(json.dumps({"runs": {"default": run}, **seconds}))
