"""Settings from `AUTOHOP_*` variables and `autohop.toml`. They stand in for flags not given."""

import os
import tomllib
from pathlib import Path
from typing import Any

from autohop.errors import UsageError

FILE = Path("autohop.toml")
KEYS: dict[str, type | tuple[type, ...]] = {
    "index": str,
    "model": str,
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
    return _read_file() | {key: value for key, value in variables.items() if value}


def _read_file() -> dict[str, Any]:
    if not FILE.exists():
        return {}
    from autohop.documents.files import read_text

    try:
        written = tomllib.loads(read_text(FILE))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{FILE}: {error}") from error
    settings = {key.replace("-", "_"): value for key, value in written.items()}
    for key, value in settings.items():
        if key not in KEYS:
            raise UsageError(f"{FILE}: unknown key {key!r}; the keys are {', '.join(KEYS)}")
        if not isinstance(value, KEYS[key]):
            raise UsageError(f"{FILE}: {value!r} is the wrong kind of value for {key}")
    return settings
