"""Write dialogues that teach the check: each has a few passages, a right claim and a wrong one.

Usage: python recipe/made_claims.py DATA OUT
"""

import json
import random
import re
import sys
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from claim_pairs.pairs import Pair, holding
from claim_pairs.prose import Alike, Fact, about_alike, about_sentence
from claim_pairs.sheets import Sheet, about_sheet
from claim_pairs.tables import SCALES, Cell, about_table, cells_of

from autohop import Index, Passage
from autohop.documents.passage import Computed
from autohop.documents.tables.table import Table
from autohop.reasoning.actions import QueryTables
from autohop.reasoning.lookups import Lookups
from autohop.reasoning.trace import Trace
from autohop.search.index.view import View
from autohop.search.sql.database import table_name
from autohop.text import one_line

QUOTAS = {
    **{"column": 230, "row": 160, "year": 70, "scale": 280, "figure": 80, "two rows": 100},
    **{"direction": 240, "degree": 60, "peak": 80, "field": 100, "record": 110},
    **{"rank": 240, "order": 90, "group": 100},
    **{"dropped filter": 90, "other filter": 50, "other measure": 50},
    **{"turned": 110, "swapped": 90, "dated": 40, "condition": 170},
    **{"document": 170, "two documents": 140, "comparison": 150},
}
CAPTIONS = ("(in {}s)", "(In {}s, except per share data)", "(dollars in {}s)", "Amounts in {}s")
UNSCALED = re.compile(r"per |share|%|percent|rate|margin|number|ratio|years|price|days", re.I)
FIGURE = re.compile(r"(?!(?:19|20)\d\d)[$£€( -]*\d[\d,.]*[ )%]*|[-–—]")
WHOLE = 1_000_000
chance = random.Random(0)


def indexed(folder: Path, scratch: Path) -> View:
    index = Index(scratch / str(len(list(scratch.iterdir()))), embedder="none")
    index.add(folder)
    return index.view(mode="keyword")


def documents(view: View) -> Iterator[tuple[str, list[Passage]]]:
    for source in sorted(each.source for each in view.listing()):
        yield source, view.following(source, None, WHOLE) or []


def as_report(context: dict[str, Any]) -> tuple[str, int]:
    """A TAT-QA table and its text in Markdown, with one row of headings, and the table's scale."""
    rows = [[one_line(cell) for cell in row] for row in context["table"]["table"]]
    top = next((n for n, row in enumerate(rows) if row[0] and FIGURE.fullmatch(row[-1])), 0)
    full = [row for row in rows[:top] if all(row[1:]) and len(set(row[1:])) == len(row) - 1]
    texts = [one_line(each["text"]) for each in context["paragraphs"]]
    stated = " ".join([*(cell for row in rows[:top] for cell in row), *texts])
    scales = {each["scale"] for each in context["questions"] if "table" in each["answer_from"]}
    scales = set(re.findall(r"\bin (thousand|million)s", stated.lower())) or scales & {*SCALES[1:]}
    scale = scales.pop() if len(scales) == 1 else ""
    caption = chance.choice(CAPTIONS).format(scale) if scale else ""
    topic = next((each.rstrip(".:") for each in texts if len(each) < 45), "Notes to the accounts")
    prose = "\n\n".join(["## Discussion", *texts])
    if not full or re.search("illion|thousand|000", " ".join([topic, *full[-1][1:]])):
        return f"# Annual report\n\n{prose}", 0
    in_corner = chance.random() < 0.35
    header = [caption * in_corner, *full[-1][1:]]
    table = "\n".join(
        f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows[top:]]
    )
    above = "" if in_corner else chance.choice([" ", "\n\n"]) + caption
    return f"# Annual report\n\n## {topic}{above}\n\n{table}\n\n{prose}", SCALES.index(scale)


