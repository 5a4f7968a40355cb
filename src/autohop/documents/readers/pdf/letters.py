"""A page's characters, joined into words and lines as they are printed."""

import ctypes
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import pypdfium2 as pdfium
from pypdfium2 import raw

from autohop.documents.readers.pdf.words import (
    HYPHEN,
    RIGHT_TO_LEFT,
    Box,
    Word,
    around,
    is_right_to_left,
)
from autohop.text import raised

_BOLD = re.compile(rb"bold|black|heavy|demi|CMBX", re.IGNORECASE)
_UPRIGHT_SCRIPTS = "\u2e80"
"""From here on, characters stay upright in a line that runs downwards."""
_LEFT_TO_RIGHT = re.compile(r"L[^R]*[LD]|L|T?D(?:S?D)*T?")
_LAM_ALEF = re.compile("([\u0622\u0623\u0625\u0627])(\u0644)")


@dataclass(frozen=True, slots=True)
class _Type:
    size: float
    baseline: float
    is_bold: bool
    quarters: int


@dataclass(eq=False, slots=True)
class _Letter:
    text: str
    box: Box
    type: _Type
    before: str
    """The white space that PDFium has before it."""


def direction(text: pdfium.PdfTextPage) -> int:
    """By how many quarters most of the text is turned."""
    count = text.count_chars()
    turns = Counter(_type(text, at, 0).quarters for at in range(0, count, count // 60 + 1))
    return max(turns, key=turns.__getitem__, default=0)


def lines(text: pdfium.PdfTextPage, quarters: int, rules: Sequence[Box]) -> list[list[Word]]:
    """In the order in which they are drawn, and without what one of `rules` strikes out."""
    found: list[list[_Letter]] = []
    for letter in _unstruck(list(_letters(text, quarters)), rules):
        if not found or _breaks(found[-1][-1], letter):
            found.append([])
        found[-1].append(letter)
    return [list(_words(_in_reading_order(line))) for line in found]


def _type(text: pdfium.PdfTextPage, index: int, quarters: int) -> _Type:
    """Many programs set all type in one size, and then scale it."""
    x, y, name = ctypes.c_double(), ctypes.c_double(), ctypes.create_string_buffer(256)
    raw.FPDFText_GetMatrix(text, index, matrix := raw.FS_MATRIX())
    raw.FPDFText_GetCharOrigin(text, index, x, y)
    raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
    return _Type(
        raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d),
        Box(x.value, y.value, x.value, y.value).turned(quarters).top,
        bool(_BOLD.search(name.value)),
        (round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) - quarters) % 4,
    )


def _letters(text: pdfium.PdfTextPage, quarters: int) -> Iterator[_Letter]:
    handle, rect, before = text.raw, raw.FS_RECTF(), ""
    last, type, drawn = Box(0, 0, 0, 0), _Type(0, 0, False, 0), b""
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        sign = HYPHEN if code == 0xFFFE else chr(code) if code < 0x110000 else "\ufffd"
        if sign.isspace():
            before += sign
            continue
        raw.FPDFText_GetLooseCharBox(handle, index, rect)
        box = Box(rect.left, rect.bottom, rect.right, rect.top)
        box = box.turned(quarters) if quarters else box
        if box.top != last.top or box.bottom != last.bottom or box.left - last.right > type.size:
            # What is drawn in one go is in one type.
            drawn, earlier = bytes(raw.FPDFText_GetTextObject(handle, index)), drawn
            type = type if drawn == earlier else _type(text, index, quarters)
        yield _Letter(sign, box, type, before)
        last, before = box, ""


def _unstruck(letters: list[_Letter], rules: Sequence[Box]) -> list[_Letter]:
    """A rule strikes out the letters that it runs through, if it is hardly longer than they."""
    if not (level := [rule for rule in rules if rule.top == rule.bottom]):
        return letters
    by_height: dict[int, list[_Letter]] = defaultdict(list)
    for letter in letters:
        by_height[round(letter.type.baseline + 0.3 * letter.type.size)].append(letter)
    struck: set[_Letter] = set()
    for rule in level:
        crossed = [
            each
            for height in range(round(rule.top) - 4, round(rule.top) + 5)
            for each in by_height.get(height, ())
            if rule.left < each.box.x < rule.right
            and 0.15 * each.type.size < rule.top - each.type.baseline < 0.5 * each.type.size
            and not each.type.quarters
        ]
        if crossed:
            box, slack = around(each.box for each in crossed), 0.6 * crossed[0].type.size
            if box.left - rule.left < slack and rule.right - box.right < slack:
                struck.update(crossed)
    for letter, after in pairwise(letters) if struck else ():
        if letter in struck:
            after.before += letter.before
    return [letter for letter in letters if letter not in struck]


def _breaks(last: _Letter, letter: _Letter) -> bool:
    if letter.type is last.type:
        return False
    if letter.type.quarters or last.type.quarters or letter.text >= _UPRIGHT_SCRIPTS:
        return "\n" in letter.before or letter.type.quarters != last.type.quarters
    return not letter.box.is_beside(last.box) and not _is_above(letter, last)


