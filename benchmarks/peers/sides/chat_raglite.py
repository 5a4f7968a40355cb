"""The programmable pipeline of RAGLite's README: five chunks from a search, and one call.

The search is its default one, or the hybrid search with a reranker that the README recommends.
"""

import json
import os
import re
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.request import urlopen

import numpy as np
from chat_side import WARM_UP, Ask, answer_all, job

os.environ.update(
    OPENAI_API_BASE=job["server"],
    OPENAI_API_KEY="none",
    HOSTED_VLLM_API_BASE=job["encoders"],
    LITELLM_LOCAL_MODEL_COST_MAP="True",
)

import litellm  # It reads those settings as it loads.
import raglite

CONTEXT = 8192
"""That of RAGLite's default model. LiteLLM doesn't know a local model's."""
SENTENCE_END = re.compile(r"[^\d\s][.!?]\s+|\n\s*\n|\n(?= *(?:[-*|]|\d+\.) )")


class FullStops:
    """Stands in for the sentence model. Paragraphs, list items and table rows end one too."""

    def predict_proba(self, text: str) -> Any:
        probabilities = np.zeros(len(text))
        probabilities[[stop.end() - 1 for stop in SENTENCE_END.finditer(text)]] = 1
        return probabilities


class Reranker:
    def rank(self, query: str, docs: list[str]) -> SimpleNamespace:
        asked = json.dumps({"query": query, "input": docs}).encode()
        with urlopen(f"{job['encoders']}/rerank", asked) as response:
            order = np.argsort(json.load(response)["scores"])[::-1]
        return SimpleNamespace(results=[SimpleNamespace(doc_id=n) for n in order])


def indexed(name: str, docs: Path) -> Ask:
    config = raglite.RAGLiteConfig(
        f"{job['postgres']}/{name}", "openai/served", embedder="hosted_vllm/query", reranker=None
    )
    if job["side"] == "raglite-reranked":
        search = raglite.search_and_rerank_chunks
        config = replace(config, search_method=search, reranker=Reranker())
    documents = [raglite.Document.from_path(p, config=config) for p in sorted(docs.rglob("*.md"))]
    raglite.insert_documents(documents, config=replace(config, embedder="hosted_vllm/passage"))
    raglite.retrieve_context(WARM_UP, num_chunks=1, config=config)

    def ask(question: str) -> dict[str, Any]:
        context = raglite.retrieve_context(question, num_chunks=5, config=config)
        prompt = raglite.add_context(question, context, config)
        return {"answer": "".join(raglite.rag([prompt], config=config))}

    return ask


raglite._split_sentences._load_sat = lambda: (FullStops(), {})
raglite._rag.get_context_size = lambda _: CONTEXT
litellm.suppress_debug_info = True
embedder = {"litellm_provider": "hosted_vllm", "output_vector_size": 384}
litellm.register_model({"hosted_vllm/passage": embedder, "hosted_vllm/query": embedder})
answer_all(indexed)
