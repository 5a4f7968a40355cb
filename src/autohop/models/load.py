"""Models by name."""

from functools import cache
from os import PathLike
from pathlib import Path

from autohop.errors import ModelError, UsageError, needs_extra
from autohop.models.manifest import read_manifest
from autohop.models.model import Model
from autohop.models.pair import Pair

BUILT_IN = Path(__file__).with_name("built_in")
LARGE = "built-in:large"
LARGE_READER = "google/flan-t5-large"
DIALECT_VERSIONS = {"plan-read": 1, "short-chat": 1}
"""The newest version of each dialect that a trained model may record."""


def load_model(
    name: str | PathLike[str] | None = None,
    *,
    base_url: str | None = None,
    context_size: int | None = None,
) -> Model:
    """The built-in model, or one by name.

    A name is built-in:large, a folder made by `train`, or hf:, ollama:, openai: or anthropic:NAME.
    """
    provider, _, model = str(name).partition(":")
    if provider in ("ollama", "openai", "anthropic") and model:
        from autohop.models.server import ServerModel

        return ServerModel(provider, model, base_url, context_size)
    if not name:
        return _built_in()
    if name == LARGE:
        return _large()
    if provider == "hf" and model:
        with needs_extra("train"):
            from autohop.models.causal import CausalModel
        return CausalModel(model, context_size=context_size)
    if not Path(name).is_dir():
        raise UsageError(
            f"no model {str(name)!r}: name {LARGE} or a folder made by `autohop train`, or put "
            "hf:, ollama:, openai: or anthropic: before a model's name"
        )
    return trained_model(Path(name), context_size=context_size)


@cache
def _built_in() -> Model:
    return trained_model(BUILT_IN)


@cache
def _large() -> Model:
    return Pair(_built_in(), large_reader())


def large_reader(callers: int = 1) -> Model:
    """The untuned model to which `built-in:large` passes its hard readings."""
    from autohop.models.t5 import T5Model

    return T5Model(LARGE_READER, callers=callers)


def trained_model(
    folder: Path, callers: int = 1, adapted: bool = True, context_size: int | None = None
) -> Model:
    """The model in a folder made by `train`, or its base if it isn't to be `adapted`."""
    manifest = read_manifest(folder)
    if manifest.dialect_version > DIALECT_VERSIONS.get(manifest.dialect, 0):
        raise ModelError(
            f"{folder} speaks version {manifest.dialect_version} of the dialect "
            f"{manifest.dialect}: upgrade autohop to use it"
        )
    name = str(folder.resolve()) if adapted and manifest.whole else manifest.base
    adapter = folder if adapted and not manifest.whole else None
    if manifest.architecture == "flan-t5":
        from autohop.models.t5 import T5Model

        return T5Model(name, adapter, manifest.dialect, callers)
    with needs_extra("train"):
        from autohop.models.causal import CausalModel
        from autohop.models.seq2seq import Seq2SeqModel
    if manifest.architecture == "causal":
        return CausalModel(name, adapter, folder, manifest.dialect, context_size)
    return Seq2SeqModel(name, adapter, manifest.dialect)
