"""The rows that close an invoice: its subtotal, charges and total, which are given together."""

from dataclasses import dataclass

from autohop.documents.tables.accounts import ONLY_ITEMS
from autohop.documents.tables.columns import Column
from autohop.documents.tables.table import Table
from autohop.reasoning.stacks import Stack


@dataclass(frozen=True)
class Closing:
    rows: list[int]
    labels: Column
    amounts: Column

    @staticmethod
    def of(table: Table) -> "Closing | None":
        """None if the table is no invoice, or a query couldn't pick those rows by their labels."""
        start = next((row for row, x in table.doubts.items() if x.startswith(ONLY_ITEMS)), None)
        if start is None or isinstance(table, Stack):
            return None
        figures = (x for x in reversed(table.columns) if x.kind == "number")
        if not (amounts := next((x for x in figures if any(x.values[start:])), None)):
            return None
        rows = [row for row in table.totals if row >= start and amounts.values[row] is not None]
        for column in (each for each in table.columns if each.kind == "text"):
            if {column.texts[row] for row in rows}.isdisjoint(["", *column.texts[:start]]):
                return Closing(rows, column, amounts)
        return None

    @property
    def query(self) -> str:
        """In the short form that the model writes."""
        labels = (self.labels.texts[row].replace("'", "''") for row in self.rows)
        listed, name = ", ".join(f"'{each}'" for each in labels), self.labels.name
        return f'select "{name}", "{self.amounts.name}" where "{name}" in ({listed})'


def with_charges(written: str, table: Table) -> str:
    """The query, or that of the closing rows if it sums all the items and so misses the tax."""
    closing = Closing.of(table)
    if closing and written == f'select sum("{closing.amounts.name}")':
        return closing.query
    return written
