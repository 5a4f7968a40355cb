"""Usage: embed.py LIBRARY MODEL TEXTS OUT. Loading the model isn't timed."""

import json
import sys
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

library, name, texts, out = sys.argv[1:]
if library == "autohop":
    from autohop.search import embedders
else:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(name, device="cpu")


def embed(role: Any) -> Any:
    batch = json.loads(Path(texts).read_bytes())[role]
    if library != "autohop":
        return model.encode(batch, prompt=f"{role}: ", normalize_embeddings=True)
    commits = (batch[at : at + 256] for at in range(0, len(batch), 256))  # As `index` does it
    return np.concatenate([embedders.embed(name, commit, role) for commit in commits])


queries = embed("query")
began = time.perf_counter()
passages = embed("passage")
seconds = time.perf_counter() - began
np.savez(out, query=queries, passage=passages)
print(json.dumps({"version": version(library), "seconds": round(seconds, 1)}))
