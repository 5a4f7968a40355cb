"""PDF: each page's text, or for a scan what Tesseract sees on it."""

import ctypes
import io
import os
import re
import shutil
import subprocess
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium

from autohop.documents.document import Block, Gap
from autohop.documents.readers import pdf_flow
from autohop.documents.readers.pdf_page import Line, lines_of
from autohop.errors import Unreadable

_DOTS_AN_INCH = 300
_LONGEST_SIDE = 5000
_FIELD_CHARS = 2**16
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
                    pages[-1] = [*_lines(page), *_filled_fields(page)]
            except (pdfium.PdfiumError, Unreadable) as error:
                faults[str(error) if isinstance(error, Unreadable) else "damaged"].append(number)
            yield None
    yield from (Gap(f"{_pages(numbers)}: {fault}") for fault, numbers in faults.items())
    yield from pdf_flow.blocks(pages)


def _lines(page: pdfium.PdfPage) -> list[Line]:
    lines = lines_of(page)
    text = " ".join(line.text for line in lines)
    if _is_gibberish(text):
        return _recognised(page, "the text layer is gibberish")
    if len(text) < _STAMP_CHARS and _is_picture(page, has_text=bool(text)):
        return _recognised(page, "scanned, with no text layer")
    return lines


def _filled_fields(page: pdfium.PdfPage) -> Iterator[Line]:
    """What is typed into a form isn't part of the page's text."""
    raw, buffer = pdfium.raw, (ctypes.c_ushort * _FIELD_CHARS)()
    for index in range(raw.FPDFPage_GetAnnotCount(page) if page.formenv else 0):
        field, texts = raw.FPDFPage_GetAnnot(page, index), []
        for get in (raw.FPDFAnnot_GetFormFieldName, raw.FPDFAnnot_GetFormFieldValue):
            size = get(page.formenv, field, buffer, ctypes.sizeof(buffer))
            texts.append(bytes(buffer)[:size].decode("utf-16-le", "replace").rstrip("\0"))
        raw.FPDFPage_CloseAnnot(field)
        if texts[1] not in ("", "Off"):
            yield Line(": ".join(texts), size=0, opens=True)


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
    if not (program := shutil.which("tesseract")):
        raise Unreadable(f"{why}; install Tesseract (tesseract-ocr) and index again")
    scale = min(_DOTS_AN_INCH / 72, _LONGEST_SIDE / max(page.get_size()))
    page.render(scale=scale, grayscale=True).to_pil().save(image := io.BytesIO(), "PPM")
    command = [program, "stdin", "stdout", "-l", os.environ.get("AUTOHOP_OCR_LANGUAGES", "eng")]
    alone = os.environ | {"OMP_THREAD_LIMIT": "1"}  # Files are read in parallel already.
    seen = subprocess.run(command, input=image.getvalue(), capture_output=True, env=alone)
    if seen.returncode:
        raise Unreadable(
            f"{why}, and Tesseract failed: {seen.stderr.decode(errors='replace')[:200]}"
        )
    rows = seen.stdout.decode(errors="replace").strip().split("\n")
    if not any(rows) or _is_gibberish(" ".join(rows)):
        raise Unreadable(f"{why}, and Tesseract found no words")
    return [
        Line(row, size=0, at_edge=i in (0, len(rows) - 1), opens=not i or not rows[i - 1].strip())
        for i, row in enumerate(rows)
        if row.strip()
    ]


def _pages(numbers: list[int]) -> str:
    """Such as "pages 1-3, 7"."""
    firsts = [n for n in numbers if n - 1 not in numbers]
    lasts = [n for n in numbers if n + 1 not in numbers]
    runs = (f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))
    return f"page{'s' if len(numbers) > 1 else ''} {', '.join(runs)}"
