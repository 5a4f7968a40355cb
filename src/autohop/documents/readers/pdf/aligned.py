"""Where a page has tables without drawn cells, which show only in how their words line up."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from autohop.documents.readers.pdf import lattice
from autohop.documents.readers.pdf.lattice import has_figure
from autohop.documents.readers.pdf.page_table import PageTable, cell_of
from autohop.documents.readers.pdf.words import (
    CAPTION,
    TICKS,
    Box,
    Row,
    Word,
    box_of,
    is_figure,
    phrases,
    rows_of,
    text_of,
    without_leaders,
)
from autohop.documents.tables.cells import Cell

_COLUMN_GAP = 0.8
_BLOCK_GAP = 1.4
_ROW_GAP = 2.5
_LONE_LINES = 5
"""So many lines of one phrase may follow each other in a table: groups' names, wrapped cells."""
_FACT_LINES = 10
_PROSE_WORDS = 5
_LABEL_CHARS = 25
_EQUATION = re.compile(r"\([A-Z]?[\d.]+[a-z]?\)")
_BLANK = re.compile(r"[$£€]")
"""Where a form asks for an amount."""
_ENTRY = re.compile(r"(?:\. ?){5}(?:\d{1,4}|[ivxlc]+)$")


def tables(
    words: Sequence[Word], rules: Sequence[Box], shading: Sequence[Box]
) -> Iterator[PageTable]:
    lines = rows_of(words)
    walls = [rule for rule in rules if rule.left == rule.right]
    rows = [_row(line, walls) for line in lines]
    order = {word: at for at, word in enumerate(words)}
    free = at = 0
    while at < len(rows):
        if len(rows[at]) < 2:
            at += 1
            continue
        end = _end(rows, at)
        for start in range(at, min(at + 3, end - 1)):  # Its first lines may be no part of it.
            if len(rows[start]) < 2 or _is_prose(rows[start:end]):
                continue
            top = start - _spanners(rows[free:start], rows[start:end], rules)
            found = lattice.cells(rows[top:end], rules, shading)
            # Blocks that stand side by side, such as addresses, are drawn one after the other.
            by_rows = order[lines[start][-1]] < min(
                order[w] for w in lines[min(start + 2, end - 1)]
            )
            if not found or _is_scattered(rows[top:end], found[0]):
                continue
            if _is_table(table := PageTable(_words(lines[top:end]), *found), by_rows):
                yield table
                free = end
                break
        at = end


def _words(lines: Sequence[Sequence[Word]]) -> list[Word]:
    return [word for line in lines for word in line]


def _row(line: Sequence[Word], walls: Sequence[Box]) -> Row:
    """A line's phrases. A caption has none, nor has what may be an entry of the contents."""
    if CAPTION.match(text_of(line[:3])) and not is_figure(line[-1:]):
        return []
    y = line[0].box.y
    words = without_leaders(line)
    row = phrases(words, _COLUMN_GAP, [wall.left for wall in walls if wall.bottom < y < wall.top])
    if len(row) < 3 and _ENTRY.search(text_of(line[-8:])):
        return []
    if len(row) > 1 and len(words) > 3 and 2 * sum(w.text.islower() for w in words) > len(words):
        gaps = [(b.box.left - a.box.right) / (a.size or 1) for a, b in pairwise(words)]
        if max(gaps) < 1.6 * min(gaps) < 3 or (max(gaps) < 2 and min(gaps) > 0.4):  # Justified.
            return [words]
    return row


def _end(rows: Sequence[Row], start: int) -> int:
    """Where the rows end that follow closely and keep to the same columns."""
    end, fullest = start + 1, rows[start]
    has_figures, is_crossed, widest = has_figure(fullest), False, 0.0
    for at in range(start + 1, len(rows)):
        row, above = rows[at], rows[at - 1]
        if not row or at - end > _LONE_LINES:
            break
        first = row[0][0]
        gap = (above[0][0].box.bottom - first.box.top) / (first.size or 1)
        if gap > _ROW_GAP or (len(row) == 1 and first.size > 1.15 * fullest[0][0].size):
            break
        is_new_block = end - start > 1 and gap > max(_BLOCK_GAP, widest + 0.5)
        widest = max(widest, gap)
        columns = list(map(box_of, fullest))
        under = [[i for i, c in enumerate(columns) if c.is_over(box)] for box in map(box_of, row)]
        spans = any(each[1:] for each in under)
        if len(row) == 1:
            is_crossed |= spans and not under[0][0] and first.box.left < columns[0].x
            if is_crossed and (len(row[0]) > 2 * _PROSE_WORDS or row[0][-1].text.endswith(".")):
                break
            is_rest = first.box.left > columns[0].right
            is_centred = any(
                r[1:] and first.box.y - r[0][0].box.y < 0.85 * first.size
                for r in rows[at + 1 : at + 2]
            )
            if is_rest and gap > 0.9 and end - start == 1 and not is_centred:
                break
            is_rest |= first.text[0].islower() and not has_figures
            is_rest |= gap < widest - 0.3 and first.is_bold == above[0][0].is_bold
            end += is_rest and end == at and gap < 0.6 and not spans
            continue
        is_parted, is_data = gap > 0.9 or at > end, has_figure(row)
        if is_crossed and not (has_figures and is_data):
            break
        if is_parted and has_figures and _is_header(row, under, fullest):
            break
        if is_parted and at - start <= _FACT_LINES and _is_top(row, rows[start:end], is_new_block):
            break
        if is_parted and not is_data:
            is_bold = all(phrase[0].is_bold for phrase in row) and not fullest[-1][0].is_bold
            is_unlike = len(row) > len(fullest) or not any(under)
            is_astray = end - start == 1 and is_unlike and widest > _BLOCK_GAP
            if is_astray or (end - start > 2 and (spans or is_bold)):
                break
        end, is_crossed = at + 1, False
        if (is_data, len(row)) > (has_figures, len(fullest)):
            fullest, has_figures = row, is_data
    return end


