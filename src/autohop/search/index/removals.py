"""Files that were taken out one by one. They stay out, whatever the globs say, until restored."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from autohop.documents.formats import READERS
from autohop.search.index.sources import Source
from autohop.search.stores.store import Store

_SETTING = "removed"
_LITERAL = re.compile(r"/(?:[^\\*?\[\] ]|\\[\\*?\[\] ])+")


def removed(store: Store) -> set[Path]:
    if (listed := store.setting(_SETTING)) is not None:
        return set(map(Path, json.loads(listed)))
    return {file for source in store.sources() for file in _among_globs(store, source).values()}


def record(store: Store, files: Iterable[Path]) -> None:
    with store.writing():
        store.set_setting(_SETTING, json.dumps(sorted(map(str, files))))


def migrate(store: Store) -> None:
    """Release 0.1.0 kept a removal as one more of its folder's `exclude` globs."""
    if store.setting(_SETTING) is not None:
        return
    found = [(source, _among_globs(store, source)) for source in store.sources()]
    record(store, (file for _, globs in found for file in globs.values()))
    with store.writing():
        for source, globs in found:
            if globs and source.exclude:
                others = [each for each in source.exclude if each not in globs]
                store.add_source(replace(source, exclude=others))


def _among_globs(store: Store, source: Source) -> dict[str, Path]:
    """Each glob that is written just as a removal was, and that keeps out that very document."""
    written = (glob for glob in source.exclude or () if _LITERAL.fullmatch(glob))
    files = {glob: source.path / re.sub(r"\\(.)", r"\1", glob[1:]) for glob in written}
    return {
        glob: file
        for glob, file in files.items()
        if file.suffix.lower() in READERS
        and file.is_file()
        and any(file.name == each.name for each in file.parent.iterdir())
        and not store.documents([file])
    }
