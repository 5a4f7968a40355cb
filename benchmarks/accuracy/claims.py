"""How many right sentences the check passes and how many wrong ones it catches, rule by rule.

A sentence passes if it would keep the tick. The model's replies are kept, so each row after the
first, and each later run, costs little. Choose the bar, the floor and the rules with --split dev.
"""

import argparse
import hashlib
import json
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

from replies import Remembering

from autohop import Passage, load_model
from autohop.documents.formats import read_document
from autohop.documents.passage import Computed
from autohop.documents.split import split
from autohop.grounding import labels, meaning
from autohop.grounding.checker import Checker
from autohop.grounding.judge import ChatChecker
from autohop.grounding.meaning import MeaningChecker
from autohop.grounding.rules import Case
from autohop.grounding.statements import statements
from autohop.grounding.verdicts import Verifier
from autohop.grounding.words import WordChecker
from autohop.models.load import folder_of
from autohop.models.meter import Meter
from autohop.research.datasets.evidence import overlap

RULES: dict[str, tuple[object, str, object]] = {
    "labels": (labels, "_only_introduces", lambda *_: False),
    "asides": (labels, "asserted", lambda text: text),
    "respelt": (meaning, "respelt", lambda claim, _: claim),
    "guesses": (Case, "guesses", lambda *_: ()),
    "loosens": (Case, "loosens", lambda *_: False),
    "results": (Case, "results", ()),
    **{name: (Case, name, False) for name in ("is_computed", "misreads_result", "takes_other_row")},
    **{name: (Case, name, False) for name in ("drops_scale", "invents_name", "swaps_names")},
    "cells": (Verifier, "_by_cell", lambda *_: []),
}
"""Each rule, and what stands in for it when it is off."""
BARS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
FLOORS = (0.005, 0.01, 0.05, 0.1)


@dataclass(frozen=True)
class Labelled:
    question: str
    claim: str
    passages: Sequence[Passage]
    is_right: bool


@cache
def passages_of(path: Path) -> list[Passage]:
    return list(split(read_document(path), path))


def everyday(folder: Path) -> Iterator[Labelled]:
    """Each claim with the passages that hold its evidence."""
    for path in sorted(folder.glob("*/questions.jsonl")):
        for record in map(json.loads, path.read_bytes().splitlines()):
            claims, found = record["metadata"].get("claims") or {}, list[Passage]()
            for each in record["metadata"]["steps"][0]["evidence"] if claims else ():
                own = passages_of(path.with_name("docs") / each["path"])
                found.append(max(own, key=lambda passage: overlap(each["quote"], passage.text)))
            for kind, claim in claims.items():
                yield Labelled(
                    record["question"], claim, [*dict.fromkeys(found)], kind == "supported"
                )


def from_chats(path: Path) -> Iterator[Labelled]:
    for record in map(json.loads, path.read_bytes().splitlines() if path.exists() else ()):
        shown = [as_passage(str(n), each) for n, each in enumerate(record["passages"])]
        yield Labelled(record["question"], record["claim"], shown, record["supported"])


def as_passage(id: str, shown: str) -> Passage:
    """The passage that a model was shown as one line."""
    if result := re.fullmatch(r"(.*?) > (SELECT .*? rows\)): (.*)", shown, re.DOTALL):
        rows = re.sub(r" - (?=[^;]*: )", "\n- ", result[3])
        return Computed(id=id, title=result[1], heading=result[2], text=rows)
    parts = re.fullmatch(r"((?:Re: )?(?:.{0,120} > )?.*?): (.*)", shown, re.DOTALL)
    return Passage(id=id, title=parts[1], text=parts[2]) if parts else Passage(id=id, text=shown)


def outcome(case: Labelled, checker: Checker) -> str:
    claims = Verifier(case.question, case.passages, checker).claims(list(statements(case.claim)))
    found = {each.status for each in claims.values()}
    return (
        "objected" if "unsupported" in found else "doubted" if "not_checked" in found else "passed"
    )


def scores(cases: Sequence[Labelled], checker: Checker, misses: bool = False) -> str:
    outcomes = [(case, outcome(case, checker)) for case in cases]
    right = [found for case, found in outcomes if case.is_right]
    wrong = [found for case, found in outcomes if not case.is_right]
    passed, caught = right.count("passed"), len(wrong) - wrong.count("passed")
    line = (
        f"right: {passed:3} of {len(right)} pass ({passed / (len(right) or 1):4.0%}),"
        f" {right.count('objected'):3} objected to;"
        f" wrong: {caught:3} of {len(wrong)} caught ({caught / (len(wrong) or 1):4.0%}),"
        f" {wrong.count('objected'):3} objected to"
    )
    missed = (
        f"    {'right' if case.is_right else 'wrong'}, {found}: {case.claim}"
        for case, found in outcomes
        if misses and case.is_right != (found == "passed")
    )
    return "\n".join([line, *missed])


def checker_of(name: str, replies: Path) -> Checker:
    if name == "words":
        return WordChecker()
    folder = folder_of(name)
    files = sorted(folder.glob("*.safetensors")) if folder else ()
    weights = hashlib.sha256(b"".join(each.read_bytes() for each in files) or name.encode())
    model = Remembering(load_model(name), weights.hexdigest(), replies, timed=False)
    return (
        MeaningChecker(lambda: model) if model.dialect == "plan-read" else ChatChecker(Meter(model))
    )


def variants(
    checker: Checker, without: Sequence[str], sweep: bool
) -> Iterator[tuple[str, Checker, AbstractContextManager[Any]]]:
    for name in without:
        yield f"without {name}", checker, patch.object(*RULES[name])
    if sweep and isinstance(checker, MeaningChecker):
        yield from ((f"bar {n}", replace(checker, bar=n), nullcontext()) for n in BARS)
        yield from ((f"floor {n}", replace(checker, floor=n), nullcontext()) for n in FLOORS)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="built-in", help="any model's name or folder, or words")
    parser.add_argument("--split", default="test", help="of everyday")
    parser.add_argument("--only", default="", help="a part of one set's name")
    parser.add_argument("--without", nargs="*", choices=RULES, help="in turn; alone, every rule")
    parser.add_argument("--sweep", action="store_true", help="try other bars and floors")
    parser.add_argument("--bar", type=float, default=MeaningChecker.bar)
    parser.add_argument("--floor", type=float, default=MeaningChecker.floor)
    parser.add_argument("--misses", action="store_true", help="list them")
    parser.add_argument("--replies", type=Path, default=Path("claims.sqlite"), help="to keep")
    return parser.parse_args()


def main(given: argparse.Namespace) -> None:
    checker = checker_of(given.model, given.replies)
    if isinstance(checker, MeaningChecker):
        checker = replace(checker, bar=given.bar, floor=given.floor)
    without = () if given.without is None else given.without or list(RULES)
    sets = {
        "chat-claims-reports": from_chats(given.data / "chat-claims-reports.jsonl"),
        f"everyday/{given.split}": everyday(given.data / "everyday" / given.split),
    }
    for name in (each for each in sets if given.only in each):
        if not (cases := list(sets[name])):
            print(f"{name}: absent")
            continue
        start = time.process_time()
        print(f"{name}\n  {'as it is':24}", scores(cases, checker, given.misses))
        print(f"  {(time.process_time() - start) / len(cases):.2f} CPU seconds a claim", flush=True)
        for label, other, change in variants(checker, without, given.sweep):
            with change:
                print(f"  {label:24}", scores(cases, other), flush=True)


if __name__ == "__main__":
    main(arguments())
