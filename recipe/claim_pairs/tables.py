"""Claims about a table of figures: a cell with its row, column and scale, and how cells compare."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from autohop.documents.passage import Passage
from claim_pairs.pairs import Pair, holding, in_prose, shuffled, worded

SCALES = ("", "thousand", "million", "billion")
YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_CELL = re.compile(r"([$£€]?) *([(-]?)([$£€]?) *(\d{1,3}(?:,\d{3})*(?:\.\d+)?) *(%?)\)? *(%?)")

_IN_PERIOD = (
    "<{row} <was|was|came to|stood at|totalled|amounted to|reached> {value} {when}."
    "|{when}, {row} <was|came to|totaled|was reported at> {value}."
    "|<The company|It|The group> <reported|recorded|had|posted> {row} of {value} {when}."
    "|{row} {when} <was|were|is given as> {value}."
    "|The <table|report|filing> <shows|gives|lists> {value} for {row} {when}."
    "|{row}, {column}: {value}|{column}: {row} of {value}|Item: {row}; {column}: {value}>"
)
_IN_COLUMN = (
    "<For {row}, <the |>{column} <is|was> {value}.|The {column} <for|of> {row} <is|was> {value}."
    "|{row} <has|had|shows> {value} under {column}.|{row}: {column} of {value}"
    "|{row} <is listed with|comes with|had> {column} of {value}.|Item: {row}; {column}: {value}>"
)
_CHANGE = (
    "<{row} {moved} from {old} {then} to {new} {now}.|{row} {moved} to {new} {now}<,|> from {old}."
    "|{row} was {new} {now}, {way} from {old} <{then}|{then}|before>."
    "|{row} {moved} between {first} and {last}.|{row} was {more} {now} than {then}."
    "|Compared with {first}, {row} {moved} {now}<|, to {new}>."
    "|There was {change} in {row} from {first} to {last}<| ({old} to {new})>.>"
)
_UP = {"moved": "<rose|increased|grew|went up|climbed>", "way": "up", "more": "<higher|greater>"}
_DOWN = {"moved": "<fell|decreased|declined|dropped|went down>", "way": "down", "more": "lower"}
_UP["change"], _DOWN["change"] = "<an increase|a rise|growth>", "<a decrease|a fall|a decline>"
_PEAK = (
    "<{row} was {most} {when}<|, at {value}>.|The {most} figure for {row} was <{value}, |>{when}."
    "|Of the periods shown, {column} had the {most} {row}.>"
)
_BESIDE = (
    "<{when}, {row} was {more} than {other}.|{row} ({value}) was {more} than {other} {when}."
    "|{row} was {value} {when}, <against|compared with|versus|while it was> {rival} for {other}."
    "|{when}, {row} was {value} and {other} was {rival}.>"
)


@dataclass(frozen=True)
class Cell:
    """A figure in a table. `scale` counts thousands: 2 is for a table in millions."""

    row: str
    column: str
    passage: Passage
    digits: str
    is_negative: bool
    unit: str
    scale: int
    slip: int | None = None
    """A wrong scale to write in place of the right one."""

    @property
    def size(self) -> float:
        return float(self.digits.replace(",", "")) * (-1 if self.is_negative else 1)

    @property
    def needs(self) -> list[str]:
        return [self.digits, self.column, *([f"{SCALES[self.scale]}s"] if self.scale else [])]

    @property
    def when(self) -> str:
        is_day = re.search(r"[A-Z][a-z]+ \d\d?,|\d [A-Z]", self.column)
        return f"{'<at|as of|for>' if is_day else '<in|in|for>'} {self.column}"

    def written(self, rounded: bool, hedge: str = "") -> str:
        """The figure as an answer would give it. A `hedge` writes thousands out in full."""
        digits, scale, size = self.digits, self.scale, abs(self.size)
        if rounded and size >= 1000 and 0 < scale < len(SCALES) - 1:
            steps = 2 if size >= 1e6 and scale == 1 else 1
            digits, scale = f"{size / 1000**steps:.{2 if size < 3000 else 1}f}", scale + steps
        elif rounded and size >= 10:
            digits, hedge = f"{float(f'{size:.2g}'):,.0f}", hedge or "about"
        elif scale == 1 and size.is_integer() and hedge:
            digits, scale = f"{digits},000", 0
        if self.slip is not None:
            digits = self.digits if scale < self.scale else digits
            scale = self.slip if self.slip != scale else self.scale
        figure = f"{digits}%" if self.unit == "%" else f"{self.unit}{digits} {SCALES[scale]}"
        return f"{hedge if rounded else ''} {'-' * self.is_negative}{figure}".strip()


def cells_of(
    columns: Sequence[str], cells: Sequence[str], passage: Passage, scale: int = 0, sign: str = ""
) -> list[Cell]:
    """The figures in a row. `sign` is the currency that the table's first row gives for all."""
    found = []
    for column, text in list(zip(columns, cells, strict=False))[1:]:
        if column and len(YEAR.findall(column)) < 2 and (cell := _CELL.fullmatch(text.strip())):
            unit = cell[5] or cell[6] or cell[1] or cell[3] or sign
            own = 0 if unit == "%" else scale
            found.append(
                Cell(in_prose(cells[0]), column, passage, cell[4], bool(cell[2]), unit, own)
            )
    return found if re.search(r"[^\W\d]{3}", cells[0]) and len(cells[0]) < 70 else []


