"""What a page has besides its text: straight lines, shaded areas, small shapes and pictures."""

import ctypes
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from autohop.documents.readers.pdf import calls
from autohop.documents.readers.pdf.words import Box

_THIN = 3
_SMALL = 18
"""No tick box is larger."""
_MOST_SEGMENTS = 20_000
"""More than this is a drawing."""
_DEEPEST = 15
Point = tuple[float, float]


@dataclass
class Drawing:
    """The lines, shapes and pictures on a page.

    `rules` and `shading`, the edges of shaded areas, each have no width or no height. `squares` are
    small and outlined, and `marks` are any other small shapes.
    """

    rules: list[Box] = field(default_factory=list)
    shading: list[Box] = field(default_factory=list)
    squares: list[Box] = field(default_factory=list)
    marks: list[Box] = field(default_factory=list)
    pictures: list[tuple[pdfium.PdfImage, Box]] = field(default_factory=list)
    paths: int = 0


def drawing(page: pdfium.PdfPage, quarters: int) -> Drawing:
    found = Drawing()
    paths: list[tuple[Any, pdfium.PdfMatrix]] = []
    held = (raw.FPDFPage_GetObject(page.raw, i) for i in range(raw.FPDFPage_CountObjects(page)))
    for kind, drawn, matrix in _objects(held, pdfium.PdfMatrix()):
        if kind == raw.FPDF_PAGEOBJ_PATH:
            paths.append((drawn, matrix))
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            box = Box(*matrix.on_rect(0, 0, 1, 1)).turned(quarters)
            found.pictures.append((pdfium.PdfObject(drawn, page=page, pdf=page.pdf), box))
    found.paths = len(paths)
    if sum(raw.FPDFPath_CountSegments(path) for path, _ in paths) <= _MOST_SEGMENTS:
        for path, matrix in paths:
            _add(found, path, matrix, quarters)
    return found


def _objects(
    held: Iterable[Any], outer: pdfium.PdfMatrix, depth: int = 0
) -> Iterator[tuple[int, Any, pdfium.PdfMatrix]]:
    """All but text, each with its kind and the matrix from its own coordinates to the page's."""
    own = raw.FS_MATRIX()
    for drawn in held:
        if (kind := raw.FPDFPageObj_GetType(drawn)) == raw.FPDF_PAGEOBJ_TEXT:
            continue
        raw.FPDFPageObj_GetMatrix(drawn, own)
        matrix = pdfium.PdfMatrix.from_raw(own)
        matrix = matrix.multiply(outer) if depth else matrix
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST:
            count = raw.FPDFFormObj_CountObjects(drawn)
            inner = [raw.FPDFFormObj_GetObject(drawn, i) for i in range(count)]
            yield from _objects(inner, matrix, depth + 1)
        else:
            yield kind, drawn, matrix


def _add(found: Drawing, path: Any, matrix: pdfium.PdfMatrix, quarters: int) -> None:
    raw.FPDFPath_GetDrawMode(path, ctypes.c_int(), is_stroked := ctypes.c_int())
    for points in _strokes(path, matrix):
        box = _bounds(points).turned(quarters)
        if (rule := _rule(box, _THIN)) is not None:
            found.rules.append(rule)
            continue
        sides = [_rule(_bounds(ends).turned(quarters), 0.5) for ends in pairwise(points)]
        (found.rules if is_stroked.value else found.shading).extend(filter(None, sides))
        width, height = box.right - box.left, box.top - box.bottom
        if _THIN < max(width, height) < _SMALL:
            if not all(sides):
                found.marks.append(box)
            elif is_stroked.value and len(sides) > 2 and abs(width - height) < 1.5:
                found.squares.append(box)


def _bounds(points: Sequence[Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _rule(box: Box, thickness: float) -> Box | None:
    width, height = box.right - box.left, box.top - box.bottom
    if height <= thickness and width > min(_THIN, 1 + 1.1 * height):
        return Box(box.left, box.y, box.right, box.y)
    return Box(box.x, box.bottom, box.x, box.top) if width <= thickness and height > _THIN else None


def _strokes(path: Any, matrix: pdfium.PdfMatrix) -> Iterator[list[Point]]:
    """The corners of each piece of a path that has no curves in it."""
    points: list[Point] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = calls.segment(path, index)
        calls.segment_point(segment, ctypes.byref(x), ctypes.byref(y))
        if calls.segment_type(segment) != raw.FPDF_SEGMENT_LINETO:
            yield from [points] if points[1:] else []
            points = []
        points.append(matrix.on_point(x.value, y.value))
    yield from [points] if points[1:] else []
