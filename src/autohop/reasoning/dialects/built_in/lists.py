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
from autohop.reasoning.stacks import Stack
from autohop.reasoning.table_parts import is_data, whole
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
    note = reading.note
    if not reading.work and (gaps := _other_parts(question, reading, browser)):
        return replace(reading, gaps=gaps)
    if reading.work or not (note.is_quoted or "; " in note.text):
        return reading
    if gaps := _unread_rows(question, reading, hits, browser):
        return replace(reading, gaps=gaps)
    listing = reading.evidence if any(map(_is_listing, note.citations)) else ()
    lists = ((each, passage) for passage in listing for each in _lists(_section(passage, browser)))
    full = next((each for each, passage in lists if _is_meant(each, note, passage)), [])
    if not (left := sum(map(_is_listing, {*full} - {*note.citations}))):
        return reading
    if sum(len(each.quote) for each in full) > _LONGEST:
        return replace(reading, gaps=(f"the list has at least {left} more items",))
    before = [*takewhile(lambda each: each not in full, note.citations)]
    after = [each for each in note.citations if each not in (*before, *full)]
    return replace(reading, note=Note.quoting((*before, *full, *after)))


def _is_meant(whole: Sequence[Citation], note: Note, passage: Passage) -> bool:
    """Whether the note quotes the list from the top of what was shown, or names all of that."""
    items = [each for each in whole if each.key == passage.key and ITEM.match(each.quote)]
    leads_in = any(each in note.citations and not ITEM.match(each.quote) for each in whole[:1])
    has_items = items[1:] and {*items[: 2 if note.is_quoted else None]} <= {*note.citations}
    return bool(has_items or (leads_in and note.is_quoted))


def _other_parts(question: str, reading: Reading, browser: Browsable) -> tuple[str, ...]:
    """That other sheets have a row of the same name, unless the question picks this sheet."""
    rows = [each for each in reading.evidence if is_data(each.source)]
    for table in tables_among(rows, browser.tables):
        if table.columns[0].kind != "text":
            continue
        stack = whole(table, question, browser)
        if not isinstance(stack, Stack) or stack.named(question, by_date=True) == table:
            continue
        cells = dict(zip(table.passage_ids, map(tuple, table.rows), strict=True))
        own = {cells[each.id] for each in rows if each.id in cells}
        others = {tuple(row) for part in stack.parts if part != table for row in part.rows} - own
        if {x[0] for x in own} & {x[0] for x in others}:
            return tuple(table.notes(["another table with the same columns has this row too"]))
    return ()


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
    near = [passage]
    while len(near) <= _PASSAGES and (before := browser.around(near[0], 0)):
        near.insert(0, before[0])
    near += (each for each in browser.around(passage, _PASSAGES) if each.start > passage.start)
    sections = [near[:1]]
    for each in near[1:]:
        if not _goes_on(sections[-1], each):
            sections.append([])
        sections[-1].append(each)
    return next(each for each in sections if passage in each)


def _goes_on(section: Sequence[Passage], later: Passage) -> bool:
    """Whether they have one heading. A list's later passages have its lead-in as theirs."""
    last = later.heading.rpartition(SEPARATOR)[2]
    is_lead_in = last.endswith(":") or len(last) > _CUT_FROM
    is_theirs = is_lead_in and any(last in one_line(each.text) for each in section)
    return is_theirs or later.heading == section[-1].heading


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
