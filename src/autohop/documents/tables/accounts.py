"""The rows of a ledger or an invoice that are no entries: balances, and charges below the items."""

import re
from itertools import pairwise, product

from autohop.documents.tables.rows import COUNTED, ONLY_NAMED, Rows, Totals, are_same, is_near

_TAX = re.compile(r"\b(?:VAT|GST|HST|TVA|IVA|BTW|MwSt|USt|[Ss]ales [Tt]ax)\b")
ONLY_ITEMS = "only the items were counted"
_BLOCK = 10
"""The most rows that an invoice has below its items."""


def with_balances(found: Totals, looks: Rows) -> Totals:
    """A ledger's rows that bring a balance from elsewhere, which no sum of its rows can show."""
    still = unmoved(looks)
    rows, doubts = found.rows | still, dict(found.doubts)
    if unnamed := still - looks.carried - found.rows:
        such = looks.label(first := min(unnamed))
        doubts[first] = f"rows that only state the balance were left out, such as “{such}”"
    for number in looks.carried - rows:
        if looks.dates or looks.carried - {number} or not number:
            rows.add(number)
        doubt = "was left out, as a balance and no entry" if number in rows else COUNTED
        doubts[number] = f"the row “{looks.label(number)}” {doubt}"
    return Totals(rows, doubts)


def unmoved(looks: Rows) -> set[int]:
    """If the last figures are a running balance, the rows that only open or restate it."""
    rows = [(n, row[:-1], row[-1]) for n, row in enumerate(looks.figures) if row[-1] is not None]
    steps = [(n, own, abs(now - before)) for (_, _, before), (n, own, now) in pairwise(rows)]
    moves = [any(v and is_near(abs(v), step) for v in own) for _, own, step in steps if step]
    if sum(moves) < max(3, 0.8 * len(moves)):
        return set()
    found, sums = set(), [0.0] * len(rows[0][1])
    for number, own, step in (*rows[0][:2], None), *steps:
        is_empty = set(own) == {None} and number not in looks.unread
        if not step and (is_empty or are_same(own, sums)):
            found.add(number)
        else:
            sums = [total + (value or 0) for total, value in zip(sums, own, strict=True)]
    return found


def with_charges(found: Totals, looks: Rows) -> Totals:
    """An invoice's tax, discount and shipping, and the sums before, among and after them."""
    last = next((row for row in reversed(looks.figures) if any(row)), None)
    if not last:
        return found
    column = max(at for at, value in enumerate(last) if value)
    amounts = [row[column] or 0 for row in looks.figures]
    for start in range(max(len(amounts) - _BLOCK, 1), len(amounts) - 1):
        items = [n for n in range(start) if n not in found.rows and amounts[n]]
        if items and amounts[start] and (charges := _charges(looks, amounts, items, start)):
            names = ", ".join(f"“{looks.label(n)}”" for n in charges)
            doubt = f"{ONLY_ITEMS}, and not {names} below them"
            doubts = {n: each for n, each in found.doubts.items() if n < start}
            return Totals(found.rows | {*range(start, len(amounts))}, doubts | {start: doubt})
    return found


def _charges(looks: Rows, amounts: list[float], items: list[int], start: int) -> list[int]:
    """The charges, if the rows from `start` lead from the items' sum to what is to be paid."""
    total = sum(amounts[n] for n in items)
    charges: list[int] = []
    pending: list[int] = []
    taxes: set[int] = set()
    for number in range(start, len(amounts)):
        if not (amount := amounts[number]):
            continue
        # A discount or a deposit may be written without its minus.
        ways = [total + sum(way) for way in product(*((amounts[n], -amounts[n]) for n in pending))]
        if any(is_near(amount, way) for way in ways):
            total, pending = amount, []
            continue
        if looks.is_share(number, amount, [total, *ways]):
            taxes.add(number)
        elif number == start:
            return []
        charges.append(number)
        pending.append(number)
    taxes |= {n for n in charges if _TAX.search(looks.label(n))}
    usual = set.intersection(*map(looks.filled, items))
    has_details = len(usual) > 2  # Such as a quantity, which a charge lacks.
    others = {*charges} - taxes if taxes else range(start, len(amounts))
    if pending[2:] or (has_details and any(usual <= looks.filled(n) for n in others)):
        return []
    is_marked = has_details or ONLY_NAMED.fullmatch(looks.label(start))
    return charges if taxes or (is_marked and charges != pending) else []
