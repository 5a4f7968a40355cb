"""A server's documents as people look through them: by name and folder, with what is wrong."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from autohop.documents.folders import REMOVED
from autohop.search.index.catalogue import Entry
from autohop.search.index.isolation import HELD
from autohop.search.index.update import VANISHED
from autohop.server.access import Visible
from autohop.server.uploads import Uploads
from autohop.text import clean, words

Kind = Literal["indexed", "problems", "removed"]
_NO_PROBLEM = (REMOVED, VANISHED, "hidden", "excluded", "not included")
"""Why files are left out that nobody expects to be searched."""


@dataclass(frozen=True)
class Document(Entry):
    """A document in a listing. `folder` begins with the name of the folder that is served."""

    uploaded: bool
    folder: str
    id: str


def document_id(source: str) -> str:
    return hashlib.sha256(source.encode(errors="replace")).hexdigest()[:20]


class Inventory:
    """What one request may see, at one moment."""

    def __init__(self, visible: Visible, uploads: Uploads) -> None:
        self._visible, self._index, self._uploaded = visible, visible.index, uploads.files()
        self._uploaded_sources = set(map(str, self._uploaded))

    def of_each_kind(self) -> dict[Kind, list[Document]]:
        return {"indexed": self.indexed, "problems": self._problems(), "removed": self.removed()}

    @cached_property
    def indexed(self) -> list[Document]:
        """The indexed documents: uploads first, and then the rest by path."""
        documents = map(self.described, self._visible.entries)
        return sorted(documents, key=lambda each: not each.uploaded)

    def removed(self) -> list[Document]:
        files = self._index.removed() | (self._visible.hidden - self._uploaded)
        shown = sorted(filter(self._visible.holds, files))
        return [self.described(Entry(str(file), 0, None), why=None) for file in shown]

    def folders(self) -> dict[str, str]:
        """The path of each folder that holds documents. Namesakes go by their whole paths."""
        found: dict[Path, str] = {}
        for folder, name in {_folder_of(each.source): each.folder for each in self.indexed}.items():
            path, parts = Path(folder), name.split("/")
            while parts and self._visible.reaches(path):
                found[path] = "/".join(parts)
                path, parts = path.parent, parts[:-1]
        uses = Counter(found.values())
        return {
            name if uses[name] == 1 else str(path): str(path)
            for path, name in sorted(found.items())
        }

    def lacking(self, paths: Sequence[str]) -> list[str]:
        """Those that are neither a document nor a folder."""
        shown = {*self.folders().values(), *(each.source for each in self.indexed)} if paths else ()
        return [each for each in paths if each not in shown]

    def described(self, entry: Entry, why: str | None = "it has no text") -> Document:
        source, is_uploaded = entry.source, entry.source in self._uploaded_sources
        folder, holders = _folder_of(source), self._visible.sources.holding(source)
        top = str(self._index.uploads if is_uploaded else holders[-1].path if holders else folder)
        above = _folder_of(folder if top == source else top)
        shown = folder.removeprefix(above).strip(os.sep).replace(os.sep, "/")
        problem = entry.problem or (None if entry.passages else why)
        return Document(source, entry.passages, problem, is_uploaded, shown, document_id(source))

    def warnings(self) -> list[str]:
        missing = (f"{path} is {why}" for why, path in self._left_out if why == VANISHED)
        held = (f"New files are {why}" for why, _ in self._left_out if why.startswith(HELD))
        return list(dict.fromkeys([*missing, *held]))

    def _problems(self) -> list[Document]:
        untried = [
            self.described(Entry(clean(path), 0, why))
            for why, path in self._left_out
            if why not in _NO_PROBLEM
        ]
        return [each for each in self.indexed if each.problem] + untried

    @cached_property
    def _left_out(self) -> list[tuple[str, str]]:
        """The reason and the path of each file that was left out, as far as the caller may know.

        It is unclear who owns a file that is held back, so only a caller who may see all is told of
        it.
        """
        visible = self._visible
        sees_all = not (visible.key.is_bound or visible.goes_by_metadata)
        return [
            (why, path)
            for why, path in self._all_left_out()
            if visible.holds(path) and (sees_all or not why.startswith(HELD))
        ]

    def _all_left_out(self) -> Iterator[tuple[str, str]]:
        for source in self._visible.sources:
            if source.path not in self._uploaded:
                for why, paths in self._index.left_out(source.path).items():
                    yield from ((why, path) for path in paths)


def matching(documents: Sequence[Document], match: str) -> list[Document]:
    """Those with each word of `match` in the folder and the name, or whose path begins so.

    An exact name comes first, and then the names that have all of `match`.
    """
    if not (wanted := [*filter(None, map(_letters, match.split()))]):
        return list(documents)
    whole, typed, is_path = "".join(wanted), match.strip().casefold(), Path(match).is_absolute()

    def matches(document: Document) -> bool:
        letters = _letters(f"{document.folder} {Path(document.source).name}")
        begins_so = is_path and document.source.casefold().startswith(typed)
        return begins_so or all(word in letters for word in wanted)

    def distance(document: Document) -> tuple[bool, bool, bool]:
        path = Path(document.source)
        name, stem = _letters(path.name), _letters(path.stem)
        return path.name.casefold() != typed, whole not in (name, stem), whole not in name

    return sorted(filter(matches, documents), key=distance)


def _letters(text: str) -> str:
    return "".join(words(text))


def _folder_of(path: str) -> str:
    return os.path.dirname(path)  # noqa: PTH120  # A `Path` for each document is slow.
