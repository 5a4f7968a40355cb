"""Version 2 of the text that the built-in model reads and writes, in training and in answering.

Trained models record the version of this text, so a call may be added but never changed.
"""

from collections.abc import Sequence

from autohop.documents.passage import Passage
from autohop.grounding.checker import Note
from autohop.grounding.numbered import (
    ANSWER,
    PASSAGE_CHARS,
    QUOTE,
    Numbered,
    nearest_sentences,
    unnumbered,
)
from autohop.reasoning.calculation import Calculation
from autohop.reasoning.trace import Trace
from autohop.text import one_line

SEARCH, READ, DONE, LOOK = "Search:", "Read", "Done", "Look:"
CALCULATE, SAME, REWRITTEN = "calculate", "Same", "Question:"
_EXCHANGES = 2
_SAID_CHARS = 160
_SEEN_CHARS = 160
_NOTE_CHARS = 120


def write_reading(note: Note, shown: Numbered, formula: str = "") -> str:
    said = QUOTE if note.is_quoted else unnumbered(note.text)
    said = f"{CALCULATE} {formula}" if formula else said
    return f"{ANSWER} {said} {shown.pointers(note.citations)}"


def calculation_in(said: str) -> Calculation | None:
    """The formula that stands in an answer's place, if one does."""
    verb, _, written = said.partition(" ")
    return Calculation.parse(written) if verb == CALCULATE and "=" in written else None


def plan_prompt(trace: Trace, best_hit: Passage | None) -> str:
    """The text of a planning call. Before any note, it shows how the best hit words its facts."""
    known = [f"{s.query} {s.notes[0].text[:_NOTE_CHARS]}." for s in trace.steps if s.notes]
    seen = ""
    if best_hit and not known:
        nearest = " ".join(nearest_sentences(trace.question, best_hit, _SEEN_CHARS, opening=False))
        seen = f"Seen: {best_hit.title[:60]}: {nearest[: 2 * _SEEN_CHARS]} "
    # With nothing to end it, "what is she CTO of" would run on into "Known".
    asked = trace.question + "?" * bool(known and trace.question[-1].isalnum())
    return one_line(f"{seen}Question: {asked} Known: {' '.join(known) or 'nothing.'} Next:")


def rewrite_prompt(history: Sequence[tuple[str, str]], question: str) -> str:
    said = (f"Q: {q[:_SAID_CHARS]} A: {a[:_SAID_CHARS]}" for q, a in history[-_EXCHANGES:])
    return one_line(f"{' '.join(said)} Q: {question} Rewrite the last question to stand alone.")


def window(passages: Sequence[Passage], room: int) -> list[Passage]:
    """As many of the first passages as fit `room` characters, and at least one."""
    taken: list[Passage] = []
    for passage in passages:
        room -= min(len(passage.text), PASSAGE_CHARS) + len(passage.caption) // 2
        if taken and room < 0:
            break
        taken.append(passage)
    return taken
