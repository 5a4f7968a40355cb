"""Check a claim by its words. A quotation is always cut from the passage."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from autohop.documents.passage import Passage
from autohop.documents.split import bounded_sentences
from autohop.grounding.answers import is_verdict
from autohop.grounding.checker import Citation, Ruling
from autohop.grounding.figures import lacking
from autohop.grounding.names import is_among, names
from autohop.grounding.polarity import DENIAL, is_denied, is_loosened, is_reversed
from autohop.text import has_phrase, stems, words

_COVERAGE = 0.66
_QUOTES = 3
_FRAME = re.compile(r"^(?:according to|based on|as stated in) (?:the|your|our) [\w ]+, ", re.I)
_OPENER = re.compile(
    r"^(?:According|After|All|Also|Based|Because|Before|But|Each|However|Since|So|Then|Therefore"
    r"|These|Those|Thus|Under|\w+ly(?=,))\b"
)


@dataclass(frozen=True)
class _Sentence:
    citation: Citation
    caption: str
    before: str
    rank: int


class WordChecker:
    """Sentences must have a claim's figures and most of its words, and agree on "not" and "must".

    Its names may also stand in the heading or in the sentence before. A bare yes or no is held to
    the query.
    """

    def ruling(self, claim: str, passages: Sequence[Passage], query: str = "") -> Ruling:
        """Support from the claim's words, or none. Words can't show a contradiction."""
        return Ruling.of(self.support(claim, passages, query, _QUOTES))

    def support(
        self, claim: str, passages: Sequence[Passage], query: str = "", quotes: int = 1
    ) -> tuple[Citation, ...]:
        verdict = is_verdict(claim)
        said = query if verdict else claim
        content = stems(DENIAL.sub("", _FRAME.sub("", said)))
        wanted = content - stems(query) or content
        chosen: list[_Sentence] = []
        candidates = list(_sentences(passages))
        missing = wanted
        while candidates and len(chosen) < quotes:
            best = max(candidates, key=lambda s: _fit(s, said, missing, query))
            chosen.append(best)
            candidates.remove(best)
            missing = missing - stems(f"{best.caption} {best.citation.quote}")
            if not wanted:  # A name made of small words, such as "The Who".
                holds = has_phrase(said, best.citation.quote)
            elif verdict:
                holds = len(missing) <= len(wanted) / 2
            else:
                holds = len(missing) <= (1 - _COVERAGE) * len(wanted) and _agrees(claim, chosen)
            if holds:
                return tuple(sentence.citation for sentence in chosen)
        return ()


def _sentences(passages: Iterable[Passage]) -> Iterator[_Sentence]:
    for rank, passage in enumerate(passages):
        before = ""
        for start, end in bounded_sentences(passage.text):
            citation = Citation.of(passage, passage.text[start:end])
            yield _Sentence(citation, passage.caption, before, rank)
            before = citation.quote


def _fit(sentence: _Sentence, claim: str, missing: set[str], query: str) -> tuple[float, ...]:
    quote = sentence.citation.quote
    own, above, asked = stems(quote), stems(sentence.caption), stems(f"{query} {claim}")
    return (
        len(missing & (own | above)),
        has_phrase(claim, quote) or has_phrase(claim, sentence.caption),
        len(asked & (own | above)) + 0.5 * len(asked & own),
        -sentence.rank,
    )


def _agrees(claim: str, chosen: list[_Sentence]) -> bool:
    quoted = " ".join(sentence.citation.quote for sentence in chosen)
    headed = "\n".join([quoted, *(sentence.caption for sentence in chosen)])
    if lacking(claim, headed) or is_denied(claim, quoted) or is_loosened(claim, quoted):
        return False
    if has_phrase(claim, headed):
        return True
    nearby = set(words(" ".join([headed, *(sentence.before for sentence in chosen)])))
    named = names(_OPENER.sub("", claim), from_start=True)
    is_named = all(is_among(word, nearby) for name in named for word in name)
    return is_named and not is_reversed(claim, quoted)
