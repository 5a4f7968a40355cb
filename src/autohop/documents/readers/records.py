"""JSON, YAML, TOML and XML. Each object is a passage, with the keys that lead to its values."""

import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import yaml
from lxml import etree

from autohop.documents import limits
from autohop.documents.document import Block, Gap, Heading, Paragraph, shortened, table_row
from autohop.documents.files import decode
from autohop.documents.readers import office
from autohop.errors import Unreadable
from autohop.text import one_line

_NAMES = ("name", "title", "id")
_KEY_CHARS = 200
_COMMENT = re.compile(r"(?m)(?:^|[ \t])#+[ \t]+(\w[^\n]*)")


def read(data: bytes) -> Iterator[Block]:
    """Exports often have the other kind's extension, so the content decides."""
    text = decode(data)
    try:
        whole = _loads(text or "null")
    except json.JSONDecodeError as error:
        if not re.search(r"(?m)^\{.*\}\s*$", text):
            raise Unreadable(f"line {error.lineno} is not JSON ({error.msg})") from error
        return _lines(text)
    return _record(whole, "", "", 0)


def from_yaml(data: bytes) -> Iterator[Block]:
    """Values keep their spelling, so that "no" and "1.10" stay what they are."""
    text = decode(data)
    try:
        documents = list(yaml.load_all(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise Unreadable(f"not YAML ({one_line(str(error))[:200]})") from error
    _check_growth(documents, 100 * (len(text) + 1))
    yield from _record(documents[0] if len(documents) == 1 else documents, "", "", 0)
    yield from _comments(text)


def from_toml(data: bytes) -> Iterator[Block]:
    text = decode(data)
    yield from _record(tomllib.loads(text, parse_float=str), "", "", 0)
    yield from _comments(text)


def from_xml(data: bytes) -> Iterator[Block]:
    root = office.xml(data)
    if entities := [entity.name for entity in root.iter(etree.Entity)]:
        yield Gap(f"entities are left as they are written (&{entities[0]};)")
    yield from _record(_value(root, 0), "", "", 0)


def _check_growth(value: Any, limit: int) -> None:
    """An alias repeats its value, so a small file can stand for an endless one."""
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


def _value(element: office.Element, depth: int) -> Any:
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
        named[office.name(child)].append(_value(child, depth + 1))
    for key, values in named.items():
        values = [fields[key], *values] if key in fields else values
        fields[key] = values if len(values) > 1 else values[0]
    return fields


def _prose(element: office.Element) -> str:
    """Only the schema knows what a tag means, so none may join two figures."""
    return re.sub(r"(?<=\d)\0+(?=\d)", " ", "\0".join(element.itertext())).replace("\0", "")


def _lines(text: str) -> Iterator[Block]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            yield from _record(_loads(line.strip() or "null"), f"line {number}", "", 0)
        except json.JSONDecodeError as error:
            yield Gap(f"line {number} is not JSON ({error.msg})")


def _loads(text: str) -> Any:
    """Numbers keep their spelling."""
    return json.loads(text, parse_float=str, parse_int=str, strict=False)


def _record(value: Any, place: str, owner: str, depth: int) -> Iterator[Block]:
    """An object's own values make one row. The objects in its lists follow, under its name."""
    fields = dict(_fields(value, "", depth))
    lists = {key: each for key, each in fields.items() if isinstance(each, list)}
    cells = {key: each for key, each in fields.items() if isinstance(each, str)}
    if any(cells.values()):
        yield Heading(1, owner, place)
        yield table_row(list(cells), list(cells.values()), place or "top level")
    name = next((cells[key] for key in _NAMES if cells.get(key)), owner)
    for key, items in lists.items():
        for number, item in enumerate(items, 1):
            within = ", ".join(filter(None, (place, f"{shortened(key) or 'record'} {number}")))
            yield from _record(
                item, within, f"{shortened(name)} {shortened(key)}".strip(), depth + 1
            )


def _fields(value: Any, key: str, depth: int) -> Iterator[tuple[str, str | list[Any]]]:
    limits.check_nesting(depth)
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _fields(inner, f"{shortened(key, _KEY_CHARS)} {name}".strip(), depth + 1)
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        yield key, value
    else:
        items = [
            item for item in (value if isinstance(value, list) else [value]) if item is not None
        ]
        texts = (json.dumps(item) if isinstance(item, bool) else str(item) for item in items)
        yield key, one_line(", ".join(texts))
