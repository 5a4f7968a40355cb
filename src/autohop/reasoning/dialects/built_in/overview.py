"""Answers about the documents themselves: which there are, and what is in one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from autohop.documents.passage import Passage
from autohop.grounding.checker import Citation, Note
from autohop.grounding.figures import text_of
from autohop.reasoning import contents
from autohop.reasoning.actions import Conclude, ListDocuments, Lookup, Outline, Read
from autohop.text import stems

_NO_SUMMARY = "This is its outline and opening. A chat model can write a summary."
_OPENING_CHARS = 600


def overview(
    action: ListDocuments | Outline,
    hits: Sequence[Passage],
    found: Callable[[Lookup], Sequence[Passage]],
) -> Conclude | None:
    """The list of documents, or one's outline and opening. `found` gives what a lookup finds."""
    if isinstance(action, ListDocuments):
        return next((_conclusion(each.title, [each]) for each in found(action)), None)
    name = stems(str(action.target))
    about = next((each for each in hits if name & stems(text_of([each]))), None)
    if not (outlines := found(action)) and about:
        outlines = found(Outline(f"Outline: {about.document}", about))
    if not outlines:
        return None
    outline = outlines[0]
    opening = found(Read(f"Read: {outline.source}", outline.source))
    count = sum(each.start < _OPENING_CHARS for each in opening)
    title = f"{outline.title.removeprefix('The outline of ')}. {_NO_SUMMARY}"
    answer = _conclusion(title, [outline, *opening[: max(count, 1)]])
    if contents.is_named(str(action.target), outline.source, outline.title):
        return answer
    return replace(answer, is_sure=False, incomplete=(contents.NEAREST,))


def _conclusion(title: str, passages: Sequence[Passage]) -> Conclude:
    note = Note.quoting(tuple(Citation.of(each, each.text) for each in passages))
    text = "\n\n".join([title, *(each.text for each in passages)])
    return Conclude(text, (note,), form="quoted")
