"""The words that Tesseract sees in a scanned page or a picture."""

import io
from collections.abc import Iterator
from statistics import mean, median
from typing import NamedTuple

from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from autohop.documents import tesseract
from autohop.documents.document import Block
from autohop.documents.readers.pdf import flow
from autohop.documents.readers.pdf.furniture import Page
from autohop.documents.readers.pdf.words import Box, Word
from autohop.errors import Unreadable

_SURE = 60
"""Below this mean confidence, in percent, the words are what Tesseract makes of a photograph."""
_UPRIGHT = 75
"""Below this, the picture may be turned."""
_CLEAR = 85
"""Tesseract is seldom this sure of a word that is upside down."""
_ICON_PIXELS = 64
_SIZE = 10
"""A picture is scaled so that its type has this many points."""


class NoWords(Unreadable):
    """Tesseract ran, and saw no text."""


class _Seen(NamedTuple):
    text: str
    box: Box
    confidence: float


Lines = list[list[_Seen]]


def picture(data: bytes) -> Iterator[Block]:
    try:
        image = Image.open(io.BytesIO(data))
    except UnidentifiedImageError as error:
        raise Unreadable("damaged, or not a picture") from error
    if max(image.size) <= _ICON_PIXELS:
        raise Unreadable("a picture that is too small to have words")
    frames = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]

    def on_white(frame: Image.Image) -> Image.Image:
        upright = ImageOps.exif_transpose(frame).convert("RGBA")
        return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)

    pages = [recognised(on_white(frame), "a picture") for frame in frames]
    return flow.blocks(pages, len(pages))


def recognised(image: Image.Image, why: str) -> Page:
    """A picture's words, whichever way up it is. `why` opens the message if there are none."""
    given = image = image.convert("L")
    lines = _seen(image, why)
    if lines and (_is_sideways(lines) or _may_be_upside_down(lines)):
        for angle in (-90, 90) if _is_sideways(lines) else (180,):
            other = _seen(turned := given.rotate(angle, expand=True), why)
            if _merit(other) > _merit(lines):
                lines, image = other, turned
                if _confidence(lines) >= _UPRIGHT:
                    break
    if _confidence(lines) < _SURE:
        raise NoWords(f"{why}, and Tesseract found no words")
    return _page(lines, image)


def _seen(image: Image.Image, why: str) -> Lines:
    """Tesseract's lines, with y running upwards as it does in a PDF."""
    return [
        [_Seen(w.text, Box(w.left, -w.bottom, w.right, -w.top), w.confidence) for w in line]
        for line in tesseract.lines_in(image, why)
    ]


def _confidence(lines: Lines) -> float:
    return mean([word.confidence for line in lines for word in line] or [0])


def _is_sideways(lines: Lines) -> bool:
    boxes = [word.box for line in lines for word in line if len(word.text) > 2]
    return 2 * sum(box.top - box.bottom > box.right - box.left for box in boxes) > len(boxes)


def _may_be_upside_down(lines: Lines) -> bool:
    """Icons lower the mean confidence too, but leave clear words. Digits read either way up."""
    words = [word for line in lines for word in line]
    clear = sum(w.confidence >= _CLEAR and sum(map(str.isalpha, w.text)) > 3 for w in words)
    return _confidence(lines) < _UPRIGHT and clear < max(2, len(words) / 5)


def _merit(lines: Lines) -> tuple[bool, float]:
    confidence = _confidence(lines)
    return confidence >= _SURE and not _is_sideways(lines), confidence


def _page(lines: Lines, image: Image.Image) -> Page:
    """The words in type of one size, on lines that are level even if the sheet lay askew."""
    height = median(max(word.box.top - word.box.bottom for word in line) for line in lines)
    ends = [(line[0].box, line[-1].box) for line in lines]
    slopes = [(b.y - a.y) / (b.x - a.x) for a, b in ends if b.x - a.x > 10 * height]
    slope, scale = median(slopes or [0]), _SIZE / (1.1 * max(height, 1))
    page = Page(Box(0, -image.height * scale, image.width * scale, 0))
    for line in lines:
        middle = scale * median(word.box.y - slope * word.box.x for word in line)
        page.lines.append([])
        for text, box, _ in line:
            left, right = (scale * (x + slope * box.y) for x in (box.left, box.right))
            place = Box(left, middle - 0.6 * _SIZE, right, middle + 0.6 * _SIZE)
            page.lines[-1].append(Word(text, place, _SIZE, is_seen=True))
    return page
