"""Querying calls. The model writes a query of a table, and its result is the answer."""

from collections.abc import Sequence
from dataclasses import replace

from autohop.documents.passage import Passage
from autohop.documents.tables.table import Table
from autohop.grounding.checker import Note
from autohop.models.meter import Meter
from autohop.models.model import Message, Request
from autohop.reasoning.actions import QueryTables
from autohop.reasoning.dialects.built_in import sql
from autohop.reasoning.dialects.built_in.invoices import Closing
from autohop.reasoning.dialects.built_in.outcomes import Outcome, places, rerun, run, told
from autohop.reasoning.dialects.built_in.reader import BEAMS, LIKELY, Reading
from autohop.reasoning.schema import Schema, tables_among
from autohop.reasoning.stacks import Stack
from autohop.reasoning.table_parts import whole
from autohop.search.retriever import Browsable
from autohop.text import has_phrase, stems

_UNLIKELY = 0.2
_REPLY_TOKENS = 128


def query(
    question: str, hits: Sequence[Passage], browser: Browsable, model: Meter
) -> Reading | None:
    """The result of the model's query of the first table among the hits."""
    if not (table := _table(question, hits, browser)):
        return None
    prompt = (Message("user", sql.query_prompt(question, Schema.of(table, question))),)
    request = Request(prompt, _REPLY_TOKENS, prefix=sql.SELECT, abandon_below=_UNLIKELY)
    reply = model.complete(request)
    if reply.prefix_probability < _UNLIKELY:
        return None
    outcome, chance = run(sql.to_month_end(reply.text, question), table), reply.probability or 0
    if not outcome and reply.prefix_probability >= LIKELY:  # The next likeliest get a turn.
        choices = model.complete(replace(request, beams=BEAMS, abandon_below=None)).choices
        tried = ((run(sql.to_month_end(text, question), table), own) for text, own in choices)
        outcome, chance = next((each for each in tried if each[0]), (None, 0))
    if not outcome:
        return None
    hit = next(each for each in hits if each.source == table.source)
    if isinstance(table, Stack) and places(outcome, table)[1:]:
        part = table.named(question, by_date=not _has_dates(outcome, table))
        if part and (own := rerun(outcome.sql, table, part)):
            outcome, table = own, part  # The model has left out the sheet that the question names.
    return _reading(outcome, table, hit, reply.prefix_probability, chance)


def same_of(reading: Reading, question: str, hit: Passage, browser: Browsable) -> Reading | None:
    """A query's result from another hit's table, if that has the same columns."""
    assert isinstance(reading.work, QueryTables)
    own = reading.work.tables[0]
    if hit.id in own.passage_ids:
        return None
    table = _table(question, [hit], browser)
    if not table or table.names != own.names:
        return None
    outcome = rerun(reading.work.sql, own, table)
    return outcome and _reading(outcome, table, hit, reading.presence, reading.probability)


def closing_rows(question: str, reading: Reading, browser: Browsable) -> Reading | None:
    """An invoice's closing rows, in place of a subtotal or a tax that the question doesn't name."""
    if reading.work:
        return None
    asked = stems(question)
    holding = {x.id: x for x in reading.evidence if has_phrase(reading.note.text, x.text)}
    for table in tables_among([*holding.values()], browser.tables):
        if not (closing := Closing.of(table)):
            continue
        unnamed = (n for n in closing.rows[:-1] if not stems(closing.labels.texts[n]) & asked)
        hit = next(filter(None, (holding.get(table.passage_ids[n]) for n in unnamed)), None)
        if hit and (outcome := run(closing.query, table)):
            return _reading(outcome, table, hit, reading.presence, reading.probability)
    return None


def counts_one(reading: Reading) -> bool:
    """Whether it counts a single row, which may be a slip for that row's own quantity."""
    work = reading.work
    return isinstance(work, QueryTables) and "COUNT(" in work.sql and reading.note.text == "1"


def _has_dates(outcome: Outcome, table: Table) -> bool:
    """Whether the query has its own period, such as that of "since February"."""
    condition = outcome.sql.partition(" WHERE ")[2]
    return any(f'"{each.name}"' in condition for each in table.columns if each.kind == "date")


def _table(question: str, hits: Sequence[Passage], browser: Browsable) -> Table | None:
    """The first table among the hits, with its other parts."""
    table = next(iter(tables_among(hits, browser.tables)), None)
    return table and whole(table, question, browser)


def _reading(
    outcome: Outcome, table: Table, hit: Passage, presence: float, chance: float
) -> Reading | None:
    if not outcome.said:
        return None
    work = QueryTables(f"Query of {hit.document}: {outcome.sql}", outcome.sql, (table,))
    said, gaps = told(outcome, table)
    return Reading(Note(said), presence, chance, (hit,), work, tuple(table.notes(gaps)))
