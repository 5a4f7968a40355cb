"""Which rows of a table are its header. Where that is in doubt, none are."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import filterfalse, pairwise, takewhile
from typing import Literal

from autohop.documents.tables.cells import Kind, Row

Expected = Literal["stated", "customary", "usual", "likely", "unsure"]
"""A format always states its header, or else has one this often when nothing marks it."""
MOSTLY = ("customary", "usual")

SAMPLE = 40
"""How many of a table's first rows decide."""
_DEEPEST = 4
_LONGEST_FORM = 15
YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?![.,]?\d)|\bFY ?\d\d\b")
_NO_UNIT = re.compile(r"[(\[]?(?:[-–—]+|n/a)[)\]]?", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d]\S+(?: [^\Wa-z]\S*)+|.*(?:@|\d\d).*")
_TRAITS: tuple[Callable[[str], object], ...] = (
    _NAME.fullmatch,
    lambda text: text.count(" ") > 2,
    str.islower,
    lambda text: not text.islower(),
    lambda text: not text.isupper(),
    lambda text: any(map(str.isdigit, text)),
)
"""What all of a column's cells may have: a full name, a sentence, their case, or a code."""


def header_rows(rows: Sequence[Row], expected: Expected) -> range:
    """The header's rows. Titles or remarks are above it, and an empty one is above the data."""
    span = _first_rows(rows, expected)
    top, end = span.start, span.stop
    while end - top <= _DEEPEST and _goes_on(rows[top:end], rows[end:]):
        end += 1
    while top < end and top and _is_spanner(rows[top - 1]) and end - top <= _DEEPEST:
        top -= 1
    while end - top > 1 and _is_title(rows[top]) and rows[top].cells[0] not in rows[top + 1].cells:
        if rows[top].is_merged(1) and len(rows[top].cells) == 2 and rows[top + 1].cells[0].text:
            break
        top += 1
    return range(top, end)


def later_header(rows: Sequence[Row], header: Sequence[Row], above: Sequence[Row]) -> list[Row]:
    """The header that `rows` begin with, if they put new labels over the figures `above`."""
    first = rows[0]
    if any(first.texts == row.texts for row in header) and not _is_title(first):
        return list(rows[: max(header_rows(rows, "usual").stop, 1)])
    own = {i: cell for i, cell in enumerate(first.cells) if i and cell.text}
    is_like = len(own) > 1 and any(
        all(YEAR.search(row.cells[i].text) and YEAR.search(own[i].text) for i in own)
        for row in header
    )
    is_unlabelled = not (first.cells[0].text or header[-1].cells[0].text)
    if not own or not (is_like or is_unlabelled) or first.is_merged(1) or _has_number(first):
        return []
    if not all(figures_in(above, i) == "number" for i in own):
        return []
    # A figure such as 2019 may look like a year, but a header's years are next to each other.
    years = sorted({int(cell.text) for cell in own.values() if cell.text.isdecimal()})
    if any(b - a > 1 for a, b in pairwise(years)) or all(not cell.kind for cell in own.values()):
        return []
    end = 1
    while end <= _DEEPEST and _goes_on(rows[:end], rows[end:]):
        end += 1
    has_figures = any(map(_has_number, rows[end : end + 3]))
    return list(rows[:end]) if has_figures else []


def restated(header: Sequence[Row], later: Sequence[Row]) -> Sequence[Row] | None:
    """The header that holds after a later one. A lone label replaces only the level that it is
    like, and if there is none it is no header but the name of a group."""
    if len(later) > 1 or not _is_spanner(later[0]):
        return later

    def terms(row: Row) -> set[str]:
        return set(YEAR.sub("0", row.filled[0].text).split())

    levels = [depth for depth, row in enumerate(header) if _is_spanner(row)]
    shared = {depth: len(terms(later[0]) & terms(header[depth])) for depth in reversed(levels)}
    if not any(shared.values()):
        return None
    at = max(shared, key=shared.__getitem__)
    return [*header[:at], *later, *header[at + 1 :]]


