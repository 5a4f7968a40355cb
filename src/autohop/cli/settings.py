"""Settings from `AUTOHOP_*` variables and `autohop.toml`. They stand in for flags not given."""

import os
import tomllib
from pathlib import Path
from typing import Any

from autohop.errors import UsageError

Keys = dict[str, type | tuple[type, ...]]

FILE = Path("autohop.toml")
KEYS: Keys = {
    "index": str,
    "model": str,
    "writer": str,
    "base_url": str,
    "context_size": int,
    "dialect": str,
    "system_prompt": str,
    "search": str,
    "embedder": str,
    "top_k": int,
    "max_searches": int,
    "deadline": (int, float),
    "recall": bool,
}


def read_settings() -> dict[str, Any]:
    variables = {key: os.environ.get(f"AUTOHOP_{key.upper()}") for key in KEYS}
    written = read_file(FILE, KEYS) if FILE.exists() else {}
    return written | {key: value for key, value in variables.items() if value}


def read_file(path: Path, keys: Keys) -> dict[str, Any]:
    from autohop.documents.files import read_text

    try:
        written = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: {error}") from error
    settings = {key.replace("-", "_"): value for key, value in written.items()}
    for key, value in settings.items():
        if key not in keys:
            raise UsageError(f"{path}: unknown key {key!r}; the keys are {', '.join(keys)}")
        if not isinstance(value, keys[key]):
            raise UsageError(f"{path}: {value!r} is the wrong kind of value for {key}")
    return settings
