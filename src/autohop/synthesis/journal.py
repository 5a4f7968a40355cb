"""Make many dialogues at once, with a journal from which a stopped run goes on."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autohop import progress
from autohop.datasets.dialogues import Dialogue
from autohop.datasets.layouts import Question
from autohop.errors import AutohopError
from autohop.fingerprint import Record, fingerprint
from autohop.parallel import in_order

FORMAT_VERSION = 1


class Dropped(Exception):
    """Why a question gave no dialogue."""


@dataclass
class Outcome:
    """Dialogues as they are stored, and how many questions were dropped for each reason."""

    kept: list[dict[str, Any]] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)


def synthesize_all(
    make: Callable[[Question], Dialogue],
    questions: Sequence[Question],
    settings: object,
    journal: Path,
    workers: int,
    keep: int | None = None,
) -> Outcome:
    """Take the questions in order, until `keep` dialogues are kept.

    An entry of the journal is used again only for the same question and the same `settings`.
    """
    done, result = _entries(journal), Outcome()

    def outcome(question: Question) -> dict[str, Any]:
        key = fingerprint(settings, _record(question))[:16]
        if key in done:
            return done[key]
        entry = {"version": FORMAT_VERSION, "key": key}
        try:
            return entry | {"dialogue": make(question).to_dict()}
        except Dropped as reason:
            return entry | {"dropped": str(reason)}

    with (
        journal.open("a", encoding="utf-8") as file,
        progress.bar("Synthesizing", len(questions), "questions") as bar,
        closing(in_order(outcome, questions, workers)) as entries,
    ):
        for entry in entries:
            if entry["key"] not in done:
                # The line break goes first, in case a kill cut the last entry short.
                print("\n" + json.dumps(entry), end="", file=file, flush=True)
            if "dropped" in entry:
                result.dropped[entry["dropped"]] += 1
            else:
                result.kept.append(entry["dialogue"])
            bar.set_postfix(kept=len(result.kept), refresh=False)
            bar.update()
            if len(result.kept) == keep:
                break
    return result


def _record(question: Question) -> Record:
    fields = "text id title heading source location start score metadata"
    passages = tuple(Record("Passage", each, fields) for each in question.passages)
    return Record(
        "Question", question, "id text answers metadata passages benchmark", passages=passages
    )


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
