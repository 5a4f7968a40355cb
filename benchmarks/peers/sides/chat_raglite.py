"""Usage: chat_raglite.py QUESTIONS CORPUS SERVER EMBEDDINGS POSTGRES

The programmable pipeline of RAGLite's README: five chunks from its default search, and one call.
"""

import json
import os
import re
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

questions, corpus, server, embeddings, postgres = sys.argv[1:]
os.environ.update(
    OPENAI_API_BASE=server,
    OPENAI_API_KEY="none",
    HOSTED_VLLM_API_BASE=embeddings,
    LITELLM_LOCAL_MODEL_COST_MAP="True",
)

import litellm  # noqa: E402 - It reads those settings as it loads.
import raglite  # noqa: E402

SHORT = "Answer in as few words as possible: a name, a date, a number, yes or no."
spent: list[int] = []


class FullStops:
    """Stands in for the sentence model, which matters little when a document is one paragraph."""

    def predict_proba(self, text: str) -> Any:
        probabilities = np.zeros(len(text))
        probabilities[[stop.start() for stop in re.finditer(r"[.!?](?=\s)", text)]] = 1
        return probabilities


def counted(**request: Any) -> Iterator[Any]:
    """A greedy completion, like autohop's, with the server's own count of its tokens."""
    asked = {"temperature": 0, "stream_options": {"include_usage": True}}
    *chunks, last = litellm.completion(**request, **asked)
    spent.append(last.usage.total_tokens)
    yield from chunks


def lines(path: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


raglite._split_sentences._load_sat = lambda: (FullStops(), {})
raglite._rag.completion = counted
raglite._rag.get_context_size = lambda _: 4096  # LiteLLM doesn't know a local model's.
litellm.suppress_debug_info = True
embedder = {"litellm_provider": "hosted_vllm", "output_vector_size": 384}
litellm.register_model({"hosted_vllm/passage": embedder, "hosted_vllm/query": embedder})
config = raglite.RAGLiteConfig(
    postgres, "openai/served", embedder="hosted_vllm/query", reranker=None
)
documents = [raglite.Document.from_text(f"# {each['contents']}") for each in lines(corpus)]
raglite.insert_documents(documents, config=replace(config, embedder="hosted_vllm/passage"))
raglite.retrieve_context("Who directed the film?", config=config)

answers = []
for each in lines(questions):
    began = time.perf_counter()
    context = raglite.retrieve_context(each["question"], num_chunks=5, config=config)
    prompt = raglite.add_context(f"{each['question']}\n{SHORT}", context, config)
    answer = "".join(raglite.rag([prompt], config=config))
    answers.append({"answer": answer, "seconds": time.perf_counter() - began, "tokens": spent[-1]})
print(json.dumps({"answers": answers}))
