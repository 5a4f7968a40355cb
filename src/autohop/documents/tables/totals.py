"""Which rows of a table are worked out from the others, and so mustn't be counted with them.

A spreadsheet's formula says so. Otherwise the row's figures must be the sums of those above it.
Since 10, 20 and 30 add up by chance, a sum counts for more the more digits, rows and columns
agree, and the less its row looks like the others. No word makes a total by itself.
"""

from collections.abc import Iterator, Sequence
from statistics import fmean, median

from autohop.documents.tables.accounts import unmoved, with_balances, with_charges
from autohop.documents.tables.cells import Cell
from autohop.documents.tables.columns import Column
from autohop.documents.tables.rows import (
    COUNTED,
    NAMED,
    ONLY_NAMED,
    REACH,
    SURE,
    Figures,
    Rows,
    Totals,
    are_same,
)

_FOOT = 5
"""The most rows below a last total that may be remarks on it."""


def totals(columns: Sequence[Column], rows: Sequence[Sequence[Cell]]) -> Totals:
    """The totals below their rows or, if there are none, above them."""
    if not any(column.kind == "number" for column in columns):
        return Totals({n for n, row in enumerate(rows) if any(cell.is_sum for cell in row)})
    looks = Rows(columns, rows)
    found = _Search(looks, range(len(rows))).run()
    if not (found.rows - looks.by_formula or found.doubts):
        above = _Search(looks, range(len(rows))[::-1]).run()
        found = above if above.rows > found.rows else found
    if (groups := _of_groups(looks)) - (found.rows - found.doubts.keys()):
        found = Totals(groups | looks.by_formula)
    found = _with_foot(with_charges(with_balances(found, looks), looks), looks)
    return Totals(found.rows | looks.unused(), found.doubts)


def _of_groups(looks: Rows) -> set[int]:
    """Subtotals that take in every row and bear each other out, though none is sure by itself."""
    every = range(len(looks.rows))
    for body, grand in (every[:-1], every[-1]), (every[1:], 0), (every, None):
        for order in body, body[::-1]:
            if len(found := _subtotals(looks, order)) < 2:
                continue
            if grand is None and all(looks.evidence(number) > 0 for number in found):
                return {*found}
            if grand is not None and are_same(looks.figures[grand], _sums(looks, found)):
                return {*found, grand}
    return set()


def _subtotals(looks: Rows, order: range) -> list[int]:
    """The rows that each sum up those since the one before, if they leave no row over."""
    found: list[int] = []
    group: list[int] = []
    for number in order:
        if len(group) > REACH:
            break
        is_sum = bool(group) and are_same(looks.figures[number], _sums(looks, group))
        if is_sum and (group[1:] or looks.evidence(number) > 0):
            found.append(number)
            group = []
        else:
            group.append(number)
    return [] if group else found


def _with_foot(found: Totals, looks: Rows) -> Totals:
    """The totals, with the rows just below the last if they give a count, an extreme or a mean.

    Any other rows there stay counted, with a doubt.
    """
    last = max(found.rows, default=0)
    foot = [n for n in range(last + 1, len(looks.rows)) if any(looks.figures[n])]
    above = [looks.figures[n] for n in range(last) if n not in found.rows]
    if len(above) < 2 or not 0 < len(foot) <= _FOOT or _opens_a_page(looks, last):
        return found
    columns = [[v for v in each if v is not None] or [0] for each in zip(*above, strict=True)]
    measures = [[measure(each) for each in columns] for measure in (len, min, max, fmean, median)]
    if all(any(are_same(looks.figures[n], each) for each in measures) for n in foot):
        return Totals(found.rows | {*foot}, found.doubts)
    doubts = {n: f"the row “{looks.label(n)}” was counted, though below the total" for n in foot}
    return Totals(found.rows, doubts | found.doubts)


def _opens_a_page(looks: Rows, number: int) -> bool:
    is_copy = looks.is_repeated(number) and not NAMED.search(looks.label(number))
    return is_copy or number in looks.carried | unmoved(looks)


def _sums(looks: Rows, numbers: Sequence[int]) -> list[float]:
    columns = zip(*(looks.figures[number] for number in numbers), strict=True)
    return [sum(filter(None, each)) for each in columns]


