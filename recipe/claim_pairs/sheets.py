"""Claims about a sheet of records: what one row says, and what a query of them all gives."""

import random
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from autohop.documents.passage import Passage
from claim_pairs.pairs import Pair, holding, in_prose, shuffled, worded
from claim_pairs.tables import YEAR

_NUMBER = re.compile(r"([$£€]?)-?\d[\d,]*(?:\.\d+)?")
_MOST_GROUPS = 6
_MEASURES = {
    "SUM": ("total", "<total|combined|overall> {column}"),
    "AVG": ("average", "<average|mean> {column}"),
    "MAX": ("highest", "<highest|largest|maximum> {column}"),
    "MIN": ("lowest", "<lowest|smallest|minimum> {column}"),
    "COUNT": ("n", "<number|count> of <entries|records|rows|{things}>"),
}
_FIELD = (
    "<The {column} <for|of|on> {key} <is|was> {value}.|For {key}, the {column} is {value}."
    "|{key} <has|is listed with|is recorded with|shows> {column} {value}."
    "|{key}: {column} {value}|{key} has {value} as its {column}."
    "|The <sheet|record|log|list> gives {value} as the {column} for {key}."
    "|{key} ({also}) has <a|the> {column} of {value}.|{name}: {key}; {column}: {value}>"
)
_RANKED = (
    "<{key} <has|had|shows> the {most} {measure}<|, at {value}|, with {value}| ({value})>."
    "|The {group} with the {most} {measure} <is|was> {key}<|, at {value}| ({value})>."
    "|By {measure}, {key} {ranks}<|, with {value}| at {value}>.|{key} {ranks}<|, at {value}>."
    "|{most} {measure}: {key}<|, {value}| ({value})>>"
)
_PLACES = {
    0: (
        "<highest|largest|greatest|biggest>",
        "<comes first|leads|is top|has the most|ranks first>",
    ),
    1: ("second <highest|largest>", "<comes second|is the runner-up|is in second place>"),
    -1: ("<lowest|smallest>", "<comes last|has the least|is bottom|ranks lowest>"),
}
_AHEAD = (
    "<{key} has a {more} {measure} than {other}.|{key} is {ahead} {other}<| on {measure}>."
    "|At {value}, {key} is {ahead} {other}<| ({rival})>."
    "|The {measure} is {more} for {key} than for {other}.>"
)
_GROUP = (
    "<The {measure} for {key} <is|was|comes to> {value}.|{key}: {value}|{key} <has|had> {value}."
    "|{key} <accounts for|comes in at|stands at> {value}.|{group}: {key}; {measure}: {value}"
    "|{key} <has|had> {value}, <and|while|against> {other} <with |>{rival}.>"
)
_FILTERED = (
    "<The {measure} {scope} <is|was|comes to|works out at> {value}."
    "|{scope}, the {measure} <is|was> {value}.|{measure} {scope}: {value}"
    "|<I get|The sheet gives|The query shows> {value} as the {measure} {scope}.>"
)
_UNSCOPED = "<across the whole sheet|over all the records|for everything|across every {group}>"


@dataclass(frozen=True)
class Sheet:
    """A spreadsheet's rows, each with its passage.

    `query` gives the passage that a model would be shown for some SQL, if it runs.
    """

    name: str
    rows: Sequence[Mapping[str, str]]
    passages: Sequence[Passage]
    query: Callable[[str], Passage | None]

    def values(self, column: str) -> list[str]:
        return list(dict.fromkeys(row[column] for row in self.rows if row.get(column)))

    @property
    def amounts(self) -> list[str]:
        filled = [each for each in self.rows[0] if len(self.values(each)) > _MOST_GROUPS]
        numbers = [each for each in filled if all(map(_NUMBER.fullmatch, self.values(each)))]
        amounts = (each for each in numbers if not all(map(YEAR.fullmatch, self.values(each))))
        return [each for each in amounts if each != next(iter(self.rows[0]))]

    @property
    def groups(self) -> list[str]:
        few = [each for each in self.rows[0] if 2 < len(self.values(each)) <= _MOST_GROUPS]
        return [each for each in few if all(v[0].isalpha() for v in self.values(each))]

    @property
    def key(self) -> str | None:
        """The column that names a row."""
        return next((c for c in self.rows[0] if len(self.values(c)) == len(self.rows)), None)


