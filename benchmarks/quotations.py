"""Check an evaluation's quotations against the corpus file, without any of autohop's code.

Usage: python benchmarks/quotations.py RESULTS.jsonl CORPUS.jsonl
"""

import json
import sys
from pathlib import Path
from typing import Any


def read(path: str) -> list[Any]:
    with Path(path).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


results = read(sys.argv[1])
corpus = {str(row["id"]): row["contents"] for row in read(sys.argv[2])}
citations = [citation for result in results for citation in result["citations"]]
verbatim = sum(c["quote"] in corpus[c["passage_id"]] for c in citations)
print(f"{verbatim} of {len(citations)} quotations are verbatim")
sys.exit(verbatim != len(citations))
