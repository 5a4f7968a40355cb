"""What a model may do."""

from dataclasses import dataclass, field
from typing import Literal

from autohop.documents.passage import Passage
from autohop.documents.tables.table import Table
from autohop.grounding.checker import Claim, Note

Form = Literal["short", "quoted", "prose"]
"""A `quoted` answer is the documents' own sentences."""
Operator = Literal["lowest", "highest", "same"]


@dataclass(frozen=True)
class Search:
    query: str


@dataclass(frozen=True)
class Read:
    """See what lies round a passage, or what comes next in a named document.

    A `part` is a heading or a range of pages of that document. `query` says it all in words.
    """

    query: str
    target: Passage | str
    part: str = ""


@dataclass(frozen=True)
class Outline:
    """The headings and pages of the document that has that passage or name."""

    query: str
    target: Passage | str


@dataclass(frozen=True)
class ListDocuments:
    """Those with all the words of `name` in their path."""

    query: str
    name: str = ""


@dataclass(frozen=True)
class QueryTables:
    """A query of any tables in scope, or else of just `tables`, each under its `table_name`."""

    query: str
    sql: str
    tables: tuple[Table, ...] = field(default=(), hash=False)


@dataclass(frozen=True)
class Calculate:
    """Work out a `formula`, written as a `Calculation` is, over figures that the model has seen."""

    query: str
    formula: str


Lookup = Search | Read | Outline | ListDocuments | QueryTables | Calculate
"""Each counts as a search."""


@dataclass(frozen=True)
class Recall:
    """Put a query to the model's own memory."""

    query: str


@dataclass(frozen=True)
class Compare:
    """Compare `options`, named as in the question, by the last note that each led to."""

    operator: Operator
    options: tuple[str, ...]


@dataclass(frozen=True)
class Conclude:
    """An answer, the `claims` that it makes, and the `hops` that led to it."""

    text: str
    claims: tuple[Note, ...] = ()
    hops: tuple[Note, ...] = ()
    form: Form = "short"
    confidence: float | None = None
    is_sure: bool = True
    incomplete: tuple[str, ...] = ()

    @property
    def is_supported(self) -> bool:
        return bool(self.claims) and not self.unsupported

    @property
    def unsupported(self) -> list[str]:
        return [note.text for note in self.claims + self.hops if not note.citations]

    @property
    def sentences(self) -> tuple[Claim, ...]:
        return tuple(each for each in self.claims if isinstance(each, Claim))

    @property
    def grounded(self) -> bool:
        return self.is_supported and self.is_sure


@dataclass(frozen=True)
class GiveUp:
    """The documents don't say. `missing` is what was looked for in vain."""

    missing: str | None = None


Decision = Lookup | Conclude | GiveUp
"""What a turn ends in. A `Compare` is worked out within the turn, and the loop makes a `Recall`
of a search that the documents can no longer take."""
