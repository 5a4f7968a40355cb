"""JSON, YAML, TOML and XML. Each object is a passage, with the keys that lead to its values."""

import json
import math
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import yaml
from lxml import etree

from autohop.documents import limits
from autohop.documents.document import Block, Gap, Heading, Paragraph, shortened, table_row
from autohop.documents.files import decode
from autohop.documents.readers import markup, slack
from autohop.documents.tables.amounts import DIGITS
from autohop.documents.tables.cells import Cell
from autohop.documents.tables.table import Frame, some
from autohop.errors import Unreadable
from autohop.text import one_line, uncoloured

_NAMES = ("name", "title", "id")
_KEY_CHARS = 200
_COMMENT = re.compile(r"(?m)(?:^|[ \t])#+[ \t]+(\w[^\n]*)")


class _Number(str):
    """A number that keeps its spelling."""


def read(data: bytes, path: Path | None = None) -> Iterator[Block]:
    """The blocks of JSON or JSON Lines.

    The content decides which it is, since exports often have the other's extension.
    """
    text = decode(data)
    try:
        whole = _loads(text or "null")
    except json.JSONDecodeError as error:
        if not re.search(r"(?m)^\{.*\}\s*$", text):
            raise Unreadable(f"line {error.lineno} is not JSON ({error.msg})") from error
        return _lines(text)
    if slack.is_export(whole):
        messages = slack.messages(whole, path)
        return chain(slack.gaps(messages), _Records().of(messages))
    return _Records().of(whole)


