"""The file that makes a folder of weights a trained autohop model."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from autohop.errors import ModelError

FORMAT_VERSION = 4
FILE_NAME = "autohop.json"

Architecture = Literal["flan-t5", "encoder-decoder", "causal"]
"""Flan-T5 runs on the built-in engine, and the others on transformers."""


@dataclass(frozen=True)
class Manifest:
    """What a trained model's autohop.json holds. Version 1 had only the fields with no default."""

    base: str
    dialect: str
    dialect_version: int
    training: dict[str, Any]
    architecture: Architecture = "flan-t5"
    whole: bool = False
    """Whether the folder has all the weights, and not an adapter for `base`."""
    calibration: dict[str, float] | None = None
    """The weight of each sign that an answer is right. It came with version 3."""
    calls: Sequence[str] = ()
    """The kinds of call that it was taught. One from before version 4 plans, reads and checks."""

    def save(self, folder: Path) -> None:
        record = {"version": FORMAT_VERSION, **asdict(self)}
        (folder / FILE_NAME).write_text(json.dumps(record, indent=2) + "\n", "utf-8")


def read_manifest(folder: Path) -> Manifest:
    path = folder / FILE_NAME
    try:
        record = json.loads(path.read_bytes())
        if (version := record.pop("version")) > FORMAT_VERSION:
            raise ModelError(f"{path} has format version {version}: upgrade autohop to use it")
        return Manifest(**record)
    except FileNotFoundError as error:
        raise ModelError(f"{folder} has no {FILE_NAME}: `autohop train` writes one") from error
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path} is damaged: {error}") from error
