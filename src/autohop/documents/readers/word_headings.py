"""Which paragraphs of a Word file are headings: by their style, or else by their look."""

import re
from collections.abc import Container
from dataclasses import dataclass
from itertools import pairwise

from autohop.documents.readers.markup import Element, attribute, name
from autohop.documents.readers.word_styles import Styles, is_on

DEEPEST = 20
_BELOW_STYLES = 11
"""The Title style has level 1, and the nine heading styles follow."""
_LARGER = 1.15
_LONGEST = 100
_CLOSING_LINES = 4
_NUMBER = re.compile(r"(?:\d+\.)*\d+\.?(?=\s)")
_FACT = re.compile(r":\s*\S*\d|[$£€¥]\s?\d|@|://|\t.*\t")
_LIST_ITEM = re.compile(r"[-•☐☒]")


@dataclass(frozen=True)
class _Look:
    text: str
    size: int
    """In half points, of its smallest letters."""
    is_bold: bool

    @property
    def is_brief(self) -> bool:
        """Whether its words could be a heading's."""
        has_words = len(self.text) <= _LONGEST and bool(re.search(r"[^\W\d]{2}", self.text))
        is_sentence = self.text.endswith((",", ";", "!")) or (
            self.text.endswith(".") and not (self.text.isupper() or _NUMBER.match(self.text))
        )
        is_other = _FACT.search(self.text) or _LIST_ITEM.match(self.text)
        return has_words and not is_sentence and not is_other

    @property
    def rank(self) -> tuple[int, int, bool]:
        """A key that sorts higher headings first: larger, with a shorter number, or in capitals."""
        number = _NUMBER.match(self.text)
        depth = number[0].rstrip(".").count(".") if number else 0
        return -self.size, depth, not (number or self.text.isupper())


def levels(
    document: Element, styles: Styles, bulleted: Container[Element]
) -> tuple[dict[Element, int], list[Element]]:
    """Each heading's level, and those headings that are known only by their look."""
    looks = {p: look for p in document.iter("{*}p") if (look := _look(p, styles))}
    sizes = sorted(look.size for look in looks.values() for _ in range(len(look.text) // 10 + 1))
    body = sizes[len(sizes) // 2] if sizes else 0
    bold = sum(len(look.text) for look in looks.values() if look.is_bold and not look.is_brief)
    is_all_bold = 2 * bold > sum(len(look.text) for look in looks.values())
    styled: dict[Element, int] = {}
    seen: dict[Element, _Look] = {}
    for paragraph, look in looks.items():
        stands_out = (look.is_bold and not is_all_bold) or look.size > _LARGER * body
        if level := _stated(paragraph, look, styles):
            if stands_out or not _is_undone(paragraph):
                styled[paragraph] = level
        elif stands_out and look.is_brief and look.size >= body - 2 and _is_free(paragraph, styles):
            seen[paragraph] = look
    # A name under "Yours sincerely," heads nothing.
    signed = [
        p for above, p in pairwise([*looks][-_CLOSING_LINES:]) if looks[above].text[-1] == ","
    ]
    seen = {p: look for p, look in seen.items() if p not in bulleted and p not in signed}
    ranks = sorted({look.rank for look in seen.values()})
    found = {p: min(_BELOW_STYLES + ranks.index(look.rank), DEEPEST) for p, look in seen.items()}
    first = next(iter(looks), None)
    others = (looks[p].size for p in styled | found if p is not first)
    if first in found and looks[first].size > max(others, default=0):
        found[first] = 1
    return styled | found, list(found)


def has_figures(text: str) -> bool:
    """Whether a heading has a figure besides its own number, such as a date."""
    number = _NUMBER.match(text)
    return bool(re.search(r"\d\d", text[number.end() if number else 0 :]))


def _look(paragraph: Element, styles: Styles) -> _Look | None:
    texts = {run: "".join(map(_character, run)) for run in paragraph.iter("{*}r")}
    worded = [styles.of_run(run) for run, text in texts.items() if re.search(r"[^\W\d]", text)]
    if not worded:
        return None
    sizes = (attribute(each.get("sz")) for each in worded)
    size = min(int(size) if size.isdecimal() else styles.size for size in sizes)
    text = "".join(texts.values()).strip()
    return _Look(text, size, all(is_on(each.get("b")) for each in worded))


def _character(piece: Element) -> str:
    return "\t" if piece.tag.endswith("}tab") else piece.tag.endswith("}t") * (piece.text or "")


def _stated(paragraph: Element, look: _Look, styles: Styles) -> int:
    if built_in := re.fullmatch(r"title|heading ?([1-9])", styles.name(paragraph)):
        return 1 + int(built_in[1] or 0)
    outline = attribute(styles.of_paragraph(paragraph, "{*}pPr/{*}outlineLvl"))
    return 2 + int(outline) if re.fullmatch("[0-8]", outline) and look.is_brief else 0


def _is_undone(paragraph: Element) -> bool:
    """Whether a heading's style has been made to look like the body's."""
    weights = [run.find("{*}rPr/{*}b") for run in paragraph.iter("{*}r") if run.findtext("{*}t")]
    return all(weight is not None and not is_on(weight) for weight in weights)


def _is_free(paragraph: Element, styles: Styles) -> bool:
    """Whether it stands in the body by itself, and isn't a cell, a label or a caption."""
    holders = [name(each) for each in paragraph.iterancestors("{*}tc", "{*}txbxContent", "{*}body")]
    return holders == ["body"] and not re.match("toc|caption|subtitle", styles.name(paragraph))
