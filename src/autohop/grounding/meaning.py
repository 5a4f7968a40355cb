"""Check a claim by its meaning. The model judges it, and code chooses what the model is shown."""

import calendar
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

from autohop.documents.passage import Computed, Passage
from autohop.errors import ModelError
from autohop.grounding.answers import is_derived, is_verdict
from autohop.grounding.checker import Citation, Ruling
from autohop.grounding.figures import lacking, respelt, text_of
from autohop.grounding.names import invented_names
from autohop.grounding.notation import figures_in
from autohop.grounding.numbered import (
    ANSWER,
    ENTAILED,
    PASSAGE_CHARS,
    POINTER,
    QUOTE,
    Numbered,
    check_prompt,
    choice_prompt,
    read_prompt,
)
from autohop.grounding.polarity import is_denied
from autohop.grounding.words import WordChecker
from autohop.models.meter import drain
from autohop.models.model import Message, Model, Reply, Request
from autohop.text import has_phrase, stems, words

_HOPELESS = 0.05
"""Below this chance of entailment, the model needn't go on to point at sentences."""
_DOUBT_FOR_NO, _DOUBT_FOR_YES = 0.35, 0.6
"""Where the model's own chance of "no" lies between these, either answer passes."""
_PRESENT = 0.2
"""The least chance that the passages answer a question at all."""
_MOST_PASSAGES = 3
_ROOM = 450
"""Characters of each passage, since the model judges a short premise better and sooner."""
_BARE_WORDS = 5
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)\b")


@dataclass
class MeaningChecker:
    """Has the built-in model judge claims. `load` gives that model when it is first needed."""

    load: Callable[[], Model]
    bar: float = 0.4
    """The least chance of entailment that passes, chosen on dev claims."""
    floor: float = 0.02
    """Below this chance a claim is taken to be contradicted, and not merely in doubt."""

    def __post_init__(self) -> None:
        entailment = partial(self._reply, prefix=ENTAILED, abandon_below=_HOPELESS)
        self._entailment = lru_cache(64)(entailment)

    def ruling(self, claim: str, passages: Sequence[Passage], query: str = "") -> Ruling:
        """Whether the passages bear `claim` out, as the model judges a few with its figures."""
        if not words(claim) or not passages:
            return Ruling()
        if same := [s for s in Numbered(claim, passages).sentences if _is_copy(claim, s.quote)]:
            return Ruling.of((same[0],))
        if not self._model:
            return WordChecker().ruling(claim, passages, query)
        is_part = any(has_phrase(claim, f"{each.caption} {each.text}") for each in passages)
        if query and (is_derived(claim, query) or (is_part and len(words(claim)) <= _BARE_WORDS)):
            return Ruling.of(self._answered(claim, _covering(f"{query} {claim}", passages), query))
        chances = []
        for premise in _premises(claim, passages):
            said, captions = respelt(claim, text_of(premise)), "\n".join(p.caption for p in premise)
            if shown := _shown(claim, said, premise, captions):
                reply = self._entailment(_ISO_DATE.sub(_spelt, check_prompt(said, shown)))
                if reply.prefix_probability >= self.bar:
                    return Ruling.of(_needed(claim, shown.cited(reply.text), shown, captions))
                chances.append(reply.prefix_probability)
        return Ruling("contradicted") if chances and max(chances) < self.floor else Ruling()

    def support(
        self, claim: str, passages: Sequence[Passage], query: str = "", quotes: int = 1
    ) -> tuple[Citation, ...]:
        """The sentences behind a ruling, however many `quotes` that takes."""
        known = " ".join([query, text_of(passages), *(each.source for each in passages)])
        return () if invented_names(claim, known) else self.ruling(claim, passages, query).citations

    def prefers_second(self, query: str, sides: Sequence[tuple[Passage, str]]) -> bool:
        """Whether the second of two documents' sentences answers the query, and not the first."""
        manifest = getattr(self._model, "manifest", None)
        can_choose = manifest and "choose" in manifest.calls
        return bool(can_choose) and self._reply(choice_prompt(query, sides)).text == "2"

    def _answered(self, claim: str, passages: list[Passage], query: str) -> tuple[Citation, ...]:
        """The sentences behind a bare answer, for which the model reads with the question."""
        shown = Numbered(query, passages)
        if is_verdict(claim):
            return self._decided(words(claim) == ["yes"], shown, query)
        reply = self._reply(read_prompt(query, shown), prefix=ANSWER, abandon_below=_PRESENT)
        read = POINTER.sub("", reply.text.removeprefix(ANSWER)).strip()
        cited = shown.cited(reply.text)
        agrees = read == QUOTE or has_phrase(read, claim) or has_phrase(claim, read)
        agrees = agrees or not has_phrase(read, shown.text)
        holders = [each for each in (*cited, *shown.sentences) if has_phrase(claim, each.quote)]
        own = tuple(holders[:1]) or cited
        is_sound = has_phrase(claim, shown.text) and not lacking(claim, shown.text)
        is_sound = is_sound and not is_denied(claim, _text(own))
        return own if agrees and is_sound else ()

    def _decided(self, is_yes: bool, shown: Numbered, query: str) -> tuple[Citation, ...]:
        """The sentences behind a yes or a no. A yes can't be about someone else."""
        how = {"prefix": f"{ANSWER} yes", "scored": True, "rivals": (" no",)}
        reply = self._reply(read_prompt(query, shown), **how)
        against = next(each.rivalry for each in reply.tokens if each.text.strip() == "yes")
        if is_yes:
            holds = against < _DOUBT_FOR_YES and not invented_names(query, shown.text)
        else:
            entailed = self._reply(check_prompt(query, shown), prefix=ENTAILED, abandon_below=1)
            holds = against > _DOUBT_FOR_NO and entailed.prefix_probability < _DOUBT_FOR_YES
        is_sound = holds and reply.prefix_probability >= _PRESENT
        return _needed(query, shown.cited(reply.text), shown, "") if is_sound else ()

    def _reply(self, prompt: str, **how: Any) -> Reply:
        assert self._model
        return drain(self._model.stream(Request((Message("user", prompt),), 32, **how)))

    @cached_property
    def _model(self) -> Model | None:
        try:
            return self.load()
        except ModelError as error:
            logging.getLogger("autohop").warning("checking by words alone: %s", error)
            return None


