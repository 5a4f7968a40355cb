"""Querying calls. The model writes a query of a table, and its result is the answer."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice, takewhile
from textwrap import shorten
from typing import NamedTuple

from autohop.documents.dates import undated
from autohop.documents.passage import Passage
from autohop.documents.tables.table import Table, some
from autohop.errors import UsageError
from autohop.grounding.checker import Note
from autohop.models.meter import Meter
from autohop.models.model import Message, Request
from autohop.reasoning import stacks
from autohop.reasoning.actions import QueryTables
from autohop.reasoning.dialects.built_in import sql
from autohop.reasoning.dialects.built_in.reader import LIKELY, Reading, strongest
from autohop.reasoning.results import spelled_out
from autohop.reasoning.schema import Schema, tables_among
from autohop.search.retriever import Browsable
from autohop.search.sql.database import MOST_ROWS, UNCOUNTED, Database, Result, table_name

_TABLES = 3
_UNLIKELY = 0.2
_SURE = 0.5
"""Above this, no other result can be likelier."""
_BEAMS = 5
_REPLY_TOKENS = 128
_SHARE_CHARS = 60
_SOUGHT = re.compile(r""""[^"]+" (?:!?=|LIKE) '[^']*'""")
_BEST_ROW = re.compile(
    r"select .+?(?P<rest>(?: where .+?| group by .+?)?"
    r" order by (?P<key>.+?)(?: desc| asc)?) limit 1"
)


class _Outcome(NamedTuple):
    sql: str
    said: str
    """The result in words, or nothing if it met no row."""
    result: Result


def query(
    question: str, hits: Sequence[Passage], browser: Browsable, model: Meter
) -> Reading | None:
    """The best result from the hits' tables, taken in turn until one is likely and isn't 0."""
    best = None
    for table in islice(_tables(question, hits, browser), _TABLES):
        hit = next(each for each in hits if each.source == table.source)
        reading = _query(question, table, hit, model)
        if reading and reading.strength >= LIKELY and reading.note.text != "0":
            return reading
        best = strongest(best, reading)
    return best


def same_of(reading: Reading, question: str, hit: Passage, browser: Browsable) -> Reading | None:
    """A query's result from another hit's table, if that has the same columns."""
    assert isinstance(reading.work, QueryTables)
    own = reading.work.tables[0]
    if hit.id in own.passage_ids:
        return None
    table = next(_tables(question, [hit], browser), None)
    if not table or table.names != own.names:
        return None
    outcome = _rerun(reading.work.sql, own, table)
    return outcome and _reading(outcome, table, hit, reading.presence, reading.probability)


def _tables(question: str, hits: Sequence[Passage], browser: Browsable) -> Iterator[Table]:
    """The hits' tables, each with its other parts."""
    met: set[str] = set()
    for table in tables_among(hits, browser.tables):
        if table.passage_ids[0] not in met:
            yield (table := stacks.whole(table, question, browser))
            met.update(table.passage_ids)


def _query(question: str, table: Table, hit: Passage, model: Meter) -> Reading | None:
    """The result of the model's query. If it is unsure, its likeliest queries vote."""
    prompt = (Message("user", sql.query_prompt(question, Schema.of(table, question))),)
    request = Request(prompt, _REPLY_TOKENS, prefix=sql.SELECT)
    reply = model.complete(replace(request, abandon_below=_UNLIKELY))
    if reply.prefix_probability < _UNLIKELY:
        return None
    run = cache(partial(_run, database=_holding(table), table=table))
    chances = {reply.text: reply.probability or 0}
    outcome, chance = _voted(chances, run)
    if chance < _SURE:
        chances |= model.complete(replace(request, beams=_BEAMS)).choices
        outcome, chance = _voted(chances, run)
    part = table.named(question) if isinstance(table, stacks.Stack) else None
    if outcome and part and _places(outcome, table) and (own := _rerun(outcome.sql, table, part)):
        outcome, table = own, part  # The model has left out the sheet that the question names.
    return outcome and _reading(outcome, table, hit, reply.prefix_probability, chance)


