"""A table's columns, with the values that a small model needs to word a query for a question."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from autohop.documents.passage import Passage
from autohop.documents.tables.columns import Column
from autohop.documents.tables.table import Table
from autohop.text import one_line, stems, words

_MOST_COLUMNS = 20
_ALL_VALUES, _ALL_VALUES_CHARS = 12, 130
_MATCHES = 3
_MOST_NAMED = 4
_VALUE_CHARS = 40


@dataclass(frozen=True)
class Field:
    name: str
    kind: Literal["number", "date", "text"]
    values: tuple[str, ...] = ()
    has_blanks: bool = False

    def named(self, asked: set[str]) -> list[str]:
        """The texts that have an asked stem to themselves, or that have only asked ones."""
        own = {value: stems(value) for value in self.values if self.kind == "text"}
        uses = Counter(stem for each in own.values() for stem in each)
        return [
            value
            for value, each in own.items()
            if each and (each <= asked or any(uses[stem] == 1 for stem in each & asked))
        ]


@dataclass(frozen=True)
class Schema:
    caption: str
    fields: tuple[Field, ...]

    @staticmethod
    def of(table: Table, question: str) -> "Schema":
        """A wide table keeps its first columns and those that the question touches."""
        asked, rows = stems(question), len(table.counted)
        fields = [_field(each, table.values(each), rows, asked) for each in table.columns]
        ranked = sorted(fields, key=lambda f: not asked & stems(" ".join((f.name, *f.values))))
        return Schema(table.caption, tuple(f for f in fields if f in ranked[:_MOST_COLUMNS]))

    @staticmethod
    def from_dict(record: Mapping[str, Any]) -> "Schema":
        fields = (Field(**each | {"values": tuple(each["values"])}) for each in record["fields"])
        return Schema(record["caption"], tuple(fields))

    def named(self, question: str) -> list[tuple[str, str]]:
        """The columns and values that the question seems to name, in its own order."""
        asked = [stem for word in words(question) for stem in stems(word)]
        found = [(f.name, value) for f in self.fields for value in f.named({*asked})]
        found.sort(key=lambda each: min(map(asked.index, stems(each[1]).intersection(asked))))
        return found[:_MOST_NAMED]


def tables_among(
    hits: Sequence[Passage], tables_of: Callable[[str], Sequence[Table]]
) -> Iterator[Table]:
    """The tables that the hits are rows of, or that are alone in their files, each once."""
    tables, met = cache(tables_of), set()
    for hit in hits:
        for place, table in enumerate(own := tables(hit.source)):
            if (len(own) == 1 or hit.id in table.passage_ids) and (hit.source, place) not in met:
                met.add((hit.source, place))
                yield table


def _field(column: Column, values: Sequence[object], rows: int, asked: set[str]) -> Field:
    has_blanks = len(values) < rows
    return Field(column.name, column.kind, _values(column.kind, values, asked), has_blanks)


def _values(kind: str, values: Sequence[object], asked: set[str]) -> tuple[str, ...]:
    """A date's range, all of a few texts, or else those most like the question."""
    if kind == "number":
        return ()
    counts = Counter(one_line(str(value)) for value in values)
    if kind == "date":
        return tuple(dict.fromkeys((min(counts), max(counts)))) if counts else ()
    common = [value for value, _ in counts.most_common()]
    if len(common) <= _ALL_VALUES and len("; ".join(common)) <= _ALL_VALUES_CHARS:
        return tuple(sorted(common))
    shared = {value: len(asked & stems(value)) for value in common}
    best = max(shared.values())
    nearest = [value for value in common if shared[value] == best]
    return tuple(value[:_VALUE_CHARS] for value in nearest[: _MATCHES if best else 1])
