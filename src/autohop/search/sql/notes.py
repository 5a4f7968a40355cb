"""What a query's result leaves out, in words."""

import re
from collections.abc import Iterator, Sequence

from autohop.documents.tables.amounts import CURRENCY
from autohop.documents.tables.columns import Column
from autohop.documents.tables.table import Table
from autohop.search.sql.query import Use

_NAMED = 3


def _left_out(table: Table, uses: Sequence[Use], rows: Sequence[int]) -> dict[str, list[int]]:
    """For each column, the rows without a value that might have changed a result from `rows`."""
    found: dict[str, set[int]] = {}
    for use in uses:
        among = table.counted if use.selects else rows
        if use.column.left_out and (own := use.column.left_out.keys() & among):
            found.setdefault(use.column.name, set()).update(own)
    return {name: sorted(own) for name, own in found.items()}


def notes(table: Table, uses: Sequence[Use], rows: Sequence[int], named: set[str]) -> Iterator[str]:
    """The caveats of a result that comes from `rows`, by a query that has `named` some columns."""
    columns = {column.name: column for column in table.columns}
    for name, own in _left_out(table, uses, rows).items():
        cells = [_cell(table, columns[name], row) for row in own[:_NAMED]]
        more = f" and {len(own) - _NAMED} more" if own[_NAMED:] else ""
        count = "1 cell" if len(own) == 1 else f"{len(own)} cells"
        verb = "was" if len(own) == 1 else "were"
        yield f"{count} of “{name}” {verb} left out ({'; '.join(cells)}{more})"
    for use in uses:
        if use.column.doubt:
            yield f"in “{use.column.name}”, {use.column.doubt}"
        if use.is_summed and (mixed := _currencies(table, use.column, rows, named))[1:]:
            yield f"“{use.column.name}” adds up {', '.join(mixed)} as if they were one"
        if use.is_ranked and _are_uneven_figures(use.column):
            yield f"“{use.column.name}” was sorted as text, since it isn't all in one unit or form"
    are_totals = rows and {*rows} <= {*table.totals}
    if (uses or rows[1:]) and not are_totals:  # It is more than a look-up.
        yield from (
            table.doubts[row] for row in sorted(table.doubts.keys() & {*rows, *table.totals})
        )
    yield from table.gaps


def _are_uneven_figures(column: Column) -> bool:
    """Whether a column of text has figures that the alphabet may put in the wrong order."""
    texts = [text for text in column.texts if text] if column.kind == "text" else []
    shapes = [re.sub(r"\d", "0", text) for text in texts if re.match(r"\W*\d", text)]
    return 2 * len(shapes) > len(texts) and len({*shapes}) > 1 and not column.doubt


def _cell(table: Table, column: Column, row: int) -> str:
    labels = (
        each.texts[row] for each in table.columns if each.kind == "text" and each is not column
    )
    label = next(filter(None, labels), f"row {row + 1}")
    return f"{label[:40]}: {column.left_out[row]}"


def _currencies(table: Table, amounts: Column, rows: Sequence[int], named: set[str]) -> list[str]:
    """Those in a column beside the amounts that the query ignores."""
    at = next(n for n, column in enumerate(table.columns) if column is amounts)
    if amounts.unit or CURRENCY.search(amounts.name):
        return []
    for column in table.columns[max(at - 1, 0) : at + 2]:
        units = {column.texts[row] for row in rows} - {""}
        if column.name not in named and units and all(map(CURRENCY.fullmatch, units)):
            return sorted(units)
    return []
