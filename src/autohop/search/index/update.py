"""Bring the store in line with the files, touching only what has changed."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from autohop.documents import formats, secrets
from autohop.documents.corpus import is_corpus, read_corpus
from autohop.documents.folders import BY_RULE, IN_SILENCE, REMOVED, UNKNOWN, Listing
from autohop.documents.identity import identified
from autohop.documents.workers import Extraction, read_all
from autohop.errors import AutohopError, Unreadable
from autohop.models.local.engine import cores
from autohop.runtime import progress, waiting
from autohop.search.index import isolation, removals
from autohop.search.index.sources import Source, Sources, resolved
from autohop.search.index.stamps import Stamp
from autohop.search.stores.store import Store

log = logging.getLogger("autohop")
_ROWS_PER_COMMIT = 1000
_NAMED = 3
VANISHED = "missing or empty; its passages stay in the index, and aren't answered from"


@dataclass(frozen=True)
class Changes:
    """How many files an update added, changed, deleted, left alone or could not read."""

    added: int = 0
    changed: int = 0
    deleted: int = 0
    unchanged: int = 0
    skipped: int = 0


def update_text(
    store: Store,
    named: Collection[Source],
    uploads: Path,
    ray: str | None,
    may_be_empty: bool,
    only: Callable[[str], bool] | None = None,
) -> Changes:
    """Update the `named` sources and those inside them, or with none named, all.

    A file that can't be read is named and skipped, unless nothing else was asked for. A file in
    `uploads` is never taken for a corpus. The files that `only` refuses are left as they are.
    """
    earlier, roots = store.sources(), {source.path for source in named}
    sources, known = Sources([*earlier, *named]), {source.path for source in earlier}
    owned: dict[Path, dict[str, str]] = defaultdict(dict)
    for file, stamp in store.stamps().items():
        for owner in sources.holding(file)[:1]:
            owned[owner.path][file] = stamp
    listings = {source.path: sources.listing(source) for source in sources.inside(roots)}
    for root in roots:
        if not (may_be_empty and (root.is_dir() or root in known)):
            _check_not_empty(root, listings, owned)
    _leave_out_removed(store, sources, listings, roots)
    isolation.guard(sources, listings, {file for files in owned.values() for file in files})

    tally: Counter[str] = Counter()
    with store.writing():
        # The sources go in first, so that a bare `autohop index` finishes a run that was killed.
        for source in named:
            store.add_source(source)
        for root, listing in listings.items():
            tally["deleted"] += _drop_unlisted(store, root, listing, owned[root].keys(), sources)
    stamps = {p: owned[root].get(str(p)) for root, each in listings.items() for p in each.files}
    stamps = {path: stamp for path, stamp in stamps.items() if not only or only(str(path))}
    failures: dict[Path, str] = {}
    alone = [path for path in stamps if path in listings and uploads not in path.parents]
    for corpus in filter(is_corpus, alone):
        try:
            tally[_update_corpus(store, corpus, stamps.pop(corpus))] += 1
        except Unreadable as error:
            failures[corpus] = str(error)
            tally["skipped"] += 1
    tally += _update_documents(store, stamps, sources, ray)
    if tally["changed"] or tally["deleted"] or tally["skipped"]:
        store.drop_unused_vectors()

    skipped = {Path(f): why for f, why in store.problems(skipped=True).items() if Path(f) in stamps}
    if roots and roots <= {*failures, *skipped}:
        store.remove(list(roots - known))
        first = min(roots)
        raise AutohopError(failures.get(first) or f"{first}: {skipped[first]}")
    for failure in failures.values():
        log.warning("skipped %s", failure)
    by_cause: dict[str, list[str]] = defaultdict(list)
    for path, cause in skipped.items():
        by_cause[cause].append(str(path))
    for cause, paths in by_cause.items():
        _tell_skipped(paths, cause)
    return Changes(**tally)


def _leave_out_removed(
    store: Store, sources: Sources, listings: Mapping[Path, Listing], named: Set[Path]
) -> None:
    if not (removed := removals.removed(store)):
        return
    for listing in listings.values():
        links = {each for each in listing.links if sources.named(resolved(each)) in removed}
        listing.leave_out(removed | links, REMOVED)
    for path in sorted(named & removed):
        log.warning("%s was %s, and stays out until it is restored there", path, REMOVED)


def _check_not_empty(
    root: Path, listings: Mapping[Path, Listing], owned: Mapping[Path, Mapping[str, str]]
) -> None:
    inside = (path for path in listings if path.is_relative_to(root))
    if listings[root].files or any(listings[path].files or owned[path] for path in inside):
        return
    if not root.exists():
        raise AutohopError(f"{root}: no such file or folder")
    reasons = ", ".join(f"{len(paths)} {why}" for why, paths in listings[root].left_out.items())
    raise AutohopError(
        f"{root} has no documents{reasons and f' ({reasons})'}: add some, or name another folder"
    )


def _drop_unlisted(
    store: Store, root: Path, listing: Listing, stored: Set[str], sources: Sources
) -> int:
    _tell_left_out(root, listing)
    gone = stored - set(map(str, listing.files))
    is_unmounted = gone and _seems_unmounted(root, listing, sources)
    store.set_left_out(root, listing.left_out | ({VANISHED: [str(root)]} if is_unmounted else {}))
    if is_unmounted:
        log.warning("%s is %s", root, VANISHED)
        return 0
    for file in gone:
        store.delete_document(Path(file))
    return len(gone)


def _seems_unmounted(root: Path, listing: Listing, sources: Sources) -> bool:
    """Whether a source's files are gone all at once, with nothing to show that this is meant."""
    if listing.files or listing.left_out.keys() & {*BY_RULE, isolation.LINKED, secrets.CAUSE}:
        return False
    is_part = len(sources.holding(str(root))) > 1 or root.suffix.lower() in formats.READERS
    return root.exists() or not (is_part and root.parent.is_dir() and any(root.parent.iterdir()))


