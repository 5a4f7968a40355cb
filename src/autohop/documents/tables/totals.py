"""Which rows of a table are worked out from the others, and so mustn't be counted with them.

A spreadsheet's formula says so. Otherwise the row's figures must be the sums of those above it.
Since 10, 20 and 30 add up by chance, a sum counts for more the more digits, rows and columns
agree, and the less its row looks like the others. No word makes a total by itself.

A ledger's balances and the charges below an invoice's items aren't counted either.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product
from statistics import fmean, median

from autohop.documents.tables.cells import Cell
from autohop.documents.tables.columns import Column

_WORDS = (
    r"(?:grand |sub-?)?(?:totals?|totale|totaal|totalt|total général|sum|summe|summa|suma|soma|som"
    r"|gesamt\w*|zwischensumme|razem|celkem|итого|всего|合计|合計|总计|小计|小計|average|mean)"
)
NAMED = re.compile(rf"(?<!\w){_WORDS}(?!\w)", re.IGNORECASE)
_ONLY_NAMED = re.compile(rf"{_WORDS}(?: (?:19|20)\d\d)?[\s:.]*", re.IGNORECASE)
_CARRIED = re.compile(
    r"(?:(?:balance|bal\.?|total|amount) )?(?:(?:carried|brought) (?:forward|fwd|down|over)"
    r"|[bc]/(?:f|fwd|d))(?: (?:from|to) .*)?\W*"
    r"|(?:opening|closing) balance|balance forward|übertrag",
    re.IGNORECASE,
)
_TAX = re.compile(r"\b(?:VAT|GST|HST|TVA|IVA|BTW|MwSt|USt|[Ss]ales [Tt]ax)\b")
_RATE = re.compile(r"(\d\d?(?:[.,]\d+)?) ?%")
_BLOCK = 10
"""The most rows that an invoice has below its items."""
_LARGE = 100
_SURE = 5
"""The evidence that makes a total. A digit that agrees counts for one."""
_REACH = 100
"""How many rows up a named total may begin, besides where a table or a group does."""
_FOOT = 5
"""The most rows below a last total that may be remarks on it."""
_COUNTED = "was counted, and may be a total"
_Figures = Sequence[float | None]


@dataclass
class Totals:
    """`doubts` say what became of the rows that may or may not be totals."""

    rows: set[int] = field(default_factory=set)
    doubts: dict[int, str] = field(default_factory=dict)


def totals(columns: Sequence[Column], rows: Sequence[Sequence[Cell]]) -> Totals:
    """The totals below their rows or, if there are none, above them."""
    if not any(column.kind == "number" for column in columns):
        return Totals({n for n, row in enumerate(rows) if any(cell.is_sum for cell in row)})
    looks = _Looks(columns, rows)
    found = _Search(looks, range(len(rows))).run()
    if not (found.rows - looks.by_formula or found.doubts):
        above = _Search(looks, range(len(rows))[::-1]).run()
        found = above if above.rows > found.rows else found
    if (groups := _of_groups(looks)) - (found.rows - found.doubts.keys()):
        found = Totals(groups | looks.by_formula)
    found = _with_foot(_with_charges(_with_balances(found, looks), looks), looks)
    return Totals(found.rows | looks.unused(), found.doubts)


def _of_groups(looks: "_Looks") -> set[int]:
    """Subtotals that take in every row and bear each other out, though none is sure by itself."""
    every = range(len(looks.rows))
    for body, grand in (every[:-1], every[-1]), (every[1:], 0), (every, None):
        for order in body, body[::-1]:
            if len(found := _subtotals(looks, order)) < 2:
                continue
            if grand is None and all(looks.evidence(number) > 0 for number in found):
                return {*found}
            if grand is not None and _are_same(looks.figures[grand], _sums(looks, found)):
                return {*found, grand}
    return set()


def _subtotals(looks: "_Looks", order: range) -> list[int]:
    """The rows that each sum up those since the one before, if they leave no row over."""
    found: list[int] = []
    group: list[int] = []
    for number in order:
        if len(group) > _REACH:
            break
        is_sum = bool(group) and _are_same(looks.figures[number], _sums(looks, group))
        if is_sum and (group[1:] or looks.evidence(number) > 0):
            found.append(number)
            group = []
        else:
            group.append(number)
    return [] if group else found


def _with_balances(found: Totals, looks: "_Looks") -> Totals:
    """A ledger's rows that bring a balance from elsewhere, which no sum of its rows can show."""
    unmoved = _unmoved(looks)
    rows, doubts = found.rows | unmoved, dict(found.doubts)
    if unnamed := unmoved - looks.carried - found.rows:
        such = looks.label(first := min(unnamed))
        doubts[first] = f"rows that only state the balance were left out, such as “{such}”"
    for number in looks.carried - rows:
        if looks.dates or looks.carried - {number} or not number:
            rows.add(number)
        doubt = "was left out, as a balance and no entry" if number in rows else _COUNTED
        doubts[number] = f"the row “{looks.label(number)}” {doubt}"
    return Totals(rows, doubts)


