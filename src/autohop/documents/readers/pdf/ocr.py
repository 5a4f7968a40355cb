"""The words that Tesseract sees in a scanned page or a picture."""

import io
import os
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from statistics import mean, median

from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from autohop.documents.document import Block
from autohop.documents.readers.pdf import flow
from autohop.documents.readers.pdf.lines import Line, laid_out
from autohop.documents.readers.pdf.words import Box, Word
from autohop.errors import Unreadable

_SURE = 60
"""Below this mean confidence, in percent, the words are what Tesseract makes of a photograph."""
_ICON_PIXELS = 64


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

    return flow.blocks([recognised(on_white(frame), "a picture") for frame in frames])


def recognised(image: Image.Image, why: str) -> list[Line]:
    if not (program := shutil.which("tesseract")):
        raise Unreadable(f"{why}; install Tesseract (tesseract-ocr) and index again")
    image.convert("L").save(file := io.BytesIO(), "PPM")
    command = [program, "stdin", "stdout", "-l", os.environ.get("AUTOHOP_OCR_LANGUAGES", "eng")]
    command += ["-c", "tessedit_create_tsv=1"]
    alone = os.environ | {"OMP_THREAD_LIMIT": "1"}  # Files are read in parallel already.
    seen = subprocess.run(command, input=file.getvalue(), capture_output=True, env=alone)
    if seen.returncode:
        raise Unreadable(
            f"{why}, and Tesseract failed: {seen.stderr.decode(errors='replace')[:200]}"
        )
    rows = [row.split("\t") for row in seen.stdout.decode(errors="replace").splitlines()[1:]]
    bands = {tuple(row[1:5]): (int(row[7]), int(row[9])) for row in rows if row[0] == "4"}
    found = [row for row in rows if row[0] == "5" and row[11].strip()]
    if not found or mean(float(row[10]) for row in found) < _SURE:
        raise Unreadable(f"{why}, and Tesseract found no words")
    size = 1.1 * median(bands[tuple(row[1:5])][1] for row in found)
    lines: dict[tuple[str, ...], list[Word]] = defaultdict(list)
    for row in found:
        (top, height), left, width = bands[line := tuple(row[1:5])], int(row[6]), int(row[8])
        middle = -top - height / 2
        box = Box(left, middle - 0.6 * size, left + width, middle + 0.6 * size)
        lines[line].append(Word(row[11].strip(), box, size))
    page = laid_out(list(lines.values()), Box(0, -image.height, image.width, 0))
    # Sizes in pixels say nothing of headings.
    return [Line(each.text, 0, each.at_edge, each.opens, each.table) for each in page]
