"""Check a claim against what a query or a calculation gave. The values are there, so code can."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from autohop.documents.passage import Computed
from autohop.grounding.comparatives import comparatives
from autohop.grounding.figures import ORDINALS, lacking, source_of
from autohop.grounding.names import invented_names
from autohop.grounding.notation import Figure, figures_in
from autohop.grounding.polarity import DENIAL
from autohop.text import find_phrase, stems, words

NO_ROWS = "No rows."

Row = dict[str, str]


def has_rows(result: Computed) -> bool:
    """Whether it is a query's result or a list, and not a calculation."""
    return result.text.startswith(("- ", NO_ROWS))


@dataclass
class Report:
    """A claim about a result. `setting` is what else it may take a name or a figure from."""

    claim: str
    result: Computed
    setting: str

    @property
    def is_true(self) -> bool:
        """Its figures are in the rows that it names, its names are known, and it gives a value."""
        known = f"{self.setting}\n{self.result.caption}\n{self.result.text}\n{self.result.source}"
        if self.strays or self.is_false or invented_names(self.claim, known):
            return False
        if not stems(self.claim) & stems(known):
            return False
        if DENIAL.search(self.claim):
            values = figures_in(self._shown)
            return self.result.text == NO_ROWS or any(each.number == 0 for each in values)
        return bool(self._named) or any(map(self.gives, figures_in(self.claim)))

    @property
    def is_false(self) -> bool:
        """Whether it joins values from different rows, or gives a row a place that it hasn't."""
        return self._mixes_rows() or self._misranks()

    def gives(self, figure: Figure) -> bool:
        """Whether a figure is in the rows that the claim names, or follows from them."""
        is_rounded = any(figure.rounds(each.number) for each in figures_in(self._shown))
        is_there = is_rounded or source_of(figure, self.claim, self._shown)
        return bool(is_there) or self._works_out(figure)

    @cached_property
    def strays(self) -> list[Figure]:
        """Its figures that the rows that it names don't give."""
        known = f"{self._shown}\n{self.setting}\n{self.result.caption}"
        return [each for each in lacking(self.claim, known) if not self.gives(each)]

    @cached_property
    def _rows(self) -> list[Row]:
        lines = (line.removeprefix("- ").split("; ") for line in self.result.text.splitlines())
        return [dict(field.partition(": ")[::2] for field in fields) for fields in lines]

    @cached_property
    def _labels(self) -> dict[str, set[str]]:
        """The texts of each column that the claim names, less any that is part of a longer one."""
        cells = {(name, v) for row in self._rows for name, v in row.items() if _number(v) is None}
        spans = {cell: list(find_phrase(cell[1], self.claim)) for cell in cells}
        every = {span for each in spans.values() for span in each}
        labels: dict[str, set[str]] = {}
        for (name, value), own in spans.items():
            if any(all(o == s or s[0] < o[0] or o[1] < s[1] for o in every) for s in own):
                labels.setdefault(name, set()).add(value)
        return labels

    @cached_property
    def _named(self) -> list[Row]:
        """The rows that have the most of those."""
        counts = [sum(row.get(k) in v for k, v in self._labels.items()) for row in self._rows]
        return [row for row, n in zip(self._rows, counts, strict=True) if n == max(counts) > 0]

    @property
    def _shown(self) -> str:
        rows = self._named or self._rows
        return "\n".join("; ".join(map(": ".join, row.items())) for row in rows)

    def _column(self, name: str, rows: list[Row]) -> list[float]:
        return [size for row in rows if (size := _number(row.get(name, ""))) is not None]

    def _works_out(self, figure: Figure) -> bool:
        """Whether it counts the rows, is a named row's place, or is a sum, share or difference."""
        places = [len(self._rows), *(self._rows.index(row) + 1 for row in self._named)]
        if len(self._rows) > 1 and not figure.kind and figure.number in places:
            return True
        return any(map(figure.rounds, self._shares() if figure.kind == "%" else self._sums()))

    def _sums(self) -> Iterator[float]:
        for name in self._rows[0] if len(self._rows) > 1 else ():
            own = self._column(name, self._named)
            yield from (sum(self._column(name, self._rows)), sum(own))
            yield from (abs(one - other) for one, other in combinations(own, 2))

    def _shares(self) -> Iterator[float]:
        for name in self._rows[0] if len(self._rows) > 1 else ():
            own, whole = self._column(name, self._named), sum(self._column(name, self._rows))
            yield from (100 * part / whole for part in (*own, sum(own)) if own and whole)

    def _mixes_rows(self) -> bool:
        """Whether it names one value from each of two columns, and no row has both."""
        single = {name: values for name, values in self._labels.items() if len(values) == 1}
        fits = (all(row.get(k) in values for k, values in single.items()) for row in self._rows)
        return len(single) == len(self._labels) > 1 and not any(fits)

    def _misranks(self) -> bool:
        """Whether it calls one row the highest or the lowest, and that is so in no column."""
        said = words(self.claim)
        ways = [
            (ORDINALS.index(before) if before in ORDINALS else 0, way["number"])
            for before, word in zip(["", *said], said, strict=False)
            for way in (comparatives([word]) if word.endswith(("est", "most", "least")) else ())
            if "number" in way and before != "at"
        ]
        if not ways or len(self._named) != 1 or len(self._rows) < 2:
            return False
        sizes = {k: size for k, v in self._named[0].items() if (size := _number(v)) is not None}
        given = [k for k, v in sizes.items() if any(f.rounds(v) for f in figures_in(self.claim))]
        place, way = ways[0]
        ahead = (
            sum(way * each > way * sizes[name] for each in self._column(name, self._rows))
            for name in given or sizes
        )
        return bool(sizes) and place not in ahead


def _number(value: str) -> float | None:
    try:
        return float(value)
    except ValueError:
        return None