def _first_rows(rows: Sequence[Row], expected: Expected) -> range:
    start = len(list(takewhile(_is_title, rows[:-1])))
    if stated := _stated(rows, start):
        return stated
    if expected == "stated" or len(rows) - start < 2:
        return range(start, start)
    first = start + _fullest(rows[start : start + SAMPLE // 2])
    if not _is_header(rows[first], rows[first + 1 :], expected):
        return range(start, start)
    top, end = first, first + 1
    while end - top < _DEEPEST and _are_stacked(rows[end - 1], rows[end:]):
        end += 1
    while top and end - top < _DEEPEST and _are_stacked(rows[top - 1], rows[top:]):
        top -= 1
    return range(top, end)


def labels(header: Sequence[Row]) -> list[str]:
    """Each column's name, with every level of the header above it."""
    names = [row.texts for row in header]
    for depth in reversed(range(len(header) - 1)):
        upper, lower = names[depth : depth + 2]
        if not any(map(header[depth].is_merged, range(len(upper)))):
            below = [" ".join(each).strip() for each in zip(*names[depth + 1 :], strict=True)]
            if len(set(filter(None, lower))) == 1 or all(lower[2:]):
                _centre(upper, below)
            # A group's name that isn't merged still reaches over the columns to its right.
            for column in range(1, len(upper)):
                is_under = lower[column - 1] and lower[column] and not upper[column]
                if is_under and header[depth].cells[column - 1] not in header[depth + 1].cells:
                    upper[column] = upper[column - 1]
    if len(header) > 1 and _is_spanner(header[-1]) and sum(map(bool, names[-1])) == 1:
        [name] = filter(None, names[-1])
        if YEAR.search(name) or name.endswith(":"):
            names[-1][1:] = [name] * len(names[-1][1:])
    levels = ([*dict.fromkeys(filter(None, each))] for each in zip(*names, strict=True))
    return [" ".join([*each[:1], *filterfalse(_NO_UNIT.fullmatch, each[1:])]) for each in levels]


def is_statement(names: Sequence[str]) -> bool:
    """Whether columns are those of a report, in which each row has a label, and not a list's."""
    return bool(names) and (not names[0] or any(map(YEAR.search, names[1:])))


def begins_a_table(rows: Sequence[Row]) -> bool:
    """Whether rows that could be the rest of a table have a header of their own."""
    rows = rows[len(list(takewhile(_is_title, rows))) :]
    if len(rows) < 2 or len({cell.text for cell in rows[0].filled}) < 2:
        return False
    unlike, alike = _likeness(rows[0], rows[1:])
    return not alike and (unlike > 0 or (rows[0].is_marked and not rows[1].is_marked))


def _centre(upper: list[str], lower: Sequence[str]) -> None:
    """Spread names that stand over the middle of their groups, which the labels below show."""
    groups: list[dict[str, int]] = [{}]
    for column, label in enumerate(lower):
        if column and label:
            groups += [{}] if label in groups[-1] else []
            groups[-1][label] = column
    over = [[upper[i] for i in group.values() if upper[i]] for group in groups]
    if all(len(names) == 1 for names in over) and len(set(map(len, groups))) == 1:
        for group, [name] in zip(groups, over, strict=True):
            is_period = YEAR.search(name) and not any(map(YEAR.search, group))
            is_dated = any(upper[i] and YEAR.search(label) for label, i in group.items())
            for label, column in group.items():
                if len(groups) > 1 or is_period or (is_dated and YEAR.search(label)):
                    upper[column] = name


def _goes_on(header: Sequence[Row], rest: Sequence[Row]) -> bool:
    """Whether the first of `rest` is one more level of labels, above columns of numbers."""
    if len(rest) < 2:
        return False
    row, body = rest[0], list(filter(_has_number, rest[1:]))
    above = header[-1].cells if header else ()
    own = [i for i, c in enumerate(row.cells) if i and c.text and c not in (row.cells[0], *above)]
    kinds = [row.cells[i].kind for i in own]
    is_labelled = any(each.cells[0].kind == "text" for each in rest[1:5])
    figures = [i for i in range(1, len(row.cells)) if figures_in(body, i) == "number"]
    if not any(kinds) or "number" in kinds or not is_labelled or not figures:
        return False
    names = labels(header) or [""] * len(row.cells)
    if any(names[i] and _is_text(body, i) for i in own):
        return False
    if not row.cells[0].text or row.cells[0] in above:
        return True
    is_vague = len({names[i] for i in figures} - {""}) < len(figures)
    are_periods = len(own) > 1 and all(YEAR.search(row.cells[i].text) for i in own)
    return is_vague and (are_periods or (bool(header) and set(figures) <= set(own)))


def _has_number(row: Row) -> bool:
    return any(cell.kind == "number" for cell in row.cells)


def _is_text(rows: Sequence[Row], column: int) -> bool:
    return not figures_in(rows, column) and any(row.cells[column].kind == "text" for row in rows)


def _is_spanner(row: Row) -> bool:
    """Whether a row has one label alone, over the columns of values."""
    return len(row.filled) == 1 and not row.cells[0].text and row.filled[0].kind != "number"


def _is_title(row: Row) -> bool:
    return len(row.cells) > 1 and row.filled == [row.cells[0]]


def _stated(rows: Sequence[Row], start: int) -> range:
    """The rows that the file itself marks as the header.

    A lone cell at their top is a caption if it is over a column of row labels as well.
    """
    end = len(list(takewhile(lambda row: all(c.is_header for c in row.filled), rows)))
    while end and _is_title(rows[end - 1]) and (end > 1 or rows[0].is_merged(1)):
        end -= 1
    if end == len(rows) > 1:  # Nothing but header cells, which says nothing.
        return range(0)
    return range(start if start < end and len(rows[0].cells) > 2 else 0, end)


def _fullest(rows: Sequence[Row]) -> int:
    """The first row that is well filled, unless a fuller one stands just above the figures."""
    filled = [sum(map(bool, row.texts)) if not _is_title(row) else 1 for row in rows]
    if len(rows[0].cells) > 2 and all(rows[0].texts[1:]):  # A header's corner may be empty.
        return 0
    wide = [i for i, count in enumerate(filled) if count > max(filled) / 2]
    figures = next((i for i in wide if any(text[:1].isdigit() for text in rows[i].texts)), 0)
    is_fuller = figures > wide[0] and filled[figures - 1] > filled[wide[0]]
    return figures - 1 if is_fuller else wide[0]


def _is_header(row: Row, body: Sequence[Row], expected: Expected) -> bool:
    if not body or _is_form([row, *body]) or (len(body[0].filled) > 2 and _is_form(body)):
        return False
    unlike, alike = _likeness(row, body)
    if row.is_marked and not all(each.is_marked for each in body):
        return True
    if alike >= max(unlike, 1):
        return False
    if len(row.cells) == 2 and row.cells[0].text:
        if expected != "customary" and not unlike and _may_be_form(row, body):
            return False
        kinds = Counter(each.cells[1].kind for each in (row, *body) if each.cells[1].kind)
        is_mixed = len(kinds) > 1 and max(kinds.values()) < 0.8 * kinds.total()
        is_mixed &= len({each.cells[1].kind for each in body} - {""}) > 1
        is_value = bool(_NAME.fullmatch(row.cells[1].text)) and (is_mixed or not unlike)
        if (is_mixed and is_value) or (expected not in MOSTLY and (is_mixed or is_value)):
            return False
    return expected != "unsure" or unlike > 0 or _are_stacked(row, body)


def _is_form(rows: Sequence[Row]) -> bool:
    """Whether the rows are a form: labels, marked or ending in a colon, with values beside them."""
    top = rows[0].filled
    are_labels = [cell.is_marked or cell.text.endswith(":") for cell in top]
    is_paired = bool(top) and are_labels == [True, False] * (len(top) // 2)
    names = (row.cells[0] for row in rows if len(row.filled) > 1 and row.cells[0].text)
    return is_paired and all(name.is_marked == top[0].is_marked for name in names)


def _may_be_form(row: Row, body: Sequence[Row]) -> bool:
    """Whether two plain columns of words lack every sign that their first row names them.

    The signs are many rows, cells that come again, and a column whose cells are all set in a way
    that its first is not. A list without its header still reads well, and a form with one doesn't.
    """
    if len(body) >= _LONGEST_FORM or not row.cells[1].text:
        return False
    labels, values = ([each.texts[at] for each in body if each.texts[at]] for at in (0, 1))
    repeated = sum(values.count(value) > 1 for value in values)
    if len(set(labels)) < len(labels) or 2 * repeated >= len(values):
        return False
    for first, rest in zip(row.texts, (labels, values), strict=True):
        if any(all(map(has, rest)) and not has(first) for has in _TRAITS):
            return False
    return True


def _likeness(row: Row, body: Sequence[Row]) -> tuple[int, int]:
    """Over how many columns of figures the row has something else, and over how many a figure."""
    pairs = [(cell.kind, figures_in(body, column)) for column, cell in enumerate(row.cells)]
    verdicts = [
        own == below or (own, below) == ("year", "date") for own, below in pairs if own and below
    ]
    numbers = [int(text) for text in row.texts[1:] if text.isdecimal() and len(text) < 5]
    is_counting = len(numbers) > 2 and all(a + 1 == b for a, b in pairwise(numbers))
    if is_counting or (not row.cells[0].text and all(each.cells[0].text for each in body)):
        return len(verdicts), 0
    return verdicts.count(False), verdicts.count(True)


def figures_in(rows: Sequence[Row], column: int) -> Kind:
    """The kind of figure that most of a column has, if it is one."""
    kinds = Counter(kind for row in rows if (kind := row.cells[column].kind))
    if 2 * kinds["text"] >= kinds.total():
        return ""
    return "number" if kinds["number"] else "date" if kinds["date"] else "year"


def _are_stacked(upper: Row, rest: Sequence[Row]) -> bool:
    """Whether the first of `rest` goes on with the labels in `upper`."""
    if len(rest) < 2 or _is_title(upper) or _is_title(rest[0]) or _is_form(rest):
        return False
    if _has_number(upper) and upper.filled[0].text.endswith(":"):  # A remark, with its figure.
        return False
    lower = rest[0]
    own = [cell for cell in lower.filled if cell not in upper.cells]
    unlike, alike = _likeness(Row([*upper.cells[:1], *lower.cells[1:]]), rest[1:])
    if alike or any(cell.kind == "number" for cell in own):
        return False
    if upper.is_marked and lower.is_marked and not all(row.is_marked for row in rest[1:]):
        return True
    if merged := [cell for column, cell in enumerate(upper.cells) if upper.is_merged(column)]:
        pairs = list(zip(upper.cells, lower.cells, strict=True))
        # Beside the groups, a row of data would have values of its own under the labels.
        is_data = any(a.text and a not in merged and b in own for a, b in pairs)
        return all(b.text for a, b in pairs if a in merged) and (unlike > 0 or not is_data)
    repeats = len({cell.text for cell in own}) < len(own)
    is_grouped = len(set(upper.texts[1:]) - {""}) < len(upper.cells) - 1
    has_units = lower.cells[0] not in own or not lower.cells[0].kind
    return unlike > 0 and (has_units or (is_grouped and (repeats or not upper.cells[0].text)))
