"""The folders and files that an index was given, each with the caller's rules for it."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from autohop.documents.corpus import is_corpus
from autohop.documents.folders import UNKNOWN, Globs, Listing, list_folder
from autohop.documents.formats import READERS
from autohop.errors import AutohopError, UsageError


@dataclass(frozen=True)
class Source:
    """A folder or file that was added to the index, with its rules.

    A rule that is None is taken from the source that holds this one, if any does.
    """

    path: Path
    include: list[str] | None = None
    exclude: list[str] | None = None
    metadata: Mapping[str, Any] | None = None


class Sources:
    """An index's sources. Where they lie inside each other, a file belongs to the innermost."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._by_path = {str(source.path): source for source in sources}
        self._above: dict[str, list[Source]] = {}

    def __iter__(self) -> Iterator[Source]:
        return iter(self._by_path.values())

    def get(self, path: Path) -> Source | None:
        return self._by_path.get(str(path))

    def named(self, path: str | PathLike[str]) -> Path:
        """The index's name for `path`. A source that was moved and linked back keeps its own."""
        if self.get(written := Path(path).expanduser().absolute()):
            return written
        if self.get(real := resolved(path)):
            return real
        homes = [each for each in self._moved if real.is_relative_to(each)]
        home = max(homes, key=lambda each: len(each.parts), default=None)
        return self._moved[home] / real.relative_to(home) if home else real

    @cached_property
    def _moved(self) -> dict[Path, Path]:
        """The sources that are now reached through a link, by where they really are."""
        reals = ((resolved(each.path), each.path) for each in self)
        return {real: path for real, path in reals if real != path and not self.intrudes(path)}

    def intrudes(self, path: Path) -> bool:
        """Whether a source is now a link into one that doesn't hold it and has other metadata."""
        if not (holders := self.holding(real := str(resolved(path)))):
            return False
        is_other = self.metadata(real) not in ({}, self.metadata(str(path)))
        return is_other and not path.is_relative_to(holders[0].path)

    def holding(self, path: str) -> list[Source]:
        """The sources that `path` is or lies in, innermost first."""
        folder = os.path.dirname(path)  # noqa: PTH120
        if folder not in self._above:  # Worked out once for all of a folder's files.
            outer = map(str, (Path(folder), *Path(folder).parents))
            self._above[folder] = [self._by_path[each] for each in outer if each in self._by_path]
        own = self._by_path.get(path) if path != folder else None
        return [own, *self._above[folder]] if own else self._above[folder]

    def inside(self, roots: Set[Path]) -> list[Source]:
        """The sources at or below any of `roots`, or with no roots, all."""
        holders = ((each, {h.path for h in self.holding(str(each.path))}) for each in self)
        return [source for source, paths in holders if not roots or paths & roots]

    def metadata(self, path: str) -> dict[str, Any]:
        layers = (source.metadata or {} for source in reversed(self.holding(path)))
        return {key: value for layer in layers for key, value in layer.items()}

    def path_of(self, file: Path) -> str:
        """Where a file lies below its outermost source, with "/" between the names."""
        top = next((each.path for each in reversed(self.holding(str(file)))), file)
        return file.name if top == file else file.relative_to(top).as_posix()

    def prefix(self, file: str) -> str:
        """The folders that tell a file's outermost source from one beside it or of its name."""
        if not (holders := self.holding(file)) or len(self._by_path) == 1:
            return ""
        top = holders[-1].path
        is_folder = str(top) != file
        shared = sum(self._endings[top.parts[at:]] > 1 for at in range(1, len(top.parts)))
        beside = (each for each in self._tops if each != top and each.parent == top.parent)
        is_named = shared or (is_folder and any(each.is_dir() for each in beside))
        names = top.parts[1:][-shared - 1 : None if is_folder else -1] if is_named else ()
        return "".join(f"{name}/" for name in names)

    @cached_property
    def _tops(self) -> list[Path]:
        return [each.path for each in self if len(self.holding(str(each.path))) == 1]

    @cached_property
    def _endings(self) -> Counter[tuple[str, ...]]:
        return Counter(top.parts[at:] for top in self._tops for at in range(len(top.parts)))

    def listing(self, source: Source) -> Listing:
        """A source's files. A file that is named is read whatever the rules say."""
        root = source.path
        if root.is_file():
            if not is_corpus(root) and root.suffix.lower() not in READERS:
                raise AutohopError(f"{root}: {UNKNOWN}; it reads {' '.join(READERS)}")
            return Listing([root])
        if not root.is_dir():
            return Listing()
        holders = self.holding(str(root))
        include, exclude = (_nearest(rule, holders) for rule in ("include", "exclude"))
        if exclude and exclude.verdict(str(root), is_folder=True) and source.exclude is None:
            exclude = None
        real = resolved(root)
        linked = (root / each.relative_to(real) for each in self._moved if real in each.parents)
        return list_folder(
            root, include, exclude, holders[-1].path, {*self._by_path, *map(str, linked)}
        )

    def check_removable(self, roots: Sequence[Path]) -> None:
        going = {s.path for s in self if any(map(s.path.is_relative_to, roots))}
        staying = Sources(source for source in self if source.path not in going)
        for root in roots:
            for outer in staying.holding(str(root))[:1]:
                if any(file.is_relative_to(root) for file in staying.listing(outer).files):
                    raise UsageError(
                        f"{root} would come back with {outer.path}: leave it out with "
                        f"`autohop index {outer.path} --exclude /{root.relative_to(outer.path)}`"
                    )
            if not any(path.is_relative_to(root) for path in going):
                raise UsageError(f"{root} is not a source: `autohop status` lists them")


def selector(
    roots: Sequence[Path], include: Sequence[str], exclude: Sequence[str]
) -> Callable[[str], bool]:
    """Tells whether a file passes globs that go by its path below one of `roots`."""
    rules = [(root, Globs(root, include), Globs(root, exclude)) for root in roots]

    def passes(file: str) -> bool:
        return any(
            file == str(root)
            or ((not include or wanted.verdict(file)) and not unwanted.verdict(file))
            for root, wanted, unwanted in rules
            if Path(file).is_relative_to(root)
        )

    return passes


def resolved(path: str | PathLike[str]) -> Path:
    """The absolute path, with its links followed.

    Unlike `Path.resolve`, it takes a loop of links for a path that doesn't exist.
    """
    return Path(os.path.realpath(Path(path).expanduser()))


def _nearest(rule: str, holders: list[Source]) -> Globs | None:
    source = next((each for each in holders if getattr(each, rule) is not None), None)
    return Globs(source.path, getattr(source, rule)) if source and getattr(source, rule) else None
