"""Keep an inner source's text from entering under an outer one's metadata.

Access rights may hang on metadata. So where it is unclear whose a file is, it stays out.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from pathlib import Path

from autohop.documents.folders import Listing
from autohop.search.index.sources import Sources, resolved

LINKED = "a link to a file that has other metadata"
HELD = "held back"


def guard(sources: Sources, listings: Mapping[Path, Listing], indexed: Set[str]) -> None:
    """Leave out of the `listings` what may have come out of a source with other metadata."""
    if not (labelled := [each.path for each in sources if each.metadata]):
        return
    for listing in listings.values():
        crossing = {
            link
            for link in listing.links
            if sources.metadata(str(link)) != sources.metadata(str(sources.named(resolved(link))))
        }
        listing.leave_out(crossing, LINKED)
    for inner in labelled:
        own, (source, *holders) = sources.metadata(str(inner)), sources.holding(str(inner))
        if not holders or own == sources.metadata(str(holders[0].path)):
            continue
        top = holders[-1].path
        others = [
            listing
            for root, listing in listings.items()
            if root.is_relative_to(top) and root.is_dir() and sources.metadata(str(root)) != own
        ]
        if not _is_there(inner, top):
            why = (
                f"{HELD} while {inner} is missing, since it has its own metadata and may have "
                "been renamed: add its new place with that metadata, and `autohop remove` the old"
            )
            for listing in others:
                listing.leave_out({f for f in listing.files if str(f) not in indexed}, why)
        elif others:
            files = listings[inner] if inner in listings else sources.listing(source)
            if shared := {inode for inode, _ in _hard_links(files.files)}:
                for listing in others:
                    linked = {file for inode, file in _hard_links(listing.files) if inode in shared}
                    listing.leave_out(linked, LINKED)


def _is_there(path: Path, top: Path) -> bool:
    """Under that very name, though the disk may ignore case."""
    steps = (each for each in (path, *path.parents) if top in each.parents)
    return path.exists() and all(each.name in os.listdir(each.parent) for each in steps)  # noqa: PTH208


def _hard_links(files: Iterable[Path]) -> Iterator[tuple[tuple[int, int], Path]]:
    for file in files:
        with suppress(OSError):
            if (status := file.stat()).st_nlink > 1:
                yield (status.st_dev, status.st_ino), file
