"""Querying calls. The model writes a query of a table, and its result is the answer."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice, takewhile
from typing import NamedTuple

from autohop.documents.passage import Passage
from autohop.documents.tables.table import Table
from autohop.errors import UsageError
from autohop.grounding.checker import Note
from autohop.models.meter import Meter
from autohop.models.model import Message, Request
from autohop.reasoning.actions import QueryTables
from autohop.reasoning.dialects.built_in import sql
from autohop.reasoning.dialects.built_in.reader import LIKELY, Reading, strongest
from autohop.reasoning.results import spelled_out
from autohop.reasoning.schema import Schema, tables_among
from autohop.search.retriever import Browsable
from autohop.search.sql.database import Database, table_name

_TABLES = 3
_UNLIKELY = 0.2
_SURE = 0.5
"""Above this, no other result can be likelier."""
_BEAMS = 5
_REPLY_TOKENS = 128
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
    for table in islice(tables_among(hits, browser.tables), _TABLES):
        rows = tuple(hit for hit in hits if hit.source == table.source)
        best = strongest(best, _query(question, table, rows[:1], model))
        if best and best.strength >= LIKELY:
            break
    return best


def same_of(reading: Reading, hit: Passage, browser: Browsable) -> Reading | None:
    """A query's result from another hit's table, if that has the same columns."""
    assert isinstance(reading.work, QueryTables)
    own, table = reading.work.tables[0], next(tables_among([hit], browser.tables), None)
    if not table or table.names != own.names:
        return None
    text = reading.work.sql.replace(f'FROM "{table_name(own)}"', f'FROM "{table_name(table)}"')
    said = _result(text, _holding(table), table)
    work = QueryTables(f"Query of {hit.document}: {text}", text, (table,))
    return replace(reading, note=Note(said), evidence=(hit,), work=work) if said else None


def _query(question: str, table: Table, rows: tuple[Passage, ...], model: Meter) -> Reading | None:
    """Unless the model is sure of a query that works, its likeliest ones vote on the result."""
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
    work = QueryTables(f"Query: {voted.sql}", voted.sql, (table,))
    return Reading(Note(voted.result), reply.prefix_probability, voted.chance, rows, work)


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
    """None if the query fails, or only gives back a value that it looked for.

    Empty if it meets no row, since a misspelt value would count as 0.
    """
    try:
        result = database.query(text)
    except UsageError:
        return None
    if not any(rows for _, rows in result.used):
        return ""
    is_echo = all(isinstance(v, str) and f" = '{v}'" in text for row in result.rows for v in row)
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
