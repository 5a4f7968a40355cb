"""JSON and JSON Lines. Each object is a passage, with the keys that lead to its values."""

import json
import re
from collections.abc import Iterator
from typing import Any

from autohop.documents import limits
from autohop.documents.document import Block, Gap, Heading, table_row
from autohop.documents.files import decode
from autohop.errors import Unreadable
from autohop.text import one_line

_NAMES = ("name", "title", "id")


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
            within = ", ".join(filter(None, (place, f"{key or 'record'} {number}")))
            yield from _record(item, within, f"{name} {key}".strip(), depth + 1)


def _fields(value: Any, key: str, depth: int) -> Iterator[tuple[str, str | list[Any]]]:
    limits.check_nesting(depth)
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _fields(inner, f"{key} {name}".strip(), depth + 1)
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        yield key, value
    else:
        items = [
            item for item in (value if isinstance(value, list) else [value]) if item is not None
        ]
        yield key, one_line(", ".join(i if isinstance(i, str) else json.dumps(i) for i in items))
