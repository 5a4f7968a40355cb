"""What every side of chat.py does alike. A side's one argument is its job, as JSON."""

import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.request import urlopen

Ask = Callable[[str], dict[str, Any]]
"""Gives the `answer`, and maybe an `error` or whether it is `ticked`."""

WARM_UP = "Who wrote this?"
job = json.loads(sys.argv[1])


def tokens() -> int:
    """All that llama-server has read and written so far, less what its prompt cache spared it."""
    if job["side"] == "autohop":
        return 0
    with urlopen(job["server"].removesuffix("/v1") + "/metrics") as response:
        text = response.read().decode()
    counts = re.findall(r"^llamacpp:(?:prompt_tokens|tokens_predicted)_total (\S+)", text, re.M)
    return round(sum(map(float, counts)))


def answer_all(indexed: Callable[[str, Path], Ask]) -> None:
    """Index each collection, and then save each answer as it comes."""
    asks = {name: indexed(name, Path(docs)) for name, docs in job["collections"].items()}
    for question in job["questions"]:
        before, began = tokens(), time.perf_counter()
        reply = asks[question["collection"]](question["question"])
        cost = {"seconds": time.perf_counter() - began, "tokens": tokens() - before}
        with Path(job["answers"]).open("a", encoding="utf-8") as file:
            file.write(json.dumps(question | reply | cost) + "\n")
