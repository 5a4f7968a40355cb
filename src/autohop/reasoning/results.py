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
    named = (dict(zip(result.columns, row, strict=True)) for row in result.rows)
    rows = [[_value(value, name, table, used) for name, value in row.items()] for row in named]
    lines = [_line(*row) for row in rows if any(row)]
    if all(len(row) == 1 and not isinstance(row[0], int | float) for row in result.rows):
        lines = list(dict.fromkeys(lines))
    lines += ["and more"] * result.is_cut
    return "\n".join(f"- {each}" for each in lines) if lines[_IN_ONE_LINE:] else "; ".join(lines)


def _line(first: str, *rest: str) -> str:
    return ": ".join(filter(None, (first or "(blank)", ", ".join(filter(None, rest)))))


def _value(value: object, name: str, table: Table, used: list[int]) -> str:
    if not isinstance(value, int | float):
        return "" if value is None else str(value)
    figure = rounded(value).removesuffix(".00")
    column = _measured(name, table)
    if not column:
        return figure
    is_cell = name == column.name or name.upper().startswith(("MIN", "MAX"))
    same = [row for row in used if is_cell and column.values[row] == value]
    if is_cell and value in column.values:
        figure = _as_written(value, column.texts[column.values.index(value)]) or figure
    return _in_unit(figure, column, table.scale(column, same or used))


def _measured(name: str, table: Table) -> Column | None:
    """The column whose unit a result has: its only one, or the money in a sum or a product."""
    own = [each for each in table.columns if each.name == name or f'"{each.name}"' in name]
    if own[1:] and "/" not in re.sub('"[^"]*"', "", name):
        money = [each for each in own if CURRENCY.fullmatch(each.unit)]
        is_money = len({each.unit for each in own} - {""}) == 1 and money
        own = money[:1] if is_money else own
    is_measured = len(own) == 1 and own[0].kind == "number"
    return own[0] if is_measured and not name.upper().startswith("COUNT") else None


def _as_written(value: float, cell: str) -> str | None:
    """A cell's own figure, if it is a year with no comma, say, or a rate with more places."""
    if float(value).is_integer():
        return str(int(value)) if cell.replace(".", "").isdecimal() else None
    places = repr(float(value)).partition(".")[2]
    return f"{value:,}" if places[2:] and places in cell else None


def _in_unit(figure: str, column: Column, scale: str) -> str:
    """The unit is the cells' own, or else the brackets or currency that end the column's name."""
    own_scale, named = scale_in(column.name), _IN_BRACKETS.search(column.name)
    last = column.name.rpartition(" ")[2]
    stated = named[1] if named else last if CURRENCY.fullmatch(last) else ""
    unit = column.unit or ("" if own_scale else stated)
    if CURRENCY.fullmatch(unit) and not any(map(str.isalpha, unit)):
        figure = "-" * figure.startswith("-") + unit + figure.removeprefix("-")
    elif unit:
        figure += unit if unit == "%" else f" {unit}"
    if not scale or unit == "%":
        return figure
    size = re.fullmatch(r"in (thousand|[mb]illion)s", scale)
    return f"{figure} {size[1]}" if size and figure[-1].isdigit() else f"{figure} ({scale})"
