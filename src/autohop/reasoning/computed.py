"""Put what code worked out for a model into passages that it can cite."""

from collections.abc import Sequence

from autohop.documents.passage import Computed, Passage
from autohop.grounding.results import NO_ROWS
from autohop.reasoning.calculation import RESULT, Calculation, has_operand
from autohop.reasoning.stacks import Stack
from autohop.reasoning.trace import Trace
from autohop.search.sql.database import Result
from autohop.text import one_line

Found = tuple[tuple[Passage, ...], str]
"""Passages, and a remark for the model."""

_ROWS_NAMED = 200
_CONVERSIONS = "24 30 52 60 365 1,000 1,000,000"
_LONGEST_UNIT = 30


def calculated(written: str, trace: Trace) -> Found:
    """The formula with its result, if its figures are in the question or the passages seen."""
    calculation, seen = Calculation.parse(written), trace.passages()
    if len(calculation.unit) > _LONGEST_UNIT or any(map(str.isdigit, calculation.unit)):
        calculation = Calculation(calculation.formula, RESULT)  # It would pass for a result.
    if calculation.value is None:
        return (), "That has no value. Use only figures, + - * / ** and brackets."
    shown = "\n".join([trace.question, _CONVERSIONS, *(each.text for each in seen)])
    calculation = calculation.mended(shown)
    if not (result := calculation.result(shown)):
        lacking = ", ".join(calculation.lacking(shown))
        return (), f"No passage has {lacking}. Write each figure as its passage does."
    if not (holders := _holders(calculation, seen)):
        return (), "None of those figures is in a passage."
    computed = Computed(
        text=calculation.worked(result),
        id=f"calculation-{len(trace.steps)}",
        title="; ".join(dict.fromkeys(each.caption for each in holders)),
        source=holders[0].source,
        location=calculation.formula,
        metadata=_behind([each.key for each in holders], len(holders)),
    )
    return (computed,), ""


def queried(sql: str, result: Result, text: str, id: str) -> Computed:
    """A query's result, as far as `text` shows it. Its location has the query."""
    origin = " and ".join(
        f"{len(rows)} of {len(table.passage_ids)} rows"
        + (f" in {len(table.parts)} tables" if isinstance(table, Stack) else "")
        for table, rows in result.used
    )
    keys = [
        table.key(row)
        for table, rows in result.used
        for row in rows[: _ROWS_NAMED // len(result.used)]
    ]
    return Computed(
        text=text or NO_ROWS,
        id=id,
        title=" and ".join(table.caption for table, _ in result.used),
        heading=f"{one_line(sql)} (from {origin})",
        source=keys[0][0] if keys else result.used[0][0].source,
        location=f"{origin}, by the model's own query: {one_line(sql)}",
        metadata=_behind(keys, sum(len(rows) for _, rows in result.used)),
    )


def _holders(calculation: Calculation, seen: Sequence[Passage]) -> list[Passage]:
    """The fewest passages that have the operands, the latest where several would do."""
    left, found = calculation.lacking(_CONVERSIONS) or calculation.operands, []
    held = {each: {x for x in left if has_operand(x, each.text)} for each in reversed(seen)}
    while any(held.values()):
        found.append(best := max(held, key=lambda each: len(held[each])))
        held = {each: own - held[best] for each, own in held.items()}
    return found


def _behind(keys: Sequence[tuple[str, str]], count: int) -> dict[str, object]:
    """The ids and the files of the first passages that a result comes from, and how many do."""
    return {"rows": [id for _, id in keys], "sources": [each for each, _ in keys], "count": count}
