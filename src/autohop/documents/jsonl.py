"""JSON Lines, with each fault named by its line."""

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