def _voted(
    chances: Mapping[str, float], run: Callable[[str], _Outcome | None]
) -> tuple[_Outcome | None, float]:
    """The likeliest query for the result whose queries are likeliest together, and their chance."""
    votes: dict[str, tuple[_Outcome | None, float]] = {}
    for written in sorted(chances, key=lambda each: -chances[each]):
        if outcome := run(written):
            first, chance = votes.get(outcome.said, (outcome, 0))
            votes[outcome.said] = first, min(chance + chances[written], 1)
    return max(votes.values(), key=lambda each: each[1], default=(None, 0))


def _reading(
    outcome: _Outcome, table: Table, hit: Passage, presence: float, chance: float
) -> Reading | None:
    if not outcome.said:
        return None
    work = QueryTables(f"Query of {hit.document}: {outcome.sql}", outcome.sql, (table,))
    said, gaps = outcome.said, [*_gaps(outcome, table)]
    if shares := _shares(outcome, table):
        short = [shorten(each, _SHARE_CHARS) for each in shares]
        gaps.append(f"this takes {len(shares)} tables together ({some(short)})")
    if isinstance(table, stacks.Stack) and len({*map(undated, table.labels)}) > 1:
        # Sheets such as Budget and Actual aren't meant to be added up, as months are.
        is_one_value = len(outcome.result.rows) == 1 and all(": " in each for each in shares)
        said = "; ".join([*shares, f"together: {said}"]) if shares and is_one_value else said
    return Reading(Note(said), presence, chance, (hit,), work, tuple(table.notes(gaps)))


def _gaps(outcome: _Outcome, table: Table) -> Iterator[str]:
    if not any(rows for _, rows in outcome.result.used):
        yield "no row meets the query"
    if outcome.result.is_cut:
        yield f"only the first {MOST_ROWS} rows are given"
    if table.twins:
        yield UNCOUNTED


def _places(outcome: _Outcome, table: Table) -> list[int]:
    """The parts of a stack that a result is from, if it is from several."""
    if not isinstance(table, stacks.Stack):
        return []
    places = sorted({table.place(row) for _, rows in outcome.result.used for row in rows})
    return places if places[1:] else []


def _shares(outcome: _Outcome, table: Table) -> list[str]:
    """The label of each of those parts, with its own result."""
    if not isinstance(table, stacks.Stack):
        return []
    own = {n: _rerun(outcome.sql, table, table.parts[n]) for n in _places(outcome, table)}
    return [table.labels[n] + (f": {each.said}" if each else "") for n, each in own.items()]


def _run(written: str, database: Database, table: Table) -> _Outcome | None:
    name = table_name(table)
    return _outcome(sql.expanded(_with_ties(written, database, name), name), database, table)


def _rerun(text: str, own: Table, other: Table) -> _Outcome | None:
    """What one table's query gives on another."""
    text = text.replace(f'FROM "{table_name(own)}"', f'FROM "{table_name(other)}"')
    return _outcome(text, _holding(other), other)


def _holding(table: Table) -> Database:
    database = Database()
    database.add(table)
    return database


def _outcome(text: str, database: Database, table: Table) -> _Outcome | None:
    """What a query gives, or None if it fails or gives back only what it looked for.

    A count of no rows stands only if each text that it looks for is there, and so isn't misspelt.
    """
    try:
        result = database.query(text)
    except UsageError:
        return None
    if not any(rows for _, rows in result.used):
        count = f'SELECT COUNT(*) FROM "{table_name(table)}" WHERE '
        is_zero = result.rows == [(0,)] and "'" not in _SOUGHT.sub("", text)
        is_met = (database.query(count + each).rows != [(0,)] for each in _SOUGHT.findall(text))
        return _Outcome(text, "0" if is_zero and all(is_met) else "", result)
    values = (value for row in result.rows for value in row)
    is_echo = all(isinstance(v, str) and f" = '{v}'".lower() in text.lower() for v in values)
    return None if is_echo else _Outcome(text, spelled_out(result, table), result)


def _with_ties(written: str, database: Database, name: str) -> str:
    """A query for the best row, widened to all the rows that are as good."""
    if not (best := _BEST_ROW.fullmatch(written)):
        return written
    try:
        keys = database.query(sql.expanded(f"select {best['key']}{best['rest']}", name)).rows
    except UsageError:
        return written
    return written.removesuffix("1") + str(len([*takewhile(lambda key: key == keys[0], keys)]))
