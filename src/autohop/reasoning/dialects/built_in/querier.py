"""Querying calls. The model writes a query of a table, and its result is the answer."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice, takewhile
from textwrap import shorten
from typing import NamedTuple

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
from autohop.reasoning.results import MORE, spelled_out
from autohop.reasoning.schema import Schema, tables_among
from autohop.search.retriever import Browsable
from autohop.search.sql.database import MOST_ROWS, UNCOUNTED, Database, table_name

_TABLES = 3
_UNLIKELY = 0.2
_SURE = 0.5
"""Above this, no other result can be likelier."""
_BEAMS = 5
_REPLY_TOKENS = 128
_SOUGHT = re.compile(r""""[^"]+" (?:!?=|LIKE) '[^']*'""")
_BEST_ROW = re.compile(
    r"select .+?(?P<rest>(?: where .+?| group by .+?)?"
    r" order by (?P<key>.+?)(?: desc| asc)?) limit 1"
)


class _Outcome(NamedTuple):
    sql: str
    result: str
    chance: float


def query(
    question: str, hits: Sequence[Passage], browser: Browsable, model: Meter
) -> Reading | None:
    """The best result from the hits' tables, taken in turn until one is likely."""
    best = None
    for table in islice(_tables(question, hits, browser), _TABLES):
        hit = next(each for each in hits if each.source == table.source)
        best = strongest(best, _query(question, table, hit, model))
        if best and best.strength >= LIKELY:
            break
    return best


def same_of(reading: Reading, question: str, hit: Passage, browser: Browsable) -> Reading | None:
    """A query's result from another hit's table, if that has the same columns."""
    assert isinstance(reading.work, QueryTables)
    own, table = reading.work.tables[0], next(_tables(question, [hit], browser), None)
    if not table or table.names != own.names or hit.id in own.passage_ids:
        return None
    text, said = _rerun(reading.work.sql, own, table)
    outcome = said and _Outcome(text, said, reading.probability)
    return _reading(outcome, table, hit, reading.presence) if outcome else None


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
    voted = _voted(chances, run)
    if not voted or voted.chance < _SURE:
        chances |= model.complete(replace(request, beams=_BEAMS)).choices
        voted = _voted(chances, run)
    if not voted or not voted.result:
        return None
    return _reading(voted, table, hit, reply.prefix_probability)


def _reading(outcome: _Outcome, table: Table, hit: Passage, presence: float) -> Reading:
    work = QueryTables(f"Query of {hit.document}: {outcome.sql}", outcome.sql, (table,))
    gaps = tuple(table.notes(_gaps(outcome, table)))
    return Reading(Note(outcome.result), presence, outcome.chance, (hit,), work, gaps)


def _gaps(outcome: _Outcome, table: Table) -> Iterator[str]:
    if outcome.result.endswith(MORE):
        yield f"only the first {MOST_ROWS} rows are given"
    if table.twins:
        yield UNCOUNTED
    if isinstance(table, stacks.Stack):
        results = (_rerun(outcome.sql, table, each)[1] for each in table.parts)
        pairs = zip(table.labels, results, strict=True)
        if (own := [f"{label}: {shorten(x, 40)}" for label, x in pairs if x and x != "0"])[1:]:
            yield f"this takes {len(own)} tables together ({some(own)})"


def _rerun(text: str, own: Table, other: Table) -> tuple[str, str | None]:
    """One table's query as it is written for another, and its result there."""
    text = text.replace(f'FROM "{table_name(own)}"', f'FROM "{table_name(other)}"')
    return text, _result(text, _holding(other), other)


def _voted(
    chances: Mapping[str, float], run: Callable[[str], tuple[str, str | None]]
) -> _Outcome | None:
    """The result whose queries are likeliest together, with the likeliest of them."""
    outcomes: dict[str, _Outcome] = {}
    for written in sorted(chances, key=lambda each: -chances[each]):
        text, said = run(written)
        if said is not None:
            first = outcomes.get(said, _Outcome(text, said, 0))
            outcomes[said] = first._replace(chance=min(first.chance + chances[written], 1))
    return max(outcomes.values(), key=lambda each: each.chance, default=None)


def _run(written: str, database: Database, table: Table) -> tuple[str, str | None]:
    """The SQL that the model's text stands for, and its result."""
    name = table_name(table)
    text = sql.expanded(_with_ties(written, database, name), name)
    return text, _result(text, database, table)


def _holding(table: Table) -> Database:
    database = Database()
    database.add(table)
    return database


def _result(text: str, database: Database, table: Table) -> str | None:
    """The result in words, or None if the query fails or gives back only what it looked for.

    Empty if it meets no row, unless it is a count and each text that it looks for is in the table.
    A misspelt text would count as 0.
    """
    try:
        result = database.query(text)
    except UsageError:
        return None
    if not any(rows for _, rows in result.used):
        count = f'SELECT COUNT(*) FROM "{table_name(table)}" WHERE '
        is_zero = result.rows == [(0,)] and "'" not in _SOUGHT.sub("", text)
        is_met = (database.query(count + each).rows != [(0,)] for each in _SOUGHT.findall(text))
        return "0" if is_zero and all(is_met) else ""
    is_echo = all(f" = '{v}'".lower() in text.lower() for row in result.rows for v in row)
    return None if is_echo else spelled_out(result, table)


def _with_ties(written: str, database: Database, name: str) -> str:
    """A query for the best row, widened to all the rows that are as good."""
    if not (best := _BEST_ROW.fullmatch(written)):
        return written
    try:
        keys = database.query(sql.expanded(f"select {best['key']}{best['rest']}", name)).rows
    except UsageError:
        return written
    return written.removesuffix("1") + str(len([*takewhile(lambda key: key == keys[0], keys)]))
