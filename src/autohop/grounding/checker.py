"""What it is to check a claim."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from autohop.documents.passage import Passage
from autohop.text import one_line


@dataclass(frozen=True)
class Citation:
    """A sentence cut from a passage, and where to find it."""

    source: str
    location: str
    quote: str
    passage_id: str


@dataclass(frozen=True)
class Note:
    """Something that the model says, with the quotations that bear it out, if any do."""

    text: str
    citations: tuple[Citation, ...] = ()

    @staticmethod
    def quoting(citations: tuple[Citation, ...]) -> "Note":
        """The note that says just what these sentences say."""
        return Note("\n".join(one_line(each.quote) for each in citations), citations)

    @property
    def is_quoted(self) -> bool:
        return bool(self.citations) and self == Note.quoting(self.citations)

    @staticmethod
    def from_dict(record: Mapping[str, Any]) -> "Note":
        return Note(record["text"], tuple(Citation(**each) for each in record["citations"]))


Status = Literal["supported", "worked_out", "not_checked", "unsupported"]


@dataclass(frozen=True)
class Claim(Note):
    """A sentence of a written answer, and what its check found."""

    status: Status = "unsupported"


class Checker(Protocol):
    def support(
        self, claim: str, passages: Sequence[Passage], query: str = "", quotes: int = 1
    ) -> tuple[Citation, ...]:
        """Up to `quotes` sentences that together say `claim`, which answers `query`; or none."""


def citations_of(notes: Iterable[Note]) -> tuple[Citation, ...]:
    """Each quotation once, in order."""
    return tuple(dict.fromkeys(citation for note in notes for citation in note.citations))
