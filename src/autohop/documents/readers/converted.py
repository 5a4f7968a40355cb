"""Old Office files and OpenDocument, which LibreOffice turns into the formats of today."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from autohop.documents import limits
from autohop.documents.document import Block
from autohop.documents.readers import sheets, slides
from autohop.documents.readers import word as docx
from autohop.errors import Unreadable


def word(data: bytes) -> Iterator[Block]:
    return docx.read(_convert(data, "doc"))


def presentation(data: bytes) -> Iterator[Block]:
    return slides.read(_convert(data, "ppt"))


def workbook(data: bytes) -> Iterator[Block]:
    return sheets.workbook(_convert(data, "xls"))


def _convert(data: bytes, family: str) -> bytes:
    """The file in today's Office format, as LibreOffice converts it.

    LibreOffice goes by the content. The name decides only for an "xls" that is HTML, say.
    """
    kind = f"{family}x"
    if not (program := shutil.which("soffice")):
        raise Unreadable(f"install LibreOffice, with soffice on the PATH, or save it as .{kind}")
    if data.startswith(b"PK"):
        limits.checked_zip(data)
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / f"file.{family}").write_bytes(data)
        # With a profile of its own it runs beside the user's LibreOffice, and beside itself.
        command = [program, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
        command += ["--convert-to", kind, f"file.{family}"]
        subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
        if not (folder / f"file.{kind}").exists():
            raise Unreadable("LibreOffice can't open it: it is damaged or has a password")
        return (folder / f"file.{kind}").read_bytes()
