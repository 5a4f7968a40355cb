"""AsciiDoc and Org: their headings and tables, and their text less the commonest markup."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from autohop.documents.document import Block, Gap, Heading, Paragraph, Title
from autohop.documents.files import decode
from autohop.documents.tables import grid
from autohop.documents.tables.cells import BLANK, Cell, Row, row_of
from autohop.text import one_line, raised

_TEXT = r"(?P<text>.+(?:\n(?!{}).*\S.*)*)"
_ASCIIDOC = re.compile(
    r"""^(?:////+\n(?s:.*?)\n////+$ | //.*
      | :(?P<name>[\w-]+):[ ]*(?P<value>.*)
      | (?P<level>={1,6})[ ]+(?P<heading>.+)
      | (?:\[(?P<options>.*)\]\n(?:\..+\n)?)?(?P<fence>[|,])===+\n(?P<table>(?s:.*?))\n[|,]===+$
      | (?P<rule>----+|\.\.\.\.+)\n(?P<code>(?s:.*?))\n(?P=rule)$
      | include::(?P<included>[^\[\n]+).* | \[.*\]$ | image::.* | [=*_'+-]{2,}$ | """
    + _TEXT.format(r"//|[|,]===|[=*_.-]{4,}$|\[.*\]$|:[\w-]+:[ ]")
    + ")",
    re.MULTILINE | re.VERBOSE,
)
_ORG = re.compile(
    r"""^(?:[ ]*\#\+begin_comment(?s:.*?)\#\+end_comment
      | [ ]*\#\+begin_(?:src|example).*\n(?P<code>(?s:.*?))\n[ ]*\#\+end_.*
      | \#\+title:(?P<title>.*) | \#\+include:(?P<included>.*)
      | \#\+(?P<fact>(?:author|date|caption):.*) | [ ]*\#[+ ].* | [ ]*:\w+:[ ]*$
      | (?P<level>\*+)[ ]+(?P<heading>.+)
      | (?P<table>[ ]*\|.*(?:\n[ ]*\|.*)*) | """
    + _TEXT.format(r"\*+[ ]|[ ]*(?:\||\#[+ ]|:\w+:[ ]*$)")
    + ")",
    re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
_VALUE_CHARS = 1000
"""Of an attribute, each time that it is used. A longer one is read whole where it is set."""
_CELL = re.compile(r"(?:(?<!\S)(?:(\d{1,2})?(?:\.(\d{1,3}))?\+)?[<^>.]*[adehlms]?)?(?<!\\)\|")


def asciidoc(data: bytes) -> Iterator[Block]:
    values: dict[str, str] = {}

    def shown(text: str) -> str:
        text = re.sub(r"\{([\w-]+)\}", lambda name: values.get(name[1], name[0]), text)
        text = re.sub(r"\[\.?line-through\](#+).*?\1", "", text)
        text = re.sub(r"(?:https?://|link:|xref:)[^\s\[]+\[([^\]]+)\]", r"\1", text)
        text = re.sub(r"\^([^\s^]+)\^", lambda mark: raised(mark[1]), text)
        return _unemphasised(re.sub(r"footnote:\w*\[([^\]]*)\]", r" (\1)", text), "*_`")

    for part, line in _parts(_ASCIIDOC, data):
        if part["name"]:
            values[part["name"]] = part["value"][:_VALUE_CHARS]
            is_fact = part["name"] in ("author", "revdate", "revnumber", "description")
            if is_fact or len(part["value"]) > _VALUE_CHARS:
                yield Paragraph(f"{part['name']}: {part['value']}", line=line)
        elif part["table"]:
            rows = _asciidoc_rows(part, shown(part["table"]), line)
            yield from grid.table(list(rows), "stated" if "noheader" in part[0] else "likely")
        else:
            yield from _common(part, line, _numbered(shown(part["heading"] or part["text"] or "")))


def org(data: bytes) -> Iterator[Block]:
    def shown(text: str) -> str:
        text = re.sub(r"\[\[(?:[^\]]+\]\[)?([^\]]+)\]\]", r"\1", text)
        text = re.sub(r"(?<![^\s(])\+[^\s+](?:[^+\n]*[^\s+])?\+(?![\w+])", "", text)
        return _unemphasised(re.sub(r"\^\{([^{}]+)\}", lambda m: raised(m[1]), text), "*=~")

    for part, line in _parts(_ORG, data):
        if part["title"]:
            yield Title(part["title"])
        elif part["fact"]:
            yield Paragraph(part["fact"], line=line)
        elif part["table"]:
            lines = [each.strip() for each in part["table"].split("\n")]
            rules = [at for at, text in enumerate(lines[:-1]) if at and text.startswith("|-")]
            header = rules[0] if rules and rules[0] < 3 else 0
            rows = [
                replace(
                    row_of(map(one_line, shown(text)[1:].split("|")), "", at < header),
                    line=line + at,
                )
                for at, text in enumerate(lines)
                if not text.startswith("|-")
            ]
            yield from grid.table(rows, "unsure")
        else:
            yield from _common(part, line, shown(part["heading"] or part["text"] or ""))


def _parts(syntax: re.Pattern[str], data: bytes) -> Iterator[tuple[re.Match[str], int]]:
    source, line, counted = re.sub(r"(?m)(?<![ \t])[ \t]+$", "", decode(data)), 1, 0
    for part in syntax.finditer(source):
        line, counted = line + source.count("\n", counted, part.start()), part.start()
        yield part, line


def _common(part: re.Match[str], line: int, text: str) -> Iterator[Block]:
    if part["heading"]:
        yield Heading(len(part["level"]), text, line=line)
    elif part["included"]:
        yield Gap(f"line {line}: it includes {part['included'].strip()}, which is read by itself")
    else:
        yield Paragraph(part["code"] or text, line=line + bool(part["code"]))


def _unemphasised(text: str, signs: str) -> str:
    return re.sub(
        rf"(?<![^\s(|])([{signs}]{{1,2}})([^\s{signs}][^\n|]*?)(?<=\S)\1(?!\w)", r"\2", text
    )


def _numbered(text: str) -> str:
    numbers = count(1)
    return re.sub(r"(?m)^\. ", lambda _: f"{next(numbers)}. ", text)


def _asciidoc_rows(part: re.Match[str], source: str, line: int) -> Iterator[Row]:
    """The rows of an AsciiDoc table.

    Cells may each have a line, so the number of columns says where a row ends.
    """
    options, line = (
        part["options"] or "",
        line + part[0].count("\n", 0, part.start("table") - part.start()),
    )
    is_stated = "header" in options or re.match(r".+\n\n", source) is not None
    has_header = is_stated and "noheader" not in options
    if part["fence"] == "," or "format=csv" in options:
        for at, texts in enumerate(csv.reader(source.split("\n"))):
            yield replace(row_of(map(one_line, texts), "", has_header and not at), line=line + at)
        return
    marks = list(_CELL.finditer(source))
    if stated := re.search(r'cols=(?:"([^"]*)"|([^,]*))', options):
        specs = re.split("[,;]", stated[1] or stated[2] or "1")
        is_count = len(specs) == 1 and specs[0].isdecimal()
        width = (
            int(specs[0])
            if is_count
            else sum(int(s.split("*")[0]) if "*" in s else 1 for s in specs)
        )
    else:
        width = sum(
            int(mark[1] or 1) for mark in _CELL.finditer(source.lstrip().partition("\n")[0])
        )
    places: dict[int, Cell] = {}
    lines: dict[int, int] = {}
    at, width = 0, min(max(width, 1), 100 + len(marks))
    for mark, end in zip(marks, [*(mark.start() for mark in marks[1:]), len(source)], strict=False):
        while at in places:
            at += 1
        lines.setdefault(at // width, line)
        line += source.count("\n", mark.start(), end)
        cell = Cell(
            one_line(source[mark.end() : end]).replace("\\|", "|"), has_header and at < width
        )
        for down in range(int(mark[2] or 1)):
            places |= {at + down * width + across: cell for across in range(int(mark[1] or 1))}
    for row, first in lines.items():
        yield Row([places.get(row * width + i, BLANK) for i in range(width)], line=first)