def _is_above(mark: _Letter, base: _Letter) -> bool:
    size, rise = base.type.size, mark.type.baseline - base.type.baseline
    gap = max(mark.box.left - base.box.right, base.box.left - mark.box.right)
    is_small = mark.type.size < (1.01 if mark.text.isdecimal() else 0.9) * size
    return 0.2 * size < rise < 0.7 * size and is_small and abs(gap) < 0.2 * size


def _words(line: Sequence[_Letter]) -> Iterator[Word]:
    words: list[list[_Letter]] = [[line[0]]]
    for last, letter in pairwise(line):
        is_apart = letter.box.left - last.box.right > 0.5 * last.type.size
        is_mark = letter.type is not last.type and (
            _is_above(letter, last) or ("\n" in letter.before and _is_above(last, letter))
        )
        if (letter.before or is_apart) and not is_mark:
            words.append([])
        words[-1].append(letter)
    for letters in words:
        types = [letter.type for letter in letters]
        type = types[0] if types[0] is types[-1] else max(types, key=lambda each: each.size)
        is_plain = all(each is type for each in types)
        text = "".join([letter.text for letter in letters]) if is_plain else _marked(letters)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        yield Word(text, around([letter.box for letter in letters]), type.size, type.is_bold)


def _marked(letters: Sequence[_Letter]) -> str:
    """A word with its superscripts."""
    runs = [list(run) for _, run in groupby(letters, lambda each: round(each.type.baseline, 1))]
    texts = ["".join(letter.text for letter in run) for run in runs]
    for at, run in enumerate(runs):
        follows = at > 0 and _is_above(run[0], runs[at - 1][-1])
        leads = not at and len(runs) > 1 and run[-1].type.size < runs[1][0].type.size
        if follows or (leads and _is_above(run[-1], runs[1][0])):
            texts[at] = raised(texts[at])
    return "".join(texts)


def _in_reading_order(line: list[_Letter]) -> list[_Letter]:
    """Arabic and Hebrew are stored in any order, so only where a letter stands can be trusted."""
    text = "".join([letter.text for letter in line])
    if not RIGHT_TO_LEFT.search(text) or line[0].type.quarters:
        return line
    glyphs = _glyphs(line)
    units: list[_Letter | None] = [glyphs[0]]
    kinds = _direction_of(glyphs[0].text)
    for last, glyph in pairwise(glyphs):
        gap = (glyph.box.left - last.box.right) / (glyph.type.size or 1)
        units += [None, glyph] if gap > 0.12 else [glyph]
        kinds += ("R" if gap > 1 else " " if gap > 0.12 else "") + _direction_of(glyph.text)
    is_backwards = is_right_to_left(text) or kinds.strip("DST ")[-1:] == "R" != kinds[0]
    runs = _LEFT_TO_RIGHT if is_backwards else re.compile("R[^L]*R")
    for run in runs.finditer(kinds):
        units[run.start() : run.end()] = units[run.start() : run.end()][::-1]
    ordered = units[::-1] if is_backwards else units
    for before, unit in pairwise([None, *ordered]):
        if unit:
            unit.before = "" if before else " "
    letters = [unit for unit in ordered if unit]
    if re.match(r"[^(]*\).*\(", "".join(letter.text for letter in letters)):  # Mirrored.
        for letter in letters:
            letter.text = {"(": ")", ")": "("}.get(letter.text, letter.text)
    return letters


def _glyphs(line: Sequence[_Letter]) -> list[_Letter]:
    """From left to right. A ligature's letters share a box, and a vowel sign joins its letter."""
    marks = [letter for letter in line if unicodedata.combining(letter.text)]
    bases = [letter for letter in line if letter not in marks] or [marks.pop()]
    pairs = [(a, b) for a, b in pairwise(bases) if RIGHT_TO_LEFT.match(a.text) and a.box != b.box]
    is_reversed = 2 * sum(b.box.x < a.box.x for a, b in pairs) > len(pairs)
    glyphs = []
    for box, run in groupby(bases, lambda letter: letter.box):
        letters = list(run)
        text = "".join(letter.text for letter in letters)
        text = text[::-1] if is_reversed and RIGHT_TO_LEFT.match(text) else text
        text = unicodedata.normalize("NFKC", text) if RIGHT_TO_LEFT.match(text) else text
        glyphs.append(_Letter(_LAM_ALEF.sub(r"\2\1", text), box, letters[0].type, ""))
    for mark in marks:
        min(glyphs, key=lambda glyph: abs(glyph.box.x - mark.box.x)).text += mark.text
    return sorted(glyphs, key=lambda glyph: glyph.box.x)


def _direction_of(text: str) -> str:
    """Left, right, a digit, a separator within a number, a sign beside one, or neither."""
    names = {"L": "L", "R": "R", "AL": "R", "EN": "D", "AN": "D", "CS": "S", "ES": "S", "ET": "T"}
    return names.get(unicodedata.bidirectional(text[0]), " ")
