"""Flags that always go together. A command takes each group as one argument."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, is_dataclass
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from autohop import defaults
from autohop.cli import options

if TYPE_CHECKING:
    from autohop.api import Options
    from autohop.models.model import Model
    from autohop.search.index import Index


@dataclass(frozen=True)
class Answering:
    model: options.ModelName = None
    writer: options.Writer = None
    base_url: options.BaseUrl = None
    context_size: options.ContextSize = None
    dialect: options.DialectName = None
    system_prompt: options.SystemPrompt = None
    search: options.Search = options.Mode.hybrid
    embedder: options.Embedder = None
    top_k: options.TopK = defaults.TOP_K
    max_searches: options.MaxSearches = defaults.MAX_SEARCHES
    deadline: options.Deadline = None
    recall: options.Recall = False

    def load(self, name: str | None) -> "Model":
        from autohop.models.load import load_model

        return load_model(name, base_url=self.base_url, context_size=self.context_size)

    def arguments(self) -> "Options":
        """What `autohop.stream` takes, but for the model."""
        from autohop.documents.files import read_text

        return {
            "writer": self.load(self.writer) if self.writer else None,
            "dialect": self.dialect,
            "system_prompt": read_text(self.system_prompt) if self.system_prompt else None,
            "top_k": self.top_k,
            "max_searches": self.max_searches,
            "deadline": self.deadline,
            "recall": self.recall,
        }


@dataclass(frozen=True)
class Indexing:
    index: options.IndexDir = defaults.INDEX
    include: options.Include = None
    exclude: options.Exclude = None

    @contextmanager
    def updated(self, paths: list[Path], embedder: str | None) -> Iterator["Index"]:
        """The index, with the text of `paths` in it. Their vectors are left to the caller."""
        from autohop.search.index import Index

        with Index(self.index, embedder=embedder) as index:
            if paths or self.include or self.exclude:
                index.add(*paths, embed=False, include=self.include, exclude=self.exclude)
            yield index


@dataclass(frozen=True)
class Listening:
    host: Annotated[
        str, Option(help="The address to listen on. Beyond loopback it needs a key.")
    ] = "127.0.0.1"
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8000
    api_key: Annotated[
        str | None,
        Option(envvar="AUTOHOP_SERVER_KEY", metavar="KEY", help="What clients have to send."),
    ] = None
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another name by which clients reach it.")
    ] = None
    allow_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="Another site whose pages may call it.")
    ] = None
    workers: Annotated[int, Option(min=1, max=256, help="Questions at once.")] = 4
    queue: Annotated[int, Option(min=0, help="Questions that may wait. More are refused.")] = 64


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer has to see it, with each group's fields in place of the group."""
    own = signature(command).parameters
    groups: dict[str, Any] = {n: p.annotation for n, p in own.items() if is_dataclass(p.annotation)}

    @wraps(command)
    def gathering(**flags: Any) -> None:
        for name, group in groups.items():
            flags[name] = group(**{key: flags.pop(key) for key in signature(group).parameters})
        command(**flags)

    flat = [
        each.replace(kind=each.KEYWORD_ONLY)
        for name, outer in own.items()
        for each in (signature(groups[name]).parameters.values() if name in groups else [outer])
    ]
    vars(gathering)["__signature__"] = signature(command).replace(parameters=flat)
    gathering.__annotations__ = {each.name: each.annotation for each in flat}
    return gathering