def about_table(rows: Sequence[Sequence[Cell]], chance: random.Random) -> Iterator[Pair]:
    """A pair of each kind that suits, about one of the rows."""
    if len(rows) < 2:
        return
    row, other = chance.sample(list(rows), 2)
    cell = chance.choice(row)
    rival = next((each for each in other if each.column == cell.column), None)
    yield from _misplaced(cell, row, rival, chance)
    yield from _misscaled(cell, chance)
    periods = {year[0]: each for each in row if (year := YEAR.search(each.column))}
    if len(periods) == len(row) == len({each.size for each in row if each.size > 0}) > 1:
        yield from _over_time([periods[year] for year in sorted(periods)], chance)
    if rival and YEAR.search(cell.column) and cell.unit == rival.unit:
        yield from _beside(cell, rival, chance)


def _stated(cells: Sequence[Cell], chance: random.Random) -> list[str]:
    """The cells as statements, each in the same words."""
    seed, rounded, hedge = chance.random(), chance.random() < 0.3, _hedge(chance)
    template = _IN_PERIOD if YEAR.search(cells[0].column) else _IN_COLUMN
    return [
        worded(
            template.replace("{when}", cell.when),
            random.Random(seed),
            row=cell.row,
            column=cell.column if template == _IN_PERIOD else in_prose(cell.column),
            value=cell.written(rounded, hedge),
        )
        for cell in cells
    ]


def _hedge(chance: random.Random) -> str:
    return chance.choice(["", "", "about", "roughly", "approximately", "around"])


def _pair(
    kind: str, cell: Cell, wrong: Cell, shown: Sequence[Passage], chance: random.Random
) -> Pair:
    right, untrue = _stated([cell, wrong], chance)
    return Pair(kind, shown, holding(cell.passage, cell.digits), right, untrue, cell.needs)


def _misplaced(
    cell: Cell, row: Sequence[Cell], rival: Cell | None, chance: random.Random
) -> Iterator[Pair]:
    if others := [each for each in row if _differ(each, cell)]:
        wrong = replace(chance.choice(others), column=cell.column)
        yield _pair("column", cell, wrong, [cell.passage], chance)
    if year := YEAR.search(cell.column):
        moved = str(int(year[0]) + chance.choice([-3, -2, -1, 1, 2]))
        if moved not in f"{cell.passage.caption} {cell.passage.text}":
            wrong = replace(cell, column=cell.column.replace(year[0], moved))
            yield _pair("year", cell, wrong, [cell.passage], chance)
    if rival and _differ(rival, cell) and rival.row not in cell.row:
        shown = shuffled([cell.passage, rival.passage][: chance.choice([1, 2, 2])], chance)
        yield _pair("row", cell, replace(cell, row=rival.row), shown, chance)


