"""PowerPoint, with its tables, the figures in its charts, and the speaker's notes."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from autohop.documents import limits
from autohop.documents.document import Block, Gap, Heading, Paragraph, table
from autohop.text import one_line

_RUNNING = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER)


def read(data: bytes) -> Iterator[Block]:
    limits.checked_zip(data)
    for number, slide in enumerate(pptx.Presentation(io.BytesIO(data)).slides, 1):
        place, title = f"slide {number}", slide.shapes.title
        yield Heading(1, title.text if title is not None else "", place)
        yield from _shapes((shape for shape in slide.shapes if shape != title), place)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            yield Paragraph(notes.text, place)


def _shapes(shapes: Iterable[Any], place: str) -> Iterator[Block]:
    for shape in shapes:
        if shape.is_placeholder and shape.placeholder_format.type in _RUNNING:
            continue
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes, place)
        elif shape.has_text_frame:
            yield from (
                Paragraph(one_line(each.text), place) for each in shape.text_frame.paragraphs
            )
        elif getattr(shape, "has_table", False):
            yield from table(
                [[one_line(c.text) for c in row.cells] for row in shape.table.rows], place
            )
        elif getattr(shape, "has_chart", False):
            try:
                yield from _chart(shape.chart, place)
            except (NotImplementedError, ValueError):
                yield Gap(f"{place}: a kind of chart that can't be read")


def _chart(chart: Any, place: str) -> Iterator[Block]:
    for plot in chart.plots:
        figures = (["" if v is None else f"{v:.15g}" for v in s.values] for s in plot.series)
        rows = zip(map(str, plot.categories), *figures, strict=False)
        yield from table([["", *(series.name for series in plot.series)], *rows], place)
