"""Write the general dialogues that `train --from` mixes in. All their documents are our own.

Usage: python recipe/general.py DATA WORK, once dialogues.sh has filled WORK.
"""

import gzip
import json
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from autohop.research.training.general import FILE

EVERYDAY, OFFICE, PEOPLE = 45, 40, 60
"""Dialogues from each fictional collection, and from an invented office and invented families."""
TABLES, ALIKE, FOLLOW_UPS = 120, 50, 80


def made(count: int, questions: Path, *flags: object) -> Iterator[str]:
    command = ["synthesize", questions, "--out", work / "some.jsonl", "--withhold", 0, *flags]
    subprocess.run([sys.executable, "-m", "autohop", *map(str, command)], check=True)
    return some(count, work / "some.jsonl")


def some(count: int, dialogues: Path, having: str = "") -> Iterator[str]:
    lines = [each for each in dialogues.read_text("utf-8").split("\n")[:-1] if having in each]
    for line in random.Random(0).sample(lines, count):
        for home in (data / "everyday" / "train", data / "alike" / "train", work):
            line = line.replace(f"{home}/", "")
        yield line + "\n"


data, work = (Path(each).resolve() for each in sys.argv[1:])
work.mkdir(exist_ok=True)
subprocess.run([sys.executable, Path(__file__).with_name("invent.py"), work], check=True)
keywords = ("--search", "keyword", "--top-k", 4)
lines = [
    *made(OFFICE, work / "office0.jsonl", "--corpus", work / "office0-corpus.jsonl", *keywords),
    *made(PEOPLE, work / "people.jsonl"),
    *some(TABLES, work / "train" / "spreadsheets.jsonl"),
    *some(ALIKE, work / "train" / "alike.jsonl"),
    *some(FOLLOW_UPS, work / "train" / "conversation.jsonl", '"only": ["rewrite"]'),
]
for source in sorted(data.glob("everyday/train/*/source.json")):
    if not json.loads(source.read_bytes())["repo"]:
        lines += made(EVERYDAY, source.parent, *keywords)
FILE.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
