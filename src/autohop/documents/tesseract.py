"""Runs Tesseract on a picture, and gives the words that it saw."""

import io
import os
import shutil
import subprocess
from collections import defaultdict
from typing import NamedTuple

from PIL import Image

from autohop.errors import Unreadable

_WORD_LEVEL = "5"


class Word(NamedTuple):
    """A word, with its edges in pixels from the top left corner and its confidence in percent."""

    text: str
    left: int
    top: int
    right: int
    bottom: int
    confidence: float


def lines_in(
    image: Image.Image, why: str, *flags: str, seconds: float | None = None
) -> list[list[Word]]:
    """The words of each line. `why` opens the message if Tesseract is missing or fails.

    After `seconds`, it raises `subprocess.TimeoutExpired`.
    """
    if not (program := shutil.which("tesseract")):
        raise Unreadable(f"{why}; install Tesseract (tesseract-ocr) and index again")
    image.save(file := io.BytesIO(), "PPM")
    command = [program, "stdin", "stdout", "-l", os.environ.get("AUTOHOP_OCR_LANGUAGES", "eng")]
    command += [*flags, "-c", "tessedit_create_tsv=1"]
    alone = os.environ | {"OMP_THREAD_LIMIT": "1"}  # Its callers work in parallel already.
    seen = subprocess.run(
        command, input=file.getvalue(), capture_output=True, env=alone, timeout=seconds
    )
    if seen.returncode:
        raise Unreadable(
            f"{why}, and Tesseract failed: {seen.stderr.decode(errors='replace')[:200]}"
        )
    lines: dict[tuple[str, ...], list[Word]] = defaultdict(list)
    for row in (row.split("\t") for row in seen.stdout.decode(errors="replace").splitlines()[1:]):
        if row[0] == _WORD_LEVEL and (text := row[11].strip()):
            left, top, width, height = map(int, row[6:10])
            word = Word(text, left, top, left + width, top + height, float(row[10]))
            lines[tuple(row[1:5])].append(word)
    return list(lines.values())
