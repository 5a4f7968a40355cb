"""Tell the passages that say nothing by themselves, such as a page number or a bare header."""

import re

from autohop.documents.passage import Passage
from autohop.text import has_phrase, words

_LONGEST = 200
_PAGE_NUMBER = re.compile(r"\W*(?P<said>page )?\d{1,4}( ?(of|/) ?\d+)?\W*", re.IGNORECASE)
_ASIDE = re.compile(r"\([^()\d]*\)|[^.\n\d]*:")
_HEADER_ROW = re.compile(r"[^;:.\d\n]{1,30}(; [^;:.\d\n]{1,30}){2,}")


def is_scrap(passage: Passage) -> bool:
    """Whether a passage says nothing by itself.

    A lone number under a heading may be that heading's value, and so isn't a scrap.
    """
    text = passage.text
    if len(text) > _LONGEST or not passage.path:
        return False
    if page := _PAGE_NUMBER.fullmatch(text):
        is_on_page = passage.location.startswith("page") and text.strip("-– ").isdigit()
        return bool(page["said"]) or is_on_page or not passage.heading
    if not any(map(str.isalpha, text)):  # Such as a rule, or the numbers along a chart's axis.
        return "\n" in text or not any(map(str.isdigit, text))
    is_heading = words(text) == words(passage.heading.rpartition(" > ")[2])
    is_repeat = is_heading or has_phrase(text, passage.title)
    return is_repeat or bool(_ASIDE.fullmatch(text) or _HEADER_ROW.fullmatch(text))
