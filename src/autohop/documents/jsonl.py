"""Reads and writes JSON Lines. Each fault is named by its line."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from autohop.errors import AutohopError

T = TypeVar("T")


def parse_lines(
    lines: Iterable[str], path: Path, build: Callable[[dict[str, Any], int], T]
) -> Iterator[T]:
    """Call `build` with each object and its line number."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        with named_faults(f"{path}, line {number}"):
            record = json.loads(line)
            if not isinstance(record, dict):
                raise ValueError("not a JSON object")
            yield build(record, number)


@contextmanager
def named_faults(place: str) -> Iterator[None]:
    """Turn what goes wrong with one record into an error that says where it is."""
    try:
        yield
    except json.JSONDecodeError as error:
        raise AutohopError(f"{place}: not JSON ({error.msg})") from error
    except KeyError as error:
        raise AutohopError(f"{place}: the field {error} is missing") from error
    except (AttributeError, TypeError, ValueError) as error:
        raise AutohopError(f"{place}: {error}") from error


def write_lines(records: Iterable[object], out: Path) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(
        "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records), "utf-8"
    )
