"""Carry out a model's lookups, and keep track of what they left unread."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import PurePath

from autohop.documents.passage import Computed, Passage
from autohop.documents.tables.table import Table
from autohop.grounding.checker import citations_of
from autohop.reasoning import contents
from autohop.reasoning.actions import (
    Calculate,
    Conclude,
    ListDocuments,
    Lookup,
    Outline,
    QueryTables,
    Read,
)
from autohop.reasoning.computed import Found, calculated, queried
from autohop.reasoning.querying import Tables
from autohop.reasoning.trace import Step, ToolStep, Trace
from autohop.search.retriever import MAX_QUERY_CHARS, Browsable, Retriever, retrieve
from autohop.text import one_line, stems, words

_WANTS_ALL = re.compile(
    r"\b(?:summar\w+|overview|outline|list|all|every|total|main points)\b", re.IGNORECASE
)
_LONGEST_DOCUMENT = 1_000_000
_PAGE_CHARS = 4000
_PAGE_PASSAGES = 200
_NAMESAKES = 20
_MORE = (
    "\nIt has {} more passages. Ask for the same again to get the next ones. These may then be "
    "removed to save room, so first write down what you need of them, with their numbers."
)


@dataclass
class Lookups:
    """One question's lookups. A reading, a list or a query may give `room` characters.

    A model that `remembers` passages isn't shown one twice, and is told of the tables it meets.
    """

    retriever: Retriever
    browser: Browsable | None
    top_k: int
    remembers: bool
    room: int
    _opened: dict[str, set[str]] = field(default_factory=dict)
    """The ids of the passages that would have to be read, by their file."""
    _cut: dict[str, str] = field(default_factory=dict)
    _queried: list[Table] = field(default_factory=list)
    _notes: dict[str, tuple[str, Sequence[str]]] = field(default_factory=dict)
    """The source and the notes of each query's result, by its id."""

    def step(self, action: Lookup, trace: Trace, readings: int = 1) -> Step:
        """Carry out a lookup. All the `readings` of one turn share the room."""
        query, seen = action.query[:MAX_QUERY_CHARS], trace.passages() if self.remembers else []
        match action:
            case Calculate(_, formula):
                found, remark = calculated(formula[:MAX_QUERY_CHARS], trace)
            case Read(_, Passage() as target, "") if self.browser:
                near = _unseen(self.browser.around(target, _PAGE_PASSAGES), seen)
                found = near[: max(_fitting(_shown(near), min(self.room, _PAGE_CHARS)), 2)]
                remark = self._tables_in(found, self.room)
            case Read() | Outline() if self.browser:
                found, remark = self._open(self.browser, action, trace, self.room // readings)
            case ListDocuments(_, name) if self.browser:
                found, remark = self._list(self.browser, name, len(trace.steps))
            case QueryTables() if self.browser:
                found, remark = self._query(action, len(trace.steps))
            case _:
                hits = retrieve(self.retriever, query, self.top_k + len(_texts(seen)))
                found = _fresh(hits, seen)[: self.top_k]
                return Step("search", "", query, found, remark=self._tables_in(found, self.room))
        return ToolStep("search", "", query, found, remark=remark.strip())

    def unread(self, answer: Conclude, trace: Trace) -> tuple[str, ...]:
        """What the results that it rests on left out, and what wasn't seen of its documents."""
        cited = citations_of(answer.hops + answer.claims)
        ids, sources = {each.passage_id for each in cited}, {each.source for each in cited}
        for each in reversed(trace.passages()):  # A calculation may rest on a query.
            ids.update(each.metadata.get("rows", ()) if _is_among(each, ids) else ())
        # An answer may give a result and cite only the rows behind it.
        latest = {source: id for id, (source, _) in self._notes.items() if source in sources}
        results = [id for id in self._notes if id in ids] or latest.values()
        notes = [note for id in results for note in self._notes[id][1]]
        gaps = self._gaps(answer, trace) if wants_all(trace.question) and self.browser else ()
        return tuple(dict.fromkeys([*notes, *gaps]))

    def _gaps(self, answer: Conclude, trace: Trace) -> Iterator[str]:
        cited, seen = citations_of(answer.claims), {each.id for each in trace.passages()}
        queried = {table.source for table in self._queried}
        gaps = self._cut | {
            source: _not_read(len(ids - seen), len(ids), "passages", source)
            for source, ids in self._opened.items()
            if ids - seen and source not in queried
        }
        for table in self._tables.met:
            is_cited = any(each.passage_id in table.passage_ids for each in cited)
            if is_cited and table not in self._queried:
                yield from table.notes(table.gaps)
                if left := {*table.passage_ids} - seen:
                    size = len(table.passage_ids)
                    gaps[table.source] = _not_read(len(left), size, "rows", table.source)
        yield from (gap for source, gap in gaps.items() if source in {c.source for c in cited})

    def _open(self, browser: Browsable, action: Read | Outline, trace: Trace, room: int) -> Found:
        """A document's outline, or the next passages of it or of a part of it."""
        whole, remark = _document(browser, action.target)
        if not whole:
            return (), remark
        source, part = whole[0].source, action.part if isinstance(action, Read) else ""
        wanted = contents.part(whole, part) if part else whole
        is_enough = part and wanted and stems(part) & stems(trace.question)
        self._opened.setdefault(source, set()).update(
            p.id for p in (wanted if is_enough else whole)
        )
        if isinstance(action, Outline) or not wanted:
            outline = Computed(
                text=contents.outline(whole, min(room, 2 * _PAGE_CHARS)),
                id=f"outline-{len(trace.steps)}",
                title=f"The outline of {whole[0].document}",
                source=source,
                location="its outline",
            )
            return (outline,), remark + " It has no such part. This is its outline." * (not wanted)
        fresh = _unseen(wanted, trace.passages() if self.remembers else [])
        count = _fitting(_shown(fresh), room)
        remark += f"\n{self._tables_in(fresh[:count], room)}"
        if left := len(fresh) - count:
            remark += _MORE.format(left)
        return fresh[:count], remark

    def _list(self, browser: Browsable, name: str, number: int) -> Found:
        every = browser.listing()
        names = contents.short_names([each.source for each in every])
        chosen = [each for each in every if {*words(name)} <= {*words(names[each.source])}]
        chosen = chosen or [each for each in every if stems(name) <= stems(names[each.source])]
        if not chosen:
            return (), f"None of the {len(every)} documents has those words in its name."
        lines = [f"- name: {names[each.source]}; modified: {each.modified}" for each in chosen]
        count, title = _fitting(lines, self.room), f"The list of documents, {len(lines)} in all"
        text, remark = "\n".join(lines[:count]), ""
        if lines[count:]:
            title += f", of which these are the first {count}"
            remark = "To see others, give a word of the name."
        listing = Computed(text=text, id=f"list-{number}", title=title, location=title)
        return (listing,), f"{remark}\n{self._tables.among([each.source for each in chosen])}"

    def _query(self, action: QueryTables, number: int) -> Found:
        result, remark = self._tables.query(action.sql, action.tables)
        if not result:
            return (), remark
        count = _fitting(lines := result.lines(), self.room)
        text = self._tables.masked("\n".join(lines[:count]))[: self.room]
        computed = queried(action.sql, result, text, f"query-{number}")
        self._queried += (table for table, _ in result.used)
        self._notes[computed.id] = computed.source, result.notes
        self._cut.pop(computed.source, None)
        if self.remembers and (result.is_cut or lines[count:]):
            remark += f"\nOnly the first {count} rows are shown. Narrow the query, or use OFFSET."
            self._cut[computed.source] = f"a query gave more than the {count} rows that were read"
        return (computed,), "\n".join([remark, *result.notes])

    def _tables_in(self, passages: Sequence[Passage], room: int) -> str:
        return self._tables.holding(passages, room // 4) if self.browser and self.remembers else ""

    @cached_property
    def _tables(self) -> Tables:
        assert self.browser
        return Tables(self.browser, self.room // 2)


def wants_all(question: str) -> bool:
    return bool(_WANTS_ALL.search(question))


def _document(browser: Browsable, target: Passage | str) -> Found:
    """The passages of the document that has that passage or name, or why there are none."""
    if isinstance(target, Passage):
        whole = browser.opening(target.source, _LONGEST_DOCUMENT) if target.source else []
        is_own = (p for p in whole if isinstance(target, Computed) or p.title == target.title)
        return tuple(is_own), "That passage is in no document."
    names = contents.short_names([each.source for each in browser.listing()])
    exact = contents.named(target, names)
    if exact[1:]:
        listed = "; ".join(names[each] for each in exact[:_NAMESAKES])
        return (), f"{len(exact)} documents have that name. Choose one: {listed}"
    whole = browser.opening(exact[0] if exact else target[:MAX_QUERY_CHARS], _LONGEST_DOCUMENT)
    if not whole:
        return (), "No document has such a name."
    is_named = exact or contents.is_named(target, whole[0].source, whole[0].document)
    return tuple(whole), "" if is_named else f"{contents.NEAREST.capitalize()}."


def _fitting(texts: Sequence[str], room: int) -> int:
    """How many of the first fit, and at least one."""
    count = sum(total <= room for total in accumulate(map(len, texts)))
    return max(count, min(len(texts), 1))


def _shown(passages: Sequence[Passage]) -> list[str]:
    return [f"{each.caption}{each.text}" for each in passages]


def _is_among(result: Passage, ids: set[str]) -> bool:
    return isinstance(result, Computed) and result.id in ids


def _texts(passages: Sequence[Passage]) -> set[tuple[str, str]]:
    return {(each.caption, one_line(each.text)) for each in passages}


def _fresh(hits: Sequence[Passage], seen: Sequence[Passage]) -> tuple[Passage, ...]:
    """The first hit with each text that wasn't seen."""
    first: dict[tuple[str, str], Passage] = {}
    for hit in hits:
        first.setdefault((hit.caption, one_line(hit.text)), hit)
    shown = _texts(seen)
    return tuple(hit for key, hit in first.items() if key not in shown)


def _unseen(passages: Sequence[Passage], seen: Sequence[Passage]) -> tuple[Passage, ...]:
    """Those that weren't seen. Two rows that say the same are still two."""
    keys = {each.key for each in seen}
    return tuple(each for each in passages if each.key not in keys)


def _not_read(left: int, whole: int, parts: str, source: str) -> str:
    return f"{left} of {whole} {parts} in {one_line(PurePath(source).name)} weren't read"
