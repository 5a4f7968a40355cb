"""Check a chat model's prose, claim by claim."""

import re

from autohop.grounding.answers import is_derived
from autohop.grounding.checker import Checker, Note, citations_of
from autohop.grounding.names import strange_names
from autohop.reasoning.actions import Conclude
from autohop.reasoning.trace import Trace
from autohop.text import one_line, sentences, words

UNSUPPORTED = "[not from the documents]"
_MARKERS = r"(?:[ \t]*\[\d+(?:\s*[,;]\s*\d+)*\])+"


def check(claim: str, trace: Trace, query: str, checker: Checker) -> Note:
    """The claim with its quotations. The passages that it cites are tried first, not trusted."""
    passages = trace.passages()
    marked = {int(n) for m in re.findall(_MARKERS, claim) for n in re.findall(r"\d+", m)}
    cited = [passage for number, passage in enumerate(passages, 1) if number in marked]
    text, quotes = one_line(re.sub(_MARKERS, "", claim)), max(len(cited), 1)
    said = re.sub(r"^(?:[-*+•]|\d+[.)])\s+|^(?:yes|no)[,:] ", "", text, flags=re.IGNORECASE)
    found = (checker.support(said, each, query, quotes) for each in (cited, passages))
    return Note(text, next(filter(None, found), ()))


def conclude(answer: str, trace: Trace, checker: Checker, short: bool) -> Conclude:
    """Check each sentence, and renumber its markers to match the result's citations."""
    hops = tuple(note for note in trace.notes() if note.citations)
    answer = re.sub(rf"([.!?])({_MARKERS})", r"\2\1", answer)
    claims = {}
    for start, end in [(0, len(answer))] if short else sentences(answer):
        sentence = answer[start:end]
        if sentence.startswith("#") or sentence.rstrip("*").endswith(":") or not words(sentence):
            continue
        claim = check(sentence, trace, trace.question, checker)
        if hops and is_derived(claim.text, trace.question):
            claim = Note(claim.text, citations_of(hops))
        claims[start, end] = claim
    order = citations_of([*hops, *claims.values()])
    text = answer
    for (start, end), claim in reversed(claims.items()):
        marks = "".join(f"[{order.index(c) + 1}]" for c in claim.citations) or UNSUPPORTED
        body = claim.text.rstrip(".!?")
        written = body if short else f"{body} {marks}{claim.text[len(body) :]}"
        text = text[:start] + written + text[end:]
    made = tuple(claims.values())
    return Conclude(text, made, hops + _unsourced_names(trace, made), "short" if short else "prose")


def _unsourced_names(trace: Trace, claims: tuple[Note, ...]) -> tuple[Note, ...]:
    """Names that the model knew without being told, in searches that the answer rests on."""
    cited = {citation.passage_id for citation in citations_of(claims)}
    unsourced: list[Note] = []
    for before, step in trace.prefixes():
        if any(passage.id in cited for passage in step.passages):
            read = " ".join(f"{p.caption} {p.text}" for p in before.passages())
            unsourced += map(Note, strange_names(f". {step.query}", f"{trace.question} {read}"))
    return tuple(unsourced)
