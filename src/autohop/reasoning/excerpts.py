"""Passages cut to size for a model with a small context."""

from collections.abc import Sequence

from autohop.documents.passage import Passage
from autohop.grounding.names import is_about
from autohop.grounding.numbered import PASSAGE_CHARS, nearest_sentences, short_caption
from autohop.text import marks_apart, one_line


def worth_reading(query: str, passages: Sequence[Passage]) -> list[Passage]:
    return [passage for passage in passages if is_about(query, passage)]


def excerpt(query: str, passage: Passage) -> str:
    """A passage under its caption. A long one keeps its opening and what is nearest the query."""
    text = marks_apart(" ".join(nearest_sentences(query, passage, PASSAGE_CHARS)))
    return one_line(f"{short_caption(passage, 200)}: {text}" if passage.caption else text)
