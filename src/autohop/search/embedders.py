"""Text to unit vectors."""

from collections.abc import Sequence
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING, Literal, Protocol, TypeAlias

from autohop.errors import ModelError

if TYPE_CHECKING:  # A run that embeds nothing is spared NumPy's import.
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"
_LOADING = Lock()


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> Vectors: ...


@cache
def load_embedder(name: str) -> Embedder:
    if name.startswith(("ollama:", "openai:")):
        from autohop.models.remote.embedder import EmbeddingServer

        return EmbeddingServer(name)
    from autohop.models.local.bert import BertEmbedder

    return BertEmbedder(name)


def embed(name: str, texts: Sequence[str], role: Literal["query", "passage"]) -> Vectors:
    """Embed with the model `name`. The E5 family is told which role the texts play."""
    import numpy as np

    prefix = f"{role}: " if "e5-" in name.lower().rsplit("/", 1)[-1] else ""
    with _LOADING:  # Questions that start together share one copy.
        embedder = load_embedder(name)
    vectors = embedder.embed([prefix + text for text in texts])
    unit: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return unit


def check_size(name: str, vectors: Vectors, stored: int | None) -> None:
    if stored not in (None, size := vectors.shape[-1]):
        raise ModelError(
            f"{name} now gives vectors of {size} numbers, and the index has {stored}: embed anew "
            f"with `autohop index --embedder none`, and then `autohop index --embedder {name}`"
        )
