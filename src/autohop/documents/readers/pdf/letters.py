"""A page's characters, joined into words and lines as they are printed."""

import ctypes
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from ctypes import byref
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median_low
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from autohop.documents.readers.pdf import calls
from autohop.documents.readers.pdf.fonts import Font, font_of
from autohop.documents.readers.pdf.words import (
    HYPHEN,
    RIGHT_TO_LEFT,
    Box,
    Word,
    around,
    is_right_to_left,
)
from autohop.text import raised

_SPACE = 0.13
"""The narrowest space between words, as a share of the type's size."""
_STRAY_LETTERS = 8
_LABEL = re.compile(r"[^\w$£€%)–—-]|[A-Z]?[a-z]*\d[\dA-Z]?\.|\(?\w{1,3}\)|[a-z]\.")
_UNMAPPED = re.compile("[a-z]?[\x01-\x08]|[\ue000-\uf8ff]")
"""What a bullet comes out as, if its font doesn't say what it is."""
_Name = ctypes.c_char * 256
_GUESSED = "\0"
_UPRIGHT_SCRIPTS = "\u2e80"
"""From here on, characters stay upright in a line that runs downwards."""
_LEFT_TO_RIGHT = re.compile(r"L[^R]*[LD]|L|T?D(?:S?D)*T?")
_LAM_ALEF = re.compile("([\u0622\u0623\u0625\u0627])(\u0644)")


@dataclass(frozen=True, slots=True)
class _Type:
    size: float
    baseline: float
    font: Font
    quarters: int


@dataclass(eq=False, slots=True)
class _Letter:
    text: str
    box: Box
    type: _Type
    before: str
    """The white space before it. `_GUESSED` stands for a space that only PDFium sees."""


