"""Check a claim by its words. A quotation is always cut from the passage."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from autohop.documents.passage import Passage
from autohop.documents.split import bounded_sentences
from autohop.grounding.answers import is_verdict
from autohop.grounding.checker import Citation
from autohop.grounding.names import figures, is_among, names
from autohop.text import has_phrase, stems, words

_COVERAGE = 0.66
_DENIAL = re.compile(r"\b(?:not|no|never|cannot|none|neither|nor|without)\b|\w+n['’]t\b", re.I)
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
    """Sentences must have a claim's figures and most of its words, and agree with it on "not".

    Its names may also stand in the heading or in the sentence before. A bare yes or no is held to
    the query.
    """

    def support(
        self, claim: str, passages: Sequence[Passage], query: str = "", quotes: int = 1
    ) -> tuple[Citation, ...]:
        verdict = is_verdict(claim)
        said = query if verdict else claim
        content = stems(_DENIAL.sub("", said))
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
            citation = Citation(
                passage.source, passage.location, passage.text[start:end], passage.id
            )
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
    headed = " ".join([quoted, *(sentence.caption for sentence in chosen)])
    if has_phrase(claim, headed):
        return True
    nearby = set(words(" ".join([headed, *(sentence.before for sentence in chosen)])))
    named = names(_OPENER.sub("", claim), from_start=True)
    return (
        figures(claim) <= figures(headed)
        and all(is_among(word, nearby) for name in named for word in name)
        and (_denied(claim, quoted) == _denied(quoted, claim))
    )


def _denied(text: str, other: str) -> bool:
    """Whether `text` puts a "not" just before words that it shares with `other`."""
    following = (" ".join(words(text[m.end() :])[:3]) for m in _DENIAL.finditer(text))
    return any(stems(phrase) & stems(other) for phrase in following)