def _unmoved(looks: "_Looks") -> set[int]:
    """If the last figures are a running balance, the rows that only open or restate it."""
    rows = [(n, row[:-1], row[-1]) for n, row in enumerate(looks.figures) if row[-1] is not None]
    steps = [(n, own, abs(now - before)) for (_, _, before), (n, own, now) in pairwise(rows)]
    moves = [any(v and _is_near(abs(v), step) for v in own) for _, own, step in steps if step]
    if sum(moves) < max(3, 0.8 * len(moves)):
        return set()
    found, sums = set(), [0.0] * len(rows[0][1])
    for number, own, step in (*rows[0][:2], None), *steps:
        is_empty = set(own) == {None} and number not in looks.unread
        if not step and (is_empty or _are_same(own, sums)):
            found.add(number)
        else:
            sums = [total + (value or 0) for total, value in zip(sums, own, strict=True)]
    return found


def _with_charges(found: Totals, looks: "_Looks") -> Totals:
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
            doubt = f"only the items were counted, and not {names} below them"
            doubts = {n: each for n, each in found.doubts.items() if n < start}
            return Totals(found.rows | {*range(start, len(amounts))}, doubts | {start: doubt})
    return found


def _charges(looks: "_Looks", amounts: list[float], items: list[int], start: int) -> list[int]:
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
        if any(_is_near(amount, way) for way in ways):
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
    is_marked = has_details or _ONLY_NAMED.fullmatch(looks.label(start))
    return charges if taxes or (is_marked and charges != pending) else []


def _is_near(amount: float, other: float) -> bool:
    """Within the cent that rounding may lose."""
    return abs(amount - other) < 0.0101


def _with_foot(found: Totals, looks: "_Looks") -> Totals:
    """Rows just below the last total may give the count or the extremes, or be anything else."""
    last = max(found.rows, default=0)
    foot = [n for n in range(last + 1, len(looks.rows)) if any(looks.figures[n])]
    above = [looks.figures[n] for n in range(last) if n not in found.rows]
    if len(above) < 2 or not 0 < len(foot) <= _FOOT or _opens_a_page(looks, last):
        return found
    columns = [[v for v in each if v is not None] or [0] for each in zip(*above, strict=True)]
    measures = [[measure(each) for each in columns] for measure in (len, min, max, fmean, median)]
    if all(any(_are_same(looks.figures[n], each) for each in measures) for n in foot):
        return Totals(found.rows | {*foot}, found.doubts)
    doubts = {n: f"the row “{looks.label(n)}” was counted, though below the total" for n in foot}
    return Totals(found.rows, doubts | found.doubts)


def _opens_a_page(looks: "_Looks", number: int) -> bool:
    is_copy = looks.is_repeated(number) and not NAMED.search(looks.label(number))
    return is_copy or number in looks.carried | _unmoved(looks)


def _sums(looks: "_Looks", numbers: Sequence[int]) -> list[float]:
    columns = zip(*(looks.figures[number] for number in numbers), strict=True)
    return [sum(filter(None, each)) for each in columns]


