"""Bring the store in line with the files, touching only what has changed."""

import logging
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from autohop import progress
from autohop.documents.corpus import is_corpus, read_corpus
from autohop.documents.files import SUFFIXES, read_document, walk
from autohop.documents.split import split
from autohop.errors import AutohopError
from autohop.search.embedders import embed
from autohop.search.store import Store, embedded_text

log = logging.getLogger("autohop")
_ROWS_PER_COMMIT = 1000
_VECTORS_PER_COMMIT = 256


@dataclass(frozen=True)
class Changes:
    """How many files an update added, changed, deleted, left alone or could not read."""

    added: int = 0
    changed: int = 0
    deleted: int = 0
    unchanged: int = 0
    skipped: int = 0


def update_text(store: Store, listings: Mapping[Path, Sequence[Path]]) -> Changes:
    tally: Counter[str] = Counter()
    for root, files in listings.items():
        if not files:
            log.warning("%s is missing or empty; its passages stay in the index", root)
            continue
        known = store.stamps(root)
        with progress.bar("Reading", len(files), "files") as bar:
            for path in files:
                try:
                    tally[_update_file(store, path, known.get(path))] += 1
                except _Unreadable as error:
                    if path == root:
                        raise
                    log.warning("skipped %s", error)
                    tally["skipped"] += 1
                bar.update()
        # A corpus file below this folder was added by its own name, and stays while it exists.
        gone = [path for path in known.keys() - set(files) if not os.access(path, os.R_OK)]
        with store.transaction():
            for path in gone:
                store.delete_document(path)
        tally["deleted"] += len(gone)
        store.add_source(root)
    if tally["changed"] or tally["deleted"]:
        store.drop_unused_vectors()
    return Changes(**tally)


def update_vectors(store: Store, embedder: str) -> None:
    """Embed the passages that have no vector yet, so that a stopped run goes on where it was."""
    with progress.bar("Embedding", store.count_unembedded(), "passages") as bar:
        rows = [0]
        while rows := store.unembedded(after=rows[-1], limit=_VECTORS_PER_COMMIT):
            passages = store.passages(rows)
            texts = [embedded_text(passage) for passage in passages.values()]
            store.add_vectors(passages, embed(embedder, texts, "passage"))
            bar.update(len(rows))


class _Unreadable(AutohopError):
    """The fault lies with one file, not with the index."""


def list_files(root: Path, store: Store | None) -> list[Path]:
    """The files to index. Having none is an error, unless the index has some from before."""
    kinds = "text or Markdown files (.txt, .md)"
    if root.is_file():
        if not is_corpus(root) and root.suffix.lower() not in SUFFIXES:
            raise AutohopError(f"{root}: autohop reads {kinds} and corpus files (.jsonl, .tsv)")
        return [root]
    everything = list(walk(root)) if root.is_dir() else []
    files = [path for path in everything if path.suffix.lower() in SUFFIXES]
    if not files and not (store and store.stamps(root)):
        if not root.exists():
            raise AutohopError(f"{root}: no such file or folder")
        raise AutohopError(f"{root} has no {kinds}: add some, or name another folder")
    if others := Counter(p.suffix.lower() or p.name for p in set(everything).difference(files)):
        listed = ", ".join(f"{count} {suffix}" for suffix, count in sorted(others.items())[:8])
        log.warning("%s: left out files that aren't text or Markdown (%s)", root, listed)
    return files


def _update_file(store: Store, path: Path, old_stamp: str | None) -> str:
    try:
        str(path).encode()
        status = path.stat()
        stamp = f"{status.st_size}:{status.st_mtime_ns}"
        if stamp == old_stamp:
            return "unchanged"
        document = None if is_corpus(path) else read_document(path)
    except UnicodeEncodeError as error:
        raise _Unreadable(f"{str(path)!r}: its name isn't valid UTF-8") from error
    except OSError as error:
        raise _Unreadable(f"{path}: {error.strerror}") from error
    except AutohopError as error:
        raise _Unreadable(str(error)) from error
    if document is None:
        _store_corpus(store, path, stamp)
    else:
        with store.transaction():
            if document.text == store.text(path):
                store.finish_document(path, stamp)
                return "unchanged"
            store.start_document(path, document.text)
            store.add_passages(split(document), path.name)
            store.finish_document(path, stamp)
    return "changed" if old_stamp else "added"


def _store_corpus(store: Store, path: Path, stamp: str) -> None:
    # Reading it through first means that a bad row is found while the old rows still stand.
    total = sum(1 for _ in read_corpus(path))
    if not total:
        raise AutohopError(f"{path} has no passages")
    with store.transaction():
        store.start_document(path, None)
    rows = read_corpus(path)
    with progress.bar(f"Reading {path.name}", total, "rows") as bar:
        while batch := list(islice(rows, _ROWS_PER_COMMIT)):
            with store.transaction():
                store.add_passages(batch, file_name="")
            bar.update(len(batch))
    with store.transaction():
        store.finish_document(path, stamp)
