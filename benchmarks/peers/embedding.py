"""Embed 2,000 passages with autohop and with sentence-transformers, on the same model.

Usage: python benchmarks/peers/embedding.py DATA OUT
"""

import json
import sys
from pathlib import Path

import numpy as np
from harness import TORCH, environment, records, side

from autohop.defaults import EMBEDDER

PASSAGES, TOP = 2000, 5

data, out = map(Path, sys.argv[1:])
out.mkdir(parents=True, exist_ok=True)
corpus = records(data / "2wiki" / "corpus.jsonl")[:PASSAGES]
places = {passage["id"]: place for place, passage in enumerate(corpus)}
questions = [
    question
    for question in records(data / "2wiki" / "dev.jsonl") + records(data / "2wiki" / "test.jsonl")
    if places.keys() >= set(question["metadata"]["supporting_ids"])
]
texts = {"passage": [p["contents"] for p in corpus], "query": [q["question"] for q in questions]}
(out / "texts.json").write_text(json.dumps(texts), "utf-8")

peer = environment(out / "sentence-transformers", TORCH, "sentence-transformers")
for name, python in {"autohop": None, "sentence-transformers": peer}.items():
    saved = out / f"{name}.npz"
    result = side("embed.py", name, EMBEDDER, out / "texts.json", saved, python=python)
    vectors = np.load(saved)
    nearest = np.argsort(-vectors["query"] @ vectors["passage"].T)[:, :TOP]
    recall = np.mean(
        [
            np.mean([places[id] in hits for id in question["metadata"]["supporting_ids"]])
            for question, hits in zip(questions, nearest, strict=True)
        ]
    )
    print(f"{name}: {result}, recall@{TOP} {100 * recall:.2f} on {len(questions)} questions")
