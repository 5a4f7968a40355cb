"""The columns, the header and the body of a table whose cells aren't drawn."""

from collections.abc import Sequence
from itertools import takewhile

from autohop.documents.readers.pdf import body, centred, spanners
from autohop.documents.readers.pdf.page_table import Extent, cell_of
from autohop.documents.readers.pdf.words import Box, Phrase, Row, around, box_of, is_figure, phrases
from autohop.documents.tables.cells import Cell

_HEADER_LINES = 8
_NARROW_GAP = 0.42


def has_figure(row: Row) -> bool:
    return any(map(is_figure, row[1:]))


def cells(
    rows: Sequence[Row], rules: Sequence[Box], shading: Sequence[Box]
) -> tuple[list[list[Cell]], list[Extent]] | None:
    """The rows of cells and the columns' extents, or None if the phrases don't line up."""
    rows = centred.gathered(rows)
    whole = around(box_of(phrase) for row in rows for phrase in row)
    rules = [
        rule
        for rule in rules
        if rule.top > whole.bottom and rule.bottom < whole.top + 2 * rows[0][0][0].size
    ]
    depth = _header_depth(rows, whole, rules)
    labels = _labels(rows[:depth])
    rows[depth:] = [_recut(row, labels) for row in rows[depth:]]
    if len(columns := _columns(rows[depth:])) < 2:
        return None
    rows = [_recut(row, columns) for row in rows]
    labels = _labels(rows[:depth])
    # In a table typed with tabs, a long cell pushes the rest of its row to the next stops.
    is_tabbed = depth == 1 and len(columns) > len(labels) == max(map(len, rows[depth:])) > 2
    is_tabbed = is_tabbed and labels[0].is_over(columns[0])
    columns = labels if is_tabbed else _labelled(columns, labels)
    lines = [
        row if is_tabbed and len(row) == len(columns) else _placed(row, columns)
        for row in rows[depth:]
    ]
    if sum(map(_is_crowded, rows[depth:], lines)) > len(lines) / 4:
        return None
    level = [rule for rule in (*rules, *shading) if rule.top == rule.bottom]
    dividers = [rule.top for rule in level if rule.left < columns[0].x < rule.right]
    grid = spanners.header(rows[:depth], columns, rules) + body.rows(lines, dividers, depth > 0)
    return grid, [(column.left, column.right) for column in columns]


def _header_depth(rows: Sequence[Row], whole: Box, rules: Sequence[Box]) -> int:
    """How many lines the header has, by the rules, the figures and the type. 0 if in doubt."""
    slack = 2 * rows[0][0][0].size
    across = [r.top for r in rules if r.left < whole.left + slack and r.right > whole.right - slack]
    heights = [row[0][0].box.y for row in rows]
    wide = next(at for at, row in enumerate(rows) if len(row) > 1)
    cuts = [
        at
        for at in range(wide + 1, len(rows))
        if any(heights[at] < y < heights[at - 1] for y in across)
    ]
    figures = [at for at, row in enumerate(rows) if has_figure(row)]
    first = figures[0] if figures else len(rows)
    bold = len(list(takewhile(lambda row: all(w.is_bold for p in row for w in p), rows)))
    if cuts and cuts[0] <= min(first + 2, _HEADER_LINES):
        is_framed = any(y > heights[0] for y in across) or cuts[0] <= first
        if bold >= cuts[0] or (is_framed and len(cuts) <= max(1, (len(rows) - cuts[0]) / 2)):
            return cuts[0]
    later = sum(len(row) > 1 for row in rows[first:])
    if wide < first <= _HEADER_LINES and 2 * len(figures) > later:
        spots = [box_of(phrase) for at in figures for phrase in rows[at][1:] if is_figure(phrase)]
        edge = min(spot.left for spot in spots) - slack
        over = [
            at
            for at, row in enumerate(rows[:first])
            if box_of(row[-1]).right > edge and cell_of(row[-1]).kind
            if at < bold or bold <= wide or box_of(row[0]).left > edge - 2 * slack
        ]
        # A list of facts has words and figures in one column, with a label on every line.
        is_list = sum(len(row) > 1 and box_of(row[0]).left < whole.left + 1 for row in rows[:first])
        is_plain = len(spots) == len(figures) or is_list > 2
        if over and (bold > wide or not is_list or not is_plain):
            return over[-1] + 1
    return 0


