"""The routes that show a document: its text, its pages, its tables and the file itself."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse

from autohop.errors import AutohopError
from autohop.search.index.catalogue import Excerpt
from autohop.search.retriever import MAX_QUERY_CHARS
from autohop.server import grids, originals
from autohop.server.access import Filters, Key
from autohop.server.listing import document_id
from autohop.server.marking import Box
from autohop.server.parameters import Caller, Filtered, Named
from autohop.server.service import Service

Quote = Annotated[str, Query(max_length=MAX_QUERY_CHARS)]
_BYTES, _JPEG = "application/octet-stream", "image/jpeg"


@dataclass(frozen=True)
class Shown(Excerpt):
    """A passage in its document.

    `document_id` is set if the file can be downloaded, and `pages` counts the pages that can be
    drawn.
    """

    document_id: str | None
    pages: int


def reading_routes(service: Service) -> APIRouter:
    router, documents = APIRouter(tags=["Reading"]), service.documents

    def original(key: Key, filters: Filters, id: str) -> Path:
        return documents.original(documents.visible(key, filters), id)

    @router.get("/passage")
    async def passage(key: Caller, named: Named, id: str, quote: Quote = "") -> Shown:
        """Show a passage in its document, from the text that the index holds. If the document has
        changed, it is the passage that now has the `quote`."""
        source, filters = named

        def shown() -> Shown:
            documents.keeper.wait_a_little()
            visible, pages = documents.visible(key, filters), 0
            excerpt = documents.excerpt(visible, source, id, quote)
            if not visible.holds(source):
                return Shown(**vars(excerpt), document_id=None, pages=0)
            with suppress(AutohopError, OSError):  # The text can be shown all the same.
                pages = originals.count_pages(Path(source))
            return Shown(**vars(excerpt), document_id=document_id(source), pages=pages)

        return await service.look_up(shown)

    @router.get("/documents/{id}/file", responses={200: {"content": {_BYTES: {}}}})
    async def file(key: Caller, filters: Filtered, id: str) -> Response:
        """Download the original. It is never sent as a type that a browser would show."""
        path = await service.look_up(lambda: original(key, filters, id))
        return FileResponse(path, media_type=_BYTES, filename=path.name)

    @router.get("/documents/{id}/pages/{number}", responses={200: {"content": {_JPEG: {}}}})
    async def page(
        key: Caller,
        filters: Filtered,
        id: str,
        number: int,
        width: Annotated[int, Query(ge=100, le=4000, description="In pixels.")] = 1200,
    ) -> Response:
        """Draw a page of a PDF or a scan."""
        jpeg = await service.pictures.run(
            lambda: originals.picture(original(key, filters, id), number, width)
        )
        return Response(jpeg, media_type=_JPEG)

    @router.get("/documents/{id}/pages/{number}/boxes")
    async def boxes(
        key: Caller, filters: Filtered, id: str, number: int, quote: Quote
    ) -> list[Box]:
        """Find a quotation on a page: the left, top, right and bottom of each line, from 0 to 1."""
        return await service.pictures.run(
            lambda: originals.marks_on(original(key, filters, id), number, quote)
        )

    @router.get("/documents/{id}/rows")
    async def rows(
        key: Caller,
        filters: Filtered,
        id: str,
        around: Annotated[str | None, Query(description="The id of a row's passage.")] = None,
        offset: Annotated[int | None, Query(ge=0)] = None,
        only: Annotated[list[str] | None, Query(max_length=200, description="Such ids.")] = None,
    ) -> list[grids.Grid]:
        """Show the table `around` a row, or `only` some rows, under their header."""

        def found() -> list[grids.Grid]:
            source = str(original(key, filters, id))
            view = documents.index.view(mode="keyword", within=[source])
            if around is None:
                return grids.only(view, source, only or ())
            return grids.around(view, source, around, offset)

        return await service.look_up(found)

    return router
