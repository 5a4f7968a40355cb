"""Time the built-in model beside the same weights in transformers, and beside `single`.

Usage: python benchmarks/peers/answers.py DATA OUT

Questions are asked one at a time, with keyword search, so that nearly all the time is the model's.
"""

import json
import subprocess
import sys
from pathlib import Path

from harness import TORCH, environment, side

QUESTIONS = 40

data, out = map(Path, sys.argv[1:])
questions, corpus = data / "2wiki" / "test.jsonl", data / "2wiki" / "corpus.jsonl"
peer = environment(out / "transformers", TORCH, f"{Path(__file__).parents[2]}[train]")
for engine, python in {"autohop": None, "transformers": peer}.items():
    print(f"{engine}: {side('answer.py', engine, questions, corpus, QUESTIONS, python=python)}")

command = ["eval", questions, "--corpus", corpus, "--search", "keyword", "--limit", QUESTIONS]
command += ["--method", "single", "--workers", 1, "--json"]
scores = subprocess.check_output([sys.executable, "-m", "autohop", *map(str, command)])
single = json.loads(scores)["methods"]["single"]
print(f"single: {single['seconds']:.2f} s a question, F1 {single['f1']}")
