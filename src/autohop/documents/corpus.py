"""Stream the rows of a corpus file: FlashRAG's JSONL or DPR's TSV, gzipped or not."""

import csv
import gzip
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from autohop.documents.jsonl import parse_lines
from autohop.documents.passage import Passage
from autohop.errors import AutohopError
from autohop.text import clean


def is_corpus(path: Path) -> bool:
    """Whether a file that is named by itself holds ready passages, and not a table or records."""
    name = path.name.lower()
    if not name.removesuffix(".gz").endswith((".jsonl", ".tsv")) or not path.is_file():
        return False
    if name.endswith(".gz"):
        return True
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        first = next(filter(str.strip, lines), "")
    try:
        names = (
            json.loads(first)
            if name.endswith(".jsonl")
            else re.findall(r'[^\t\n" ]+', first.lower())
        )
    except json.JSONDecodeError:
        return "\0" not in first  # A damaged corpus gets a corpus's error. UTF-16 is no corpus.
    return (
        isinstance(names, dict | list)
        and "id" in names
        and ("text" in names or "contents" in names)
    )


def read_corpus(path: Path) -> Iterator[Passage]:
    """One passage for each row that has text, under the row's own id."""
    name = path.name.lower()
    opener = gzip.open if name.endswith(".gz") else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            is_tsv = name.removesuffix(".gz").endswith(".tsv")
            for passage in _dpr(lines, path) if is_tsv else parse_lines(lines, path, _row):
                if passage.text.strip():
                    yield replace(passage, source=str(path))
    except UnicodeDecodeError as error:
        raise AutohopError(f"{path}: not UTF-8, which a corpus file must be") from error
    except (csv.Error, EOFError, gzip.BadGzipFile) as error:
        raise AutohopError(f"{path}: {error}") from error


def _dpr(lines: Iterable[str], path: Path) -> Iterator[Passage]:
    rows = csv.reader(lines, delimiter="\t")
    filled = (row for row in rows if any(cell.strip() for cell in row))
    header = [name.strip().lower() for name in next(filled, [])]
    if not {"id", "text"} <= set(header):
        raise AutohopError(f"{path}: the first line must name the columns id, text and title")
    for row in filled:
        if len(row) != len(header):
            raise AutohopError(
                f"{path}, line {rows.line_num}: {len(row)} columns, not {len(header)}"
            )
        yield _row({k: v for k, v in zip(header, row, strict=True) if k}, rows.line_num)


def _row(record: dict[str, Any], line: int) -> Passage:
    return replace(as_passage(record), location=f"line {line}")


def as_passage(record: dict[str, Any]) -> Passage:
    body = record["text" if "text" in record and "contents" not in record else "contents"]
    if not isinstance(body, str):
        raise TypeError("the passage's text is not a string")
    title, text = str(record.get("title") or ""), body
    first, _, rest = body.replace("\r\n", "\n").partition("\n")
    if "contents" in record and rest.strip() and title in ("", first, first.strip('"')):
        title, text = first[1:-1] if first[:1] == first[-1:] == '"' else first, rest
    return Passage(
        id=clean(str(record["id"])).strip(),
        title=clean(title).strip(),
        text=clean(text).strip(),
        metadata={k: v for k, v in record.items() if k not in ("id", "title", "text", "contents")},
    )
