"""A table's rows as paragraphs, in which each cell has the labels of its row and its column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import NamedTuple

from autohop.documents.document import (
    CAPTION_LEVEL,
    Heading,
    Paragraph,
    shortened,
    table_row,
)
from autohop.documents.tables import headers, implied
from autohop.documents.tables.amounts import SIGN
from autohop.documents.tables.captions import Scale, is_scale, scale_in
from autohop.documents.tables.cells import BLANK, Cell, Row
from autohop.documents.tables.table import Frame

_REPEATED_CHARS = 200
_SECTION_CHARS = 80
_SCALE_ROWS = 8
_OPENING = re.compile(rf"{SIGN}\(?")
_CLOSING = re.compile(r"[%)]{1,2}")
_TOTAL = re.compile(r"(?:grand )?total\b", re.IGNORECASE)


def table(
    rows: Sequence[Row],
    expected: headers.Expected = "likely",
    keeps_header: bool = False,
    has_caption: bool = True,
    known: Frame | None = None,
) -> Iterator[Heading | Paragraph]:
    """A table's blocks. With `has_caption` a title above its header is a heading to its end.

    `known` is what the reader knows of the whole table.
    """
    if not (whole := _tidied(rows)):
        return
    rows, scale = _without_scale(whole)
    if len(rows) < len(whole) and any(cell.is_header for cell in whole[0].cells):
        expected = "usual"  # The scale may have stood in the header's place.
    parts = _parts(rows if expected == "stated" else implied.with_labels_marked(rows), expected)
    for above, header, body in parts:
        frame = replace(known or Frame(), scale=scale)
        is_titled = (has_caption or len(parts) > 1) and bool(above) and len(above[0].filled) == 1
        # What stands plainly above a box of facts may be the caption of its picture.
        is_named = is_titled and (header or above[0].is_marked or expected in headers.MOSTLY)
        caption = above.pop(0) if is_named else None
        if caption:
            yield Heading(CAPTION_LEVEL + 1, caption.filled[0].text, caption.place, caption.line)
        yield from (_joined(row, " ") for row in above)
        names = headers.labels(header)
        columns = [shortened(name, _REPEATED_CHARS) for name in names]
        if keeps_header or columns != names or all(map(_is_banner, body)):
            yield from (replace(_joined(row, "; "), frame=frame) for row in header)
        body = implied.filled_down(body) if header else body
        is_statement = bool(scale) or (headers.is_statement(names) and _has_parts(body))
        for paragraph in _body(body, columns, _groups(body, columns, expected, is_statement)):
            yield replace(paragraph, frame=frame)
        if caption:
            yield Heading(CAPTION_LEVEL + 1, "")


class _Part(NamedTuple):
    above: list[Row]
    header: Sequence[Row]
    body: list[Row]


def _parts(rows: list[Row], expected: headers.Expected) -> list[_Part]:
    """Split a table into parts that each have one header.

    A header holds until another begins, or until it comes again under another title.
    """
    span = headers.header_rows(rows[: headers.SAMPLE], expected)
    parts = [_Part(rows[: span.start], rows[span.start : span.stop], [])]
    at = span.stop
    while at < len(rows):
        above, header, body = parts[-1]
        ahead, behind = rows[at : at + headers.SAMPLE], body[-headers.SAMPLE :]
        if not (later := header and headers.later_header(ahead, header, behind)):
            body.append(rows[at])
            at += 1
            continue
        at += len(later)
        if not (restated := headers.restated(header, later)):
            name = replace(later[0].filled[0], stands_out=True)
            body.append(replace(later[0], cells=[name] * len(later[0].cells)))
            continue
        lone = len(list(takewhile(_is_lone, reversed(body[-max(len(above), 1) :]))))
        titles = body[len(body) - lone :]
        is_same = all(row.texts in [each.texts for each in header] for row in later)
        is_known = all(any(_continues(title, old) for old in above) for title in titles)
        if above or not is_same:
            del body[len(body) - lone :]
        if not is_same or (above and not is_known):
            parts.append(_Part(titles, header if is_same else restated, []))
    return parts


def _continues(title: Row, earlier: Row) -> bool:
    return title.cells[0].text.startswith(earlier.filled[0].text)


def _without_scale(rows: list[Row]) -> tuple[list[Row], Scale | None]:
    """The rows less a scale that holds for the whole table, which stands above its figures."""
    top = rows[: min(_SCALE_ROWS, len(rows) - 1)]
    for at, row in enumerate(takewhile(lambda r: all(c.kind != "number" for c in r.cells), top)):
        own = [cell for cell in row.cells if is_scale(cell.text)]
        is_everywhere = own[-len(row.cells) + 1 :] == list(row.cells[1:]) and (
            len(own) > 1 or any(above.cells[-1].text for above in rows[:at])
        )
        # Alone under the first of several unlike columns, it is that column's.
        is_shared = not "".join(row.texts[1:2]) or all(
            map(headers.YEAR.search, headers.labels(rows[:at])[1:])
        )
        is_alone = len(own) == 1 == sum(map(bool, row.texts)) and len(row.cells) > 2 and is_shared
        is_for_all = is_everywhere or is_alone or own == [row.cells[0]]
        if is_for_all and len({cell.text for cell in own}) == 1:
            cleared = (
                replace(each, cells=[BLANK if cell in own else cell for cell in each.cells])
                for each in top
            )
            return [each for each in cleared if each.filled] + rows[len(top) :], scale_in(
                own[0].text
            )
    return rows, None


def _tidied(rows: Sequence[Row]) -> list[Row]:
    """The rows at one width, less empty rows and columns, and with each sign beside its figure."""
    rows = [row for row in rows if any(cell.text for cell in row.cells)]
    used = sorted({i for row in rows for i, cell in enumerate(row.cells) if cell.text})
    columns = ([row.cells[i] if i < len(row.cells) else BLANK for row in rows] for i in used)
    kept: list[Sequence[Cell]] = []
    for column in columns:
        if kept and _belong_together(kept[-1], column):
            kept[-1] = [_fused(left, right) for left, right in zip(kept[-1], column, strict=True)]
        else:
            kept.append(column)
    grid = zip(rows, zip(*kept, strict=True), strict=True)
    rows = [Row(cells, row.place, row.line) for row, cells in grid]
    # A row that only opens cells which are merged downwards has nothing of its own.
    own = [row for row, below in pairwise(rows) if any(c not in below.cells for c in row.filled)]
    return own + rows[-1:]


def _belong_together(left: Sequence[Cell], right: Sequence[Cell]) -> bool:
    """Whether two neighbouring columns are really one.

    One column may hold only the "$" of the next, or the ")" or "%" of the one before.
    """
    has_sign = False
    for a, b in zip(left, right, strict=True):
        if a.text and b.text and a is not b:
            opens = _OPENING.fullmatch(a.text) and b.kind != "text"
            if not (has_sign := bool(opens or (_CLOSING.fullmatch(b.text) and a.kind != "text"))):
                return False
    return has_sign or all(a is b or not b.text for a, b in zip(left, right, strict=True))


def _fused(left: Cell, right: Cell) -> Cell:
    if left is right or not right.text:
        return left
    return (
        replace(right if right.value is not None else left, text=left.text + right.text)
        if left.text
        else right
    )


def _body(
    rows: Sequence[Row], columns: Sequence[str], groups: Sequence[str | None]
) -> Iterator[Paragraph]:
    has_groups = None in groups
    items = [row for row in rows[: headers.SAMPLE] if row.cells[0].text]
    figures = {at for at in range(1, len(columns)) if headers.figures_in(items, at) == "number"}
    closing = implied.closing(rows)
    for number, (row, group) in enumerate(zip(rows, groups, strict=True)):
        if group is None:
            continue
        if _is_banner(row):
            yield _joined(row, " ")
        elif not columns and (pairs := _pairs(row)):
            yield Paragraph(pairs, row.place, line=row.line)
        else:
            nameless = range(len(columns)) if number in closing else figures
            names, said = columns, implied.names_for(row, columns, nameless)
            cells = _own(row, rows[number - 1] if number else None, said)
            if has_groups:
                names, said = (["Section", *each] if each else [] for each in (names, said))
                cells = [Cell(group), *cells]
            paragraph = table_row(said, [cell.text for cell in cells], row.place)
            yield replace(paragraph, columns=tuple(names), line=row.line, originals=tuple(cells))


def _has_parts(rows: Sequence[Row]) -> bool:
    """Whether rows begin with a name alone or have a total, as those in groups do."""
    return any(map(_is_lone, rows[:1])) or any(_TOTAL.match(row.cells[0].text) for row in rows)


def _groups(
    rows: Sequence[Row], columns: Sequence[str], expected: str, is_statement: bool
) -> list[str | None]:
    """Each row's group, within the group around it. A row that only names a group has None."""
    if not rows or not (columns or len(rows[0].cells) > 2):
        return [""] * len(rows)
    heads = _heads(rows, expected, is_statement)
    totals = [n for n, row in enumerate(rows) if heads and _TOTAL.match(row.cells[0].text)]
    is_of_all = totals == [len(rows) - 1] and len(heads) > 1
    groups: list[str | None] = []
    path: list[Cell] = []
    for number, row in enumerate(rows):
        label = row.cells[0]
        if number in heads:
            is_inner = path[1:] and number + 1 not in heads and not _is_peer(label, *path[-2:])
            path = [*(path if number - 1 in heads else path[:-1] if is_inner else []), label]
            groups.append(None)
            continue
        names = [cell.text.rstrip(":") for cell in path]
        is_total = bool(path) and bool(_TOTAL.match(label.text))
        if is_total and (is_of_all or (path[1:] and names[0].lower() in label.text.lower())):
            names, path = [], []
        groups.append(", ".join(filter(None, names)))
        if is_total:
            path = [*path[:-1], BLANK] if path[1:] and path[-1].text else []
    return groups


