"""The printed lines of a table's body, joined into its rows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median

from autohop.documents.readers.pdf.page_table import cell_of
from autohop.documents.readers.pdf.words import Phrase, Word, is_figure, text_of
from autohop.documents.tables.cells import BLANK, Cell

Band = list[Phrase]
"""What a line or a row has in each column. A phrase that spans columns stands in each."""

_UNFINISHED = re.compile(r"(?:[,;&/\x02-]|\b(?:and|or|of|for|to|in|on|from|by|with|the))$")
_CHILD_CHARS = 30
_NO_GROUP = Cell(":")
"""A group's name that says nothing, and so only ends the group above."""
TOTAL = re.compile(r"total\b", re.IGNORECASE)


def rows(
    lines: Sequence[Band], dividers: Sequence[float] = (), has_header: bool = False
) -> list[list[Cell]]:
    """The rows. `dividers` are the heights of the rules and shaded edges that cross them."""
    heights = [_first(line).box.y for line in lines]
    pitches = [0.0, *(a - b for a, b in pairwise(heights))]
    is_cut = [True, *(any(b < y < a for y in dividers) for a, b in pairwise(heights))]
    are_full = [bool(line[0]) and any(line[1:]) for line in lines]
    is_boxed = sum(is_cut) > max(2, sum(are_full) / 2)
    usual = median([p for p, full in zip(pitches, are_full, strict=True) if p and full] or [0])
    amounts = _amounts(lines)
    padded = _padded(lines, pitches, amounts)
    bands: list[Band] = []
    groups: list[int] = []
    for at, (line, pitch, cut) in enumerate(zip(lines, pitches, is_cut, strict=True)):
        size = _first(line).size
        is_tight = is_boxed or pitch < min(0.87 * usual, 1.35 * size)
        # Cells that are centred in their row have their lines between each other's.
        is_between = pitch < 0.85 * size
        is_near = is_boxed or pitch < 1.7 * size
        if cut or not is_near:
            wraps = False
        elif padded:
            wraps = at not in padded
        else:
            wraps = _wraps(bands[-1], line, amounts, is_tight or is_between, is_between)
        if wraps:
            bands[-1] = [a + b if a and b else a or b for a, b in zip(bands[-1], line, strict=True)]
        else:
            bands.append(line)
            groups.append(cut + (groups[-1] if groups else 0))
    cells = [[c for _, run in groupby(band, id) for c in _spanned(list(run))] for band in bands]
    _name_parents(bands, cells)
    _spread_labels(cells, groups)
    for at in reversed(list(_outdented(bands)) if has_header else []):
        cells.insert(at, [_NO_GROUP] + [BLANK] * (len(cells[at]) - 1))
    return cells


def _first(line: Band) -> Word:
    return next(phrase[0] for phrase in line if phrase)


def _spanned(places: Sequence[Phrase]) -> list[Cell]:
    return [cell_of(places[0])] * len(places)


def _amounts(lines: Sequence[Band]) -> list[int]:
    """The columns, after the first, that have mostly figures."""
    columns = enumerate(zip(*lines, strict=True))
    return [i for i, own in columns if i and 2 * sum(map(is_figure, own)) > sum(map(bool, own))]


def _padded(lines: Sequence[Band], pitches: Sequence[float], amounts: Sequence[int]) -> list[int]:
    """The lines that begin rows, if wider gaps part them into runs with one line of amounts."""
    size = _first(lines[0]).size
    leading = min((pitch for pitch in pitches if pitch > 0.85 * size), default=0)
    starts = [at for at, pitch in enumerate(pitches) if not at or pitch > leading + 0.2 * size]
    counts = (
        sum(any(line[i] for i in amounts) for line in lines[a:b])
        for a, b in pairwise([*starts, len(lines)])
    )
    is_padded = len(starts) > 2 and leading < 1.5 * size and all(count == 1 for count in counts)
    return starts if is_padded else []