def _is_top(row: Row, above: Sequence[Row], is_new_block: bool) -> bool:
    """Whether a row is a table's whole header, and `above` it is a letterhead or a few facts."""
    fullest = max(above, key=len)
    left = min(box_of(each[0]).left for each in above)
    if len(row) < 3 or box_of(row[0]).left > left + 2 * row[0][0].size:
        return False
    if 2 * sum(cell_of(phrase).kind == "text" for phrase in row[1:]) <= len(row[1:]):
        return False
    if all(phrase[0].is_bold for phrase in row):
        return not all(phrase[0].is_bold for phrase in fullest)
    is_astray = any(sum(box_of(p).is_over(box_of(q)) for q in row) != 1 for p in fullest)
    return is_new_block and is_astray and len(row) >= len(fullest) and not has_figure(row)


def _is_header(row: Row, under: Sequence[list[int]], fullest: Row) -> bool:
    """Whether a row has labels where the rows above it have figures."""
    over = [p for p, at in zip(row, under, strict=True) if any(is_figure(fullest[i]) for i in at)]
    if has_figure(row) or not over or not all(cell_of(phrase).kind for phrase in over):
        return False
    return over[0][0].is_bold or 0 not in under[0] or len(over) > 1


def _spanners(above: Sequence[Row], rows: Sequence[Row], rules: Sequence[Box]) -> int:
    """How many of the lines `above` are labels that stand alone over the columns of values."""
    fullest = max(rows, key=len)
    left, right = box_of(fullest[0]), box_of(fullest[-1]).right
    below, count = rows[0][0][0], 0
    for row in reversed(above[-3:]):
        if len(row) != 1:
            break
        box, first = box_of(row[0]), row[0][0]
        is_fenced = any(
            rule.left < left.x and rule.right > box.x and below.box.y < rule.top < box.y
            for rule in rules
            if rule.top == rule.bottom
        )
        is_near = box.bottom - below.box.top < first.size < 1.15 * below.size
        if is_fenced or not is_near or box.left < left.right or box.right > right + 3 * first.size:
            break
        below, count = first, count + 1
    return count


def _is_prose(rows: Sequence[Row]) -> bool:
    """Whether rows are columns of running text, equations, or a form's blanks or tick boxes."""
    wide = [row for row in rows if len(row) > 1]
    is_numbered = any(_EQUATION.fullmatch(text_of(row[-1])) for row in rows)
    if is_numbered and any("=" in word.text for row in rows for each in row for word in each):
        return True
    if 2 * sum(bool(_BLANK.fullmatch(text_of(row[-1]))) for row in wide) > len(wide):
        return True
    if 2 * sum(has_figure(row) for row in wide) > len(wide):
        return False
    if all(any(word.text in TICKS for phrase in row for word in phrase) for row in wide):
        return True

    def runs_on(side: int) -> bool:
        ends = [row[side] for row in wide]
        is_lower = sum(phrase[0].text[0].islower() for phrase in ends) > len(ends) / 3
        return is_lower and median(map(len, ends)) >= _PROSE_WORDS

    return runs_on(0) or (runs_on(-1) and not all(phrase[0].is_bold for phrase in wide[0]))


def _is_scattered(rows: Sequence[Row], cells: Sequence[Sequence[Cell]]) -> bool:
    """Whether they are the labels on a map or a diagram: sparse, and only roughly level."""
    wide = [[phrase[0] for phrase in row] for row in rows if len(row) > 1]
    uneven = sum(any(abs(w.box.y - row[0].box.y) > 0.1 * w.size for w in row) for row in wide)
    is_sparse = 2 * sum(len({c for c in row if c.text}) for row in cells) < sum(map(len, cells))
    has_labels = 2 * sum(bool(row[0].text) for row in cells) >= len(cells)
    return is_sparse and not has_labels and 2 * uneven >= len(wide)


def _is_table(table: PageTable, by_rows: bool) -> bool:
    """Whether it has figures, a header, a form's values or only short cells."""
    cells = [row for row in table.rows if len({cell for cell in row if cell.text}) > 1]
    if len(cells) < 2:
        return False
    columns = [[cell for cell in column if cell.text] for column in zip(*cells, strict=True)]
    has_figures = any(
        2 * sum(cell.kind != "text" for cell in column) >= len(column) > 1 for column in columns[1:]
    )
    has_header = all(cell.is_marked for cell in cells[0] if cell.text)
    is_terse = all(median([len(c.text) for c in each] or [0]) <= _LABEL_CHARS for each in columns)
    fields = [True, False] * max(len(columns) // 2, 2)
    is_form = all([cell.is_marked for cell in row] == fields for row in cells)
    if is_form or all(word.is_value for word in table.words[-2:]):
        return True
    if len(cells) < 3:
        return len(columns) > 2 and (has_figures or cells[0][-1].is_header)
    is_plausible = has_header or (is_terse and len(columns) > 2)
    is_full = all(len(column) == len(cells) for column in columns)
    return has_figures or (is_plausible and (by_rows or (has_header and is_full)))
