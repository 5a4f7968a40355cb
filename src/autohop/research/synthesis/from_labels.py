"""Make dialogues by running the real retriever, with a question's labels as the teacher."""

import random
from collections.abc import Sequence

from autohop.documents.passage import Passage
from autohop.grounding.answers import is_verdict
from autohop.grounding.checker import Citation, Note
from autohop.grounding.names import strange_names
from autohop.grounding.words import WordChecker
from autohop.reasoning.actions import Compare, Operator
from autohop.reasoning.comparing import chain_ends, compare
from autohop.reasoning.excerpts import excerpt, worth_reading
from autohop.reasoning.narration import learned, needed
from autohop.reasoning.options import options_in
from autohop.reasoning.trace import Step, Trace
from autohop.research.datasets.dialogues import Dialogue
from autohop.research.datasets.layouts import Question
from autohop.research.datasets.scores import f1
from autohop.research.synthesis.journal import Dropped
from autohop.research.synthesis.plans import Hop, known_hops
from autohop.search.retriever import Retriever, retrieve
from autohop.text import has_phrase, words

_SPARE_HITS = 4
_CHECKER = WordChecker()
"""A label is copied from its evidence, so its words find that."""


def synthesize(
    question: Question, retriever: Retriever | None, top_k: int, withhold: float, seed: int
) -> Dialogue:
    """Search for each known hop, and note its answer where the hits hold it.

    In a share `withhold` of dialogues, one hop's answer is kept out of the hits, for one search
    or for good. That teaches the reader to abstain, and the planner to reword and then give up.
    """
    hops = known_hops(question)
    if not hops or not question.answers:
        raise Dropped("its steps aren't known")
    chance = random.Random(f"{seed}:{question.id}")
    starved = chance.randrange(len(hops)) if chance.random() < withhold else None
    gold = question.metadata.get("supporting_ids", ())
    trace = Trace(question.text)
    for number, hop in enumerate(hops):
        if strange_names(hop.queries[0], trace.known()):
            raise Dropped("a sub-question uses a name that isn't known yet")
        withheld_searches = chance.choice((1, 2)) if number == starved else 0
        for attempt, query in enumerate(_attempts(question, hop, hops)):
            hits = retrieve(retriever, query, top_k + _SPARE_HITS) if retriever else []
            withheld = attempt < withheld_searches
            passages = tuple((_without(hop, query, hits, gold) if withheld else hits)[:top_k])
            citations = _cite(hop, query, passages)
            # With no corpus, or a gold passage that words the fact in another way, the label is
            # taken on trust. The note has no quotation then, and only the planner learns from it.
            trusted = not withheld and (not retriever or any(p.id in gold for p in passages))
            notes = (Note(hop.answer, citations),) if citations or trusted else ()
            step = Step("search", f"{learned(trace)} {needed(query)}", query, passages, notes)
            trace = trace.then(step)
            if step.notes:
                break
        else:
            return Dialogue(question.id, _closed(trace), None)
    comparison = comparison_in(question, trace)
    is_split = not trace.has_asked(question.text, "search")
    hits = retrieve(retriever, question.text, top_k) if retriever and is_split else []
    return Dialogue(question.id, _closed(trace), question.answers[0], comparison, tuple(hits))


def _attempts(question: Question, hop: Hop, hops: Sequence[Hop]) -> list[str]:
    """A hop's two wordings. The question itself is the second where they share an answer."""
    stands_in = hop is hops[-1] and f1(hop.answer, question.answers) > 0.5
    return list(dict.fromkeys([*hop.queries, question.text] if stands_in else hop.queries))[:2]


def _without(hop: Hop, query: str, hits: list[Passage], gold: Sequence[str]) -> list[Passage]:
    """The hits that don't hold the hop's answer."""
    rest = [
        hit for hit in hits if not _CHECKER.support(hop.answer, worth_reading(query, [hit]), query)
    ]
    return rest if len(rest) < len(hits) else [hit for hit in hits if hit.id not in gold]


def _cite(hop: Hop, query: str, passages: Sequence[Passage]) -> tuple[Citation, ...]:
    readable = [p for p in worth_reading(query, passages) if _shows(hop.answer, query, p)]
    return _CHECKER.support(hop.answer, readable, query)


def _shows(answer: str, query: str, passage: Passage) -> bool:
    return is_verdict(answer) or has_phrase(answer, excerpt(query, passage))


def _closed(trace: Trace) -> Trace:
    return trace.then(Step("answer", learned(trace)))


def comparison_in(question: Question, trace: Trace) -> Compare | None:
    """The comparing step that turns the notes into the gold answer, if there is one."""
    options = options_in(trace)
    ends = chain_ends(options, trace) if options else None
    if not ends:
        return None
    if is_verdict(question.answers[0]):
        return Compare("same", options) if "same" in words(question.text) else None
    one, other = (f1(option, question.answers) for option in options)
    operators: tuple[Operator, ...] = ("lowest", "highest") if one != other else ()
    for comparison in (Compare(operator, options) for operator in operators):
        if compare(comparison, [end.notes[0].text for end in ends]) == options[one < other]:
            return comparison
    return None
