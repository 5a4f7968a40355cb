"""Run the built-in model's query of a table, and put what it gives into words."""

import re
from itertools import takewhile
from textwrap import shorten
from typing import NamedTuple

from autohop.documents.dates import undated
from autohop.documents.tables.table import Table, some
from autohop.errors import UsageError
from autohop.reasoning.dialects.built_in import sql
from autohop.reasoning.dialects.built_in.invoices import with_charges
from autohop.reasoning.results import spelled_out
from autohop.reasoning.stacks import Stack
from autohop.search.sql.database import MOST_ROWS, UNCOUNTED, Database, Result, table_name

_SHARE_CHARS = 60
_SOUGHT = re.compile(r""""[^"]+" (?:!?=|LIKE) '[^']*'""")
_SLIP = re.compile(r"""STRFTIME\('%s'|'\d{4}-1[3-9]%|("[^"]+") [<>=]+ \1(?! [-+*/])""")
"""Seconds since 1970 for a month, a month after December, or a column compared with itself."""
_BEST_ROW = re.compile(
    r"select .+?(?P<rest>(?: where .+?| group by .+?)?"
    r" order by (?P<key>.+?)(?: desc| asc)?) limit 1"
)


class Outcome(NamedTuple):
    sql: str
    said: str
    """The result in words, or nothing if it met no row or gives back only what it looked for."""
    result: Result


def run(written: str, table: Table) -> Outcome | None:
    """What a query gives, in the short form that the model writes."""
    name, database, written = table_name(table), _holding(table), with_charges(written, table)
    return _outcome(sql.expanded(_with_ties(written, database, name), name), database, table)


def rerun(text: str, own: Table, other: Table) -> Outcome | None:
    """What one table's query gives on another."""
    text = text.replace(f'FROM "{table_name(own)}"', f'FROM "{table_name(other)}"')
    return _outcome(text, _holding(other), other)


def _holding(table: Table) -> Database:
    database = Database()
    database.add(table)
    return database


def told(outcome: Outcome, table: Table) -> tuple[str, list[str]]:
    """The result in words, and why it may be only a part of the answer or a mixture."""
    said, gaps = outcome.said, []
    if not any(rows for _, rows in outcome.result.used):
        gaps.append("no row meets the query")
    if outcome.result.is_cut:
        gaps.append(f"only the first {MOST_ROWS} rows are given")
    if table.twins:
        gaps.append(UNCOUNTED)
    if isinstance(table, Stack) and places(outcome, table)[1:]:
        said, mixture = _part_by_part(outcome, table)
        gaps.append(mixture)
    return said, gaps


def places(outcome: Outcome, stack: Stack) -> list[int]:
    """The parts of a stack that a result is from."""
    return sorted({stack.place(row) for _, rows in outcome.result.used for row in rows})


def _part_by_part(outcome: Outcome, stack: Stack) -> tuple[str, str]:
    """A result from several parts, and a note that gives each part's own."""
    own = {n: rerun(outcome.sql, stack, stack.parts[n]) for n in places(outcome, stack)}
    shares = [stack.labels[n] + (f": {each.said}" if each else "") for n, each in own.items()]
    short = some([shorten(each, _SHARE_CHARS) for each in shares])
    said = outcome.said
    # Sheets such as Budget and Actual aren't meant to be added up, as months are.
    are_apart = len({*map(undated, stack.labels)}) > 1
    if are_apart and len(outcome.result.rows) == 1 and all(own.values()):
        said = "; ".join([*shares, f"together: {said}"])
    return said, f"this takes {len(shares)} tables together ({short})"


def _outcome(text: str, database: Database, table: Table) -> Outcome | None:
    """What a query gives, or None if it fails.

    A count of no rows stands only if each text that it looks for is there, and so isn't misspelt.
    """
    if _is_slip(text, table):
        return None
    try:
        result = database.query(text)
    except UsageError:
        return None
    if not any(rows for _, rows in result.used):
        count = f'SELECT COUNT(*) FROM "{table_name(table)}" WHERE '
        is_zero = result.rows == [(0,)] and "'" not in _SOUGHT.sub("", text)
        is_met = (database.query(count + each).rows != [(0,)] for each in _SOUGHT.findall(text))
        return Outcome(text, "0" if is_zero and all(is_met) else "", result)
    values = (value for row in result.rows for value in row)
    is_echo = all(isinstance(v, str) and f" = '{v}'".lower() in text.lower() for v in values)
    return Outcome(text, "" if is_echo else spelled_out(result, table), result)


def _is_slip(text: str, table: Table) -> bool:
    """Whether it runs, but can't be what was meant, as with a word for a column of numbers."""
    numbers = (re.escape(each.name) for each in table.columns if each.kind == "number")
    return bool(_SLIP.search(text)) or any(re.search(rf'"{x}" = \'\D*\'', text) for x in numbers)


def _with_ties(written: str, database: Database, name: str) -> str:
    """A query for the best row, widened to all the rows that are as good."""
    if not (best := _BEST_ROW.fullmatch(written)):
        return written
    try:
        keys = database.query(sql.expanded(f"select {best['key']}{best['rest']}", name)).rows
    except UsageError:
        return written
    return written.removesuffix("1") + str(len([*takewhile(lambda key: key == keys[0], keys)]))
