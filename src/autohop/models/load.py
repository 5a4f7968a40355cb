"""Models by name."""

from functools import cache
from os import PathLike
from pathlib import Path

from autohop.errors import ModelError, UsageError, needs_extra
from autohop.models.manifest import read_manifest
from autohop.models.model import Model

_SHIPPED = Path(__file__).with_name("built_in")
BUILT_INS = {
    **dict.fromkeys(("", "built-in", "built-in:large"), _SHIPPED / "large"),
    "built-in:small": _SHIPPED / "small",
}
PROVIDERS = ("ollama", "openai", "anthropic")
DIALECT_VERSIONS = {"plan-read": 2, "short-chat": 1}
"""The newest version of each dialect that a trained model may record."""

Name = str | PathLike[str] | None


def load_model(
    name: Name = None, *, base_url: str | None = None, context_size: int | None = None
) -> Model:
    """The built-in model, or one by name.

    A name is built-in:small, a folder made by `train`, or hf:, ollama:, openai: or anthropic:NAME.
    """
    return load(name, base_url, context_size)


def load(
    name: Name, base_url: str | None, context_size: int | None, callers: int = 1, tuned: bool = True
) -> Model:
    """The model with this name, for `callers` threads to use at once.

    Unless `tuned`, a trained model's base stands in for it.
    """
    provider, _, model = (name := str(name or "")).partition(":")
    if provider in PROVIDERS and model:
        from autohop.models.remote.chat import ServerModel

        return ServerModel(provider, model, base_url, context_size)
    if provider == "hf" and model:
        with needs_extra("train"):
            from autohop.models.transformers.causal import CausalModel
        return CausalModel(model, context_size=context_size)
    if name in BUILT_INS:
        shared = callers == 1 and tuned  # An evaluation's would keep their threads for good.
        return (_shared if shared else _trained)(BUILT_INS[name], callers, tuned, None)
    if not Path(name).is_dir():
        raise UsageError(
            f"no model {name!r}: name built-in:small or a folder made by `autohop train`, or put "
            "hf:, ollama:, openai: or anthropic: before a model's name"
        )
    return _trained(Path(name), callers, tuned, context_size)


def folder_of(name: str) -> Path | None:
    """Where a trained model's manifest is."""
    return BUILT_INS.get(name) or (Path(name) if Path(name).is_dir() else None)


def _trained(folder: Path, callers: int, tuned: bool, context_size: int | None) -> Model:
    manifest = read_manifest(folder)
    if manifest.dialect_version > DIALECT_VERSIONS.get(manifest.dialect, 0):
        raise ModelError(
            f"{folder} speaks version {manifest.dialect_version} of the dialect "
            f"{manifest.dialect}: upgrade autohop to use it"
        )
    name = str(folder.resolve()) if tuned and manifest.whole else manifest.base
    adapter = folder if tuned and not manifest.whole else None
    described = manifest if tuned else None
    if manifest.architecture == "flan-t5":
        from autohop.models.local.t5 import T5Model

        return T5Model(name, adapter, manifest.dialect, callers, described)
    with needs_extra("train"):
        from autohop.models.transformers.causal import CausalModel
        from autohop.models.transformers.seq2seq import Seq2SeqModel
    if manifest.architecture == "causal":
        return CausalModel(name, adapter, folder, manifest.dialect, context_size)
    return Seq2SeqModel(name, adapter, manifest.dialect, described)


_shared = cache(_trained)