def from_yaml(data: bytes) -> Iterator[Block]:
    """The blocks of a YAML file. Values such as "no" and "1.10" keep their spelling."""
    text = decode(data)
    try:
        documents = list(yaml.load_all(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise Unreadable(f"not YAML ({one_line(str(error))[:200]})") from error
    _check_growth(documents, 100 * (len(text) + 1))
    yield from _Records().of(documents[0] if len(documents) == 1 else documents)
    yield from _comments(text)


def from_toml(data: bytes) -> Iterator[Block]:
    text = decode(data)
    yield from _Records().of(tomllib.loads(text, parse_float=_Number))
    yield from _comments(text)


def from_xml(data: bytes) -> Iterator[Block]:
    root = markup.xml(data)
    if entities := [entity.name for entity in root.iter(etree.Entity)]:
        yield Gap(f"entities are left as they are written (&{entities[0]};)")
    yield from _Records().of(_value(root, _repeated(root), 0))


def _check_growth(value: Any, limit: int) -> None:
    """Raise `Unreadable` if the value, with its aliases written out, is longer than `limit`.

    An alias repeats its value, so a small file can stand for an endless one.
    """
    pending = [value]
    while pending and limit > 0:
        value = pending.pop()
        limit -= len(value) if isinstance(value, str) else 1
        pending += (
            value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        )
    if pending:
        raise Unreadable("its aliases make it over a hundred times as long")


def _comments(text: str) -> Iterator[Block]:
    """The lines that have one, since a setting is often explained only there."""
    yield Heading(1, "")
    for number, line in enumerate(text.split("\n"), 1):
        if _COMMENT.search(line):
            yield Paragraph(line.strip(), line=number)


def _repeated(root: markup.Element) -> set[tuple[str, str]]:
    """Each tag, after its parent's, that makes a list somewhere, and so is one even when alone."""
    return {
        (markup.name(parent), name)
        for parent in root.iter("*")
        for name, count in Counter(map(markup.name, parent.iterchildren("*"))).items()
        if count > 1
    }


def _value(element: markup.Element, lists: set[tuple[str, str]], depth: int) -> Any:
    """An element as JSON would have it. One with text among its children is that text."""
    limits.check_nesting(depth)
    fields: dict[str, Any] = {key.rpartition("}")[2]: text for key, text in element.attrib.items()}
    fields.pop("schemaLocation", None)
    children = list(element.iterchildren("*"))
    if not children or "".join(element.xpath("text()")).strip():
        text = _prose(element)
        return {"": text, **fields} if fields else text
    named = defaultdict(list)
    for child in children:
        named[markup.name(child)].append(_value(child, lists, depth + 1))
    for key, values in named.items():
        values = [fields[key], *values] if key in fields else values
        fields[key] = values if values[1:] or (markup.name(element), key) in lists else values[0]
    return fields


def _prose(element: markup.Element) -> str:
    """An element's text, with a space wherever only a tag parts two figures."""
    return re.sub(r"(?<=\d)\0+(?=\d)", " ", "\0".join(element.itertext())).replace("\0", "")


def _lines(text: str) -> Iterator[Block]:
    records, bad = _Records(), []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            yield from records.of(_loads(line.strip() or "null"), f"line {number}", ("",))
        except json.JSONDecodeError as error:
            bad.append(number)
            yield Gap(f"line {number} is not JSON ({error.msg})")
    for frame in records.frames.values() if bad else ():
        frame.gaps.append(f"lines that are not JSON are missing ({some(bad)})")


def _loads(text: str) -> Any:
    return json.loads(text, parse_float=_Number, parse_int=_Number, strict=False)


class _Records:
    """Turns objects into rows. Those that the same keys lead to are the rows of one table."""

    def __init__(self) -> None:
        self.frames: dict[tuple[str, ...], Frame] = {}

    def of(
        self, value: Any, place: str = "", keys: tuple[str, ...] = (), parent: str = ""
    ) -> Iterator[Block]:
        """One row for an object's own values, and then the rows of its lists, under its name."""
        fields = dict(_fields(value, "", len(keys)))
        lists = {key: each for key, each in fields.items() if isinstance(each, list)}
        cells = {key: each for key, each in fields.items() if isinstance(each, str)}
        owner = " ".join(filter(None, map(shortened, (parent, *keys[-1:]))))
        if any(cells.values()):
            yield Heading(1, owner, place)
            row = table_row(list(cells), list(cells.values()), place or "top level")
            yield self._in_table(row, keys, parent)
        name = next((cells[key] for key in _NAMES if cells.get(key)), owner)
        for key, items in lists.items():
            for number, item in enumerate(items, 1):
                within = ", ".join(filter(None, (place, f"{shortened(key) or 'record'} {number}")))
                yield from self.of(item, within, (*keys, key), name)

    def _in_table(self, row: Paragraph, keys: tuple[str, ...], parent: str) -> Paragraph:
        """The row with its table, which has a column for the name of the object that holds it."""
        name = shortened(" ".join(filter(None, keys)))
        frame = self.frames.get(keys) or self.frames.setdefault(keys, Frame(name=name))
        if parent and len(keys) > 1 and "parent" not in row.columns:
            row = replace(row, columns=(*row.columns, "parent"), cells=(*row.cells, parent))
        originals = tuple(Cell(str(text), value=_number(text)) for text in row.cells)
        return replace(row, frame=frame, originals=originals)


def _number(text: str) -> float | None:
    is_long = text.isdecimal() and len(text) > DIGITS
    value = float(text) if isinstance(text, _Number) and not is_long else math.nan
    return value if math.isfinite(value) else None


def _are_records(values: list[Any]) -> bool:
    """Whether an object's values are rows that it keeps by their ids: alike, and more than two."""
    if len(values) < 3 or not all(isinstance(each, dict) and "key" not in each for each in values):
        return False
    shared = set(values[0]).intersection(*values)
    return all(2 * len(shared) > len(each) for each in values)


def _fields(value: Any, key: str, depth: int) -> Iterator[tuple[str, str | list[Any]]]:
    limits.check_nesting(depth)
    if isinstance(value, dict) and _are_records(list(value.values())):
        yield key, [{"key": str(name), **inner} for name, inner in value.items()]
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _fields(inner, f"{shortened(key, _KEY_CHARS)} {name}".strip(), depth + 1)
    elif isinstance(value, _Number) or (
        isinstance(value, list) and any(isinstance(item, dict | list) for item in value)
    ):
        yield key, value
    else:
        items = [
            item for item in (value if isinstance(value, list) else [value]) if item is not None
        ]
        texts = (json.dumps(item) if isinstance(item, bool) else str(item) for item in items)
        yield key, one_line(uncoloured(", ".join(texts)))
