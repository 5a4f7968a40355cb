"""The file that makes a folder of weights a trained autohop model."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from autohop.errors import ModelError

FORMAT_VERSION = 1
FILE_NAME = "autohop.json"


@dataclass(frozen=True)
class Manifest:
    base: str
    dialect: str
    dialect_version: int
    training: dict[str, Any]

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