def _spelt(date: re.Match[str]) -> str:
    """The date in words, since the model doesn't know that 2024-05-02 is in May."""
    return f"{int(date[3])} {calendar.month_name[int(date[2])]} {date[1]}"


def _is_copy(claim: str, sentence: str) -> bool:
    is_whole = words(claim) == words(sentence) and not is_verdict(claim)
    return is_whole and not lacking(claim, sentence)


def _shown(claim: str, said: str, passages: Sequence[Passage], captions: str) -> Numbered | None:
    """As little of the passages as has the claim's figures. A rank needs all of a result's rows."""
    is_result = any(isinstance(each, Computed) for each in passages)
    for room in (PASSAGE_CHARS if is_result else max(_ROOM, 2 * len(claim)), PASSAGE_CHARS):
        shown = Numbered(said, passages, room)
        if shown.sentences and not lacking(claim, _text(shown.sentences, captions)):
            return shown
    return None


def _premises(claim: str, passages: Sequence[Passage]) -> Iterator[list[Passage]]:
    """The passages with the claim's words, then the best one that has all its figures.

    Last come the first with those added that give a figure or its scale.
    """
    yield (first := _covering(claim, passages))
    others = [each for each in passages if [each] != first] if figures_in(claim) else []
    if whole := [p for p in others if not lacking(claim, text_of([p]))]:
        yield _covering(claim, whole)[:1]
        kinds = {each.kind for each in figures_in(" ".join(p.text for p in first))}
        if any(each.kind in kinds for each in lacking(claim, text_of(first))):
            return  # They have a value of their own, and the claim's may be from the next row.
    chosen = list(first)
    for each in others:
        if len(lacking(claim, text_of([*chosen, each]))) < len(lacking(claim, text_of(chosen))):
            chosen.append(each)
    if len(first) < len(chosen) <= _MOST_PASSAGES:
        yield [each for each in passages if each in chosen]


def _covering(claim: str, passages: Sequence[Passage]) -> list[Passage]:
    """A few passages that each add words of the claim. The next row would add only a figure."""
    missing, chosen = {stem for stem in stems(claim) if not stem.isdigit()}, list[Passage]()
    texts = {passage: text_of([passage]) for passage in passages}
    headed = {passage: stems(text) for passage, text in texts.items()}
    own = {passage: stems(passage.text) for passage in texts}
    gaps = {passage: len(lacking(claim, text)) for passage, text in texts.items()}

    def gain(passage: Passage) -> tuple[int, int, int]:
        return len(missing & headed[passage]), -gaps[passage], len(missing & own[passage])

    while len(chosen) < _MOST_PASSAGES and (best := max(passages, key=gain)) not in chosen:
        if chosen and not gain(best)[0]:
            break
        chosen.append(best)
        missing -= headed[best]
    return [passage for passage in texts if passage in chosen]


def _needed(
    claim: str, pointed: Sequence[Citation], shown: Numbered, captions: str
) -> tuple[Citation, ...]:
    """The sentences pointed at that add a word, and any others that add a figure."""
    asked = stems(claim) - stems(captions)
    ranked = sorted(
        shown.sentences, key=lambda each: (each not in pointed, -len(asked & stems(each.quote)))
    )
    kept = ranked[:1]
    for sentence in ranked[1:]:
        wanted = lacking(claim, _text(kept, captions))
        adds_word = (asked - stems(_text(kept))) & stems(sentence.quote)
        adds_figure = lacking(claim, _text([*kept, sentence], captions)) != wanted
        if (adds_word and sentence in pointed) or adds_figure:
            kept.append(sentence)
    return tuple(each for each in shown.sentences if each in kept)


def _text(citations: Sequence[Citation], captions: str = "") -> str:
    return "\n".join([captions, *(each.quote for each in citations)])
