"""Usage: search_lancedb.py OUT build|search"""

import json
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import lancedb
import numpy as np
import pyarrow as pa
from lancedb.index import FTS, IvfRq
from timing import timed

BLOCK = 20_000
SETTINGS = [(400, 5), (600, 5)]
"""Partitions to probe, and how many times the hits to score again in full."""

out, job = Path(sys.argv[1]), sys.argv[2]
db, began = lancedb.connect(out / "lancedb-index"), time.perf_counter()


def batches() -> Iterator[Any]:
    vectors = np.load(out / "vectors.npy", mmap_mode="r")
    with (out / "corpus.jsonl").open("rb") as lines:
        for at in range(0, len(vectors), BLOCK):
            rows = list(map(json.loads, islice(lines, BLOCK)))
            numbers = vectors[at : at + BLOCK].astype(np.float32).ravel()
            yield pa.table(
                {
                    "id": [int(row["id"]) for row in rows],
                    "text": [f"{row['title']}\n{row['text']}" for row in rows],
                    "vector": pa.FixedSizeListArray.from_arrays(numbers, vectors.shape[1]),
                }
            )


def run(table: Any, probes: int, refine: int) -> dict[str, object]:
    def ids(query: Any) -> list[int]:
        tuned = query.distance_type("cosine").nprobes(probes).refine_factor(refine)
        return [row["id"] for row in tuned.select(["id", "text"]).limit(10).to_list()]

    return timed(
        out,
        lambda text, vector: ids(table.search(query_type="hybrid").vector(vector).text(text)),
        lambda _, vector: ids(table.search(vector)),
    )


if job == "build":
    table = db.create_table("passages", next(rest := batches()), mode="overwrite")
    table.add(rest)
    table.create_index("text", config=FTS())
    table.create_index("vector", config=IvfRq(distance_type="cosine", num_partitions=1000))
    print(json.dumps({"seconds": round(time.perf_counter() - began)}))
else:
    table = db.open_table("passages")
    runs = {f"nprobes {n}, refine_factor {r}": run(table, n, r) for n, r in SETTINGS}
    print(json.dumps({"runs": runs, "version": lancedb.__version__}))
