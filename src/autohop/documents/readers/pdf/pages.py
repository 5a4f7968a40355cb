"""PDF: each page's text, or for a scan what Tesseract sees on it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium

from autohop.documents.document import Block, Gap
from autohop.documents.readers.pdf import flow, letters, ocr
from autohop.documents.readers.pdf.annotations import annotations, fill
from autohop.documents.readers.pdf.lines import Line, laid_out
from autohop.documents.readers.pdf.rules import rules
from autohop.documents.readers.pdf.words import Box
from autohop.errors import Unreadable

_DOTS_AN_INCH = 300
_LONGEST_SIDE = 5000
_STAMP_CHARS = 100
"""A scanner may add a line or two of real text to a picture of the page."""


def read(data: bytes) -> Iterator[Block]:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if "password" in str(error):
            raise Unreadable("it has a password: save a copy without one") from error
        raise
    pages: list[list[Line]] = []
    faults: dict[str, list[int]] = defaultdict(list)
    with closing(document):
        document.init_forms()
        for number in range(1, len(document) + 1):
            pages.append([])
            try:
                with closing(document[number - 1]) as page:
                    pages[-1] = _lines(page)
            except (pdfium.PdfiumError, Unreadable) as error:
                faults[str(error) if isinstance(error, Unreadable) else "damaged"].append(number)
            yield None
    yield from (Gap(f"{_pages(numbers)}: {fault}") for fault, numbers in faults.items())
    yield from flow.blocks(pages)


def _lines(page: pdfium.PdfPage) -> list[Line]:
    quarters = letters.direction(characters := page.get_textpage())
    (drawn, shaded), over = rules(page, quarters), annotations(page, quarters)
    lines = letters.lines(characters, quarters, drawn + over.strokes)
    text = " ".join(word.text for line in lines for word in line)
    if _is_gibberish(text):
        found = _recognised(page, "the text layer is gibberish")
    elif len(text) < _STAMP_CHARS and _is_picture(page, has_text=bool(text)):
        found = _recognised(page, "scanned, with no text layer")
    elif not text and sum(1 for _ in page.get_objects()) > _STAMP_CHARS:
        found = _recognised(page, "drawn, with no text layer")
    else:
        fill(lines, over.fields)
        found = list(laid_out(lines, Box(*page.get_bbox()).turned(quarters), drawn, shaded))
    return [*found, *map(Line, over.comments)]


def _is_picture(page: pdfium.PdfPage, has_text: bool) -> bool:
    images = page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])
    boxes = (image.get_bounds() for image in images)
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > (0.8 * page.get_width() * page.get_height() if has_text else 0))


def _is_gibberish(text: str) -> bool:
    """A font with a wrong map gives characters that don't exist, or mostly rare letters."""
    signs = re.sub(r"\s", "", text)
    strange = sum(unicodedata.category(sign)[0] == "C" or sign == "\ufffd" for sign in signs)
    letters = re.findall("[a-z]", signs.lower())
    is_latin = len(letters) > max(_STAMP_CHARS, 0.6 * len(signs))
    common = sum(letter in "aeinost" for letter in letters)
    return strange > 0.3 * len(signs) or (is_latin and common < 0.3 * len(letters))


def _recognised(page: pdfium.PdfPage, why: str) -> list[Line]:
    scale = min(_DOTS_AN_INCH / 72, _LONGEST_SIDE / max(page.get_size()))
    return ocr.recognised(page.render(scale=scale, grayscale=True).to_pil(), why)


def _pages(numbers: list[int]) -> str:
    """Such as "pages 1-3, 7"."""
    firsts = [n for n in numbers if n - 1 not in numbers]
    lasts = [n for n in numbers if n + 1 not in numbers]
    runs = (f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))
    return f"page{'s' if len(numbers) > 1 else ''} {', '.join(runs)}"
