"""Say of each statement in an answer whether the documents bear it out, and how.

A model rules on its wording, and code on its figures. It is unsupported only if the passages
contradict it or lack its figure. One in doubt gets the nearest quotation, for the reader to judge.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from autohop.documents.passage import Computed, Passage
from autohop.grounding import labels
from autohop.grounding.answers import is_verdict
from autohop.grounding.checker import Checker, Citation, Claim, Ruling, Status, citations_of
from autohop.grounding.figures import has_other, lacking, text_of
from autohop.grounding.judge import ChatChecker
from autohop.grounding.meaning import MeaningChecker
from autohop.grounding.numbered import Numbered, most_like
from autohop.grounding.rules import Case
from autohop.grounding.statements import COUNT, Statement, cells
from autohop.grounding.words import WordChecker
from autohop.text import has_phrase, stems, words

_YES_OR_NO = re.compile(r"(yes|no)\s*[,.!:;–—-]\s+(.+)", re.IGNORECASE)
_SPACED = re.compile(r"(?<=\d) (?=\d{3}(?!\d))")
_SOUND: tuple[Status, Status] = ("supported", "worked_out")


@dataclass
class Verifier:
    """Checks one answer. A statement may rest on the passages behind the others."""

    question: str
    passages: Sequence[Passage]
    checker: Checker
    _claims: dict[Statement, Claim] = field(default_factory=dict)
    _answer: str = ""

    def claims(self, statements: Sequence[Statement]) -> dict[Statement, Claim]:
        """The claim of each statement that asserts something about the documents."""
        self._answer = "\n".join(each.readings[0] for each in statements)
        asserting = [each for each in statements if not self._is_aside(each)]
        if isinstance(self.checker, ChatChecker) and asserting and self.passages:
            rulings = self.checker.rulings(self.question, statements, self.passages)
            for each, ruling in zip(statements, rulings, strict=True):
                is_claim = each in asserting or ruling.verdict == "contradicted"
                if is_claim and (claim := self._ruled(each, ruling)):
                    self._claims[each] = claim
        else:
            worded = (each for each in asserting if _parts(each)[1:])
            # A total may be given before its parts.
            for each in sorted(worded, key=lambda one: bool(lacking(one.readings[0], self._known))):
                self._claims[each] = self._checked(each)
            for each in (each for each in asserting if _parts(each)[0]):
                self._claims[each] = self._decided(each)
        return {each: self._claims[each] for each in statements if each in self._claims}

    def _is_aside(self, statement: Statement) -> bool:
        """Whether it claims nothing, or only shows a query that was run."""
        queries = [each.location for each in self.passages if isinstance(each, Computed)]
        if statement.role == "code" and any(has_phrase(statement.readings[0], x) for x in queries):
            return True
        counts_rows = queries and statement.role == "label" and COUNT.search(statement.readings[0])
        return not counts_rows and labels.is_aside(statement, self._known)

    def _ruled(self, statement: Statement, ruling: Ruling) -> Claim | None:
        """What a chat model found. The quotations that it points at have to have the figures."""
        behind = [_quoted(each, ruling.citations) for each in self._holding(ruling.citations)]
        case = self._case(statement.readings[0], behind or self.passages)
        is_borne_out = ruling.verdict in ("supported", "worked out") and behind
        if ruling.verdict == "contradicted" or (case.lacks_figure and not is_borne_out):
            return self._claim(statement, "unsupported")
        if is_borne_out and not case.lacks_figure and not case.drops_scale:
            is_stated = ruling.verdict == "supported" and not case.reckoned
            return self._claim(statement, _SOUND[not is_stated], ruling.citations)
        if ruling.verdict == "no claim":
            return None
        return self._claim(statement, "not_checked", ruling.citations)

    def _checked(self, statement: Statement) -> Claim:
        """The best that any reading of it earns."""
        status: Status = "unsupported"
        for passages in self._candidates(statement):
            for said in _parts(statement)[1:]:
                found, citations = self._weighed(self._case(said, passages))
                if found in _SOUND and self._is_misplaced(statement, citations):
                    return self._claim(statement, "not_checked")
                if found in _SOUND:
                    later = self._overtaking(said, citations)
                    return self._claim(
                        statement, "not_checked" if later else found, later or citations
                    )
                status = found if found == "not_checked" else status
        if status == "not_checked" and (citations := self._by_cell(statement)):
            return self._claim(statement, "supported", citations)
        return self._claim(statement, status)

    def _by_cell(self, row: Statement) -> list[Citation]:
        """The quotations behind a row that compares documents, each cell from one of its own."""
        found = list[Citation]()
        for cell in cells(row.readings[0]):
            status, own = self._weighed(self._case(cell, self._cited(row) or self.passages))
            if status != "supported" or _documents(own) & _documents(found):
                return []
            found += own
        return found

    def _is_misplaced(self, statement: Statement, support: Sequence[Citation]) -> bool:
        """Whether another document bears it out, while the one that it cites has its own figure."""
        cited = self._cited(statement)
        is_elsewhere = {each.source for each in cited}.isdisjoint(each.source for each in support)
        return is_elsewhere and has_other(statement.readings[0], text_of(cited))

    def _overtaking(self, said: str, support: Sequence[Citation]) -> tuple[Citation, ...]:
        """A later document's sentence that changes the figure, unless the answer gives that too."""
        if not isinstance(self.checker, MeaningChecker):
            return ()
        own = self._holding(support)[0]
        later = (each for each in self.passages if own.date and each.date > own.date)
        shared = {
            (each, sentence): len(stems(said) & stems(f"{each.caption} {sentence}"))
            for each in later
            if has_other(said, sentence := most_like(self.question, said, each))
            if lacking(sentence, self._answer)
        }
        rival = max(shared, key=shared.__getitem__, default=None)
        if not rival or not shared[rival]:
            return ()
        is_preferred = self.checker.prefers_second(self.question, [(own, support[0].quote), rival])
        return (Citation.of(*rival),) if is_preferred else ()

    def _weighed(self, case: Case) -> tuple[Status, Sequence[Citation]]:
        if case.lacks_figure or case.drops_scale:
            return "unsupported", ()
        is_foreign = labels.is_foreign(case.said)
        checker = WordChecker() if is_foreign else self.checker
        ruling = checker.ruling(case.wording, case.facts, self.question)
        if ruling.verdict == "contradicted" or (case.misreads_result and not ruling.citations):
            return "not_checked" if case.results else "unsupported", ()
        is_suspect = case.misreads_result or case.takes_other_row
        is_suspect = is_suspect or case.invents_name or case.swaps_names
        if is_suspect or case.loosens(ruling.citations):
            return "not_checked", ()
        if ruling.verdict == "supported":
            return _SOUND[bool(case.workings)], [*ruling.citations, *case.workings]
        if case.is_computed and not is_foreign:  # It is enough that the model isn't against it.
            return "worked_out", [*case.results, *case.workings]
        return "not_checked", ()

    def _decided(self, statement: Statement) -> Claim:
        """A yes or a no is held to the question, on the passages behind its reasons."""
        said, rest = _parts(statement)[0].lower(), self._claims.get(statement)
        if rest and rest.status not in _SOUND:
            return rest
        reasons = citations_of(self._sound)
        behind = self._holding(reasons) or self._cited(statement) or self.passages
        found = self.checker.support(said, behind, self.question)
        if not found and said == "no" and not self.checker.support("yes", behind, self.question):
            found = reasons  # They say what is so instead, and no document lists all that isn't.
        if not found:
            return self._claim(statement, "not_checked", rest.citations if rest else ())
        return rest or self._claim(statement, "supported", found)

    def _candidates(self, statement: Statement) -> Iterator[Sequence[Passage]]:
        """The passages to check it against: those that it cites, and then all."""
        first = self._cited(statement)
        if not self._case("", first).facts:
            first = [*self._holding(citations_of(self._sound)), *first]
        if self._case("", first).facts and {*first} != {*self.passages}:
            yield first
        yield self.passages

    def _case(self, said: str, passages: Sequence[Passage]) -> Case:
        if len(lacking(joined := _SPACED.sub("", said), self._known)) < len(
            lacking(said, self._known)
        ):
            said = joined  # As in "6 800 £".
        return Case(said, passages, self.question, self._answer, self._sound)

    def _claim(
        self, statement: Statement, status: Status, quotes: Sequence[Citation] = ()
    ) -> Claim:
        """A result is cited whole and once. A doubt with nothing near it is unsupported."""
        if status == "not_checked" and not (quotes := quotes or self._nearest(statement)):
            status = "unsupported"
        held = {each.key: each for each in self.passages}
        results = {key: each.text for key, each in held.items() if isinstance(each, Computed)}
        if status == "supported" and any(each.key in results for each in quotes):
            status = "worked_out"
        cited = (Citation.of(held[each.key], results.get(each.key, each.quote)) for each in quotes)
        return Claim(statement.readings[0], tuple(dict.fromkeys(cited)), status)

    def _nearest(self, statement: Statement) -> Sequence[Citation]:
        """The sentence most like it, unless it cites nothing and none has a word of it."""
        yes_or_no, *readings = _parts(statement)
        said, cited = " ".join(readings) if readings else self.question, self._cited(statement)
        shared = {
            sentence: (
                len(stems(said) & stems(f"{each.caption} {sentence.quote}")),
                len(stems(said) & stems(sentence.quote)),
            )
            for each in cited or self.passages
            for sentence in Numbered(said, [each]).sentences
        }
        best = max(shared, key=shared.__getitem__, default=None)
        is_near = best and (cited or yes_or_no or any(shared[best]) or labels.is_foreign(said))
        return [best] if best and is_near else []

    @property
    def _known(self) -> str:
        return f"{self.question}\n{text_of(self.passages)}"

    @property
    def _sound(self) -> list[Claim]:
        return [each for each in self._claims.values() if each.status in _SOUND]

    def _cited(self, statement: Statement) -> list[Passage]:
        return [each for n, each in enumerate(self.passages, 1) if n in statement.numbers]

    def _holding(self, citations: Sequence[Citation]) -> list[Passage]:
        keys = {each.key for each in citations}
        return [each for each in self.passages if each.key in keys]


def _documents(citations: Sequence[Citation]) -> set[str]:
    return {each.source or each.title for each in citations}


def _quoted(passage: Passage, citations: Sequence[Citation]) -> Passage:
    """The passage with only its cited sentences. A result stays whole."""
    text = " ".join(each.quote for each in citations if each.key == passage.key)
    return passage if isinstance(passage, Computed) else replace(passage, text=text)


def _parts(statement: Statement) -> list[str]:
    """Its yes or no, which may be empty, and the readings of the rest."""
    if is_verdict(first := statement.readings[0]):
        return [words(first)[0]]
    if found := _YES_OR_NO.fullmatch(first):
        return [found[1], found[2]] if stems(found[2]) else [found[1]]
    return ["", *map(labels.asserted, statement.readings)]
