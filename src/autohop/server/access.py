"""Who is asking, and which documents they may and want to see."""

import os
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field

from autohop.defaults import SearchMode
from autohop.documents import folders
from autohop.search.index.catalogue import Entry
from autohop.search.index.filters import anywhere, passes
from autohop.search.index.index import Index
from autohop.search.index.sources import Sources
from autohop.search.index.view import View
from autohop.search.retriever import MAX_QUERY_CHARS

Text = Annotated[str, Field(min_length=1, max_length=MAX_QUERY_CHARS)]
Globs = Annotated[
    Annotated[list[Text], Field(max_length=100)] | None,
    Field(description="Only files that match a glob, such as *.pdf."),
]
Metadata = Annotated[dict[str, Any] | None, Field(description="Only passages with this metadata.")]
Paths = Annotated[
    Annotated[list[Text], Field(max_length=1000)] | None,
    Field(description="Only these documents and folders, as they are listed."),
]
OWNER = "uploaded_with"
"""The metadata that names the bound key to which an upload belongs."""


class Filters(BaseModel):
    """What narrows any request for text or names. An empty filter allows nothing."""

    source: Globs = None
    where: Metadata = None
    within: Paths = None


@dataclass(frozen=True)
class Key:
    """What a caller may do. With `within` or `where`, it is bound to those documents."""

    name: str = ""
    secret: str = field(default="", repr=False)
    read_only: bool = False
    within: Sequence[Path] | None = None
    where: Mapping[str, Any] | None = None

    @property
    def is_bound(self) -> bool:
        return self.within is not None or self.where is not None

    @property
    def folder(self) -> str:
        """Where its uploads go, among all the uploads."""
        return f"@{self.name}" if self.is_bound else ""


class Visible:
    """The documents that are `served`, that the key may see and that pass the filters.

    None is served for the whole index. Files that are `hidden` are on their way out of it.
    """

    def __init__(
        self,
        index: Index,
        served: Sequence[Path] | None,
        hidden: Set[Path],
        key: Key,
        filters: Filters,
    ) -> None:
        self.index, self.hidden, self.key, self.filters = index, hidden, key, filters
        bound = None
        if key.within is not None:
            bound = [*index.named(key.within), index.uploads / key.folder]
        chosen = None if filters.within is None else list(map(Path, filters.within))
        self.roots = _common(_common(served, bound), chosen)
        if filters.source == [] or filters.where == {}:
            self.roots = []
        self._globs = filters.source and folders.Globs(Path(os.sep), map(anywhere, filters.source))

    @property
    def goes_by_metadata(self) -> bool:
        return self.key.where is not None or self.filters.where is not None

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.index.sources())

    @cached_property
    def entries(self) -> list[Entry]:
        """The documents that are visible. A corpus file is among them if any of its rows is."""
        stored = [] if self.roots == [] else self.index.entries(self.roots or ())
        hidden = set(map(str, self.hidden))
        named = [e for e in stored if e.source not in hidden and self.is_named(e.source)]
        if not self.goes_by_metadata or not named:
            return named
        partly = {each.source for each in named if not self.passes(each.source)}
        rows_pass: set[str] = set()
        if any(each.passages and each.source in partly for each in named):
            rows_pass = {each.source for each in self._view("keyword", named, None).listing()}
        return [each for each in named if each.source not in partly or each.source in rows_pass]

    def holds(self, path: str | Path) -> bool:
        """Whether all of a file may be shown, be it indexed or not."""
        return self.reaches(path) and self.is_named(str(path)) and self.passes(str(path))

    def reaches(self, path: str | Path) -> bool:
        return self.roots is None or any(map(Path(path).is_relative_to, self.roots))

    def passes(self, path: str, own: Mapping[str, Any] | None = None) -> bool:
        """Whether a file's metadata, with a row's `own`, passes the key and the filters."""
        if not self.goes_by_metadata:
            return True
        return self._allows({**(own or {}), **self.sources.metadata(path)})

    def view(self, mode: SearchMode) -> View:
        return self._view(mode, self.entries if self.hidden else [], self.filters.source)

    def _view(self, mode: SearchMode, shown: Sequence[Entry], globs: list[str] | None) -> View:
        roots = self.roots
        if self.hidden:
            above = {folder for file in self.hidden for folder in file.parents}
            roots = _common(roots, [*{_widest(Path(each.source), above) for each in shown}])
        if roots == []:
            return self.index.view(mode=mode, within=[])
        where = self.filters.where if self.key.where is None else self._allows
        given: dict[str, Any] = {"within": roots, "source": globs, "where": where}
        return self.index.view(mode=mode, **{k: v for k, v in given.items() if v is not None})

    def _allows(self, metadata: Mapping[str, Any]) -> bool:
        is_own = self.key.is_bound and metadata.get(OWNER) == self.key.name
        is_granted = is_own or (self.key.where != {} and passes(self.key.where, metadata))
        return is_granted and passes(self.filters.where, metadata)

    def is_named(self, path: str) -> bool:
        return not self._globs or bool(self._globs.verdict(path))


def _common(some: Sequence[Path] | None, others: Sequence[Path] | None) -> Sequence[Path] | None:
    """The roots of what lies below both. None is everything."""
    if some is None or others is None:
        return others if some is None else some
    inside = (
        path
        for paths, outer in [(some, set(others)), (others, set(some))]
        for path in paths
        if not outer.isdisjoint((path, *path.parents))
    )
    return list(dict.fromkeys(inside))


def _widest(file: Path, avoided: Set[Path]) -> Path:
    return next(each for each in [*reversed(file.parents), file] if each not in avoided)
