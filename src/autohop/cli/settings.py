"""Settings from `AUTOHOP_*` variables and `autohop.toml`. They stand in for flags not given."""

import os
import tomllib
from pathlib import Path
from typing import Any, get_args

from autohop.config import OPTIONS
from autohop.errors import UsageError

Keys = dict[str, type | tuple[type, ...]]

FILE = Path("autohop.toml")
KEYS: Keys = {
    name: (int, float) if each.kind is float else str if get_args(each.kind) else each.kind
    for name, each in OPTIONS.items()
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
