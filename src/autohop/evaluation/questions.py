"""Questions with their gold answers, in FlashRAG's layout."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autohop.documents.files import read_text
from autohop.documents.jsonl import parse_lines
from autohop.errors import AutohopError
from autohop.text import clean, one_line


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    answers: tuple[str, ...]
    metadata: Mapping[str, Any] = field(default_factory=dict)


def read_questions(path: Path) -> list[Question]:
    questions = list(parse_lines(read_text(path).split("\n"), path, _question))
    if not questions:
        raise AutohopError(f"{path} has no questions")
    return questions


def _question(record: dict[str, Any], line: int) -> Question:
    text, answers = record["question"], record["golden_answers"]
    if not isinstance(text, str) or not text.strip():
        raise ValueError("the question is empty")
    if answers in (None, [], ""):
        raise ValueError("golden_answers is empty")
    steps = {"steps": record["steps"]} if "steps" in record else {}
    return Question(
        id=str(record.get("id", line)),
        text=one_line(clean(text)),
        answers=tuple(map(str, answers if isinstance(answers, list) else [answers])),
        metadata={**(record.get("metadata") or {}), **steps},
    )