def _is_peer(label: Cell, outer: Cell, inner: Cell) -> bool:
    """Whether a group's name is set like the outer group's, and unlike the inner one's."""
    own, theirs, other = (
        (cell.is_marked, cell.text.isupper(), cell.text.endswith(":"))
        for cell in (label, outer, inner)
    )
    return own == theirs != other


def _own(row: Row, above: Row | None, columns: Sequence[str]) -> list[Cell]:
    """A row's cells. A merged one is under each label that it spans, unless it is the row's own."""
    cells = list(row.cells)
    for i, cell in enumerate(row.cells):
        is_across = i and cell is row.cells[i - 1]
        if not cell.text:
            continue
        if is_across and (cell is row.cells[0] or not columns or columns[i] == columns[i - 1]):
            cells[i] = BLANK
        elif is_across or (above and cell is above.cells[i]):
            # A figure that is merged over several rows is still there only once.
            is_figure = not is_across and cell.kind == "number" and i > 0
            fault = "merged with the cell above" if is_figure else cell.fault
            cells[i] = replace(cell, text=shortened(cell.text, _REPEATED_CHARS), fault=fault)
    return cells


def _is_banner(row: Row) -> bool:
    return len(row.cells) > 1 and row.is_merged(1) and len(row.filled) == 1


