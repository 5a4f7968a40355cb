"""The straight lines that are drawn on a page."""

import ctypes
from collections.abc import Iterator
from itertools import pairwise

import pypdfium2 as pdfium
from pypdfium2 import raw

from autohop.documents.readers.pdf.words import Box, around

_THIN = 3
_MOST_SEGMENTS = 20_000
"""More than this is a drawing."""
Point = tuple[float, float]


def rules(page: pdfium.PdfPage, quarters: int) -> tuple[list[Box], list[Box]]:
    """The rules, and the edges of shaded areas. Each has no width or no height."""
    paths = list(page.get_objects([raw.FPDF_PAGEOBJ_PATH]))
    drawn: list[Box] = []
    shaded: list[Box] = []
    if sum(map(raw.FPDFPath_CountSegments, paths)) > _MOST_SEGMENTS:
        return drawn, shaded
    for path in paths:
        raw.FPDFPath_GetDrawMode(path, ctypes.c_int(), is_stroked := ctypes.c_int())
        for points in _strokes(path):
            corners = [Box(x, y, x, y).turned(quarters) for x, y in points]
            if (rule := _rule(around(corners), _THIN)) is not None:
                drawn.append(rule)
            else:
                sides = (_rule(around(ends), 0.5) for ends in pairwise(corners))
                (drawn if is_stroked.value else shaded).extend(filter(None, sides))
    return drawn, shaded


def _rule(box: Box, thickness: float) -> Box | None:
    width, height = box.right - box.left, box.top - box.bottom
    if height <= thickness and width > _THIN:
        return Box(box.left, box.y, box.right, box.y)
    return Box(box.x, box.bottom, box.x, box.top) if width <= thickness and height > _THIN else None


def _strokes(path: pdfium.PdfObject) -> Iterator[list[Point]]:
    """The corners of each piece of a path that has no curves in it."""
    matrix, holder = path.get_matrix(), path.container
    while holder:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    points: list[Point] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            yield from [points] if points[1:] else []
            points = []
        points.append(matrix.on_point(x.value, y.value))
    yield from [points] if points[1:] else []
