"""Pairs of claims, one right and one wrong, from which a model learns to check.

Code knows which is which, since it takes both from the same cells. The two are worded from the same
templates, so that only the passages tell them apart.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autohop.documents.passage import Passage
from autohop.documents.split import bounded_sentences
from autohop.grounding.checker import Citation, Note
from autohop.grounding.numbered import Numbered
from autohop.reasoning.trace import Step, Trace
from autohop.research.datasets.dialogues import Dialogue
from autohop.text import has_phrase, one_line, words

_PASSAGE_CHARS = 350
"""Training shows a passage of this length whole."""
_PREMISE_CHARS = 520
_CHOICE = re.compile(r"<([^<>]*)>")


@dataclass(frozen=True)
class Pair:
    """A right claim and a wrong one on the same passages.

    `evidence` bears out the `right` claim, provided that the model is shown all it `needs`.
    """

    kind: str
    passages: Sequence[Passage]
    evidence: Sequence[Citation]
    right: str
    wrong: str
    needs: Sequence[str] = ()

    @property
    def is_fair(self) -> bool:
        """Whether a short premise tells the two apart."""
        shown = Numbered("", self.passages)
        return (
            bool(self.evidence)
            and self.right != self.wrong
            and set(self.evidence) <= set(shown.sentences)
            and len(shown.text) <= _PREMISE_CHARS
            and all(len(each.text) <= _PASSAGE_CHARS for each in self.passages)
            and all(has_phrase(each, shown.text) for each in self.needs if words(each))
        )

    def dialogue(self, id: str) -> Dialogue:
        """The pair as a dialogue. Its note quotes every passage, so that a check sees all."""
        note = Note.quoting(tuple(Numbered("", self.passages).sentences))
        question = f"Is this so? {self.right}"
        steps = Step("search", "", question, tuple(self.passages), (note,)), Step("answer", "")
        claims = Note(self.right, tuple(self.evidence)), Note(self.wrong)
        return Dialogue(id, Trace(question, steps), "yes", claims=claims, only=("check",))


def worded(template: str, chance: random.Random, **fields: object) -> str:
    """A sentence, with one of each `<this|that>` taken and the `{fields}` filled in."""
    while _CHOICE.search(template):
        template = _CHOICE.sub(lambda choice: chance.choice(choice[1].split("|")), template)
    text = one_line(template.format(**fields))
    return text[:1].upper() + text[1:]


def holding(passage: Passage, *phrases: str) -> list[Citation]:
    """The sentences of the passage that have any of the phrases, or all if none is given."""
    return [
        each
        for each in Numbered("", [passage]).sentences
        if not phrases or any(has_phrase(phrase, each.quote) for phrase in phrases)
    ]


def excerpt(passage: Passage, phrase: str, room: int) -> Passage:
    """The sentence that has the phrase, with as many of its neighbours as fit `room` characters."""
    spans = bounded_sentences(passage.text)
    start, end = next(span for span in spans if span[1] > passage.text.index(phrase))
    for first, last in sorted(spans, key=lambda span: abs(span[0] - start)):
        if max(end, last) - min(start, first) <= room:
            start, end = min(start, first), max(end, last)
    return replace(passage, text=passage.text[start:end], start=passage.start + start)


def in_prose(label: str) -> str:
    """A row's or column's label as it would be written inside a sentence."""
    text = one_line(re.sub(r"\(\w\)|\(note.*?\)|[*:?¹²³]|\. \.[. ]*", "", label.replace("_", " ")))
    return " ".join(w if w.isupper() and len(w) < 5 else w.lower() for w in text.split())


def shuffled(passages: Sequence[Passage], chance: random.Random) -> list[Passage]:
    return chance.sample(list(passages), len(passages))
