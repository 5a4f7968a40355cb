"""The three things that a teacher model is asked: to reason, to write a query and to read."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from autohop.documents.passage import Passage
from autohop.grounding.checker import Note
from autohop.grounding.words import WordChecker
from autohop.models.meter import Meter
from autohop.models.model import Message, Request
from autohop.reasoning.excerpts import excerpt
from autohop.reasoning.trace import Trace
from autohop.text import one_line, sanitised, words

_REASON = (
    "You answer a question by looking up one fact at a time. Use only the facts given. Reply in "
    'one line: "I need to know ..." with the next missing fact, or "So the answer is ..." with a '
    "short answer."
)
_OPERA = "Where was the composer of the opera Salt Outcome born?"
_COMPOSER = "Who composed Salt Outcome? Ilse Brandvold."
_BRIDGES = "Which opened first, Kestrel Bridge or Otterby Viaduct?"
_KESTREL = "When did Kestrel Bridge open? 1931."
_WORKED: tuple[tuple[str, list[str], str], ...] = (
    (_OPERA, [], "I need to know who composed Salt Outcome."),
    (_OPERA, [_COMPOSER], "I need to know where Ilse Brandvold was born."),
    (_OPERA, [_COMPOSER, "Where was Ilse Brandvold born? Tromsø."], "So the answer is Tromsø."),
    (_BRIDGES, [_KESTREL], "I need to know when Otterby Viaduct opened."),
    (
        _BRIDGES,
        [_KESTREL, "When did Otterby Viaduct open? 1876."],
        "1876 is earlier than 1931. So the answer is Otterby Viaduct.",
    ),
    (
        "who wrote the song blue orchard",
        ["Who wrote Blue Orchard? Tam Keel."],
        "So the answer is Tam Keel.",
    ),
)
_ASK = "Rewrite this as one short question, and write nothing else.\n\n{need}"
_READ = (
    'Answer from the passages, in as few words as possible. If they don\'t say, write "unknown".'
)
_FERRY = "Marl Ferry: The ferry was built in 1962 by Dunmore Yard. It carries 40 cars."
_READINGS = (("Who built the Marl Ferry?", "Dunmore Yard"), ("Who is its captain?", "unknown"))
_CONCLUSION = re.compile(r"\bthe answer is:? (.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Teacher:
    model: Meter
    chance: random.Random
    checker: ClassVar[WordChecker] = WordChecker()

    def reason(self, trace: Trace) -> tuple[str, str | None]:
        """The next thought, and the answer if the thought gives one. It sees no passage."""
        facts = [f"{step.query} {step.notes[0].text}." for step in trace.steps if step.notes]
        examples = [(_state(question, known), reply) for question, known, reply in _WORKED]
        thought = self._line(_REASON, examples, _state(trace.question, facts))
        conclusion = _CONCLUSION.search(thought)
        return thought, conclusion[1].rstrip(".") if conclusion else None

    def query(self, thought: str) -> str:
        """A query for the thought. It is sampled, with no examples, so that queries vary."""
        return self._line("", [], _ASK.format(need=thought), temperature=0.8).strip('"')

    def read(self, query: str, passages: Sequence[Passage]) -> Note | None:
        """The teacher's note on the passages, if one of their sentences bears it out."""
        shown = "\n".join(sanitised(excerpt(query, passage)) for passage in passages)
        examples = [(f"{_FERRY}\n\nQuestion: {asked}", reply) for asked, reply in _READINGS]
        text = self._line(_READ, examples, f"{shown}\n\nQuestion: {query}").rstrip(".")
        if words(text) == ["unknown"] or set(words(text)) <= set(words(query)):
            return None
        citations = self.checker.support(text, passages, query)
        return Note(text, citations) if citations else None

    def _line(
        self, task: str, examples: Sequence[tuple[str, str]], prompt: str, temperature: float = 0
    ) -> str:
        messages = [Message("system", task)] if task else []
        for asked, reply in examples:
            messages += [Message("user", asked), Message("assistant", reply)]
        request = Request(
            (*messages, Message("user", prompt)),
            self.model.context_size // 16,  # Room for a model that thinks first.
            temperature=temperature,
            seed=self.chance.randrange(2**31),
        )
        return one_line(self.model.complete(request).text.partition("\n")[0])


def _state(question: str, facts: Sequence[str]) -> str:
    return f"Question: {question}\nFacts: {' '.join(facts) or 'none yet'}"
