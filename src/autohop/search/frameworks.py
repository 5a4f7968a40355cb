"""LangChain's and LlamaIndex's retrievers and hits, known by their shape and never imported."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol, runtime_checkable

from autohop.documents.passage import Passage


@runtime_checkable
class LangChainRetriever(Protocol):
    def invoke(self, query: str, /) -> Iterable[Any]: ...


@runtime_checkable
class LlamaIndexRetriever(Protocol):
    def retrieve(self, query: str, /) -> Iterable[Any]: ...


def search_of(retriever: object) -> Callable[[str], Iterable[Any]] | None:
    """The search of a LangChain or LlamaIndex retriever, or None for any other object.

    It takes no `k`, since both are told how many hits to give when they are made.
    """
    if isinstance(retriever, LangChainRetriever):
        return lambda query: retriever.invoke(query)
    if isinstance(retriever, LlamaIndexRetriever):
        return lambda query: retriever.retrieve(query)
    return None


def passage_of(hit: Any) -> Passage | None:
    if hasattr(hit, "page_content"):
        return _passage(hit.page_content, hit.id, hit.metadata, 0)
    if hasattr(hit, "node_id") and hasattr(hit, "get_content"):
        return _passage(hit.get_content(), hit.node_id, hit.metadata, getattr(hit, "score", 0))
    return None


def _passage(text: str, id: str | None, metadata: Mapping[str, Any], score: float) -> Passage:
    """A hit as a passage, by the keys that the two libraries' own file loaders fill in."""
    names = (metadata.get(key) for key in ("source", "file_path", "file_name", "url"))
    page = metadata.get("page_label")
    return Passage(
        text=text,
        id=id or "",
        title=metadata.get("title") or "",
        source=next(filter(None, names), ""),
        location=str(metadata.get("location") or (f"page {page}" if page else "")),
        score=score or 0,
        metadata=dict(metadata),
    )
