"""What code can tell of a sentence, beside a model's ruling on it.

benchmarks/accuracy/claims.py measures what each rule is worth, by leaving it out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from autohop.documents.passage import Computed, Passage
from autohop.grounding.arithmetic import Group, is_worked_out
from autohop.grounding.checker import Citation, Claim, citations_of
from autohop.grounding.figures import is_bound, is_rough, lacking, text_of, unscaled
from autohop.grounding.names import invented_names
from autohop.grounding.notation import Figure, figures_in
from autohop.grounding.polarity import is_loosened, is_reversed
from autohop.grounding.results import Report, has_rows
from autohop.grounding.scales import in_scale, stated_scales

_MOST_QUOTED, _MOST_GIVEN = 3, 6
"""Passages and figures. Among more operands, some step would give any figure by luck."""


@dataclass
class Case:
    """A sentence of an `answer`, the passages that it may rest on, and earlier `sound` claims."""

    said: str
    passages: Sequence[Passage]
    question: str
    answer: str
    sound: Sequence[Claim]

    @cached_property
    def facts(self) -> list[Passage]:
        """The passages, less the calculations."""
        return [each for each in self.passages if not isinstance(each, Computed) or has_rows(each)]

    @cached_property
    def reckoned(self) -> dict[Figure, tuple[Citation, ...]]:
        """The figures that no fact has but arithmetic gives, each with what it comes from."""
        found: dict[Figure, tuple[Citation, ...]] = {}
        for figure in self._new:
            if sources := self._calculations(figure) or self.guesses(figure, list(found)):
                found[figure] = sources
        return found

    @property
    def workings(self) -> list[Citation]:
        return [one for each in self.reckoned.values() for one in each]

    @property
    def is_computed(self) -> bool:
        """Whether code has checked its values, by arithmetic or against a query's result."""
        return bool(self.reckoned or self.results)

    @property
    def wording(self) -> str:
        """The sentence less its reckoned figures. A model can't add up, but can judge the rest."""
        said = self.said
        for figure in reversed([each for each in self._new if each in self.reckoned]):
            start, end = figure.span[0], figure.end if figure.kind == "%" else figure.span[1]
            said = f"{said[:start]}{'some' if figure.noun else 'some amount'}{said[end:]}"
        return said

    @property
    def lacks_figure(self) -> bool:
        asked = f"{self.question}\n{date.today():%d %B %Y}"
        new = (each for each in lacking(self.said, asked) if each in self._new)
        return any(x not in self.reckoned and not is_bound(x, self.said, self._text) for x in new)

    @property
    def drops_scale(self) -> bool:
        return bool(unscaled(self.said, self.facts, self.answer))

    @property
    def misreads_result(self) -> bool:
        return not self.results and any(each.is_false for each in self._reports)

    @property
    def results(self) -> tuple[Citation, ...]:
        """The latest result of a query whose rows have the sentence's values, if any has."""
        true = (each.result for each in self._reports if each.is_true)
        return tuple(Citation.of(each, each.text) for each in true)[-1:]

    @property
    def takes_other_row(self) -> bool:
        """Whether only results have a figure of its, and none in a row that it names."""
        written = text_of(each for each in self.facts if not isinstance(each, Computed))
        figures = (each for each in lacking(self.said, written) if each not in self.reckoned)
        return bool(self._reports) and any(
            all(figure in each.strays for each in self._reports) for figure in figures
        )

    @property
    def invents_name(self) -> bool:
        sources = (each.source for each in self.facts)
        return bool(invented_names(self.said, " ".join([self.question, self._text, *sources])))

    @property
    def swaps_names(self) -> bool:
        return is_reversed(self.said, self._text)

    def loosens(self, quotes: Sequence[Citation]) -> bool:
        return is_loosened(self.said, "\n".join(each.quote for each in quotes))

    def guesses(self, figure: Figure, earlier: Sequence[Figure]) -> tuple[Citation, ...]:
        """What a figure follows from, if the model worked it out with no calculation."""
        for report in reversed(self._reports):
            if report.gives(figure):
                return (Citation.of(report.result, report.result.text),)
        own = [each for each in figures_in(self.said) if each not in self._new]
        claims = [figures_in(each.text) for each in self.sound]
        given = [each for claim in claims for each in claim]
        rows = [in_scale(each.text, self._text) for each in self.facts]
        groups: list[Group] = [claims, rows]
        groups += ([[one] for one in each] for each in (own, given, *rows))
        quoted = [one for row in rows if len(rows) <= _MOST_QUOTED for one in row]
        stated = [*own, *earlier, *given[-_MOST_GIVEN:], *figures_in(self.question)]
        if not is_worked_out(figure, stated, quoted, groups, is_rough(figure, self.said)):
            return ()
        keys = {each.key for each in self.facts}
        known = tuple(each for each in citations_of(self.sound) if each.key in keys)
        return known or tuple(Citation.of(each, each.text) for each in self.facts[:_MOST_QUOTED])

    def _calculations(self, figure: Figure) -> tuple[Citation, ...]:
        made = (each for each in self.passages if each not in self.facts)
        return tuple(Citation.of(x, x.text) for x in made if self._is_result(figure, x.text))[-1:]

    def _is_result(self, figure: Figure, calculation: str) -> bool:
        """Whether the calculation gives the figure, in a unit that its operands allow."""
        formula, _, written = calculation.rpartition("=")
        is_sum, scales = not {*"*/"} & {*formula}, stated_scales(self._text)
        is_scaled = is_sum and figure.is_money and unscaled(formula, self.facts, self.answer)
        if figure.kind == "%" and is_sum and "%" not in f"{written} {self._text}":
            return False
        sizes = (
            size * scale / (result.scale if is_scaled else 1)
            for result in figures_in(written)[:1]
            for size in (result.number, abs(result.number))
            for scale in (scales if is_scaled else {1, *scales})
        )
        return any(figure.rounds(each, is_rough(figure, self.said)) for each in sizes)

    @cached_property
    def _new(self) -> list[Figure]:
        return lacking(self.said, self._text)

    @cached_property
    def _reports(self) -> list[Report]:
        results = [each for each in self.facts if isinstance(each, Computed)]
        calculations = (each.text for each in self.passages if each not in self.facts)
        setting = "\n".join([self.question, *calculations, *(each.caption for each in self.facts)])
        return [Report(self.said, each, setting) for each in results]

    @cached_property
    def _text(self) -> str:
        return text_of(self.facts)