def _labels(header: Sequence[Row]) -> list[Box]:
    """Where the labels stand on the header's fullest line."""
    return [box_of(phrase) for phrase in max(reversed(header), key=len)] if header else []


def _columns(rows: Sequence[Row]) -> list[Box]:
    """The columns that the fullest rows have, widened and added to by the others."""
    columns: list[Box] = []
    for row in sorted((row for row in rows if len(row) > 1), key=len, reverse=True):
        for box in map(box_of, row):
            under = [i for i, column in enumerate(columns) if column.is_over(box)]
            if not under:
                columns = sorted([*columns, box])
            elif len(under) == 1:
                columns[under[0]] = around([columns[under[0]], box])
    return _fused(columns, rows)


def _fused(columns: list[Box], rows: Sequence[Row]) -> list[Box]:
    """Without the columns that only a label which is set apart, or an indented one, has made."""
    filled = [
        {
            at
            for at, row in enumerate(rows)
            if len(row) > 1 and any(map(c.is_over, map(box_of, row)))
        }
        for c in columns
    ]
    kept = columns[:1]
    for at, column in enumerate(columns[1:], 1):
        own = [p for row in filled[at] for p in rows[row] if column.is_over(box_of(p))]
        is_stray = filled[at - 1] == {0} and len(rows) > 2 and not has_figure(rows[0])
        is_indented = at == 1 < len(columns) - 1 and not any(map(is_figure, own))
        if filled[at].isdisjoint(filled[at - 1]) and (is_stray or is_indented):
            kept[-1] = around([kept[-1], column])
        else:
            kept.append(column)
    return kept


def _recut(row: Row, columns: Sequence[Box]) -> Row:
    return [part for phrase in row for part in _parts(phrase, columns)]


def _parts(phrase: Phrase, columns: Sequence[Box]) -> list[Phrase]:
    """A phrase, or its parts if each has a column and they are figures or stand a little apart."""
    if len(phrase) > 1 and sum(map(box_of(phrase).is_over, columns)) > 1:
        are_figures = all(is_figure([word]) for word in phrase)
        parts = phrases(phrase, 0 if are_figures else _NARROW_GAP)
        if all(sum(map(box_of(part).is_over, columns)) == 1 for part in parts):
            return parts
    return [phrase]


def _labelled(columns: list[Box], labels: Sequence[Box]) -> list[Box]:
    """The columns, widened to their labels, and with those that have nothing but a label."""
    for box in labels:
        under = [i for i, column in enumerate(columns) if column.is_over(box)]
        if not under:
            beside = sum(column.x < box.x for column in columns)
            near = [i for i in (beside, beside - 1) if 0 <= i < len(columns)]
            bare = [i for i in near if not any(map(columns[i].is_over, labels))]
            under = sorted(bare, key=lambda i: abs(columns[i].x - box.x))[:1]
        if not under:
            columns = sorted([*columns, box])
        elif len(under) == 1:
            columns[under[0]] = around([columns[under[0]], box])
    return columns


def _placed(row: Row, columns: Sequence[Box]) -> body.Band:
    """Each phrase in the columns that it is over, or else in the one that begins before it."""
    places: body.Band = [[] for _ in columns]
    for phrase in row:
        box = box_of(phrase)
        under = [i for i, column in enumerate(columns) if column.is_over(box)]
        under = under or [max(sum(column.left <= box.left for column in columns) - 1, 0)]
        if len(row) == 1 and not under[0]:
            under = [0]
        for i in [i for i in under if not places[i]] or under[-1:]:
            places[i] = places[i] + phrase if places[i] else phrase
    return places


def _is_crowded(row: Row, line: body.Band) -> bool:
    return len(row) > len({id(phrase) for phrase in line if phrase})
