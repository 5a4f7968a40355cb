"""What both sides of the search benchmark do with their queries."""

import json
import time
from collections.abc import Callable
from pathlib import Path

Search = Callable[[str, list[float]], list[int]]


def queries(out: Path) -> dict[str, list[float]]:
    return dict(map(json.loads, (out / "queries.jsonl").read_bytes().splitlines()))


def timed(out: Path, hybrid: Search, dense: Search) -> dict[str, object]:
    """The vector searches come first, and so warm the index up."""
    nearest = [dense(*query) for query in queries(out).items()]
    milliseconds = []
    for query in queries(out).items():
        began = time.perf_counter()
        hybrid(*query)
        milliseconds.append(1000 * (time.perf_counter() - began))
    return {"nearest": nearest, "milliseconds": milliseconds}
