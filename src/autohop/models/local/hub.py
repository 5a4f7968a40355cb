"""Model files, from a folder or from Hugging Face."""

from pathlib import Path

from autohop.errors import ModelError
from autohop.text import one_line

_NEEDED = ("config.json", "model.safetensors", "tokenizer.json")


def fetch(name: str) -> Path:
    """The folder that holds the model `name`, downloaded with a progress bar if need be."""
    folder = Path(name) if Path(name).is_dir() else _download(name)
    if missing := [file for file in _NEEDED if not (folder / file).exists()]:
        raise ModelError(f"the model {name} has no {missing[0]}")
    return folder


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        cached = [try_to_load_from_cache(name, file) for file in _NEEDED]
        if all(isinstance(file, str) for file in cached):
            return Path(str(cached[0])).parent
        return Path(snapshot_download(name, allow_patterns=[*_NEEDED, "1_Pooling/config.json"]))
    except Exception as error:  # The hub's client raises its own errors and its HTTP library's.
        raise ModelError(f"can't download the model {name}: {one_line(str(error))}") from error
