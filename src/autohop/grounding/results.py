"""Check a claim against what a query of a table gave. No model is needed: the values are there."""

from autohop.documents.passage import Computed
from autohop.grounding.figures import Figure, figures_in, lacking
from autohop.grounding.names import invented_names
from autohop.grounding.polarity import DENIAL
from autohop.text import has_phrase, stems

NO_ROWS = "No rows."


def reports(claim: str, result: Computed, question: str) -> bool:
    """Its figures are in the rows that it names, its names are known, and it gives some value."""
    rows = {row: _labels(row) for row in result.text.splitlines()}
    named = [row for row, labels in rows.items() if any(has_phrase(x, claim) for x in labels)]
    shown, setting = "\n".join(named or rows), f"{question}\n{result.caption}\n{len(rows)}"
    values = figures_in(shown)

    def is_given(figure: Figure) -> bool:
        return any(figure.rounds(value.number) for value in values)

    unknown = [each for each in lacking(claim, f"{shown}\n{setting}") if not is_given(each)]
    known = f"{setting}\n{result.text}\n{result.source}"
    if unknown or invented_names(claim, known) or not stems(claim) & stems(known):
        return False
    if DENIAL.search(claim):
        return result.text == NO_ROWS or any(value.number == 0 for value in values)
    is_count = len(rows) > 1 and any(each.number == len(rows) for each in figures_in(claim))
    return bool(named) or is_count or any(map(is_given, figures_in(claim)))


def _labels(row: str) -> list[str]:
    values = (field.partition(": ")[2] for field in row.removeprefix("- ").split("; "))
    return [value for value in values if any(map(str.isalpha, value))]