class _Search:
    """Goes through the rows in one direction, with the running sums of those that are counted."""

    def __init__(self, looks: Rows, order: range) -> None:
        self._looks, self._order = looks, order
        self._sums = [[0.0] * len(looks.steps)]
        self._counts = [[0] * len(looks.steps)]
        self._starts = [0]
        self._earlier: list[Figures] = []
        self._found = Totals()

    def run(self) -> Totals:
        groups = self._looks.groups
        for number in self._order:
            values = self._looks.figures[number]
            if number in self._looks.by_formula or self._is_total(number, values):
                self._found.rows.add(number)
                self._earlier = [*self._earlier[-1:], values]
                self._begin()
                continue
            before = number - self._order.step
            if groups and before in self._order and groups[number] != groups[before]:
                self._begin()
            self._sums.append([a + (b or 0) for a, b in zip(self._sums[-1], values, strict=True)])
            self._counts.append(
                [a + bool(b) for a, b in zip(self._counts[-1], values, strict=True)]
            )
        return self._found

    def _begin(self) -> None:
        self._starts = [0, *self._starts[1:][-20:], len(self._sums) - 1]

    def _is_total(self, number: int, values: Figures) -> bool:
        looks, is_last = self._looks.evidence(number), number == self._order[-1]
        if not any(values):
            is_named = bool(ONLY_NAMED.fullmatch(self._looks.label(number)))
            return is_named and not any(self._sums[-1])
        place = (3 if self._found.rows else 1) if is_last else -2 * (looks <= 0)
        place += 2 * self._looks.is_repeated(number)
        best = max(self._agreements(values, looks), default=-SURE) + looks + place
        if best >= SURE:
            return True
        if self._order.step < 0 or len(self._sums) < 3:
            return False
        label = self._looks.label(number)
        is_named = bool(NAMED.search(label[:80]))
        if best == SURE - 1 and (is_last or is_named):
            is_total = is_last and len(self._sums) > 3
            doubt = "was left out as a total, since the rows add up to it" if is_total else COUNTED
        elif is_named and (signs := self._signs_of_a_stale_total(number, values, label)):
            is_total = signs > 1
            doubt = "was left out as a total, but the rows don't add up to it"
            doubt = doubt if is_total else COUNTED
        else:
            return False
        self._found.doubts[number] = f"the row “{label}” {doubt}"
        return is_total

    def _signs_of_a_stale_total(self, number: int, values: Figures, label: str) -> int:
        """How much suggests that a row with the word in it sums rows that have changed or gone."""
        is_only_named, has_blanks = (
            bool(ONLY_NAMED.fullmatch(label)),
            self._looks.has_blanks(number),
        )
        if number != self._order[-1]:
            return 2 * (is_only_named and has_blanks)
        shares = [v / whole for v, whole in zip(values, self._sums[-1], strict=True) if v and whole]
        is_near = any(
            share > 0.8 and (is_only_named or has_blanks or share < 1.25) for share in shares
        )
        return is_near + has_blanks + (is_only_named and (is_near or has_blanks))

    def _agreements(self, values: Figures, looks: int) -> Iterator[int]:
        """The evidence of each way in which the values may come from the rows before."""
        end = len(self._sums) - 1
        follows_total = self._starts[-1] == end > 0
        for start in {*self._starts, *range(max(end - REACH, 0), end if looks > 2 else 0)} - {end}:
            sums = [b - a for a, b in zip(self._sums[start], self._sums[end], strict=True)]
            counts = [b - a for a, b in zip(self._counts[start], self._counts[end], strict=True)]
            is_enough = end - start > 1 or looks >= SURE or (looks > 2 and self._found.rows)
            if is_enough and (score := self._agreement(values, sums, counts)) is not None:
                is_lone_group = end - start == 1 and start == self._starts[-1]
                yield score - (start not in self._starts) + 2 * is_lone_group
            if start in self._starts and end - start > 1 and (looks > 2 or follows_total):
                means = [total / (end - start) for total in sums]
                if (score := self._agreement(values, means, [2] * len(means))) is not None:
                    yield score - 1
        if follows_total and len(self._earlier) == 2:
            margins = [(a or 0) - (b or 0) for a, b in zip(*self._earlier, strict=True)]
            if (score := self._agreement(values, margins, [2] * len(margins))) is not None:
                yield score + 2

    def _agreement(
        self, values: Figures, sums: Sequence[float], counts: Sequence[int]
    ) -> int | None:
        """How far the values bear out that they are these sums, of so many figures each."""
        digits, misses, most = 0, 0, 0
        for value, total, count, step in zip(values, sums, counts, self._looks.steps, strict=True):
            if not value or not count:
                continue
            error = abs(value - total)
            written = f"{abs(value):.15g}" if error < 0.005 * abs(value) else ""
            last_place = 10.0 ** -len(written.partition(".")[2][:2])
            # Each figure may have been rounded for itself.
            if written and error <= last_place * (count + 1) ** 0.5:
                # Among multiples of 19.99, the four digits of 39.98 say no more than a 2.
                own = min(len(written.replace(".", "").strip("0")), len(f"{abs(value) / step:.0f}"))
                own -= error > 1e-9 * abs(value)
                digits, most = digits + (min(own, 6) if count > 1 else 0), max(most, count)
            else:
                misses += 1
        return digits + min(max(most - 2, 0), 4) - min(misses, 2) if most else None
