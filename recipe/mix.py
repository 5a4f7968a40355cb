"""Draw the dialogues for a round of training, with more of the kinds that the model gets wrong.

Usage: python recipe/mix.py FOLDER SEED [WHOLE PLANS] > round.jsonl
WHOLE is the share to draw of the whole dialogues below, about 2.7 million tokens, and PLANS that
of the dialogues that teach plans alone, about 0.7 million. Both are 1 by default.
"""

import json
import random
import sys
from pathlib import Path
from typing import Any

DRAWN = {
    "everyday": 720,
    "real-files": 380,
    "figures": 380,
    "tatqa": 240,
    "alike": 210,
    "look-alikes": 260,
    "claims": 560,
    "conversation": 3000,
    "2wiki": 45,
    "hotpotqa": 70,
    "more-hotpotqa": 30,
    "musique": 25,
    "more-musique": 35,
    "squad": 50,
    "nq": 30,
}
SHEETS, SHEETS_READ = 3500, 350
"""Most dialogues on a spreadsheet teach its query alone, since rows are dear to read."""
CHAINS = {
    "2wiki": 800,
    "hotpotqa": 450,
    "more-hotpotqa": 150,
    "musique": 200,
    "more-musique": 250,
    "everyday": 600,
    "real-files": 150,
}
"""Dialogues of several hops that teach their plans alone, which are short."""
SINGLE = {"everyday": 900, "real-files": 250, "alike": 150, "spreadsheets": 250, "tatqa": 150}
"""Those of one hop, so that the model doesn't come to split every question."""


def records(name: str) -> list[str]:
    with (Path(sys.argv[1]) / f"{name}.jsonl").open(encoding="utf-8", newline="\n") as lines:
        return list(lines)


def hardness(dialogue: dict[str, Any]) -> float:
    """The words of its query. Declining to query is as hard as a middling one."""
    sql = dialogue["queries"][0]["sql"]
    return len(sql.split()) if sql else 13


def plans(name: str, count: int, are_chains: bool) -> list[dict[str, Any]]:
    dialogues = (each for each in map(json.loads, records(name)) if not each["only"])
    fitting = [
        x for x in dialogues if (sum(bool(s["query"]) for s in x["steps"]) > 1) == are_chains
    ]
    return [each | {"only": ["plan"]} for each in chance.sample(fitting, min(count, len(fitting)))]


chance = random.Random(int(sys.argv[2]))
share, plan_share = map(float, sys.argv[3:] or (1, 1))
for name, count in DRAWN.items():
    sys.stdout.writelines(chance.sample(records(name), round(count * share)))
sheets = [json.loads(line) for line in records("spreadsheets")]
sheets = sorted(sheets, key=lambda each: chance.random() / hardness(each) ** 2)[:SHEETS]
for number, dialogue in enumerate(chance.sample(sheets, round(SHEETS * share))):
    print(json.dumps(dialogue if number < SHEETS_READ * share else dialogue | {"only": ["query"]}))
for counts in CHAINS, SINGLE:
    for name, count in counts.items():
        for dialogue in plans(name, round(count * plan_share), counts is CHAINS):
            print(json.dumps(dialogue))
