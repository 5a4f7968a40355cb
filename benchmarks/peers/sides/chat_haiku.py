"""haiku.rag's search, and one call. In its own `ask`, a small chat model calls no tool."""

import asyncio
from pathlib import Path
from typing import Any

from chat_side import WARM_UP, Ask, answer_all, job
from haiku.rag.client import HaikuRAG
from haiku.rag.config import AppConfig
from haiku.rag.utils.models import get_model
from pydantic_ai import Agent
from pydantic_ai.exceptions import ModelHTTPError

INSTRUCTIONS = "Answer the question concisely from the search results. If they don't say, say so."
local = {"provider": "openai", "api_key": "none"}
embedder = {"name": "prefixed", "vector_dim": 384, "base_url": job["encoders"]}
prefixes = {"query_prefix": "query: ", "document_prefix": "passage: "}
config = AppConfig(
    qa={"model": local | {"name": "served", "base_url": job["server"]}},
    embeddings={"model": local | embedder | prefixes},
    processing={
        "chunking_tokenizer": job["embedder"],
        "conversion_options": {"fetch_remote_images": False},
    },
)
reader = Agent(get_model(config.qa.model, config), instructions=INSTRUCTIONS)
run = asyncio.Runner().run


def indexed(name: str, docs: Path) -> Ask:
    client = HaikuRAG(Path(job["out"], "haiku", f"{name}.lancedb"), config=config, create=True)
    run(client.__aenter__())
    run(client.create_document_from_source(docs))
    run(client.search(WARM_UP))

    async def searched(question: str) -> dict[str, Any]:
        hits = await client.expand_context(await client.search(question))
        found = [hit.format_for_agent(n, len(hits)) for n, hit in enumerate(hits, 1)]
        try:
            reply = await reader.run("\n\n".join([*found, f"Question: {question}"]))
        except ModelHTTPError as error:
            return {"answer": "", "error": str(error)}
        return {"answer": reply.output}

    return lambda question: run(searched(question))


answer_all(indexed)