def about_sheet(sheet: Sheet, chance: random.Random) -> Iterator[Pair]:
    yield from _of_a_row(sheet, chance)
    if sheet.amounts and sheet.groups:
        yield from _of_groups(sheet, chance)
        yield from _of_some_rows(sheet, chance)


def _of_a_row(sheet: Sheet, chance: random.Random) -> Iterator[Pair]:
    one, other = chance.sample(range(len(sheet.rows)), 2)
    row, rival, key = sheet.rows[one], sheet.rows[other], sheet.key
    fields = [each for each in row if each != key and row[each] and rival.get(each)]
    if not key or len(fields) < 2:
        return
    column, also = chance.sample(fields, 2)
    seed, shown = chance.random(), [sheet.passages[one]]

    def said(name: str, value: str) -> str:
        labels = {"column": in_prose(column), "name": key, "also": f"{in_prose(also)} {row[also]}"}
        return worded(_FIELD, random.Random(seed), key=name, value=value, **labels)

    right, evidence = said(row[key], row[column]), holding(shown[0], row[column])
    alike = [row[c] for c in fields if _shape(row[c]) == _shape(row[column])]
    if others := [each for each in alike if each.strip("$£€") != row[column].strip("$£€")]:
        yield Pair("field", shown, evidence, right, said(row[key], chance.choice(others)))
    if row[column] != rival[column]:
        both = shuffled([*shown, sheet.passages[other]][: chance.choice([1, 2])], chance)
        wrong = chance.choice([said(row[key], rival[column]), said(rival[key], row[column])])
        yield Pair("record", both, evidence, right, wrong)


def _shape(value: str) -> str:
    """A value's shape, which is alike for two amounts, two dates or two names."""
    return "name" if value[0].isalpha() else re.sub(r"[$£€\d,.]", "", value)


def _measured(sheet: Sheet, function: str, column: str) -> str:
    return _MEASURES[function][1].format(
        column=in_prose(column), things=in_prose(sheet.name) + " entries"
    )


def _selected(function: str, column: str, chance: random.Random) -> str:
    call = "COUNT(*)" if function == "COUNT" else f'{function}("{column}")'
    call = f"ROUND({call}, 2)" if function == "AVG" else call
    return chance.choice([call, f"{call} AS {_MEASURES[function][0]}"])


def _writer(
    sheet: Sheet, function: str, column: str, chance: random.Random
) -> Callable[[float], str]:
    """Writes figures as an answer would: with the column's currency, and at times rounded."""
    sign = "" if function == "COUNT" else sheet.values(column)[0][0].strip("-0123456789")
    hedge = chance.choice(["", "", "", "", "about ", "roughly "]) * (function != "COUNT")

    def write(size: float) -> str:
        if hedge and size > 20:
            return f"{hedge}{sign}{float(f'{size:.3g}'):,.0f}"
        return f"{sign}{size:,.2f}".removesuffix(".00")

    return write


def _results(result: Passage | None) -> list[tuple[str, float]]:
    """The first and the last value of each line."""
    lines = [line.split("; ") for line in result.text.splitlines()] if result else []
    values = [(each[0].rpartition(": ")[2], each[-1].rpartition(": ")[2]) for each in lines]
    is_whole = all(_NUMBER.fullmatch(last) and first != "None" for first, last in values)
    return [
        (first, float(last.strip("$£€").replace(",", ""))) for first, last in values if is_whole
    ]


