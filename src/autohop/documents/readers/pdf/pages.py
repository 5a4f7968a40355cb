"""PDF: each page's text, or for a scan what Tesseract sees on it."""

import gc
import logging
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from string import ascii_lowercase

import pypdfium2 as pdfium

from autohop.documents.document import Block, Gap
from autohop.documents.readers.pdf import flow, letters, ocr, pictures, ticks
from autohop.documents.readers.pdf.annotations import annotations, fill, has_attachment
from autohop.documents.readers.pdf.axes import without_axes
from autohop.documents.readers.pdf.drawing import Drawing, drawing
from autohop.documents.readers.pdf.furniture import Page
from autohop.documents.readers.pdf.words import Box
from autohop.errors import Unreadable

_DOTS_AN_INCH = 300
_LONGEST_SIDE = 5000
_STAMP_CHARS = 100
"""A scanner may add a line or two of real text to a picture of the page."""
_ATTACHED = "an attached file isn't read; save it by itself"
_GIBBERISH = "the text layer is gibberish"

logging.getLogger("pypdfium2").setLevel(logging.ERROR)  # It tells users to build it anew for XFA.


def read(data: bytes) -> Iterator[Block]:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if "password" in str(error):
            raise Unreadable("it has a password: save a copy without one") from error
        raise
    faults: dict[str, list[int]] = defaultdict(list)
    with closing(document):
        document.init_forms()
        yield from flow.blocks(_each(document, faults), len(document))
        if document.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL:
            yield Gap("an XFA form, which only Acrobat shows: print it to a PDF from there")
        for at in range(document.count_attachments()):
            yield Gap(f"{document.get_attachment(at).get_name()}: {_ATTACHED}")
    yield from (Gap(f"{_pages(numbers)}: {fault}") for fault, numbers in faults.items())


def _each(document: pdfium.PdfDocument, faults: dict[str, list[int]]) -> Iterator[Page]:
    """Each page, with as much as could be read. What couldn't be is added to `faults`."""
    known: pictures.Known = {}
    for number in range(1, len(document) + 1):
        found = Page(Box(0, 0, 1, 1))
        try:
            with _uncollected(), closing(document[number - 1]) as page:
                if has_attachment(page):
                    faults[_ATTACHED].append(number)
                quarters = letters.direction(characters := page.get_textpage())
                drawn = drawing(page, quarters)
                found = _typed(page, characters, quarters, drawn)
                if why := _why_scanned(found, drawn):
                    found.lines = found.lines if why != _GIBBERISH else []
                    found = replace(_recognised(page, why), comments=found.comments)
                else:
                    pictures.read_into(found, drawn.pictures, known)
        except ocr.NoWords as error:
            if not found.lines:
                faults[str(error)].append(number)
        except (pdfium.PdfiumError, Unreadable) as error:
            faults[str(error) if isinstance(error, Unreadable) else "damaged"].append(number)
        yield found


@contextmanager
def _uncollected() -> Iterator[None]:
    """Turn the garbage collector off inside the block.

    A page's letters would set it off, and it would then walk all the earlier pages.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _typed(page: pdfium.PdfPage, text: pdfium.PdfTextPage, quarters: int, drawn: Drawing) -> Page:
    over = annotations(page, quarters)
    lines = without_axes(letters.lines(text, quarters, drawn.rules + over.strokes))
    fill(lines, over.fields or [("", box) for box in ticks.take_boxes(lines, drawn)])
    box = Box(*page.get_bbox()).turned(quarters)
    return Page(box, lines, drawn.rules, drawn.shading, over.comments)


def _why_scanned(typed: Page, drawn: Drawing) -> str:
    """Why the whole page has to be read as a picture, if it has."""
    text = " ".join(word.text for line in typed.lines for word in line)
    if _is_gibberish(text):
        return _GIBBERISH
    covered = sum(pictures.share(box, typed.box) for _, box in drawn.pictures)
    if len(text) < _STAMP_CHARS and covered > (0.8 if text else 0):
        return "scanned, with no text layer"
    return "drawn, with no text layer" if not text and drawn.paths > _STAMP_CHARS else ""


def _is_gibberish(text: str) -> bool:
    """Whether a text looks as if its font has a wrong map.

    Such a font gives characters that don't exist, or mostly rare letters.
    """
    signs = Counter("".join(text.lower().split()))
    strange = sum(n for s, n in signs.items() if unicodedata.category(s)[0] == "C" or s == "\ufffd")
    latin, common = (sum(signs[each] for each in some) for some in (ascii_lowercase, "aeinost"))
    is_latin = latin > max(_STAMP_CHARS, 0.6 * signs.total())
    return strange > 0.3 * signs.total() or (is_latin and common < 0.3 * latin)


def _recognised(page: pdfium.PdfPage, why: str) -> Page:
    scale = min(_DOTS_AN_INCH / 72, _LONGEST_SIDE / max(page.get_size()))
    return ocr.recognised(page.render(scale=scale, grayscale=True).to_pil(), why)


def _pages(numbers: list[int]) -> str:
    """The page numbers as a phrase, such as "pages 1-3, 7"."""
    firsts = sorted(set(numbers) - {n + 1 for n in numbers})
    lasts = sorted(set(numbers) - {n - 1 for n in numbers})
    runs = (f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))
    return f"page{'s' if len(numbers) > 1 else ''} {', '.join(runs)}"