def figures(view: View, source: str, scale: int) -> Iterator[list[list[Cell]]]:
    """The rows of each table that have a label of their own and figures."""
    for table in view.tables(source):
        names, rows = table.names, table.rows
        labels = [row[0] for row in rows]
        sign = "$" if any("$" in cell for cell in rows[0]) else ""
        found = []
        for row, id in zip(rows, table.passage_ids, strict=True):
            is_plain = UNSCALED.search(" ".join([row[0], *names[1:]]))
            if labels.count(row[0]) == 1 and not (scale and is_plain):
                passage = view.cited(source, id)[0]
                found.append(cells_of(names, row, passage, scale, "" if is_plain else sign))
        yield [row for row in found if row]


def from_reports(view: View, scales: dict[str, int], rounds: int) -> Iterator[Pair]:
    for source, passages in documents(view):
        for rows in figures(view, source, scales.get(source, 0)):
            for _ in range(min(rounds, len(rows))):
                yield from about_table(rows, chance)
        for passage in passages:
            for sentence in holding(passage):
                yield from about_sentence(passage, sentence.quote, chance)


def from_tatqa(path: Path, scratch: Path) -> Iterator[Pair]:
    folder, scales = scratch / "reports", {}
    folder.mkdir()
    for number, context in enumerate(json.loads(path.read_bytes())):
        report = folder / f"filing-{number}.md"
        text, scales[str(report)] = as_report(context)
        report.write_text(text, "utf-8")
    return from_reports(indexed(folder, scratch), scales, rounds=7)


def result_of(lookups: Lookups, table: Table, sql: str) -> Passage | None:
    found = lookups.step(QueryTables(sql, sql, (table,)), Trace("")).passages
    return next((each for each in found if isinstance(each, Computed)), None)


def from_sheets(view: View) -> Iterator[Pair]:
    for source, _ in documents(view):
        lookups = Lookups(view, view, top_k=3, remembers=False, room=2000)
        for table in view.tables(source)[:1]:
            rows = [dict(zip(table.names, row, strict=True)) for row in table.rows]
            passages = [view.cited(source, id)[0] for id in table.passage_ids]
            name = table_name(table)
            for _ in range(14):
                yield from about_sheet(
                    Sheet(name, rows, passages, partial(result_of, lookups, table)), chance
                )


def from_alike(view: View) -> Iterator[Pair]:
    every = list(documents(view))
    for kind in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["documents"]:
        alike = [
            Alike(passages, {key: named(name) for key, name in found.groupdict().items()})
            for source, passages in every
            if (found := re.search(kind["path"], Path(source).as_posix()))
        ]
        for fact in kind["facts"] if len(alike) > 1 else ():
            for one in alike:
                yield from about_alike(Fact(*fact), one, chance.choice(alike), chance)


def named(part: str) -> str:
    return part.replace("-", " ").title() if part.islower() and len(part) > 2 else part


def pairs(data: Path, scratch: Path) -> Iterator[Pair]:
    yield from from_tatqa(data / "tatqa" / "train.json", scratch)
    makers: dict[str, Callable[[View], Iterator[Pair]]] = {
        "real-files": partial(from_reports, scales={}, rounds=6),
        "alike": from_alike,
        "spreadsheets": from_sheets,
    }
    for name, make in makers.items():
        for folder in sorted((data / name / "train").glob("*/docs")):
            yield from make(indexed(folder, scratch))


def main(data: Path, out: Path) -> None:
    kinds: dict[str, dict[str, Pair]] = defaultdict(dict)
    with TemporaryDirectory() as scratch:
        for pair in pairs(data, Path(scratch).resolve()):
            if pair.is_fair:
                kinds[pair.kind][pair.right] = pair
    taken: list[Pair] = []
    for kind, quota in QUOTAS.items():
        made: Sequence[Pair] = list(kinds[kind].values())
        taken += chance.sample(made, min(quota, len(made)))
        print(f"{kind}: {min(quota, len(made))} of {len(made)}")
    chance.shuffle(taken)
    dialogues = (pair.dialogue(f"{pair.kind}-{n}") for n, pair in enumerate(taken))
    out.write_text("".join(f"{json.dumps(each.to_dict())}\n" for each in dialogues), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
