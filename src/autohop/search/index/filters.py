"""Which of an index's files and passages a caller may see."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from autohop.documents.folders import Globs
from autohop.errors import AutohopError
from autohop.search.index.sources import Sources
from autohop.search.stores.store import Scope, Store

Where = Mapping[str, Any] | Callable[[Mapping[str, Any]], object]


@dataclass(frozen=True)
class Filters:
    """The limits on what a caller may see.

    A filter that is None sets no limit, and an empty one allows nothing. `only` is a further test
    of a file's path.
    """

    roots: Sequence[Path] | None = None
    globs: Sequence[str] | None = None
    where: Where | None = None
    only: Callable[[str], bool] | None = None

    def scope(self, store: Store, without: Sequence[Path] = ()) -> Scope:
        """The passages that pass. Globs that match no file that could be seen are an error."""
        roots, without = tuple(self.roots or ()), tuple(without)
        given = self.roots, self.globs, None if callable(self.where) else self.where
        if any(each is not None and not each for each in given):
            return Scope(roots, [], without)
        if self.globs is None and self.where is None and self.only is None:
            return Scope(roots, None, without)
        sources = Sources(store.sources())
        globs = Globs(Path(os.sep), map(anywhere, self.globs or ()))

        @cache
        def is_named(path: str) -> bool:
            matches = not self.globs or bool(globs.verdict(path))
            return matches and (not self.only or self.only(path))

        @cache
        def is_allowed(path: str, own: str) -> bool:
            return passes(self.where, json.loads(own) | sources.metadata(path))

        allowed = [
            (label, path) for label, path, own in store.labels(roots) if is_allowed(path, own)
        ]
        labels = [label for label, path in allowed if is_named(path)]
        if allowed and not labels:
            raise AutohopError(f"no indexed file matches {', '.join(self.globs or ['the globs'])}")
        return Scope(roots, labels, without)


def anywhere(glob: str) -> str:
    """The glob as one for absolute paths, in which a relative pattern may begin at any folder."""
    if glob.startswith(("./", "../", "~")):
        return os.path.abspath(os.path.expanduser(glob))  # noqa: PTH100, PTH111
    return glob if glob.startswith("/") else f"**/{glob}"


def passes(where: Where | None, metadata: Mapping[str, Any]) -> bool:
    """Whether the metadata passes `where`.

    With a mapping, each key must be there and share a value. A list holds several.
    """
    if where is None or callable(where):
        return where is None or bool(where(metadata))
    return all(
        key in metadata and any(value in _values(metadata[key]) for value in _values(wanted))
        for key, wanted in where.items()
    )


def _values(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]