def _are_same(values: _Figures, others: Sequence[float]) -> bool:
    """Whether at least half of a row's figures are the others, to two places."""
    same = [abs(a - b) < 0.0051 for a, b in zip(values, others, strict=True) if a]
    return any(same) and 2 * sum(same) >= len(same)


class _Looks:
    """Each row's figures, and how unlike the others it is."""

    def __init__(self, columns: Sequence[Column], rows: Sequence[Sequence[Cell]]) -> None:
        self.rows = rows
        self._labels = [n for n, column in enumerate(columns) if column.kind != "number"]
        self.groups = columns[0].texts if columns[0].name == "Section" else None
        plain = [row for n, row in enumerate(rows[:_REACH]) if not NAMED.search(self.label(n))]
        self._usual = [
            n for n in self._labels if sum(bool(row[n].text) for row in plain) > 0.6 * len(plain)
        ]
        self.dates = [column for column in columns if column.kind == "date"]
        self._figures = [column for column in columns if column.kind == "number"]
        self.figures: list[_Figures] = [
            [value if isinstance(value, float) else None for value in row]
            for row in zip(*(column.values for column in self._figures), strict=True)
        ]
        self.steps = [
            math.gcd(*(round(100 * value) for value in column if value)) / 100 or 0.01
            for column in zip(*self.figures, strict=True)
        ]
        """What each column's figures are all multiples of."""
        self.unread = {n for column in self._figures for n in column.left_out}
        # Beside other words, "Carried forward" is the status of an ordinary row.
        texts = [column.texts for column in columns[bool(self.groups) :] if column.kind == "text"]
        said = ("".join(row) for row in zip(*texts, strict=True))
        self.carried = {n for n, text in enumerate(said) if _CARRIED.fullmatch(text)}
        self._is_bold = [any(cell.stands_out for cell in row) for row in rows]
        self._is_bold_rare = 2 * sum(self._is_bold) < len(rows)
        self.by_formula = {n for n, row in enumerate(rows) if self._has_formulas(n, row)}
        # Many of them are a series, such as a forecast, and all of them a summary.
        if len(self.by_formula) > min(max(3, len(rows) / 2), len(rows) - 1):
            self.by_formula = set()

    def _has_formulas(self, number: int, row: Sequence[Cell]) -> bool:
        sums = sum(cell.is_sum for cell in row)
        return bool(sums) and 2 * sums >= sum(c.values[number] is not None for c in self._figures)

    def label(self, number: int) -> str:
        """The row's cell that calls it a total or a balance, or else its first."""
        texts = [cell.text for cell in self.rows[number][bool(self.groups) :] if cell.text]
        named = (text for text in texts if NAMED.search(text[:80]) or _CARRIED.fullmatch(text))
        return next(named, "".join(texts[:1]))

    def filled(self, number: int) -> set[int]:
        """The row's own columns that have text."""
        cells = enumerate(self.rows[number])
        return {at for at, cell in cells if cell.text and (at or not self.groups)}

    def is_share(self, number: int, amount: float, wholes: Sequence[float]) -> bool:
        """Whether a row is the percentage that it names of a sum, on top of it or within it."""
        found = _RATE.search(label := self.label(number))
        rate = float(found[1].replace(",", ".")) if found and found[0] != label else 0
        shares = (whole * rate / base for whole in wholes for base in (100, 100 + rate))
        return any(_is_near(abs(amount), share) for share in shares)

    def is_repeated(self, number: int) -> bool:
        """Whether a neighbour has the same figures, as a page's foot and the next one's head do."""
        own, around = self.figures[number], range(len(self.rows))[max(number - 1, 0) : number + 2]
        same = [n for n in around if self.figures[n] == own]
        are_alike = len(same) == 2 and self.filled(same[0]) == self.filled(same[1])
        # Small quantities are often the same, and often a sum.
        return are_alike and any(abs(value or 0) >= _LARGE for value in own)

    def unused(self) -> set[int]:
        """The rows with no label and only noughts, which a template's formulas leave."""
        noughts = (n for n, figures in enumerate(self.figures) if not any(figures))
        return {n for n in noughts if self._is_unlabelled(n)}

    def _is_unlabelled(self, number: int) -> bool:
        has_labels = bool(self._usual) or self._labels[:1] == [0]
        return has_labels and not any(self.rows[number][n].text for n in self._labels)

    def has_blanks(self, number: int) -> bool:
        own = self._usual[bool(self.groups and self._usual[:1] == [0]) :]
        return not all(self.rows[number][n].text for n in own)

    def evidence(self, number: int) -> int:
        if number in self.carried:
            return _SURE
        label = self.label(number)
        name = 5 if self._is_unlabelled(number) or _ONLY_NAMED.fullmatch(label) else 0
        name = name or 3 * bool(NAMED.search(label[:80]))
        is_dated = any(column.values[number] for column in self.dates)
        is_bold = self._is_bold_rare and self._is_bold[number]
        return name + 2 * self.has_blanks(number) + 2 * is_bold - 3 * is_dated


