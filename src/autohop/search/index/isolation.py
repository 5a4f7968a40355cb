"""Keep an inner source's text from entering under an outer one's metadata.

Access rights may hang on metadata. So where it is unclear whose a file is, it stays out.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from functools import cache
from pathlib import Path

from autohop.documents.folders import Listing
from autohop.search.index.sources import Source, Sources, resolved

LINKED = "a link to a file that has other metadata"
HELD = "held back"


def guard(sources: Sources, listings: Mapping[Path, Listing], indexed: Set[str]) -> None:
    """Leave out of the `listings` what may have come out of a source with other metadata."""
    if not (labelled := [each for each in sources if each.metadata]):
        return
    for root, listing in listings.items():
        crossing = {
            link
            for link in listing.links
            if sources.metadata(str(link)) != sources.metadata(str(sources.named(resolved(link))))
        }
        listing.leave_out({*listing.files} if sources.intrudes(root) else crossing, LINKED)
    folders = {root: listing for root, listing in listings.items() if root.is_dir()}
    tops = {sources.holding(str(root))[-1].path for root in folders}
    names_in = cache(lambda folder: set(os.listdir(folder)))  # noqa: PTH208
    for inner in labelled:
        if (top := sources.holding(str(inner.path))[-1].path) == inner.path or top not in tops:
            continue
        if not _is_there(inner.path, top, names_in):
            why = (
                f"{HELD} while {inner.path} is missing, since it has its own metadata and may have "
                "been renamed: add its new place with that metadata, and `autohop remove` the old"
            )
            for listing in _strangers(inner, sources, folders):
                listing.leave_out({f for f in listing.files if str(f) not in indexed}, why)
            continue
        own = listings.get(inner.path) or sources.listing(inner)
        if shared := {inode for inode, _ in _hard_links(own.files)}:
            for listing in _strangers(inner, sources, folders):
                linked = {file for inode, file in _hard_links(listing.files) if inode in shared}
                listing.leave_out(linked, LINKED)


def _strangers(inner: Source, sources: Sources, folders: Mapping[Path, Listing]) -> list[Listing]:
    """Those that lie in the same outermost source as `inner`, and have other metadata."""
    top, own = sources.holding(str(inner.path))[-1].path, sources.metadata(str(inner.path))
    return [
        listing
        for root, listing in folders.items()
        if root.is_relative_to(top) and sources.metadata(str(root)) != own
    ]


def _is_there(path: Path, top: Path, names_in: Callable[[Path], Set[str]]) -> bool:
    """Whether the path exists under that very name, though the disk may ignore case."""
    steps = (each for each in (path, *path.parents) if top in each.parents)
    return path.exists() and all(each.name in names_in(each.parent) for each in steps)


def _hard_links(files: Iterable[Path]) -> Iterator[tuple[tuple[int, int], Path]]:
    for file in files:
        with suppress(OSError):
            if (status := file.stat()).st_nlink > 1:
                yield (status.st_dev, status.st_ino), file