def _of_groups(sheet: Sheet, chance: random.Random) -> Iterator[Pair]:
    group, column = chance.choice(sheet.groups), chance.choice(sheet.amounts)
    function = chance.choice(["SUM", "SUM", "COUNT", "AVG"])
    order = chance.choice(["", "", " ORDER BY 2 DESC"])
    selected = _selected(function, column, chance)
    result = sheet.query(f'SELECT "{group}", {selected} FROM {sheet.name} GROUP BY 1{order}')
    sizes = dict(_results(result))
    if not result or len(set(sizes.values())) < max(len(holding(result)), 3):
        return
    ranked, seed = sorted(sizes, key=lambda key: -sizes[key]), chance.random()
    measure = _measured(sheet, function, column)
    write = _writer(sheet, function, column, chance)
    needs = [] if function == "COUNT" else [column]

    def said(template: str, key: str, size: float, other: str, **choices: str) -> str:
        for name, choice in {"measure": measure, **choices}.items():
            template = template.replace(f"{{{name}}}", choice)
        fields = {"value": write(size), "other": other, "rival": write(sizes[other])}
        return worded(template, random.Random(seed), key=key, group=in_prose(group), **fields)

    def lines(*keys: str) -> list[int]:
        return [list(sizes).index(key) for key in keys]

    def pair(kind: str, right: str, wrong: str, *keys: str) -> Pair:
        every = holding(result)
        named = [key for key in keys if key in right]
        return Pair(kind, [result], [every[n] for n in sorted(lines(*named))], right, wrong, needs)

    place = chance.choice([0, 0, 0, 1, -1, -1])
    key, (most, ranks) = ranked[place], _PLACES[place]
    other = chance.choice([each for each in ranked if each != key])
    right, wrong = (said(_RANKED, k, sizes[k], k, most=most, ranks=ranks) for k in (key, other))
    yield pair("rank", right, wrong, key)

    key, other = chance.sample(ranked, 2)
    ways = [("<higher|larger>", "<ahead of|above>"), ("<lower|smaller>", "<behind|below>")]
    right, wrong = (
        said(_AHEAD, key, sizes[key], other, more=more, ahead=ahead)
        for more, ahead in (ways if sizes[key] > sizes[other] else ways[::-1])
    )
    yield pair("order", right, wrong, key, other)

    third = chance.choice([each for each in ranked if each not in (key, other)])
    right, wrong = (said(_GROUP, key, sizes[each], other) for each in (key, third))
    yield pair("group", right, wrong, key, other)


def _of_some_rows(sheet: Sheet, chance: random.Random) -> Iterator[Pair]:
    row, column = chance.choice(sheet.rows), chance.choice(sheet.amounts)
    groups = chance.sample(sheet.groups, min(len(sheet.groups), chance.choice([1, 1, 2])))
    wanted = {each: row[each] for each in groups if row.get(each)}
    function, seed = chance.choice(["SUM", "SUM", "COUNT", "COUNT", *_MEASURES]), chance.random()
    where = " AND ".join(f"\"{name}\" = '{value}'" for name, value in wanted.items())
    call = _selected(function, column, chance)
    result = sheet.query(f"SELECT {call} FROM {sheet.name} WHERE {where}")
    if not result or not (found := _results(result)):
        return
    value = _writer(sheet, function, column, chance)(found[0][1])

    def said(function: str, conditions: Mapping[str, str]) -> str:
        named = " and ".join(f"{in_prose(name)} {each}" for name, each in conditions.items())
        scope = f"<for {named}|for {', '.join(conditions.values())}|with {named}>"
        template = _FILTERED.replace("{scope}", scope if conditions else _UNSCOPED)
        template = template.replace("{measure}", _measured(sheet, function, column))
        return worded(template, random.Random(seed), value=value, group=in_prose(groups[0]))

    name = chance.choice(list(wanted))
    another = chance.choice([each for each in sheet.values(name) if each != wanted[name]])
    wrongs = {
        "dropped filter": said(function, {k: v for k, v in wanted.items() if k != name}),
        "other filter": said(function, wanted | {name: another}),
        "other measure": said(chance.choice([f for f in _MEASURES if f != function]), wanted),
    }
    kind = chance.choice(list(wrongs))
    needs = [f"{name} {value}" for name, value in wanted.items()]
    yield Pair(kind, [result], holding(result), said(function, wanted), wrongs[kind], needs)
