"""Hybrid search over a million synthetic passages, in autohop and in LanceDB.

Usage: python benchmarks/peers/search.py DATA OUT [--build-only]

It runs after embedding.py, with the same OUT.

The words are drawn by their frequency in the real corpora, and the vectors from a Gaussian with
the mean and covariance of real ones. The queries are real questions. Their vectors are handed to
both sides, so that embedding them isn't timed.
"""

import json
import os
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from harness import environment, records, side, write
from numpy.lib.format import open_memmap

PASSAGES, WORDS, QUERIES, TOP, BLOCK = 1_000_000, 100, 200, 10, 20_000
ROUNDS = 3
"""The sides take turns, since a shared machine's speed drifts."""

data, out = map(Path, sys.argv[1:3])
chance, real = np.random.default_rng(0), np.load(out / "autohop.npz")
queries = real["query"][:QUERIES]
asked = json.loads((out / "texts.json").read_bytes())["query"][:QUERIES]
write(out / "queries.jsonl", zip(asked, queries.tolist(), strict=True))

if not (out / "corpus.jsonl").exists():
    texts = (
        row["contents"] for path in sorted(data.glob("*/*corpus.jsonl")) for row in records(path)
    )
    words = np.array([word for text in texts for word in text.split()], object)
    drawn = (words[chance.integers(len(words), size=WORDS)] for _ in range(PASSAGES))
    rows = ((" ".join(each[:2]), " ".join(each[2:])) for each in drawn)
    write(
        out / "partial.jsonl",
        ({"id": str(n), "title": a, "text": b} for n, (a, b) in enumerate(rows)),
    ).rename(out / "corpus.jsonl")
if not (out / "vectors.npy").exists():
    chance = np.random.default_rng(1)
    mean, covariance = real["passage"].mean(0), np.cov(real["passage"].T)
    vectors = open_memmap(out / "partial.npy", "w+", np.float16, (PASSAGES, len(mean)))
    for at in range(0, PASSAGES, BLOCK):
        block = chance.multivariate_normal(mean, covariance, BLOCK, method="eigh")
        vectors[at : at + BLOCK] = block / np.linalg.norm(block, axis=1, keepdims=True)
    vectors.flush()
    (out / "partial.npy").rename(out / "vectors.npy")

blocks = np.split(np.load(out / "vectors.npy", mmap_mode="r"), PASSAGES // BLOCK)
scores = np.hstack([queries @ block.astype(np.float32).T for block in blocks])
exact = [set(np.argpartition(-each, TOP)[:TOP].tolist()) for each in scores]

os.environ["LANCE_LOG"] = "error"  # It would warn at every search.
pythons = {"autohop": None, "lancedb": environment(out / "lancedb", "lancedb")}
for name, python in pythons.items():
    if not (built := out / f"{name}-built").exists():
        print(f"{name}, building: {side(f'search_{name}.py', out, 'build', python=python)}")
        built.touch()
if "--build-only" in sys.argv:
    sys.exit()

times, recalls = defaultdict[str, list[float]](list), {}
for _ in range(ROUNDS):
    for name, python in pythons.items():
        result = side(f"search_{name}.py", out, "search", python=python)
        for setting, run in result.pop("runs").items():
            times[f"{name}, {setting}"] += run["milliseconds"]
            found = [len(true & set(own)) for true, own in zip(exact, run["nearest"], strict=True)]
            recalls[f"{name}, {setting}"] = np.mean(found) / TOP
        print(f"{name}: {result}")
for name, recall in recalls.items():
    median, p95 = np.percentile(times[name], [50, 95])
    print(f"{name}: median {median:.0f} ms, p95 {p95:.0f} ms, vector recall@{TOP} {recall:.3f}")
