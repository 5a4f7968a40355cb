"""Make many dialogues or questions at once, with a journal from which a stopped run goes on."""

import json
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar

from autohop.errors import AutohopError
from autohop.runtime.parallel import in_order

FORMAT_VERSION = 1
T = TypeVar("T")


class Dropped(Exception):
    """Why a question gave no dialogue, or a passage no question."""


@dataclass
class Outcome:
    """Records as they are stored, and how many tries were dropped for each reason."""

    kept: list[dict[str, Any]] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)

    def reasons(self) -> str:
        """What was dropped and why, to end a sentence with."""
        return "".join(f"; dropped {count}: {why}" for why, count in self.dropped.most_common())


def journaled(
    make: Callable[[T], object],
    items: Sequence[T],
    key_of: Callable[[T], str],
    journal: Path,
    workers: int,
    name: str,
) -> Generator[dict[str, Any], None, None]:
    """An entry for each item, in order. It has what was made under `name`, or else `dropped`."""
    done = _entries(journal)
    # Work runs ahead of the reader, so none starts until the journal has proved too short.
    known = list(takewhile(done.__contains__, map(key_of, items)))
    yield from (done[key] for key in known)

    def outcome(item: T) -> dict[str, Any]:
        if (key := key_of(item)) in done:
            return done[key]
        entry = {"version": FORMAT_VERSION, "key": key}
        try:
            return entry | {name: make(item)}
        except Dropped as reason:
            return entry | {"dropped": str(reason)}

    journal.parent.mkdir(parents=True, exist_ok=True)
    with (
        journal.open("a", encoding="utf-8") as file,
        closing(in_order(outcome, items[len(known) :], workers)) as entries,
    ):
        for entry in entries:
            if entry["key"] not in done:
                # The line break goes first, in case a kill cut the last entry short.
                print("\n" + json.dumps(entry), end="", file=file, flush=True)
            yield entry


def _entries(journal: Path) -> dict[str, dict[str, Any]]:
    entries = {}
    for line in journal.read_bytes().splitlines() if journal.exists() else ():
        with suppress(json.JSONDecodeError):
            entry = json.loads(line)
            if entry["version"] > FORMAT_VERSION:
                raise AutohopError(
                    f"{journal} has format version {entry['version']}: upgrade autohop"
                )
            entries[entry["key"]] = entry
    return entries
