"""Where an index is kept: in a folder, or at an opensearch:// address."""

from os import PathLike
from pathlib import Path

from platformdirs import user_data_path

from autohop.errors import needs_extra
from autohop.search.sqlite.store import FILE_NAME, SqliteStore
from autohop.search.store import Store


class Folder:
    def __init__(self, path: str | PathLike[str]) -> None:
        self.folder = Path(path).expanduser().absolute()

    def __str__(self) -> str:
        return str(self.folder)

    def open(self, create: bool) -> Store | None:
        return SqliteStore(self.folder) if create or (self.folder / FILE_NAME).exists() else None


class OpenSearch:
    """`folder` is for a server's uploads."""

    def __init__(self, url: str) -> None:
        with needs_extra("opensearch"):
            from autohop.search.opensearch.connection import Connection
        self._connection = Connection(url)
        self.folder = user_data_path("autohop") / self._connection.name

    def __str__(self) -> str:
        return str(self._connection)

    def open(self, create: bool) -> Store | None:
        from autohop.search.opensearch import layout
        from autohop.search.opensearch.store import OpenSearchStore

        if not layout.exists(self._connection):
            if not create:
                return None
            layout.create(self._connection)
        return OpenSearchStore(self._connection)


def is_opensearch(name: object) -> bool:
    return str(name).startswith(("opensearch:", "opensearch+http"))


def place_named(name: str | PathLike[str]) -> Folder | OpenSearch:
    return OpenSearch(str(name)) if is_opensearch(name) else Folder(name)
