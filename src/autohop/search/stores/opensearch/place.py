"""An index at an opensearch:// address."""

from platformdirs import user_data_path

from autohop.search.stores.opensearch import layout
from autohop.search.stores.opensearch.connection import Connection
from autohop.search.stores.opensearch.store import OpenSearchStore


class OpenSearch:
    def __init__(self, url: str) -> None:
        self._connection = Connection(url)
        self.folder = user_data_path("autohop") / self._connection.name

    def __str__(self) -> str:
        return str(self._connection)

    def open(self, create: bool) -> OpenSearchStore | None:
        if not layout.exists(self._connection):
            if not create:
                return None
            layout.create(self._connection)
        return OpenSearchStore(self._connection)
