"""Make a dialogue from a question whose labels quote the evidence for each step."""

import random
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import PurePath

from autohop.documents.passage import Passage
from autohop.grounding.checker import Citation, Note, citations_of
from autohop.grounding.numbered import Numbered, most_like
from autohop.reasoning.calculation import RESULT, Calculation
from autohop.reasoning.narration import learned, needed
from autohop.reasoning.schema import Schema, tables_among
from autohop.reasoning.trace import Step, Trace
from autohop.research.datasets.dialogues import Dialogue, TableQuery
from autohop.research.datasets.evidence import Evidence, overlap, share_held
from autohop.research.datasets.judging import has_items
from autohop.research.datasets.layouts import Question
from autohop.research.synthesis.from_labels import comparison_in
from autohop.research.synthesis.journal import Dropped
from autohop.research.synthesis.plans import Hop, known_hops
from autohop.search.retriever import MAX_QUERY_CHARS, Browsable, Retriever, retrieve

_IN_PASSAGE, _SAME_SENTENCE = 0.5, 0.6
_LONGEST_ANSWER = 160
"""A longer list is better quoted than copied out."""
_SCALES = {
    "thousand": r"thousand|(?<![\d,])000",
    "million": r"million|(?<![a-z])mn?\b",
    "billion": "billion|bn",
}
_UNQUERIED = 0.25


def from_evidence(question: Question, retriever: Retriever, top_k: int) -> Dialogue:
    """A dialogue whose steps have the search's real hits, and then any evidence that it missed.

    The last step of an unanswerable question has no note, and among its best hits the passage
    that tempts a wrong answer.
    """
    trace, hops = Trace(question.text), known_hops(question)
    for hop in hops:
        query = hop.queries[0]
        hits = retrieve(retriever, query, top_k)
        found = [pair for quote in hop.evidence if (pair := _located(quote, hits, retriever))]
        missed = list({p.id: p for p, _ in found if p not in hits}.values())
        if hop is hops[-1] and question.key.is_unanswerable:
            passages, notes = [*hits[:1], *missed, *hits[1:]], []
        elif 2 * len(found) < len(hop.evidence) or not found:
            raise Dropped("its evidence isn't in the documents")
        else:
            passages, notes = hits + missed, [_note(hop, found)]
        reasoning = f"{learned(trace)} {needed(query)}"
        trace = trace.then(Step("search", reasoning, query, tuple(passages), tuple(notes)))
    answer = None
    if not question.key.is_unanswerable:
        is_last_note = trace.notes()[-1].is_quoted or not question.answers
        answer = trace.notes()[-1].text if is_last_note else question.answers[0]
    return Dialogue(
        question.id,
        trace.then(Step("answer", learned(trace))),
        answer,
        comparison_in(question, trace) if question.answers else None,
        tuple(retrieve(retriever, question.text, top_k)) if len(hops) > 1 else (),
        _claims(question, trace),
        formula=_formula(question, trace),
        queries=_no_queries(question, trace, retriever),
        rivals=_rivals(question, trace.steps[-1], [c for _, each in found for c in each[:1]]),
    )


def _located(
    evidence: Evidence, hits: Sequence[Passage], retriever: Retriever
) -> tuple[Passage, list[Citation]] | None:
    """The passage that has the quotation's words, and its sentences that do."""

    def share(passage: Passage) -> float:
        is_named = PurePath(passage.source).as_posix().endswith(evidence.path)
        return is_named * share_held(evidence.text, f"{passage.heading} {passage.text}")

    if not any(share(hit) == 1 for hit in hits) and evidence.text:
        hits = [*hits, *retrieve(retriever, evidence.text[:MAX_QUERY_CHARS], 10)]
    if share(best := max(hits, key=share)) < _IN_PASSAGE:
        return None
    sentences = [
        each
        for each in Numbered(evidence.text, [best]).sentences
        if max(overlap(each.quote, evidence.text), share_held(evidence.text, each.quote))
        >= _SAME_SENTENCE
    ]
    return (next(hit for hit in hits if hit.id == best.id), sentences) if sentences else None


def _note(hop: Hop, found: Sequence[tuple[Passage, list[Citation]]]) -> Note:
    distinct = tuple(dict.fromkeys(citation for _, each in found for citation in each))
    if not hop.answer or len(hop.answer) > _LONGEST_ANSWER:
        return Note.quoting(distinct)
    return Note(_as_shown(hop.answer, [passage for passage, _ in found]), distinct)


def _as_shown(answer: str, passages: Sequence[Passage]) -> str:
    """The answer less a scale that the passages don't give, which a model could only guess."""
    shown = " ".join(f"{each.caption} {each.text}" for each in passages).lower()
    for scale, signs in _SCALES.items():
        answer = answer if re.search(signs, shown) else re.sub(rf"(?<=[\d?]) {scale}\b", "", answer)
    return answer


def _formula(question: Question, trace: Trace) -> str:
    """The label's arithmetic with the answer's unit, if the evidence has all its figures."""
    if not (formula := question.metadata.get("formula")) or formula.startswith("max"):
        return ""
    cited = citations_of(trace.notes())
    passages = [each for each in trace.passages() if each.key in {c.key for c in cited}]
    unit = _as_shown(
        re.sub(r"-?\d[\d,.]*", RESULT, question.answers[0], count=1).lstrip("-"), passages
    )
    calculation = Calculation.parse(f"{formula.translate(str.maketrans('()', '[]'))} = {unit}")
    result = calculation.result(" ".join([question.text, *(each.quote for each in cited)]))
    if not result or not has_items(
        result.lstrip("-"), question.answers[0].lstrip("-"), is_exact=False
    ):
        raise Dropped("its formula doesn't give the answer from the evidence")
    return str(calculation)


def _no_queries(question: Question, trace: Trace, retriever: Retriever) -> tuple[TableQuery, ...]:
    """A table among the hits that isn't to be queried: the answer is elsewhere, or is read."""
    is_drawn = random.Random(question.id).random() < _UNQUERIED
    if not is_drawn or not isinstance(retriever, Browsable):
        return ()
    step, is_read = trace.steps[-1], question.metadata.get("type") in ("cell", "calculate")
    cited = {each.passage_id for each in citations_of(step.notes)}
    return tuple(
        TableQuery(step.query or "", Schema.of(table, step.query or ""), None)
        for table in islice(tables_among(step.passages[:3], retriever.tables), 1)
        if is_read or cited.isdisjoint(table.passage_ids)
    )


def _rivals(question: Question, last: Step, evidence: Sequence[Citation]) -> tuple[Citation, ...]:
    """Where the labels say that several documents answer, what each of the others says."""
    if (kind := question.metadata.get("kind")) == "ambiguous":
        return tuple(evidence)
    if kind not in ("latest", "earlier") or not evidence:
        return ()
    others = (hit for hit in last.passages if hit.source != evidence[0].source)
    return tuple(
        Citation.of(hit, most_like(last.query or "", evidence[0].quote, hit)) for hit in others
    )


def _claims(question: Question, trace: Trace) -> tuple[Note, ...]:
    claims = question.metadata.get("claims")
    if not claims or not trace.steps[0].notes:
        return ()
    return Note(claims["supported"], trace.steps[0].notes[0].citations), Note(claims["unsupported"])
