"""The pictures on a page that may show text which the page's text layer lacks."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

import pypdfium2 as pdfium
from PIL import Image, ImageStat

from autohop.documents.readers.pdf import ocr
from autohop.documents.readers.pdf.furniture import Page
from autohop.documents.readers.pdf.words import Box, Word

_LEAST_SHARE = 0.04
_FEW_WORDS = 15
_GLANCE_PIXELS = 700

Known = dict[bytes, Page | None]
"""What each picture so far has shown, by its digest, since a letterhead is on every page."""


def share(box: Box, page: Box) -> float:
    area = (page.right - page.left) * (page.top - page.bottom)
    return (box.right - box.left) * (box.top - box.bottom) / area


def read_into(page: Page, pictures: Sequence[tuple[pdfium.PdfImage, Box]], known: Known) -> None:
    """Add the words of each picture that looks like print and has few words typed over it."""
    words = [word for line in page.lines for word in line]
    for image, box in pictures:
        if share(box, page.box) < _LEAST_SHARE:
            continue
        margin = 0.1 * (box.top - box.bottom)  # A header may be typed over a scan.
        inner = Box(box.left, box.bottom + margin, box.right, box.top - margin)
        if sum(inner.holds(word.box) for word in words) >= _FEW_WORDS:
            continue
        if (digest := hashlib.sha256(image.get_data()).digest()) not in known:
            known[digest] = _seen(image)
        if seen := known[digest]:
            page.lines += _fitted(seen, box)


def _seen(image: pdfium.PdfImage) -> Page | None:
    if _is_print(shown := image.get_bitmap(render=False).to_pil().convert("L")):
        with suppress(ocr.NoWords):
            return ocr.recognised(shown, "a picture of text")
    return None


def _fitted(seen: Page, box: Box) -> list[list[Word]]:
    """A picture's lines, at the picture's place on the page."""
    scale = min((box.right - box.left) / seen.box.right, (box.bottom - box.top) / seen.box.bottom)
    corner = (box.left, box.top) * 2

    def moved(word: Word) -> Word:
        place = (at + scale * x for at, x in zip(corner, word.box, strict=True))
        return replace(word, box=Box(*place), size=scale * word.size)

    return [list(map(moved, line)) for line in seen.lines]


def _is_print(image: Image.Image) -> bool:
    """Whether a picture is mostly bare, with its ink in thin, busy stripes either way up."""
    small = image.reduce(max(image.size) // _GLANCE_PIXELS or 1)
    paper = ImageStat.Stat(small).median[0]
    ink = small.point([abs(shade - paper) > 50 for shade in range(256)])
    if ImageStat.Stat(ink).mean[0] > 0.25:
        return False
    for rows in (ink, ink.transpose(Image.Transpose.TRANSPOSE)):
        dots, width = rows.tobytes(), rows.width
        strokes = [dots.count(b"\0\1", at, at + width) for at in range(0, len(dots), width)]
        least = max(8, 0.3 * max(strokes))
        is_busy = (count > least for count in strokes)
        stripes = [len(list(run)) for busy, run in groupby(is_busy) if busy]
        lines = [height for height in stripes if 3 < height < width / 20]
        if len(lines) > 2 and sum(lines) > 0.8 * sum(stripes):
            return True
    return False
