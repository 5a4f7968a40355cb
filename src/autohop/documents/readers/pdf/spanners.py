"""The printed lines of a table's header, as levels of labels that span their columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from autohop.documents.readers.pdf.page_table import cell_of
from autohop.documents.readers.pdf.words import Box, Phrase, around, box_of, text_of
from autohop.documents.tables.captions import is_scale
from autohop.documents.tables.cells import BLANK, Cell

_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


@dataclass(eq=False)
class _Label:
    words: Phrase
    span: range


def header(
    lines: Sequence[Sequence[Phrase]], columns: Sequence[Box], rules: Sequence[Box]
) -> list[list[Cell]]:
    """The header's rows, in which a label that takes several lines is one cell."""
    stacks: list[list[_Label]] = [[] for _ in columns]
    scales = [line for line in lines if _is_common_scale(line, lines, columns)]
    for line in reversed([line for line in lines if line not in scales]):
        boxes = list(map(box_of, line))
        below = [text_of(stack[-1].words) if stack else "" for stack in stacks]
        shares = _shares(line, columns, below)
        for phrase, box in zip(line, boxes, strict=True):
            others = [other for other in boxes if other is not box]
            span = (
                _ruled_span(box, others, columns, rules)
                or shares.get(box)
                or _centred_span(box, others, columns, stacks)
            )
            if (top := stacks[span[0]][-1:]) and top[0].span == span:
                top[0].words = phrase + top[0].words
            else:
                label = _Label(phrase, span)
                for column in span:
                    stacks[column].append(label)
    cells = {label: cell_of(label.words, is_header=True) for stack in stacks for label in stack}
    across = [[BLANK] + [cell_of(line[0], is_header=True)] * len(columns[1:]) for line in scales]
    return across + [
        [cells[stack[max(len(stack) - 1 - depth, 0)]] if stack else BLANK for stack in stacks]
        for depth in range(max(map(len, stacks)))
    ]


def _is_common_scale(
    line: Sequence[Phrase], lines: Sequence[Sequence[Phrase]], columns: Sequence[Box]
) -> bool:
    """Whether a line has only a scale, over columns that are periods and so all share it."""
    is_scale_alone = len(line) == 1 and is_scale(text_of(line[0]))
    are_periods = any(sum(bool(_YEAR.search(text_of(p))) for p in each) > 1 for each in lines)
    return is_scale_alone and are_periods and box_of(line[0]).left > columns[0].right


def _within(left: float, right: float, columns: Sequence[Box]) -> range:
    inside = [i for i, column in enumerate(columns) if left < column.x < right]
    return range(inside[0], inside[-1] + 1) if inside else range(0)


def _ruled_span(
    box: Box, others: Sequence[Box], columns: Sequence[Box], rules: Sequence[Box]
) -> range:
    """The columns over which a label's underline reaches, or that lie between its side rules."""
    height = box.top - box.bottom
    extents = [
        (rule.left, rule.right)
        for rule in rules
        if rule.top == rule.bottom
        and box.bottom - 0.7 * height < rule.top < box.y
        and columns[0].x < rule.left < box.left + height
        and rule.right > box.right - height
    ]
    if walls := [rule.left for rule in rules if rule.bottom < box.y < rule.top]:
        left = max((x for x in walls if x < box.x), default=columns[0].left)
        extents.append((left, min((x for x in walls if x > box.x), default=columns[-1].right)))
    own = [(a, b) for a, b in extents if not any(a < other.x < b for other in others)]
    if not own:
        return range(0)
    left, right = min(own, key=lambda each: each[1] - each[0])
    # A rule under all the labels may pass below one that has a line to itself.
    is_centred = abs((left + right) / 2 - box.x) < 0.2 * (right - left) or box.left - left < height
    return _within(left, right, columns) if is_centred else range(0)


def _shares(
    line: Sequence[Phrase], columns: Sequence[Box], below: Sequence[str]
) -> dict[Box, range]:
    """The labels that each stand over one round of labels that repeat, or over all the values."""
    names = {box: text_of(each) for each in line if (box := box_of(each)).left > columns[0].right}
    if len(set(names.values())) < len(names):
        return {}
    if len(names) == 1 and len(columns) > 3 and all(below[1:]):
        [(box, name)] = names.items()
        is_date = _YEAR.search(name) and not any(map(_YEAR.search, below))
        if is_date and columns[1].right < box.x < columns[-1].left:
            return {box: range(1, len(columns))}
    for start in (1, 2, 3):
        labels = [_YEAR.sub("0", text) for text in below[start:]]
        if not names or not all(labels) or (share := len(labels) // len(names)) < 2:
            break
        repeats = labels == labels[:share] * len(names)
        if repeats and (len(names) > 1 or all(map(_YEAR.search, below[start:]))):
            spans = [range(i, i + share) for i in range(start, len(columns), share)]
            found = dict(zip(names, spans, strict=True))
            if all(box.is_over(around(columns[i] for i in found[box])) for box in names):
                return found
    return {}


def _centred_span(
    box: Box, others: Sequence[Box], columns: Sequence[Box], stacks: Sequence[list[_Label]]
) -> range:
    """The column under a label, or else the free columns over whose middle it stands."""
    under = [i for i, column in enumerate(columns) if column.is_over(box)]
    nearest = min(range(len(columns)), key=lambda i: abs(columns[i].x - box.x))
    height = box.top - box.bottom
    if under and stacks[under[0]] and under[-1] in (span := stacks[under[0]][-1].span):
        own = around(columns[i] for i in span)
        offsets = (own.x - box.x, own.left - box.left, own.right - box.right)
        if any(map(own.is_over, others)) and len(span) > 1:
            return range(under[0], under[-1] + 1)
        if min(map(abs, offsets)) < height or not span[0]:
            return span
    if not any(stacks[i] for i in under or [nearest]):
        return range(under[0], under[-1] + 1) if under else range(nearest, nearest + 1)
    left = max((other.right for other in others if other.x < box.x), default=columns[0].x)
    right = min((other.left for other in others if other.x > box.x), default=columns[-1].right)
    free = _within(left, right, columns)
    spans = [range(a, b + 1) for a in free for b in free if a <= nearest <= b]

    def fit(span: range) -> tuple[int, int]:
        middle = (columns[span[0]].left + columns[span[-1]].right) / 2
        return int(abs(middle - box.x) / height), -len(span)

    return min(spans, key=fit, default=range(nearest, nearest + 1))
