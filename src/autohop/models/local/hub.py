"""Model files, from a folder or from Hugging Face."""

import json
import logging
from pathlib import Path

from safetensors import SafetensorError, safe_open

from autohop.errors import ModelError
from autohop.text import one_line

_NEEDED = ("config.json", "model.safetensors", "tokenizer.json")
REVISIONS = {
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "google/flan-t5-large": "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
}
"""The adapter, its calibration and stored vectors all hold for these very weights."""
_GIGABYTES = {"google/flan-t5-base": 1.0, "google/flan-t5-large": 3.1}


def fetch(name: str) -> Path:
    """The folder that holds the model `name`, downloaded with a progress bar if need be."""
    folder = Path(name) if Path(name).is_dir() else _download(name)
    if missing := [file for file in _NEEDED if not (folder / file).exists()]:
        raise ModelError(f"the model {name} has no {missing[0]}")
    if damaged := [file for file in _NEEDED if _is_damaged(folder / file)]:
        raise ModelError(f"can't read the weights of {name}: {damaged[0]} is damaged")
    return folder


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache

    revision = REVISIONS.get(name)
    try:
        cached = [try_to_load_from_cache(name, file, revision=revision) for file in _NEEDED]
        if all(isinstance(file, str) for file in cached):
            folder = Path(str(cached[0])).parent
        else:
            if size := _GIGABYTES.get(name):
                logging.getLogger("autohop").warning("downloading %s, once: %s GB", name, size)
            wanted = [*_NEEDED, "1_Pooling/config.json"]
            folder = Path(snapshot_download(name, revision=revision, allow_patterns=wanted))
        for file in _NEEDED:
            if (folder / file).exists() and _is_damaged(folder / file):
                hf_hub_download(name, file, revision=folder.name, force_download=True)
    except Exception as error:  # The hub's client raises its own errors and its HTTP library's.
        raise ModelError(f"can't download the model {name}: {one_line(str(error))}") from error
    return folder


def _is_damaged(file: Path) -> bool:
    try:
        json.loads(file.read_bytes()) if file.suffix == ".json" else safe_open(file, "np")
    except (SafetensorError, ValueError):
        return True
    return False
