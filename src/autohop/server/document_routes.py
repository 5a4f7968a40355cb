"""The routes that list, add and remove documents."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, UploadFile

from autohop.server.access import Filters
from autohop.server.listing import Document, Kind, matching
from autohop.server.parameters import Caller, Filtered, Named
from autohop.server.service import Service


@dataclass(frozen=True)
class Listing:
    """One page of the list of documents.

    `total` counts the documents that match, `counts` all of each kind, and `searched` those that
    have text. `folders` has the path of each folder, and `absent` those of the `chosen` paths that
    are gone. Keywords stand in while any passages are `unembedded`. While the server is `reading`,
    more documents are to come.
    """

    documents: list[Document]
    total: int
    passages: int
    unembedded: int
    counts: dict[Kind, int]
    searched: int
    folders: dict[str, str]
    absent: list[str]
    warnings: list[str]
    reading: bool
    read_only: bool


@dataclass(frozen=True)
class Uploaded(Document):
    """A file that was uploaded. `namesakes` are the folders that have another file of its name."""

    namesakes: list[str]


def document_routes(service: Service) -> APIRouter:
    router, documents = APIRouter(tags=["Documents"]), service.documents

    @router.get("/documents")
    async def list_documents(
        key: Caller,
        filters: Filtered,
        match: Annotated[str, Query(description="Words of the name or the folder.")] = "",
        offset: Annotated[int, Query(ge=0)] = 0,
        limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
        kind: Kind = "indexed",
        chosen: Annotated[list[str] | None, Query(description="Paths to look for.")] = None,
    ) -> Listing:
        """List the documents: an exact name first, then uploads, and then the rest by path."""

        def listed() -> Listing:
            documents.keeper.wait_a_little()
            unembedded, reading = documents.keeper.unembedded(), bool(documents.gaps(key, filters))
            inventory = documents.inventory(documents.visible(key, filters))
            kinds = inventory.of_each_kind()
            found = matching(kinds[kind], match)
            passages = [each.passages for each in inventory.indexed if each.passages]
            return Listing(
                found[offset : offset + limit],
                len(found),
                sum(passages),
                min(unembedded, sum(passages)),
                {name: len(own) for name, own in kinds.items()},
                len(passages),
                inventory.folders(),
                inventory.lacking(chosen or ()),
                inventory.warnings(),
                reading,
                key.read_only,
            )

        return await service.look_up(listed)

    @router.post("/documents", status_code=201)
    async def upload(
        key: Caller,
        file: UploadFile,
        name: Annotated[str | None, Query(description="The default is the form's.")] = None,
        folder: Annotated[str, Query(max_length=500, description="Among the uploads.")] = "",
        replace: Annotated[bool, Query(description="An upload of the same name.")] = False,
    ) -> Uploaded:
        """Store one file beside the index. The reply comes when it can be searched."""
        own = name or (file.filename or "").replace("%22", '"')  # As forms write it.

        def stored() -> Uploaded:
            entry = documents.upload(key, folder, own, file.file, replace)
            inventory = documents.inventory(documents.visible(key, Filters()))
            namesakes = [
                each.folder
                for each in inventory.indexed
                if not each.uploaded and Path(each.source).name.casefold() == own.casefold()
            ]
            return Uploaded(**vars(inventory.described(entry)), namesakes=namesakes)

        return await service.changes.run(stored)

    @router.delete("/documents", status_code=204)
    async def remove(key: Caller, named: Named) -> None:
        """Take a document out of the index. Only an upload is deleted from the disk."""
        source, filters = named
        await service.removals.run(
            lambda: documents.remove(documents.visible(key, filters), source)
        )

    @router.post("/documents/restore", status_code=204)
    async def restore(key: Caller, named: Named) -> None:
        """Index a removed document again."""
        source, filters = named
        await service.changes.run(
            lambda: documents.restore(documents.visible(key, filters), source)
        )

    return router
