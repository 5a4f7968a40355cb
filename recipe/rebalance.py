"""Print a sample of 2Wiki's training questions in which no kind of answer swamps the others.

Usage: python recipe/rebalance.py train.jsonl
"""

import json
import sys
from collections import Counter
from pathlib import Path

QUOTAS = {"yes": 25, "no": 25, "compositional": 220, "bridge_comparison": 110}

seen: Counter[tuple[str, str]] = Counter()
for line in Path(sys.argv[1]).read_text("utf-8").split("\n")[:-1]:
    record = json.loads(line)
    kind, answer = record["metadata"]["type"], record["golden_answers"][0]
    group = answer if answer in ("yes", "no") else kind
    seen[kind, group] += 1
    if seen[kind, group] <= QUOTAS.get(group, 100):
        print(line)
