"""Print 2Wiki's training questions, less the yeses and noes that would swamp the others.

Usage: python recipe/rebalance.py train.jsonl
"""

import json
import sys
from collections import Counter
from pathlib import Path

MOST = 50
"""Of each verdict, for each type of question."""

seen: Counter[tuple[str, str]] = Counter()
for line in Path(sys.argv[1]).read_text("utf-8").split("\n")[:-1]:
    record = json.loads(line)
    kind, answer = record["metadata"]["type"], record["golden_answers"][0]
    seen[kind, answer] += 1
    if answer not in ("yes", "no") or seen[kind, answer] <= MOST:
        print(line)