class _Search:
    """Goes through the rows in one direction, with the running sums of those that are counted."""

    def __init__(self, looks: _Looks, order: range) -> None:
        self._looks, self._order = looks, order
        self._sums = [[0.0] * len(looks.steps)]
        self._counts = [[0] * len(looks.steps)]
        self._starts = [0]
        self._earlier: list[_Figures] = []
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

    def _is_total(self, number: int, values: _Figures) -> bool:
        looks, is_last = self._looks.evidence(number), number == self._order[-1]
        if not any(values):
            is_named = bool(_ONLY_NAMED.fullmatch(self._looks.label(number)))
            return is_named and not any(self._sums[-1])
        place = (3 if self._found.rows else 1) if is_last else -2 * (looks <= 0)
        place += 2 * self._looks.is_repeated(number)
        best = max(self._agreements(values, looks), default=-_SURE) + looks + place
        if best >= _SURE:
            return True
        if self._order.step < 0 or len(self._sums) < 3:
            return False
        label = self._looks.label(number)
        is_named = bool(NAMED.search(label[:80]))
        if best == _SURE - 1 and (is_last or is_named):
            is_total = is_last and len(self._sums) > 3
            doubt = "was left out as a total, since the rows add up to it" if is_total else _COUNTED
        elif is_named and (signs := self._signs_of_a_stale_total(number, values, label)):
            is_total = signs > 1
            doubt = "was left out as a total, but the rows don't add up to it"
            doubt = doubt if is_total else _COUNTED
        else:
            return False
        self._found.doubts[number] = f"the row “{label}” {doubt}"
        return is_total

    def _signs_of_a_stale_total(self, number: int, values: _Figures, label: str) -> int:
        """How much suggests that a row with the word in it sums rows that have changed or gone."""
        is_only_named, has_blanks = (
            bool(_ONLY_NAMED.fullmatch(label)),
            self._looks.has_blanks(number),
        )
        if number != self._order[-1]:
            return 2 * (is_only_named and has_blanks)
        shares = [v / whole for v, whole in zip(values, self._sums[-1], strict=True) if v and whole]
        is_near = any(
            share > 0.8 and (is_only_named or has_blanks or share < 1.25) for share in shares
        )
        return is_near + has_blanks + (is_only_named and (is_near or has_blanks))

    def _agreements(self, values: _Figures, looks: int) -> Iterator[int]:
        """The evidence of each way in which the values may come from the rows before."""
        end = len(self._sums) - 1
        follows_total = self._starts[-1] == end > 0
        for start in {*self._starts, *range(max(end - _REACH, 0), end if looks > 2 else 0)} - {end}:
            sums = [b - a for a, b in zip(self._sums[start], self._sums[end], strict=True)]
            counts = [b - a for a, b in zip(self._counts[start], self._counts[end], strict=True)]
            is_enough = end - start > 1 or looks >= _SURE or (looks > 2 and self._found.rows)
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
        self, values: _Figures, sums: Sequence[float], counts: Sequence[int]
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