def _wraps(
    above: Band, line: Band, amounts: Sequence[int], is_tight: bool, is_between: bool
) -> bool:
    """Whether a line goes on with the cells of the row above."""
    pairs = list(zip(above, line, strict=True))
    if any(is_figure(a) and is_figure(b) for a, b in pairs):
        return False
    if is_between:
        return True
    if any(a and a is b for band in (above, line) for a, b in pairwise(band)):
        return False
    label, rest = text_of(above[0]), text_of(line[0])
    if label and rest and (above[0][-1].is_bold != line[0][0].is_bold or label.endswith(":")):
        return False
    goes_on = bool(_UNFINISHED.search(label)) or (rest[:1].islower() and not label[:1].islower())
    goes_on &= not re.match(r"[a-z][.)] |[a-z]+[A-Z]", rest)
    if not any(above[1:]):
        return bool(rest) and (goes_on or is_tight)
    has_lower = any(phrase[0].text[0].islower() for phrase in line[1:] if phrase)
    is_sparse = 2 * sum(map(bool, line)) <= len(line)
    is_reference = sum(map(bool, line)) == 1 and bool(amounts) and not any(line[i] for i in amounts)
    if any(map(is_figure, line[1:])) and not is_reference:  # They may be on a row's last line.
        is_free = not any(is_figure(a) or (a and is_figure(b)) for a, b in pairs[1:])
        return is_free and (not rest or goes_on)
    if is_tight:
        return not rest or goes_on or has_lower or not all(b for a, b in pairs if a)
    if any(b and not a for a, b in pairs):
        return False
    is_label = any(b and b[0].is_bold and not a[0].is_bold for a, b in pairs)
    is_rest = not rest and not is_label and (has_lower or sum(map(bool, line)) == 1)
    return is_rest or ((goes_on or rest.startswith("(")) and (is_sparse or has_lower))


def _name_parents(bands: Sequence[Band], cells: Sequence[list[Cell]]) -> None:
    """Put a row's label before one that is indented under it, if that one recurs under others."""
    parents: dict[str, dict[int, int]] = defaultdict(dict)
    outer: list[int] = []
    for at, band in enumerate(bands):
        if label := band[0]:
            edge = label[0].box.left - 0.4 * label[0].size
            outer = [each for each in outer if bands[each][0][0].box.left < edge]
            if outer and any(bands[outer[-1]][1:]) and not TOTAL.search(cells[at][0].text):
                parents[cells[at][0].text][at] = outer[-1]
            outer.append(at)
    for text, found in parents.items():
        lefts = [bands[parent][0][0].box.left for parent in found.values()]
        if (
            len(text) < _CHILD_CHARS
            and len(set(found.values())) > 1
            and max(lefts) - min(lefts) < 1
        ):
            for at, parent in found.items():
                cells[at][0] = replace(cells[at][0], text=f"{cells[parent][0].text}, {text}")


def _outdented(bands: Sequence[Band]) -> Iterator[int]:
    """The rows that leave a group, whose own rows are indented under its name."""
    name: Word | None = None
    for at, (above, band) in enumerate(pairwise(bands), 1):
        if not (above[0] and band[0]):
            continue
        first = band[0][0]
        if not any(above[1:]):
            name = above[0][0] if first.box.left > above[0][0].box.left + 2 else None
        elif name and any(band[1:]) and first.box.left < name.box.left + 1:
            name = None
            if not any(TOTAL.match(each[0][0].text) for each in (above, band)):
                yield at


def _spread_labels(cells: Sequence[list[Cell]], groups: Sequence[int]) -> None:
    """Give a label that is written once for several rows to each of them."""
    are_full = all(len(row) > 2 and row[1].text for row in cells)
    if not are_full or sum(not row[0].text for row in cells) < 2:
        return
    has_names = all(row[1].kind == "text" for row in cells)
    for _, run in groupby(zip(groups, cells, strict=True), lambda each: each[0]):
        group = [row for _, row in run]
        labels = [row[0] for row in group if row[0].text]
        if labels and (has_names or (len(labels) == 1 and groups[-1] > 1)):
            label = labels[0] if len(labels) == 1 else group[0][0]
            for row in group:
                row[0] = label = row[0] if row[0].text or TOTAL.search(row[1].text) else label
