"""What the methods of one evaluation share, and the record of it."""

import hashlib
import platform
from dataclasses import asdict, dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from autohop.errors import UsageError
from autohop.evaluation.collection import Collection
from autohop.evaluation.methods import METHODS, SEARCHLESS, TRAINED
from autohop.evaluation.plugins import load_object
from autohop.evaluation.workbench import Method
from autohop.models.engine import cores
from autohop.models.load import (
    BUILT_IN,
    LARGE,
    LARGE_READER,
    large_reader,
    load_model,
    trained_model,
)
from autohop.models.manifest import read_manifest
from autohop.models.model import Model
from autohop.models.pair import Pair
from autohop.reasoning.loop import Budget
from autohop.reasoning.writer import check_writer

_LIBRARIES = ("ctranslate2", "numpy", "tokenizers")
_SERVER_WORKERS = 4


@dataclass(frozen=True)
class Setup:
    collection: Collection
    budget: Budget = field(default_factory=Budget)
    rounds: int = 3
    deadline: float | None = None
    model_name: str | None = None
    base_url: str | None = None
    context_size: int | None = None
    dialect: str | None = None
    system_prompt: str | None = None
    wanted_workers: int | None = None
    writer_name: str | None = None

    @property
    def workers(self) -> int:
        """A question for each core is quicker than all cores on one question."""
        if self.wanted_workers:
            return self.wanted_workers
        if self._folder:
            return cores() if read_manifest(self._folder).architecture == "flan-t5" else 1
        return 1 if str(self.model_name).startswith("hf:") else _SERVER_WORKERS

    def model(self, method: str) -> Model:
        if self.model_name == LARGE:
            large = large_reader(self.workers)
            return (
                Pair(trained_model(BUILT_IN, self.workers), large) if method in TRAINED else large
            )
        if self._folder:
            return trained_model(self._folder, self.workers, method in TRAINED, self.context_size)
        return self._chat_model

    def writer(self, method: str) -> Model | None:
        """The baselines are left as their authors defined them."""
        if not self.writer_name or method not in TRAINED:
            return None
        return check_writer(self._loaded(self.writer_name))

    @cached_property
    def _chat_model(self) -> Model:
        return self._loaded(self.model_name)

    def _loaded(self, name: str | None) -> Model:
        return load_model(name, base_url=self.base_url, context_size=self.context_size)

    def settings(self, method: str) -> dict[str, object]:
        """All that may change an answer. Saved results are used again only if it is the same."""
        prompt = self.system_prompt and _digest(self.system_prompt.encode())
        writer = self.writer_name if method in TRAINED else None
        return {
            "autohop": version("autohop"),
            "weights": self._weights(method),
            **({"writer": self._located(writer)} if writer else {}),
            "context_size": self.context_size,
            "dialect": self.dialect,
            "system_prompt_sha256": prompt,
            "rounds": self.rounds,
            "deadline": self.deadline,
            **asdict(self.budget),
            "code_sha256": method_named(method)[1],
            **({} if method in SEARCHLESS else self.collection.settings),
        }

    def circumstances(self) -> dict[str, object]:
        return {
            "corpus": self.collection.corpus and str(self.collection.corpus),
            "workers": self.workers,
            "cores": cores(),
            "ray": bool(self.collection.ray),
            "system": f"{platform.system()} {platform.machine()}",
            "python": platform.python_version(),
            **{name: version(name) for name in _LIBRARIES},
        }

    @property
    def _folder(self) -> Path | None:
        folder = BUILT_IN if self.model_name == LARGE else Path(self.model_name or BUILT_IN)
        return folder if folder.is_dir() else None

    def _located(self, model: str) -> str:
        """The name, with its server's address if it has one."""
        provider, _, name = model.partition(":")
        if provider not in ("ollama", "openai", "anthropic") or not name:
            return model
        from autohop.models.endpoint import endpoint

        return f"{model} at {endpoint(provider, self.base_url)}"

    def _weights(self, method: str) -> str:
        if not self._folder:
            return self._located(str(self.model_name))
        manifest = read_manifest(self._folder)
        is_large = self.model_name == LARGE
        if method not in TRAINED:
            return LARGE_READER if is_large else manifest.base
        digest = hashlib.sha256()
        for path in sorted(self._folder.glob("*.safetensors")):
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        change = "fine-tuning" if manifest.whole else "adapter"
        weights = f"{manifest.base} + {change} {digest.hexdigest()[:12]}"
        return f"{weights}, with {LARGE_READER}" if is_large else weights


def method_named(name: str) -> tuple[Method, str | None]:
    """The method, with a digest of its code if that isn't autohop's."""
    if name in METHODS:
        return METHODS[name], None
    if ":" not in name:
        raise UsageError(f"no method {name!r}: choose from {', '.join(METHODS)} or module:object")
    return load_object(name)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
