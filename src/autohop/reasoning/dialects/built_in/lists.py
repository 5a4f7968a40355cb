"""Give a list whole where it runs on past the passages that were read, or say that it is a part."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from autohop.documents.captions import SEPARATOR
from autohop.documents.passage import Passage
from autohop.documents.split import bounded_sentences
from autohop.grounding.checker import Citation, Note
from autohop.reasoning.dialects.built_in.reader import ITEM, Reading
from autohop.reasoning.schema import tables_among
from autohop.search.retriever import Browsable
from autohop.text import one_line, stems

_LONGEST = 4000
"""Characters of a list that is quoted."""
_CUT_FROM = 60
"""A lead-in of more characters may have lost its end, and its colon, as a heading."""
_PASSAGES = 10
"""How far a list is followed each way."""


def completed(
    question: str, reading: Reading, hits: Sequence[Passage], browser: Browsable
) -> Reading:
    """The reading with all of its list, if it is after a list and not a few items of one."""
    note, passage = reading.note, reading.evidence[0]
    if reading.work or not (note.is_quoted or "; " in note.text):
        return reading
    if gaps := _unread_rows(question, reading, hits, browser):
        return replace(reading, gaps=gaps)
    lists = _lists(_section(passage, browser)) if any(map(_is_listing, note.citations)) else ()
    whole = next((each for each in lists if _is_meant(each, note, passage)), [])
    if not (left := sum(map(_is_listing, {*whole} - {*note.citations}))):
        return reading
    if sum(len(each.quote) for each in whole) > _LONGEST:
        return replace(reading, gaps=(f"the list has at least {left} more items",))
    before = [*takewhile(lambda each: each not in whole, note.citations)]
    after = [each for each in note.citations if each not in (*before, *whole)]
    return replace(reading, note=Note.quoting((*before, *whole, *after)))


def _is_meant(whole: Sequence[Citation], note: Note, passage: Passage) -> bool:
    """Whether the note quotes the list from the top of what was shown, or names all of that."""
    shown = [each for each in whole if each.key == passage.key and _is_listing(each)]
    is_several = shown[1:] or (shown and not ITEM.match(shown[0].quote))
    return bool(is_several) and {*shown[: 2 if note.is_quoted else None]} <= {*note.citations}


def _unread_rows(
    question: str, reading: Reading, hits: Sequence[Passage], browser: Browsable
) -> tuple[str, ...]:
    """What a list of a table's rows may lack, unless the question names each of its rows."""
    for table in tables_among(reading.evidence, browser.tables):
        ids = {*table.passage_ids}
        found = {each.id: stems(each.text) & stems(question) for each in hits if each.id in ids}
        uses = Counter(stem for each in found.values() for stem in each)
        cited = [found[each.id] for each in reading.evidence if each.id in found]
        are_named = all(any(uses[stem] == 1 for stem in each) for each in cited)
        if cited[1:] and len(found) < len(ids) and not are_named:
            return tuple(table.notes([f"only {len(found)} of {len(ids)} rows were found"]))
    return ()


def _is_listing(sentence: Citation) -> bool:
    """Whether it begins an item, or leads into a list."""
    return bool(ITEM.match(sentence.quote)) or sentence.quote.endswith(":")


def _section(passage: Passage, browser: Browsable) -> list[Passage]:
    """The passage among its neighbours under the same heading."""
    section = [passage]
    while len(section) <= _PASSAGES and (before := browser.around(section[0], 0)):
        if not _goes_on(before[0], section[0]):
            break
        section.insert(0, before[0])
    for after in (x for x in browser.around(passage, _PASSAGES) if x.start > passage.start):
        if not _goes_on(section[-1], after):
            break
        section.append(after)
    return section


def _goes_on(earlier: Passage, later: Passage) -> bool:
    """Whether they have one heading. A list's later passages have its lead-in as theirs."""
    last = later.heading.rpartition(SEPARATOR)[2]
    is_lead_in = last in one_line(earlier.text) and (last.endswith(":") or len(last) > _CUT_FROM)
    return is_lead_in or later.heading == earlier.heading


def _lists(section: Sequence[Passage]) -> Iterator[list[Citation]]:
    """Each list's sentences, from its lead-in to the next paragraph that is no item."""
    sentences: list[Citation] = []
    for sentence, opens_paragraph in _sentences(section):
        if sentences and opens_paragraph and not ITEM.match(sentence.quote):
            yield sentences
            sentences = []
        if sentences or _is_listing(sentence):
            sentences.append(sentence)
    yield sentences


def _sentences(section: Sequence[Passage]) -> Iterator[tuple[Citation, bool]]:
    """Each sentence, and whether a blank line comes before it."""
    last_end = 0
    for passage in section:
        text, done = "\n" * min(passage.start - last_end, 2) + passage.text, 0
        for start, end in bounded_sentences(text):
            yield Citation.of(passage, text[start:end]), text.count("\n", done, start) > 1
            done = end
        last_end = passage.start + len(passage.text)
