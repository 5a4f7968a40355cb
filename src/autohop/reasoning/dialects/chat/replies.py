"""What a chat model's reply in plain text asks for."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from autohop.documents.passage import Passage
from autohop.reasoning.actions import (
    Calculate,
    ListDocuments,
    Lookup,
    Outline,
    QueryTables,
    Read,
    Search,
)
from autohop.reasoning.contents import PART
from autohop.reasoning.trace import Trace
from autohop.text import one_line, words

_VERBS = {
    "thought": "thought|thinking|reasoning",
    "note": "notes?",
    "search": "search(?: query)?",
    "read": "read(?: on)?",
    "list_documents": "(?:list[ _])?documents",
    "query_tables": "sql|query[ _]tables",
    "calculate": "calculate",
    "answer": "(?:final[ _])?answer",
    "not_found": "not[ _]found(?: in the documents)?",
}
_ANY = "|".join(f"(?P<{verb}>{spellings})" for verb, spellings in _VERBS.items())
_LABEL = re.compile(rf'^[ \t>#*_"-]*(?:{_ANY})[*_]*(?::[*_]*[ \t]*|[ \t*_".]*$)', re.I | re.M)
_FENCED = re.compile(r"\s*```\w*\n(.*?)\n?```\s*", re.DOTALL)
_NAMES = ("action", "tool", "name", "type")
LOOKUPS = ("search", "read", "list_documents", "query_tables", "calculate")
_SIGNS = str.maketrans({"×": "*", "x": "*", "÷": "/", "−": "-", "–": "-", "^": "**"})

Part = tuple[str, str]
"""One of the verbs, and what follows it."""


@dataclass(frozen=True)
class Written:
    """A reply's parts. `decisions` are lookups, or one answer, or one "not found"."""

    thought: str
    notes: list[str]
    decisions: list[Part]


def parse(text: str) -> Written:
    """What follows a lookup was written without its result, so only more lookups count."""
    thought, notes, decisions = [], list[str](), list[Part]()
    for verb, rest in _parts(text):
        if verb in LOOKUPS:
            decisions.append((verb, _argument(verb, rest)))
        elif decisions:
            break
        elif verb == "thought":
            thought.append(re.sub(r"```\w*", "", rest))
        elif verb == "note":
            notes += [rest.partition("\n")[0]] if words(rest) not in ([], ["none"]) else []
        else:
            is_denial = (label := _LABEL.match(rest)) and label["not_found"]
            decisions = [
                ("not_found", rest[label.end() :]) if label and is_denial else (verb, rest)
            ]
            break
    return Written(one_line(" ".join(thought)), notes, decisions)


def lookup(verb: str, argument: str, trace: Trace) -> Lookup | None:
    """What a verb and its argument ask for, or None if that makes no sense."""
    if verb == "list_documents":
        name = "" if words(argument) in (["all"], ["none"]) else argument
        return ListDocuments(f"Documents: {name or 'all'}", name)
    if verb not in LOOKUPS or not words(argument):
        return None
    if verb == "search":
        return Search(one_line(argument))
    if verb == "query_tables":
        return QueryTables(f"SQL: {one_line(argument)}", argument)
    first, _, part = one_line(argument).partition(PART)
    return _calculation(first, part) if verb == "calculate" else _reading(first, part, trace)


def _reading(name: str, part: str, trace: Trace) -> Read | Outline | None:
    target: Passage | str | None = name.strip('"`')
    if number := re.fullmatch(r"\[?(\d{1,3})\]?\.?|.*\[(\d{1,4})\](?!.*\.\w).*", name):
        chosen = int(number[1] or number[2])
        name, target = f"[{chosen}]", dict(enumerate(trace.passages(), 1)).get(chosen)
    if not target:
        return None
    part = "" if words(part) in ([], ["all"], ["none"]) else part.strip('"`')
    query = f"Read: {name}{PART}{part}".removesuffix(PART)
    return Outline(query, target) if words(part) == ["outline"] else Read(query, target, part)


def _calculation(written: str, unit: str) -> Calculate:
    """The formula without its currency signs, and with the usual signs for its operators."""
    formula, _, own = written.partition("=")
    formula = "".join(each for each in formula if unicodedata.category(each) != "Sc")
    formula = re.sub(r"([\d.,]+) ?%", r"(\1 / 100)", formula.translate(_SIGNS))
    calculation = " = ".join(filter(None, (formula.strip(), unit or own.strip())))
    return Calculate(f"Calculate: {calculation}", calculation)


def _parts(text: str) -> Iterator[Part]:
    if whole := _FENCED.fullmatch(text):
        text = whole[1]
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(text), dict | list):
            yield from _fields(record)
            return
    verb, start = "thought", 0
    for label in _LABEL.finditer(text):
        is_bare = ":" not in label[0] and not (label["not_found"] or label["list_documents"])
        if is_bare or (verb == "answer" and not label["search"]):
            continue
        yield verb, text[start : label.start()].strip()
        verb, start = label.lastgroup or "", label.end()
    rest = text[start:].strip()
    yield verb, rest.removesuffix("```").strip() if rest.count("```") % 2 else rest


def _fields(record: Any) -> Iterator[Part]:
    """Either {"search": QUERY}, or a call such as {"action": "search", "query": QUERY}."""
    if not isinstance(record, dict):
        yield from (part for each in record if isinstance(each, dict) for part in _fields(each))
        return
    named = next(filter(None, (_verb(str(record.get(key))) for key in _NAMES)), "")
    for key, value in record.items():
        if verb := _verb(key) or (key not in _NAMES and named):
            yield from ((verb, each) for each in _values(value))
    if named in ("list_documents", "not_found") and record.keys() <= {*_NAMES, "thought"}:
        yield named, ""


def _values(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return [text for each in inner for text in _values(each)] or [""]
    return [] if value in (None, False) else ["" if value is True else str(value)]


def _verb(name: str) -> str | None:
    return label.lastgroup if (label := _LABEL.fullmatch(f"{name}:")) else None


def _argument(verb: str, rest: str) -> str:
    """A query may run over several lines only if it is SQL."""
    if verb == "query_tables":
        return re.sub(r"```\w*|^`|`$", "", rest).strip().partition("\n\n")[0]
    return one_line(rest.partition("\n")[0]).strip('"`*')
