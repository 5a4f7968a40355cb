"""Draw the dialogues for a round of training, with more of the kinds that the model gets wrong.

Usage: python recipe/mix.py FOLDER SEED > round.jsonl
The round has about 2.6 million tokens.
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
    "conversation": 1100,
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


def records(name: str) -> list[str]:
    with (Path(sys.argv[1]) / f"{name}.jsonl").open(encoding="utf-8", newline="\n") as lines:
        return list(lines)


def hardness(dialogue: dict[str, Any]) -> float:
    """The words of its query. Declining to query is as hard as a middling one."""
    sql = dialogue["queries"][0]["sql"]
    return len(sql.split()) if sql else 13


chance = random.Random(int(sys.argv[2]))
for name, count in DRAWN.items():
    sys.stdout.writelines(chance.sample(records(name), count))
sheets = [json.loads(line) for line in records("spreadsheets")]
sheets = sorted(sheets, key=lambda each: chance.random() / hardness(each) ** 2)[:SHEETS]
for number, dialogue in enumerate(chance.sample(sheets, len(sheets))):
    print(json.dumps(dialogue if number < SHEETS_READ else dialogue | {"only": ["query"]}))
