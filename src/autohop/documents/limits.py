"""How much input is too much. Each limit lies well above real use."""

import io
from zipfile import ZipFile

from autohop.errors import Unreadable

TEXT_BYTES = 100 * 2**20
FILE_BYTES = 500 * 2**20
UNPACKED_BYTES = 2**30
NESTING = 500
"""Of folders, HTML elements and JSON values."""
ATTACHMENT_NESTING = 10
SILENCE_SECONDS = 300
"""How long a reader may go without getting any further."""


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Unreadable(f"larger than the limit of {limit >> 20} MB")


def check_nesting(depth: int, limit: int = NESTING) -> None:
    if depth > limit:
        raise Unreadable(f"nested deeper than the limit of {limit} levels")


def checked_zip(data: bytes) -> ZipFile:
    """Open a zip archive, unless it would unpack to more than the limit.

    The stated sizes can be trusted, since `zipfile` never unpacks more than is stated.
    """
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable("it has a password or is in an old format: save a plain copy from Office")
    archive = ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > UNPACKED_BYTES:
        raise Unreadable(f"it unpacks to more than the limit of {UNPACKED_BYTES >> 20} MB")
    return archive
