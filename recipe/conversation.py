"""Print dialogues on follow-ups, and on requests that are about the documents themselves.

Each request borrows the best hit of another dialogue, since the planner sees one.

Usage: python recipe/conversation.py FOLLOW_UPS DIALOGUES
"""

import json
import random
import sys
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from autohop import Passage
from autohop.reasoning.trace import Step, Trace
from autohop.research.datasets.dialogues import Dialogue, read_dialogues

WORDING = tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))["requests"]
REPEATS = {"list": 20, "list_some": 30, "outline": 40, "nothing": 12, "question": 16}
chance = random.Random(0)


def follow_ups(path: Path) -> Iterator[Dialogue]:
    for row in map(json.loads, path.read_bytes().splitlines()):
        history = tuple((asked, said or "Not found") for asked, said in row["history"])
        trace = Trace(row["standalone"], (Step("answer", ""),))
        yield Dialogue(
            row["id"], trace, None, history=history, follow_up=row["question"], only=("rewrite",)
        )


def requests(hits: Sequence[Passage]) -> Iterator[Dialogue]:
    for kind, repeats in REPEATS.items():
        for wording in WORDING[kind] * repeats:
            hit, files = chance.choice(hits), chance.choice(WORDING["files"])
            file = PurePath(hit.source)
            name = chance.choice(
                [file.name, file.stem.replace("-", " "), *[hit.title.lower()[:40]] * 2]
            )
            asked = wording.format(name=name, files=files)
            asked = asked.lower().rstrip("?.") if chance.random() < 0.35 else asked
            looks = {"list_some": f"list {files}", "outline": f"outline {name}", "question": ""}
            steps = Step("search", "", asked, (hit,)), Step("answer", "")
            yield Dialogue(
                kind, Trace(asked, steps), None, look=looks.get(kind, kind), only=("plan",)
            )


best = [each.own_hits[0] for each in read_dialogues(Path(sys.argv[2])) if each.own_hits]
for each in (*follow_ups(Path(sys.argv[1])), *requests(best)):
    print(json.dumps(each.to_dict()))
