"""The unit that is searched, read and quoted."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Passage:
    """A few sentences of one document. `text` is the document's text from offset `start` on."""

    text: str
    id: str = ""
    title: str = ""
    heading: str = ""
    source: str = ""
    location: str = ""
    start: int = 0
    score: float = 0.0
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def caption(self) -> str:
        """What the text is about: the title, then the headings above it."""
        if self.heading.startswith(self.title):
            return self.heading or self.title
        return " > ".join(filter(None, (self.title, self.heading)))


class Computed(Passage):
    """What a query of a table or the list of documents gave. Its text is in no document."""