def direction(text: pdfium.PdfTextPage) -> int:
    """By how many quarters most of the text is turned."""
    count = text.count_chars()
    turns = Counter(_type(text.raw, at, 0).quarters for at in range(0, count, count // 60 + 1))
    return max(turns, key=turns.__getitem__, default=0)


def lines(text: pdfium.PdfTextPage, quarters: int, rules: Sequence[Box]) -> list[list[Word]]:
    """A page's lines of words in the order of drawing, less what one of `rules` strikes out."""
    found: list[list[_Letter]] = []
    last: _Letter | None = None
    for letter in _unstruck(list(_letters(text, quarters)), rules):
        if not last or (letter.type is not last.type and _breaks(last, letter)):
            found.append([])
        found[-1].append(last := letter)
    return [list(_words(_in_reading_order(_respaced(line)))) for line in _gathered(found)]


def _gathered(lines: list[list[_Letter]]) -> list[list[_Letter]]:
    """The lines, with each mark or label that is drawn out of turn put where it stands."""
    runs: list[tuple[list[_Letter], list[_Letter]]] = []
    small = 0.85 * max(lines, key=len)[-1].type.size if lines else 0
    for line in lines:
        cuts = [
            at
            for at, (last, letter) in enumerate(pairwise(line), 1)
            if (letter.type is not last.type or letter.type.size < small)
            and not -0.5 * last.type.size < letter.box.left - last.box.right < last.type.size
        ]
        runs += [(line, line[a:b]) for a, b in pairwise([0, *cuts, len(line)])]
    by_height: dict[int, list[list[_Letter]]] = defaultdict(list)
    for line in lines:
        by_height[round(line[0].type.baseline / 10)].append(line)
    for line, run in runs:
        first = run[0]
        if len(run) > _STRAY_LETTERS or first.type.quarters or RIGHT_TO_LEFT.match(first.text):
            continue
        height = round(first.type.baseline / 10)
        for host in (each for step in (-1, 0, 1) for each in by_height.get(height + step, ())):
            if host and (place := _place_in(host, run)) is not None:
                line[:] = [letter for letter in line if letter not in run]
                host[place:place] = run
                break
    return [line for line in lines if line]


def _place_in(host: list[_Letter], run: list[_Letter]) -> int | None:
    """Where a run belongs in a line: as a superscript, or as a label just before it."""
    first, last, start = run[0], run[-1], host[0]
    gap = (start.box.left - last.box.right) / (start.type.size or 1)
    is_level = abs(start.type.baseline - first.type.baseline) < 0.25 * start.type.size
    if is_level and 0 < gap < 4 and _LABEL.fullmatch("".join(each.text for each in run)):
        start.before = " "
        return 0
    size, rise = start.type.size, first.type.baseline - start.type.baseline
    if first.type.size < 0.9 * size and 0.2 * size < rise < 0.7 * size:
        others = [letter for letter in host if letter not in run]
        lefts = [(e.box.x, at) for at, e in enumerate(others, 1) if e.box.x < first.box.left]
        _, at = max(lefts, default=(0, 0))
        if at and abs(first.box.left - others[at - 1].box.right) < 0.5 * size:
            first.before = " " * (not _is_above(first, others[at - 1]))
            if others[at:] and others[at].box.left - last.box.right < _SPACE * size:
                others[at].before = ""
            return at
    return None


def _type(text: Any, index: int, quarters: int) -> _Type:
    """A letter's size, baseline, font and direction.

    The size includes any scaling, since many programs set all type in one size and then scale it.
    """
    x, y, name = ctypes.c_double(), ctypes.c_double(), _Name()
    calls.char_matrix(text, index, byref(matrix := raw.FS_MATRIX()))
    calls.char_origin(text, index, byref(x), byref(y))
    calls.char_font(text, index, name, ctypes.c_ulong(len(name)), byref(flags := ctypes.c_int()))
    mode = raw.FPDFTextObj_GetTextRenderMode(calls.char_object(text, index))
    return _Type(
        calls.char_size(text, index) * math.hypot(matrix.c, matrix.d),
        (y.value, -x.value, -y.value, x.value)[quarters],
        font_of(name.value, flags.value, mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE),
        (round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) - quarters) % 4,
    )


def _letters(text: pdfium.PdfTextPage, quarters: int) -> Iterator[_Letter]:
    handle, rect, before = text.raw, raw.FS_RECTF(), ""
    into = byref(rect)
    last, type, drawn = Box(0, 0, 0, 0), _Type(0, 0, Font(), 0), b""
    for index in range(text.count_chars()):
        code = calls.char_code(handle, index)
        sign = HYPHEN if code == 0xFFFE else chr(code) if 0 < code < 0x110000 else "\ufffd"
        if sign.isspace():
            before += _GUESSED if sign == " " and calls.char_is_generated(handle, index) else sign
            continue
        calls.char_box(handle, index, into)
        box = Box(rect.left, rect.bottom, rect.right, rect.top)
        box = box.turned(quarters) if quarters else box
        is_level = box.top == last.top and box.bottom == last.bottom
        if before or not is_level or box.left - last.right > type.size:
            # What is drawn in one go is in one type.
            drawn, earlier = bytes(calls.char_object(handle, index)), drawn
            if drawn != earlier and (own := _type(handle, index, quarters)) != type:
                type = own
        if type.font.is_dingbats or "\uf000" < sign < "\uf100":
            sign = type.font.meaning(sign)
        yield _Letter(sign, box, type, before)
        last, before = box, ""


def _unstruck(letters: list[_Letter], rules: Sequence[Box]) -> list[_Letter]:
    """The letters that aren't struck out.

    A rule strikes out the letters that it runs through, if it is hardly longer than they.
    """
    if not (level := [rule for rule in rules if rule.top == rule.bottom]):
        return letters
    by_height: dict[int, list[_Letter]] = defaultdict(list)
    for type, run in groupby(letters, attrgetter("type")):
        by_height[round(type.baseline + 0.3 * type.size)] += run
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
    if not struck:
        return letters
    for letter, after in pairwise(letters):
        if letter in struck:
            after.before += letter.before
    return [letter for letter in letters if letter not in struck]


def _breaks(last: _Letter, letter: _Letter) -> bool:
    if letter.type.quarters or last.type.quarters or letter.text >= _UPRIGHT_SCRIPTS:
        return "\n" in letter.before or letter.type.quarters != last.type.quarters
    return not letter.box.is_beside(last.box) and not _is_above(letter, last)


def _is_above(mark: _Letter, base: _Letter) -> bool:
    size, rise = base.type.size, mark.type.baseline - base.type.baseline
    gap = max(mark.box.left - base.box.right, base.box.left - mark.box.right)
    is_small = mark.type.size < (1.01 if mark.text.isdecimal() else 0.9) * size
    return 0.2 * size < rise < 0.7 * size and is_small and abs(gap) < 0.2 * size


def _respaced(line: list[_Letter]) -> list[_Letter]:
    """A line whose guessed spaces are judged again, against the spacing of its own letters."""
    size = line[0].type.size
    if len(line) < 8 or line[0].type.quarters or not size or any(" " in e.before for e in line[1:]):
        return line
    pairs = [
        (letter, (letter.box.left - last.box.right) / size)
        for last, letter in pairwise(line)
        if letter.text.isalpha() and letter.text < "\u0590" and last.text.isalpha()
    ]
    if len(pairs) > 5 and (usual := median_low(gap for _, gap in pairs)) < 0.45:
        for letter, gap in pairs:
            if gap > max(usual, 0) + _SPACE:
                letter.before += _GUESSED
            elif usual > 0.04 and letter.before == _GUESSED:
                letter.before = ""
    return line


def _words(line: Sequence[_Letter]) -> Iterator[Word]:
    words: list[list[_Letter]] = [[line[0]]]
    for last, letter in pairwise(line):
        widest = 0.5 if letter.type is last.type else 0.3
        is_apart = letter.box.left - last.box.right > widest * last.type.size
        is_mark = letter.type is not last.type and (
            _is_above(letter, last) or ("\n" in letter.before and _is_above(last, letter))
        )
        if (letter.before or is_apart) and not is_mark:
            words.append([])
        words[-1].append(letter)
    for letters in words:
        is_plain = (type := letters[0].type) is letters[-1].type
        type = type if is_plain else max((e.type for e in letters), key=lambda each: each.size)
        text = "".join([letter.text for letter in letters]) if is_plain else _marked(letters)
        if letters is words[0] and words[1:] and _UNMAPPED.fullmatch(text):
            text = "•"
        if not text.isascii():
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        start, end = letters[0].box, letters[-1].box
        if is_plain and not type.quarters and start.left <= end.left:
            box = Box(start.left, start.bottom, end.right, start.top)
        else:
            box = around([letter.box for letter in letters])
        yield Word(text, box, type.size, type.font.is_bold, type.font.is_italic)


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
    """A line's letters in the order in which they are read.

    Arabic and Hebrew are stored in any order, so only where a letter stands can be trusted.
    """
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
    """A line's glyphs from left to right.

    A ligature's letters share a box, and a vowel sign joins its letter.
    """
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