def _tell_left_out(root: Path, listing: Listing) -> None:
    for why, paths in listing.left_out.items():
        if why == UNKNOWN:
            kinds = Counter(Path(path).suffix.lower() or Path(path).name for path in paths)
            listed = ", ".join(f"{count} {suffix}" for suffix, count in kinds.most_common(8))
            log.warning(
                "%s: left out files in formats that autohop doesn't read (%s)", root, listed
            )
        elif why not in (*BY_RULE, *IN_SILENCE):
            _tell_skipped(paths, why)


def _tell_skipped(paths: Sequence[str], cause: str) -> None:
    names = ", ".join(paths[:_NAMED]).encode(errors="backslashreplace").decode()
    more = f" and {len(paths) - _NAMED} more" if paths[_NAMED:] else ""
    log.warning("skipped %s%s: %s", names, more, cause)


def _update_documents(
    store: Store, old: Mapping[Path, str | None], sources: Sources, ray: str | None
) -> Counter[str]:
    """Read and store the files that have changed, and count what became of each.

    A file with a problem is read again when it changes, or when Tesseract or the like comes.
    """
    tally: Counter[str] = Counter()
    abilities, skipped = formats.abilities(), store.problems(skipped=True)
    stale: dict[Path, Stamp] = {}
    for path, earlier in old.items():
        how = "named" if sources.get(path) else "found"
        stamp = Stamp.of(path, f"{formats.VERSION}:{how}:{sources.path_of(path)}")
        if earlier and Stamp.parse(earlier) in (stamp, _troubled(stamp, abilities)):
            tally["skipped" if str(path) in skipped else "unchanged"] += 1
        else:
            stale[path] = stamp
    with (
        progress.bar("Reading", len(stale), "files") as bar,
        closing(read_all([*stale], cores(), ray)) as readings,
    ):
        for (path, stamp), extraction in zip(stale.items(), readings, strict=True):
            waiting.current().time_left()
            if not sources.get(path) and secrets.has_secret_text(path, extraction.text):
                extraction = Extraction(problem=secrets.CAUSE)
            stamp = (_troubled(stamp, abilities) if extraction.problem else stamp).with_digest(path)
            outcome = _store_document(store, path, sources.path_of(path), extraction, stamp)
            tally["added" if outcome == "changed" and not old[path] else outcome] += 1
            bar.update()
    return tally


def _troubled(stamp: Stamp, abilities: str) -> Stamp:
    return replace(stamp, reading=stamp.reading + abilities)


def _store_document(
    store: Store, path: Path, name: str, extraction: Extraction, stamp: Stamp
) -> str:
    passages = identified(extraction.passages, name)
    with store.writing():
        is_same = store.holds(path, extraction.text, passages)
        if not is_same:
            store.start_document(path, extraction.text)
            store.add_passages(passages)
        written = "" if extraction.is_transient else str(stamp)
        store.finish_document(path, written, extraction.problem, extraction.tables)
    if extraction.problem and not extraction.passages:
        return "skipped"
    if extraction.problem:
        log.warning("part of %s is missing: %s", path, extraction.problem)
    return "unchanged" if is_same else "changed"


def _update_corpus(store: Store, path: Path, old_stamp: str | None) -> str:
    stamp = replace(Stamp.of(path), changed=0)
    if old_stamp and Stamp.parse(old_stamp) == stamp:
        return "unchanged"
    # Reading it through first means that a bad row is found while the old rows still stand.
    try:
        total = sum(1 for _ in read_corpus(path))
    except AutohopError as error:
        raise Unreadable(str(error)) from error
    if not total:
        raise Unreadable(f"{path} has no passages")
    with store.writing():
        store.start_document(path, None)
    rows = read_corpus(path)
    with progress.bar(f"Reading {path.name}", total, "rows") as bar:
        while batch := list(islice(rows, _ROWS_PER_COMMIT)):
            waiting.current().time_left()
            with store.writing():
                store.add_passages(batch)
            bar.update(len(batch))
    with store.writing():
        store.finish_document(path, str(stamp))
    return "changed" if old_stamp else "added"
