"""The text of a querying call, and the short form of SQL that the model writes in it."""

import re
from collections.abc import Callable

from autohop.reasoning.schema import Field, Schema
from autohop.text import one_line

SELECT = "select"
_QUOTED = r"""('(?:[^']|'')*'|"[^"]*")"""
_BELOW = {"<=": "at most", "<": "below"}
"""T5's vocabulary lacks the sign."""
_THIRTIETH = re.compile(r"( (?:and|at most) '\d{4}-\d\d-)30'")
_AFTER_SELECTION = re.compile(r" (?:where|group by|order by|limit) ")


def query_prompt(question: str, schema: Schema) -> str:
    """The columns, and then the values that the question names, which the model would overlook."""

    def values(field: Field) -> str:
        shown = (" to " if field.kind == "date" else "; ").join(field.values) or field.kind
        return shown + "; null" * field.has_blanks

    fields = (f'"{each.name}" ({values(each)})' for each in schema.fields)
    table = f"Table: {schema.caption[-80:]} Columns: {' '.join(fields)}"
    named = "; ".join(f"\"{name}\" = '{value}'" for name, value in schema.named(question))
    return one_line(f"Question: {question} {table} {named and 'Named:'} {named} SQL:")


def shortened(sql: str) -> str:
    """A query of one table as the model writes it: in small letters, and with no FROM."""

    def short(code: str) -> str:
        code = re.sub(r" from \w+", "", code.lower()).replace("<>", "!=")
        return re.sub("<=?", lambda sign: _BELOW[sign[0]], code)

    return _outside_quotes(sql, short)


def expanded(written: str, table: str) -> str:
    """The SQL that the model's short form stands for."""

    def signs(code: str) -> str:
        for sign, word in _BELOW.items():
            code = code.replace(f" {word} ", f" {sign} ")
        return code

    sql = _outside_quotes(written, signs)
    clause = _AFTER_SELECTION.search(re.sub(_QUOTED, lambda quoted: "_" * len(quoted[0]), sql))
    end = clause.start() if clause else len(sql)
    return _outside_quotes(f'{sql[:end]} from "{table}"{sql[end:]}', str.upper)


def to_month_end(written: str, question: str) -> str:
    """The query with the 31st in a span of months, which the model often ends on the 30th."""
    return written if "30" in question else _THIRTIETH.sub(r"\g<1>31'", written)


def _outside_quotes(sql: str, change: Callable[[str], str]) -> str:
    parts = re.split(_QUOTED, sql)
    return "".join(part if place % 2 else change(part) for place, part in enumerate(parts))