def _misscaled(cell: Cell, chance: random.Random) -> Iterator[Pair]:
    if cell.unit != "%" and cell.size and (cell.scale or chance.random() < 0.3):
        scale = chance.choice([each for each in (0, 0, 0, 1, 2, 3) if each != cell.scale])
        if cell.scale or not re.search("illion|thousand|000", cell.passage.caption):
            yield _pair("scale", cell, replace(cell, slip=scale), [cell.passage], chance)
    size = abs(cell.size) * chance.choice([0.6, 0.75, 0.85, 1.2, 1.35, 1.6])
    wrong = replace(cell, digits=f"{size:,.{len(cell.digits.partition('.')[2])}f}")
    if _differ(wrong, cell):
        yield _pair("figure", cell, wrong, [cell.passage], chance)


def _differ(one: Cell, other: Cell) -> bool:
    """Whether they differ by more than a rounding."""
    return abs(abs(one.size) - abs(other.size)) > 0.06 * max(abs(one.size), abs(other.size))


def _over_time(cells: Sequence[Cell], chance: random.Random) -> Iterator[Pair]:
    at = chance.randrange(len(cells) - 1)
    old, new = cells[at : at + 2]
    seed, rounded = chance.random(), chance.random() < 0.25 and _differ(old, new)
    shown, evidence = [new.passage], holding(new.passage, new.digits)
    needs = [*old.needs, *new.needs]

    def change(way: dict[str, str], before: Cell, after: Cell) -> str:
        template = _CHANGE.replace("{then}", old.when).replace("{now}", new.when)
        for name, choices in way.items():
            template = template.replace(f"{{{name}}}", choices)
        figures = {"old": before.written(rounded), "new": after.written(rounded)}
        periods = {"first": old.column, "last": new.column}
        return worded(template, random.Random(seed), row=new.row, **figures, **periods)

    way, contrary = (_UP, _DOWN) if new.size > old.size else (_DOWN, _UP)
    wrong = change(contrary, *chance.choice([(old, new), (new, old)]))
    yield Pair("direction", shown, evidence, change(way, old, new), wrong, needs)

    ratio = new.size / old.size
    degrees = {
        "more than doubled": (ratio > 2.05, ratio < 1.7),
        "more than tripled": (ratio > 3.05, ratio < 2.5),
        "fell by more than half": (ratio < 0.48, ratio > 0.6),
        "<barely changed|was roughly flat>": (0.98 < ratio < 1.02, not 0.75 < ratio < 1.3),
    }
    if true := [said for said, (holds, _) in degrees.items() if holds]:
        false = [said for said, (_, fails) in degrees.items() if fails]
        right, wrong = (
            worded(
                f"{{row}} {chance.choice(each)} from {old.column} to {new.column}.",
                chance,
                row=new.row,
            )
            for each in (true, false)
        )
        yield Pair("degree", shown, evidence, right, wrong, needs)

    most, pick = chance.choice([("highest", max), ("lowest", min), ("largest", max)])
    best = pick(cells, key=lambda each: each.size)
    right, wrong = (
        worded(
            _PEAK.replace("{when}", each.when),
            random.Random(seed),
            row=each.row,
            column=each.column,
            most=most,
            value=each.written(False),
        )
        for each in (best, chance.choice([each for each in cells if each != best]))
    )
    yield Pair("peak", shown, evidence, right, wrong, needs)


def _beside(cell: Cell, rival: Cell, chance: random.Random) -> Iterator[Pair]:
    if not _differ(cell, rival) or min(cell.size, rival.size) <= 0:
        return
    seed, ways = chance.random(), ["<higher|larger|more>", "<lower|smaller|less>"]
    ways = ways if cell.size > rival.size else ways[::-1]
    right, wrong = (
        worded(
            _BESIDE.replace("{when}", cell.when).replace("{more}", more),
            random.Random(seed),
            row=cell.row,
            other=rival.row,
            value=one.written(False),
            rival=other.written(False),
        )
        for more, (one, other) in zip(ways, [(cell, rival), (rival, cell)], strict=True)
    )
    evidence = [*holding(cell.passage, cell.digits), *holding(rival.passage, rival.digits)]
    shown = shuffled([cell.passage, rival.passage], chance)
    yield Pair("two rows", shown, evidence, right, wrong, cell.needs)
