"""JSON Lines, with each fault named by its line."""

import json
from collections.abc import Callable, Iterable, Iterator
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
        try:
            record = json.loads(line)
            if not isinstance(record, dict):
                raise ValueError("not a JSON object")
            yield build(record, number)
        except json.JSONDecodeError as error:
            raise AutohopError(f"{path}, line {number}: not JSON ({error.msg})") from error
        except KeyError as error:
            raise AutohopError(f"{path}, line {number}: the field {error} is missing") from error
        except (TypeError, ValueError) as error:
            raise AutohopError(f"{path}, line {number}: {error}") from error
