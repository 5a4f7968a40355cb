"""Make a dialogue from a question whose label is a query of a table, with its near misses."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from autohop.documents.passage import Passage
from autohop.documents.tables.table import Table
from autohop.grounding.checker import Citation, Note
from autohop.reasoning.schema import Schema, tables_among
from autohop.reasoning.trace import Step, Trace
from autohop.research.datasets.dialogues import Dialogue, TableQuery
from autohop.research.datasets.layouts import Question
from autohop.research.synthesis.journal import Dropped
from autohop.search.retriever import Browsable
from autohop.text import find_phrase, has_phrase

_CONDITION = re.compile(r""""([^"]+)" = '([^']+)'""")
_OTHER_VALUE, _NO_COLUMN, _NO_VALUE, _OTHER_TABLE = 0.15, 0.08, 0.1, 0.2


def from_table(
    question: Question, hits: Sequence[Passage], browser: Browsable, chance: random.Random
) -> Dialogue:
    """A dialogue that teaches the label's query.

    Reading the hits gives a note only if one row has the answer: a part is never the whole.
    """
    path, sql = question.metadata["path"], question.metadata["sql"]
    named = [
        x.source for x in browser.listing() if PurePath(x.source).as_posix().endswith(f"/{path}")
    ]
    if len(named) != 1 or not (own := browser.tables(named[0])):
        raise Dropped("its table isn't among the documents, or is there twice")
    queries = list(_queries(question.text, sql, own[0], chance))
    others = (each for each in tables_among(hits, browser.tables) if each.source != named[0])
    if (other := next(others, None)) and chance.random() < _OTHER_TABLE:
        queries.append(TableQuery(question.text, Schema.of(other, question.text), None))
    notes: tuple[Note, ...] = ()
    if is_lookup := question.metadata.get("kind") == "lookup":
        parts = [question.answers[0], *(value for _, value in _CONDITION.findall(sql))]
        rows = [hit for hit in hits if all(has_phrase(part, hit.text) for part in parts)]
        notes = tuple(Note(parts[0], (Citation.of(row, row.text),)) for row in rows[:1])
    steps = Step("search", "", question.text, tuple(hits), notes), Step("answer", "")
    return Dialogue(
        question.id,
        Trace(question.text, steps),
        next(iter(question.answers), None),
        queries=tuple(queries),
        only=("query",) if is_lookup and not notes else (),
    )


def _queries(
    question: str, sql: str | None, table: Table, chance: random.Random
) -> Iterator[TableQuery]:
    """The label, and at times the same with another value, or less a value or column it needs."""
    schema = Schema.of(table, question)
    yield TableQuery(question, schema, sql)
    if not sql:
        return
    if (needed := re.findall(r'"([^"]+)"', sql)) and chance.random() < _NO_COLUMN:
        gone = chance.choice(needed)
        fields = tuple(each for each in schema.fields if each.name != gone)
        yield TableQuery(question, replace(schema, fields=fields), None)
    columns = {each.name: each for each in table.columns}
    for name, value in _CONDITION.findall(sql)[:1]:
        column, place = columns.get(name), next(find_phrase(value, question), None)
        if not column or not place or column.kind != "text":
            continue
        values = sorted({str(x) for x in column.values if x and x != value and "'" not in str(x)})
        if values and chance.random() < _OTHER_VALUE:
            other = chance.choice(values)
            asked = (
                question[: place[0]]
                + (other.lower() if question.islower() else other)
                + question[place[1] :]
            )
            yield TableQuery(
                asked, Schema.of(table, asked), sql.replace(f"'{value}'", f"'{other}'")
            )
        if values and chance.random() < _NO_VALUE:
            fields = tuple(
                replace(f, values=tuple(x for x in f.values if x != value) or (values[0],))
                if f.name == name
                else f
                for f in schema.fields
            )
            yield TableQuery(question, replace(schema, fields=fields), None)
