"""The scale that a caption gives its table's figures, such as "in millions"."""

import re
from collections.abc import Sequence

from autohop.documents.passage import Computed, Passage
from autohop.documents.tables.captions import scale_in
from autohop.grounding.checker import Citation
from autohop.grounding.notation import Figure, figures_in
from autohop.grounding.numerals import SCALES
from autohop.text import is_row

_SIZES = {**SCALES, "000": 1e3, "m": 1e6, "mm": 1e6}
_AMOUNT = re.compile(r"\W*(?:\?|(?:[$£€¥₹]|\d+,)[\W\d]+)")
"""A result's place, money or a grouped number. Other digits may be a code or a note's number."""


def stated_scales(text: str) -> set[float]:
    """Each that a line or a field of the text states."""
    found = filter(None, map(scale_in, re.split(r"\n|; | > ", text)))
    names = (re.findall(r"000|[a-z]+", each.size.lower()) for each in found)
    return {_SIZES[name] for each in names for word in each if (name := word.rstrip("s")) in _SIZES}


def in_scale(text: str, setting: str) -> list[Figure]:
    """The figures of a text, with its amounts in the scale that their setting states, if any."""
    scale = max(stated_scales(setting), default=1)
    return [each.times(scale) if takes_scale(each) else each for each in figures_in(text)]


def takes_scale(figure: Figure) -> bool:
    """Whether it is an amount with no scale or unit of its own."""
    is_bare = not (figure.kind or figure.prefix or figure.is_year)
    return figure.scale == 1 and (figure.is_money or is_bare)


def scale_of(figure: Figure, quote: str, caption: str) -> str:
    """The scale, such as "million", that a quotation's figure has without saying so."""
    stated = scale_in(caption)
    if stated and stated.of_figure(abs(figure.number), quote, caption) != stated.size:
        caption = ""
    scales = stated_scales(f"{caption}\n{quote}") if takes_scale(figure) else set()
    return scale_name(scales.pop()) if len(scales) == 1 else ""


def with_scale(said: str, figures: str, cited: Sequence[Citation], seen: Sequence[Passage]) -> str:
    """A bare amount with the scale of the `figures` behind it, if rows give them all the same."""
    amount, _, own = said.partition(" ")
    if not _AMOUNT.fullmatch(amount) or own not in ("", *SCALES):
        return said
    scales = scales_of(figures, cited, seen)
    return f"{amount} {scales.pop()}" if len(scales) == 1 and all(scales) else said


def scales_of(figures: str, cited: Sequence[Citation], seen: Sequence[Passage]) -> set[str]:
    """The scales that the cited rows' captions give those figures, with "" for none."""
    captions = {each.key: each.caption for each in seen}
    results = {each.key for each in seen if isinstance(each, Computed)}
    rows = [
        (c.quote, captions.get(c.key, "")) for c in cited if is_row(c.quote) or c.key in results
    ]
    held = [(figure, row) for row in rows for figure in figures_in(row[0])]
    return {
        next((scale_of(f, *row) for f, row in held if abs(f.number) == abs(wanted.number)), "")
        for wanted in figures_in(figures)
    }


def scale_name(scale: float) -> str:
    return next((name for name, size in SCALES.items() if size == scale), "")
