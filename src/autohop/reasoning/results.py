"""Word a query's result as an answer, with each figure in its column's unit."""

import re

from autohop.documents.tables.amounts import CURRENCY
from autohop.documents.tables.captions import scale_in
from autohop.documents.tables.columns import Column
from autohop.documents.tables.table import Table
from autohop.reasoning.calculation import rounded
from autohop.search.sql.database import Result

_IN_BRACKETS = re.compile(r"[(\[]([^()\[\]\d]{1,10})[)\]]$")
_IN_ONE_LINE = 5


def spelled_out(result: Result, table: Table) -> str:
    """The result's values: a few in a line, more as a list, and nothing if it has none."""
    used = [row for each, own in result.used if each == table for row in own]
    rows = [
        [
            _value(v, name, table, used)
            for name, v in zip(result.columns, row, strict=True)
            if v is not None
        ]
        for row in result.rows
    ]
    lines = [": ".join(filter(None, (row[0], ", ".join(row[1:])))) for row in rows if row]
    return "\n".join(f"- {each}" for each in lines) if lines[_IN_ONE_LINE:] else "; ".join(lines)


def _value(value: object, name: str, table: Table, used: list[int]) -> str:
    if not isinstance(value, int | float):
        return str(value)
    figure = rounded(value).removesuffix(".00")
    own = [each for each in table.columns if each.name == name or f'"{each.name}"' in name]
    if len(own) != 1 or own[0].kind != "number" or name.upper().startswith("COUNT"):
        return figure
    column = own[0]
    is_cell = name == column.name or name.upper().startswith(("MIN", "MAX"))
    same = [row for row in used if is_cell and column.values[row] == value]
    scale = table.scale(column, same or used)
    if is_cell and value in column.values:  # A year or a number of an order has no comma.
        written = column.texts[column.values.index(value)]
        if written.replace(".", "").replace(",", "").isdecimal() and float(value).is_integer():
            return _in_unit(str(int(value)), column, scale)
    return _in_unit(figure, column, scale)


def _in_unit(figure: str, column: Column, scale: str) -> str:
    """The unit is the cells' own, or else what the column's name has in brackets."""
    own_scale, named = scale_in(column.name), _IN_BRACKETS.search(column.name)
    unit = column.unit or (named[1] if named and not own_scale else "")
    if CURRENCY.fullmatch(unit) and not any(map(str.isalpha, unit)):
        figure = "-" * figure.startswith("-") + unit + figure.removeprefix("-")
    elif unit:
        figure += unit if unit == "%" else f" {unit}"
    return f"{figure} ({scale})" if scale and unit != "%" else figure
