"""The pages of a PDF or a scan as pictures, and where their words are."""

import io
import subprocess
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image, ImageOps

from autohop.documents import tesseract
from autohop.documents.formats import READERS
from autohop.errors import Unreadable
from autohop.server.marking import Box, Word, marks
from autohop.server.served_documents import Missing

_LONGEST_SIDE = 5000
_OCR_WIDTH, _OCR_SECONDS = 2000, 60
_ANY_WAY_UP = ("--psm", "1")
_STAMP_WORDS = 20
"""A scanner may add a line of real text to a picture of the page."""
_pdfium = threading.Lock()
"""It can't be called from two threads at once."""


def count_pages(file: Path) -> int:
    """How many pages can be shown as pictures. Other formats have none."""
    if _is_pdf(file):
        with _pdf(file) as document:
            return len(document)
    if READERS.get(file.suffix.lower()) != READERS[".png"]:
        return 0
    with _image(file) as image:
        return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


def picture(file: Path, number: int, width: int) -> bytes:
    """A page as a JPEG."""
    _drawn(file, number, width).save(jpeg := io.BytesIO(), "JPEG", quality=88, subsampling=0)
    return jpeg.getvalue()


def marks_on(file: Path, number: int, quote: str) -> list[Box]:
    """Where the quotation is on a page. A scan is read again for that, if Tesseract is there."""
    _check(file, number)
    written = _written(file, number) if _is_pdf(file) else []
    found = marks(written, quote)
    if found or len(written) > _STAMP_WORDS:
        return found
    return marks(_seen(_drawn(file, number, _OCR_WIDTH)), quote)


def _check(file: Path, number: int) -> None:
    if not 1 <= number <= count_pages(file):
        raise Missing(f"{file.name} has no page {number} to show")


def _drawn(file: Path, number: int, width: int) -> Image.Image:
    _check(file, number)
    if _is_pdf(file):
        with _pdf(file) as document, closing(document[number - 1]) as page:
            scale = min(width / page.get_width(), _LONGEST_SIDE / page.get_height())
            with closing(page.render(scale=scale)) as bitmap:
                drawn: Image.Image = bitmap.to_pil().convert("RGB")
                return drawn
    with _image(file) as image:
        image.seek(number - 1)
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    upright.thumbnail((width, _LONGEST_SIDE))
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")


def _written(file: Path, number: int) -> list[Word]:
    """Each word of the text layer, in its order there."""
    size = 100_000
    with _pdf(file) as document, closing(document[number - 1]) as page:
        text, place = page.get_textpage(), pdfium.PdfPosConv(page, (0, 0, size, size, 0))
        runs: list[list[tuple[str, int]]] = [[]]
        for at in range(text.count_chars()):
            letter = chr(min(pdfium.raw.FPDFText_GetUnicode(text, at), 0x10FFFF))
            if letter.isprintable() and not letter.isspace():
                runs[-1].append((letter, at))
            else:
                runs.append([])

        def word(run: list[tuple[str, int]]) -> Word:
            ends = (text.get_charbox(at, loose=True) for _, at in (run[0], run[-1]))
            corners = [place.to_bitmap(*corner) for box in ends for corner in (box[:2], box[2:])]
            xs, ys = ([own / size for own in axis] for axis in zip(*corners, strict=True))
            return Word("".join(each for each, _ in run), Box(min(xs), min(ys), max(xs), max(ys)))

        return [word(run) for run in runs if run]


def _seen(image: Image.Image) -> list[Word]:
    try:
        lines = tesseract.lines_in(image.convert("L"), "a scan", *_ANY_WAY_UP, seconds=_OCR_SECONDS)
    except (Unreadable, subprocess.TimeoutExpired):
        return []
    across, down = image.size
    return [
        Word(w.text, Box(w.left / across, w.top / down, w.right / across, w.bottom / down))
        for line in lines
        for w in line
    ]


def _is_pdf(file: Path) -> bool:
    return file.suffix.lower() == ".pdf"


@contextmanager
def _pdf(file: Path) -> Iterator[pdfium.PdfDocument]:
    try:
        with _pdfium, closing(pdfium.PdfDocument(file)) as document:
            document.init_forms()
            yield document
    except pdfium.PdfiumError as error:
        raise Unreadable(f"{file.name} can't be drawn: {error}") from error


@contextmanager
def _image(file: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(file) as image:
            yield image
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise Unreadable(f"{file.name} can't be drawn: {error}") from error
