"""Where an index is kept: in a folder, or at an address whose scheme names the kind of store."""

from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Protocol

from autohop.errors import needs_extra
from autohop.search.stores.sqlite.store import FILE_NAME, SqliteStore
from autohop.search.stores.store import Store

SCHEMES = {"opensearch": "opensearch.place:OpenSearch"}
"""Each needs the extra of its name."""


class Place(Protocol):
    folder: Path
    """Where a server keeps its uploads."""

    def open(self, create: bool) -> Store | None: ...


class Folder:
    def __init__(self, path: str | PathLike[str]) -> None:
        self.folder = Path(path).expanduser().absolute()

    def __str__(self) -> str:
        return str(self.folder)

    def open(self, create: bool) -> Store | None:
        return SqliteStore(self.folder) if create or (self.folder / FILE_NAME).exists() else None


def scheme_of(name: object) -> str | None:
    return next(
        (each for each in SCHEMES if str(name).startswith((f"{each}:", f"{each}+http"))), None
    )


def place_named(name: str | PathLike[str]) -> Place:
    if not (scheme := scheme_of(name)):
        return Folder(name)
    with needs_extra(scheme):
        place: Place = resolve_name(f"{__package__}.{SCHEMES[scheme]}")(str(name))
    return place
