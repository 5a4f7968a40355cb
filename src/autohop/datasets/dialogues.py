"""Training dialogues: stored as traces, and rendered for a dialect only when training."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from autohop.documents.jsonl import parse_lines
from autohop.errors import AutohopError
from autohop.reasoning.actions import Compare
from autohop.reasoning.trace import Step, Trace

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Dialogue:
    """The last step of `trace` is the answering one. `answer` is None if the teacher gave up."""

    id: str
    trace: Trace
    answer: str | None
    comparison: Compare | None = None

    def to_dict(self) -> dict[str, Any]:
        record = asdict(self)
        trace = record.pop("trace")
        return {"version": FORMAT_VERSION, **record, **trace}


def read_dialogues(path: Path) -> Iterator[Dialogue]:
    try:
        with path.open(encoding="utf-8-sig") as lines:
            yield from parse_lines(lines, path, _dialogue)
    except UnicodeDecodeError as error:
        raise AutohopError(f"{path}: not UTF-8, which a dialogue file must be") from error


def _dialogue(record: dict[str, Any], line: int) -> Dialogue:
    if record["version"] > FORMAT_VERSION:
        raise ValueError(f"format version {record['version']} needs a newer autohop")
    compared = record.get("comparison")
    return Dialogue(
        record["id"],
        Trace(record["question"], tuple(map(Step.from_dict, record["steps"]))),
        record["answer"],
        Compare(compared["operator"], tuple(compared["options"])) if compared else None,
    )
