"""Print a corpus with the titles of a third of its passages hidden, as many files have none.

Usage: python recipe/untitle.py corpus.jsonl
"""

import json
import random
import sys
from pathlib import Path

chance = random.Random(0)
for line in Path(sys.argv[1]).read_bytes().splitlines():
    row = json.loads(line)
    title, _, text = row["contents"].partition("\n")
    shown = title if chance.random() > 1 / 3 else ""
    print(json.dumps({"id": row["id"], "title": shown, "text": text}))
