"""Whether a converted model in the cache is still whole."""

import json
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError, safe_open

from autohop.models.local.engine import start

_FILE = "sizes.json"


def record(folder: Path) -> None:
    sizes = {file.name: file.stat().st_size for file in folder.iterdir() if file.name != _FILE}
    (folder / _FILE).write_text(json.dumps(sizes), "utf-8")


def is_whole(folder: Path) -> bool:
    """One with no record, as release 0.1.0 made them, has to load before it gets one."""
    try:
        sizes = json.loads((folder / _FILE).read_bytes())
    except (FileNotFoundError, ValueError):
        if loads := _loads(folder):
            with suppress(OSError):  # The cache may be read-only.
                record(folder)
        return loads
    paths = {folder / name: size for name, size in sizes.items()}
    return all(path.exists() and path.stat().st_size == size for path, size in paths.items())


def _loads(folder: Path) -> bool:
    import ctranslate2

    is_encoder = (folder / "vocabulary.json").exists()
    try:
        for file in {folder / "tokenizer.json", folder / "config.json", *folder.glob("*.json")}:
            if file.name != _FILE:
                json.loads(file.read_bytes())
        for file in folder.glob("*.safetensors"):
            safe_open(file, "np")
        start(ctranslate2.Encoder if is_encoder else ctranslate2.Translator, folder)
    except (FileNotFoundError, RuntimeError, SafetensorError, ValueError):
        return False
    return True
