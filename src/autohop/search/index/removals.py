"""Files that were taken out one by one. They stay out, whatever the globs say, until restored."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from autohop.documents.folders import EXCLUDED
from autohop.documents.formats import READERS
from autohop.search.index.sources import Source
from autohop.search.stores.store import Store

_SETTING = "removed"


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
    """Each glob that is written just as a removal was, and that kept out that very document."""
    if not source.exclude:
        return {}
    excluded = {
        Path(each)
        for inner in store.sources()
        if inner.path.is_relative_to(source.path)
        for each in store.left_out(inner.path).get(EXCLUDED, ())
    }
    written = {
        "/" + re.sub(r"[\\*?\[\] ]", r"\\\g<0>", file.relative_to(source.path).as_posix()): file
        for file in excluded
        if file.suffix.lower() in READERS and not file.is_dir()
    }
    return {glob: written[glob] for glob in source.exclude if glob in written}
