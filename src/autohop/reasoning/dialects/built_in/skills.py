"""The calls that the model makes for one question. None is made twice."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

from autohop.documents.passage import Passage
from autohop.models.meter import Meter
from autohop.reasoning.actions import QueryTables
from autohop.reasoning.dialects.built_in import planner
from autohop.reasoning.dialects.built_in.lists import completed
from autohop.reasoning.dialects.built_in.plans import Plan
from autohop.reasoning.dialects.built_in.querier import closing_rows, counts_one, query, same_of
from autohop.reasoning.dialects.built_in.reader import LIKELY, Reading, read, read_once, strongest
from autohop.reasoning.dialects.built_in.rivals import (
    Verdict,
    may_amend,
    rivals,
    settled,
    unamended,
)
from autohop.reasoning.trace import Trace
from autohop.search.retriever import Browsable

_FAR_SCORE = 3.0


class Skills:
    """A model's calls. `taught` has the kinds that it learned, beyond planning and reading."""

    def __init__(self, model: Meter, taught: Collection[str], browser: Browsable | None) -> None:
        self._model, self._taught, self._browser = model, taught, browser
        self.begin, self.go_on = cache(self._begin), cache(self._go_on)
        self.find, self.settle = cache(self._find), cache(self._settle)

    def _begin(self, question: str, best_hit: Passage | None) -> planner.Opening:
        return planner.begin(question, best_hit, self._model, can_look=bool(self._browser))

    def _go_on(self, chain: Trace) -> Plan | None:
        return planner.go_on(chain, self._model)

    def _find(self, question: str, hits: tuple[Passage, ...]) -> Reading | None:
        """The best answer in the hits. A query comes first, as they have few of a table's rows.

        It isn't enough if a hit outside its table is far more relevant.
        """
        queried = None
        if self._browser and "query" in self._taught:
            queried = query(question, hits, self._browser, self._model)
        if queried and queried.presence >= LIKELY and not counts_one(queried):
            lead = max(each.score for each in hits) - queried.evidence[0].score
            if lead < _FAR_SCORE:
                return queried
        return strongest(queried, read(question, hits, self._model))

    def _settle(self, question: str, reading: Reading, hits: tuple[Passage, ...]) -> Verdict:
        """The answer once other documents have had their say, with any list of it whole."""
        reading = unamended(reading)
        others = (self._again(question, reading, hit) for hit in rivals(question, reading, hits))
        verdict = settled(question, reading, others, self._model, "choose" in self._taught)
        if not self._browser:
            return verdict
        closing = closing_rows(question, verdict.reading, self._browser)
        whole = closing or completed(question, verdict.reading, hits, self._browser)
        return replace(verdict, reading=whole)

    def _again(self, question: str, reading: Reading, hit: Passage) -> Reading | None:
        """What another document gives, by the same query or else by a reading of its own."""
        if may_amend(hit, reading):
            return read_once(question, [hit], self._model)
        if self._browser and isinstance(reading.work, QueryTables):
            return same_of(reading, question, hit, self._browser)
        return read_once(question, [hit], self._model, LIKELY)
