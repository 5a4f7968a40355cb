"""Querying calls. The model writes a query of a table, and its result is the answer."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice

from autohop.documents.passage import Passage
from autohop.documents.tables.table import Table
from autohop.grounding.checker import Note
from autohop.models.meter import Meter
from autohop.models.model import Message, Request
from autohop.reasoning import stacks
from autohop.reasoning.actions import QueryTables
from autohop.reasoning.dialects.built_in import sql
from autohop.reasoning.dialects.built_in.outcomes import Outcome, holding, places, rerun, run, told
from autohop.reasoning.dialects.built_in.reader import LIKELY, Reading, strongest
from autohop.reasoning.schema import Schema, tables_among
from autohop.search.retriever import Browsable

_TABLES = 3
_UNLIKELY = 0.2
_SURE = 0.5
"""Above this, no other result can be likelier."""
_BEAMS = 5
_REPLY_TOKENS = 128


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
    outcome = rerun(reading.work.sql, own, table)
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
    outcome_of = cache(partial(run, database=holding(table), table=table))
    chances = {reply.text: reply.probability or 0}
    outcome, chance = _voted(chances, outcome_of)
    if chance < _SURE:
        chances |= model.complete(replace(request, beams=_BEAMS)).choices
        outcome, chance = _voted(chances, outcome_of)
    if outcome and isinstance(table, stacks.Stack) and places(outcome, table)[1:]:
        part = table.named(question)
        if part and (own := rerun(outcome.sql, table, part)):
            outcome, table = own, part  # The model has left out the sheet that the question names.
    return outcome and _reading(outcome, table, hit, reply.prefix_probability, chance)


def _voted(
    chances: Mapping[str, float], outcome_of: Callable[[str], Outcome | None]
) -> tuple[Outcome | None, float]:
    """The likeliest query for the result whose queries are likeliest together, and their chance."""
    votes: dict[str, tuple[Outcome | None, float]] = {}
    for written in sorted(chances, key=lambda each: -chances[each]):
        if outcome := outcome_of(written):
            first, chance = votes.get(outcome.said, (outcome, 0))
            votes[outcome.said] = first, min(chance + chances[written], 1)
    return max(votes.values(), key=lambda each: each[1], default=(None, 0))


def _reading(
    outcome: Outcome, table: Table, hit: Passage, presence: float, chance: float
) -> Reading | None:
    if not outcome.said:
        return None
    work = QueryTables(f"Query of {hit.document}: {outcome.sql}", outcome.sql, (table,))
    said, gaps = told(outcome, table)
    return Reading(Note(said), presence, chance, (hit,), work, tuple(table.notes(gaps)))
