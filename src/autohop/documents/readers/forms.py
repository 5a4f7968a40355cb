"""Fields beside their labels, such as those of a table that lays out a form."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from autohop.text import one_line

BOXES = "☐☒"
_LEAST_SHARE = 0.25


@dataclass(frozen=True)
class Slot:
    """A cell of a form. `value` is what its fields hold, and None if it has none."""

    text: str
    value: str | None

    @property
    def is_box(self) -> bool:
        return len(self.text) == 1 and self.text in BOXES

    @property
    def is_label(self) -> bool:
        return bool(self.text) and self.value is None and self.text[0] not in BOXES

    @property
    def is_bare(self) -> bool:
        """Whether it is a field whose label stands in another cell."""
        return self.is_box or self.text == self.value


def lines(rows: Sequence[Sequence[Slot]]) -> list[str]:
    """A line for each row. None at all if the table is no form, or has a single header."""
    slots = [slot for row in rows for slot in row if slot.text or slot.is_bare]
    is_form = sum(not slot.is_label for slot in slots) >= _LEAST_SHARE * len(slots)
    headers = [at for at, pair in enumerate(pairwise(rows)) if _heads(*pair)]
    if not is_form or (len(headers) == 1 and not any(map(_has_fields, rows[: headers[0]]))):
        return []
    found: list[str] = []
    above: Sequence[Slot] = ()
    for at, row in enumerate(rows):
        if at in headers:
            above = row
            continue
        above = above if _heads(above, row) else ()
        found.append("; ".join(filter(None, _under(above, row) if above else _beside(row))))
    return found


def listed(fields: Mapping[str, str]) -> str:
    """A line for each field that has a value."""
    return "\n".join(f"{label}: {one_line(text)}" for label, text in fields.items() if text.strip())


def _has_fields(row: Sequence[Slot]) -> bool:
    return any(slot.is_bare for slot in row)


def _heads(upper: Sequence[Slot], lower: Sequence[Slot]) -> bool:
    """Whether a row of labels has one above each field of the next."""
    if len(upper) != len(lower) or len(upper) < 2 or _has_fields(upper) or not _has_fields(lower):
        return False
    return all(a.is_label for a, b in zip(upper, lower, strict=True) if b.is_bare)


def _under(labels: Sequence[Slot], row: Sequence[Slot]) -> Iterator[str]:
    return (_labelled(label.text, slot.text) for label, slot in zip(labels, row, strict=True))


def _beside(row: Sequence[Slot]) -> Iterator[str]:
    """The texts of a row, with each field joined to its label.

    A field follows its label. So does a tick box, unless the row ends with a label.
    """
    rest = [slot for slot in row if slot.text or slot.is_bare]
    boxes_lead = bool(rest) and rest[-1].is_label
    while rest:
        slot = rest.pop(0)
        if rest and slot.is_box and boxes_lead and rest[0].is_label:
            yield f"{slot.text} {rest.pop(0).text}"
        elif rest and slot.is_label and rest[0].is_box and not boxes_lead:
            yield f"{rest.pop(0).text} {slot.text}"
        elif rest and slot.is_label and rest[0].is_bare and not rest[0].is_box:
            yield _labelled(slot.text, rest.pop(0).text)
        elif slot.value and not slot.is_bare and slot.text.endswith(slot.value):
            yield _labelled(slot.text.removesuffix(slot.value), slot.value)
        else:
            yield slot.text


def _labelled(label: str, value: str) -> str:
    return f"{label.rstrip(': ')}: {value}".strip() if label else value