def _is_lone(row: Row) -> bool:
    return len(row.cells) > 1 and not any(c.text and c is not row.cells[0] for c in row.cells)


def _heads(rows: Sequence[Row], expected: str, is_statement: bool) -> set[int]:
    """The rows that only name those below them. A plain one may be data with its cells missing."""
    lone = {number for number, row in enumerate(rows) if _is_lone(row)}
    names = {
        number
        for number in lone - {len(rows) - 1}
        if len((label := rows[number].cells[0]).text)
        <= _SECTION_CHARS * (1 + label.text.endswith(":"))
        and label.kind != "number"
    }
    heads = {number for number in names if number + 1 not in lone}
    others = [row for number, row in enumerate(rows[: headers.SAMPLE]) if number not in lone]
    all_bold = all(row.cells[0].is_marked for row in others if row.cells[0].text)
    marked = {
        number
        for number in heads
        if _is_banner(row := rows[number])
        or row.cells[0].text.endswith(":")
        or (row.is_marked and not all_bold)
    }
    figures = sum(any(cell.kind == "number" for cell in row.cells[1:]) for row in others)
    has_figures = figures > len(others) / 2 if is_statement else figures == len(others)
    is_plain = 0 in heads and len(heads) > 1 and has_figures and expected != "stated"
    found = heads if has_figures and is_statement else marked or (heads if is_plain else set())
    return found | {
        number
        for number in names
        if number + 1 in found and (is_statement or rows[number].is_marked)
    }


def _pairs(row: Row) -> str:
    """A row of a form, as "Label: value". Empty if it isn't one."""
    cells = row.filled
    names, values = cells[::2], cells[1::2]
    are_labels = all(name.is_marked or name.text.endswith(":") for name in names)
    is_form = are_labels and not any(value.is_marked for value in values)
    if len(names) != len(values) or not (is_form or len(row.cells) == 2):
        return ""
    pairs = zip(names, values, strict=True)
    return "; ".join(f"{name.text.rstrip(':')}: {value.text}" for name, value in pairs)


def _joined(row: Row, separator: str) -> Paragraph:
    return Paragraph(separator.join(cell.text for cell in row.filled), row.place, line=row.line)
