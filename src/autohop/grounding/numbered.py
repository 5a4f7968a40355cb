"""Passages as numbered sentences, so that a model can point at its evidence as it reads or checks.

Trained models record the version of this text, so any change needs a new version beside the old.
"""

import re
from collections.abc import Iterable, Sequence

from autohop.documents.passage import Passage
from autohop.documents.split import bounded_sentences
from autohop.documents.tables.captions import clipped
from autohop.grounding.checker import Citation
from autohop.text import is_row, marks_apart, one_line, stems, words

ANSWER, UNANSWERABLE, QUOTE = "Answer:", "unanswerable", "quote"
ENTAILED, NOT_ENTAILED, SEVERAL = "yes", "no", "several"
PASSAGE_CHARS = 800
POINTER = re.compile(r"\((\d+)\)")
_CAPTION_CHARS = 220
_RIVAL_CAPTION_CHARS, _RIVAL_CHARS = 160, 240


class Numbered:
    def __init__(self, query: str, passages: Iterable[Passage], room: int = PASSAGE_CHARS) -> None:
        """A passage that is longer than `room` keeps the sentences nearest the query."""
        self.sentences: list[Citation] = []
        parts, caption = [], None
        for passage in passages:
            if passage.caption != caption:
                caption = passage.caption
                parts.append(f"Source: {unnumbered(short_caption(passage))}")
            for quote in filter(words, nearest_sentences(query, passage, room)):
                self.sentences.append(Citation.of(passage, quote))
                parts.append(f"({len(self.sentences)}) {unnumbered(quote.removeprefix('- '))}")
        self.text = one_line(marks_apart(" ".join(parts)))

    def cited(self, reply: str) -> tuple[Citation, ...]:
        """The sentences that the reply points at, in their own order."""
        numbers = set(map(int, POINTER.findall(reply)))
        return tuple(each for number, each in enumerate(self.sentences, 1) if number in numbers)

    def pointers(self, citations: Sequence[Citation]) -> str:
        numbered = enumerate(self.sentences, 1)
        return " ".join(f"({number})" for number, each in numbered if each in citations)


def read_prompt(query: str, shown: Numbered) -> str:
    return f"Question: {unnumbered(query)} {shown.text} Answer and cite, or say {UNANSWERABLE}."


def check_prompt(claim: str, shown: Numbered) -> str:
    """The text of a checking call, worded like the entailment tasks that Flan-T5 was tuned on."""
    return f"Premise: {shown.text} Hypothesis: {claim} Does the premise entail the hypothesis?"


def choice_prompt(query: str, sides: Sequence[tuple[Passage, str]]) -> str:
    """Two documents' sentences, with which is newer, since the model compares dates at chance."""
    one, other = (passage.date for passage, _ in sides)
    is_level = one.startswith(other) or other.startswith(one)
    ages = ("", "") if is_level else ("Older.", "Newer.") if one < other else ("Newer.", "Older.")
    shown = (
        f"({number}) {age} "
        + unnumbered(f"{passage.caption[:_RIVAL_CAPTION_CHARS]}: {said[:_RIVAL_CHARS]}")
        for number, (age, (passage, said)) in enumerate(zip(ages, sides, strict=True), 1)
    )
    return one_line(f"Question: {query} {' '.join(shown)} Which answers it: 1, 2 or {SEVERAL}?")


def short_caption(passage: Passage, chars: int = _CAPTION_CHARS) -> str:
    """A row's caption keeps its end, which has the table's subject and scale."""
    if is_row(passage.text):
        return clipped(passage.caption, chars, ending=2 * chars // 3)
    return passage.caption[:chars]


def unnumbered(text: str) -> str:
    """The text with "(30)" as "[30]", so that it can't pass for a sentence's number."""
    return POINTER.sub(r"[\1]", text)


def nearest_sentences(query: str, passage: Passage, room: int, opening: bool = True) -> list[str]:
    """The sentences that fit `room`, in order: the `opening` one, and those most like the query."""
    asked = stems(query) - stems(passage.caption)
    parts = [passage.text[start:end] for start, end in bounded_sentences(passage.text)]
    ranked = sorted(
        range(len(parts)), key=lambda i: (opening and i > 0, -len(asked & stems(parts[i])))
    )
    kept = []
    for i in ranked:
        if len(parts[i]) <= room:
            kept.append(i)
            room -= len(parts[i])
    return [parts[i] for i in sorted(kept or ranked[:1])]


def most_like(query: str, sentence: str, passage: Passage) -> str:
    """The passage's sentence that has most in common with another's answer to the query."""
    wanted = stems(f"{query} {sentence}")
    own = (passage.text[start:end] for start, end in bounded_sentences(passage.text))
    return max(own, key=lambda each: len(wanted & stems(each)), default="")
