"""An embedding model behind Ollama or an OpenAI-compatible server."""

import json
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from autohop.errors import ModelError
from autohop.models.remote.endpoint import endpoint


class EmbeddingServer:
    def __init__(self, name: str) -> None:
        self._provider, _, self._model = name.partition(":")

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        server, is_ollama = endpoint(self._provider), self._provider == "ollama"
        body = {"model": self._model, "input": list(texts)}
        with server.post("/api/embed" if is_ollama else "/embeddings", body) as response:
            content = response.read()
        try:
            reply = json.loads(content)
            if is_ollama:
                rows = reply["embeddings"]
            else:
                rows = [row["embedding"] for row in sorted(reply["data"], key=lambda r: r["index"])]
            return np.array([row for row, _ in zip(rows, texts, strict=True)], np.float32)
        except (LookupError, TypeError, ValueError) as error:
            raise ModelError(f"{server} didn't send one embedding for each text") from error
