"""The seconds a question of this checkout's two models and of another checkout, asked in turn.

Each has a process of its own, with its model loaded. SRC is the other checkout's src folder.
Usage: python benchmarks/speed/release.py DATA SRC N
"""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from itertools import product
from pathlib import Path

from autohop import Answer, Passage, load_model
from autohop.models.meter import Meter
from autohop.models.model import Model
from autohop.reasoning.dialects.built_in.reader import read_once
from autohop.research.datasets.collection import Collection
from autohop.research.datasets.evidence import overlap
from autohop.research.datasets.judging import is_right
from autohop.research.datasets.layouts import Question
from autohop.research.datasets.questions import read_questions
from autohop.runtime.cache import cache_entry
from autohop.search.retriever import retrieve

_SIDE = """
import json, sys, time, pathlib, autohop
indexes, options = {}, {"model": sys.argv[2]} if sys.argv[2] else {}
for folder, question in map(json.loads, sys.stdin):
    if folder not in indexes:
        indexes[folder] = autohop.Index(pathlib.Path(sys.argv[1], pathlib.Path(folder).parent.name))
        indexes[folder].add(folder)
        autohop.ask("What is this?", indexes[folder], **options)
    began = time.perf_counter()
    answer = autohop.ask(question, indexes[folder], **options)
    print(json.dumps([time.perf_counter() - began, answer.to_dict()]), flush=True)
"""


def reading_gold(question: Question, collection: Collection, model: Model) -> float:
    """The seconds that one reading call takes, given just the passages with the evidence."""
    search = collection.retriever_for(question)

    def holding(quote: str) -> Passage:
        return max(retrieve(search, quote, 3), key=lambda hit: overlap(quote, hit.text))

    gold = [*{each.key: each for each in map(holding, question.evidence)}.values()]
    began = time.perf_counter()
    read_once(question.text, gold, Meter(model), hopeless=0)
    return time.perf_counter() - began


def main(data: Path, other: Path, count: int) -> None:
    known = read_questions(data / "everyday/test")
    asked, collection = random.Random(0).sample(known, count), Collection(known)
    here = Path(__file__).parents[2] / "src"
    kinds = {"this": (here, "built-in"), "small": (here, "built-in:small"), "other": (other, "")}
    seconds: dict[str, list[float]] = {name: [] for name in kinds}
    tally: Counter[str] = Counter()
    with ExitStack() as stack:
        sides = {
            name: stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-u", "-c", _SIDE, cache_entry("release", str(source)), model],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                    env=os.environ | {"PYTHONPATH": str(source)},
                )
            )
            for name, (source, model) in kinds.items()
        }
        for question, (name, side) in product(asked, sides.items()):
            assert side.stdin and side.stdout
            print(json.dumps([str(question.corpus), question.text]), file=side.stdin, flush=True)
            took, record = json.loads(side.stdout.readline())
            seconds[name].append(took)
            answer = Answer.from_dict(record)
            right = is_right(answer, collection.key(question))
            tally[f"{name}: right"] += right
            tally[f"{name}: grounded"] += answer.grounded
            tally[f"{name}: grounded and right"] += answer.grounded and right
    print(
        f"{sum(not each.key.is_unanswerable for each in asked)} of {count} have an answer.",
        dict(tally),
    )
    default = load_model()
    seconds["one reading"] = [reading_gold(x, collection, default) for x in asked if x.evidence]
    for name, own in seconds.items():
        print(f"{name}: median {statistics.median(own):.2f} s, mean {statistics.mean(own):.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
