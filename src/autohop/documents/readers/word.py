"""Word, with its footnotes, text boxes and tracked insertions."""

import io
import re
from collections.abc import Iterator

import mammoth

from autohop.documents import limits
from autohop.documents.document import Block
from autohop.documents.readers import html

# Word's Title ranks above its Heading 1.
_STYLES = "\n".join(
    [
        "p[style-name='Title'] => h1:fresh",
        *(f"p[style-name='Heading {level}'] => h{level + 1}:fresh" for level in range(1, 6)),
        *(f"p[style-name='toc {level}'] => !" for level in range(1, 10)),
    ]
)
_NOTE_LINK = re.compile(r'<a href="#(?:foot|end)note-[^>]*>[^<]*</a>')


def read(data: bytes) -> Iterator[Block]:
    limits.checked_zip(data)
    page = mammoth.convert_to_html(
        io.BytesIO(data),
        style_map=_STYLES,
        include_embedded_style_map=False,
        convert_image=_nothing,
    )
    return html.from_markup(_NOTE_LINK.sub("", page.value))


def _nothing(image: object) -> list[object]:
    return []
