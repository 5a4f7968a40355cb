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
index, began = Index(out / "autohop-index"), time.perf_counter()


def searcher(mode: SearchMode) -> Search:
    return lambda text, _: [int(hit.id) for hit in index.search(text, 10, mode=mode)]


if job == "build":
    index.add(out / "corpus.jsonl", embed=False)
    vectors, places = np.load(out / "vectors.npy", mmap_mode="r"), count()
    with patch(
        "autohop.search.index.update.embed",
        lambda _, texts, __: vectors[list(islice(places, len(texts)))],
    ):
        index.embed()
    print(json.dumps({"seconds": round(time.perf_counter() - began)}))
else:
    given = {" ".join(text.split()): np.array([v], np.float32) for text, v in queries(out).items()}
    with patch(
        "autohop.search.embedders.embed", lambda _, texts, __: given[" ".join(texts[0].split())]
    ):
        index.search(next(iter(given)))
        first = round(time.perf_counter() - began, 1)
        run = timed(out, searcher("hybrid"), searcher("dense"))
    print(json.dumps({"runs": {"default": run}, "seconds to the first hit": first}))
