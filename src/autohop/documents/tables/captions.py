"""What a table is about, and the scale of its figures, from the words in it and above it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from autohop.documents.dates import find_dates
from autohop.documents.tables.amounts import CODE, SIGN, Amount, amount
from autohop.text import one_line, sentences, words

_TITLE_CHARS = 120
_CLOSING_SENTENCES = 3
_MONEY = (
    rf"(?:(?:U\.?S\.?\s?)?(?-i:{SIGN}|{CODE}|Rs\b\.?)"
    r"|(?:(?:U\.?S\.?|\w+ian)\s)?(?:dollars|euros?|pounds|yen|yuan|rupees|francs)\b)"
)
_MANY = r"(?:thousand|million|billion|lakh|crore)s?\b"
_NOUGHTS = r"['’‘]?000(?:['’]?s)?\b"
_SCALE = re.compile(
    rf"""(?:\(\s?)?(?:(?:all|table|tabular)\s)?(?:(?:amounts|figures|values|numbers)\s)?
        (?:in\s(?:the\s|this\s)?table\s)?(?:are\s)?
        (?:(?:stated|expressed|shown|presented|reported)\s)?(?<![\w$£€])
        (?P<size>
            (?<=\()(?:[\w$£€]+\s){{0,4}}in\s{_MANY}(?:[,;]|,?\sand)\s
            (?:(?!except)[\w$£€]+\s){{1,4}}in\s{_MANY}
          | (?:{_MONEY}\s(?:amounts\s|and\s\w+\s)?)?in\s(?:{_MANY}|{_NOUGHTS})
            (?:\s(?:of\s)?{_MONEY})?
          | (?:in\s)?{_MONEY}[\s'’]?(?:{_MANY}|{_NOUGHTS}|(?:m|mn|mm|bn|k)\b)
          | (?:^|(?<=\())(?:{_MANY}|Mio\b\.?|(?!000\b){_NOUGHTS})(?:\s(?:of\s)?{_MONEY})?
        )
        (?:[,;]?\s\(?(?P<but>(?:except|unless)\b[^():]*?)(?=[():]|\.?$|\.\s))?
        (?:\)+|(?=[,:;]|\.?$|\.\s|\s\())""",
    re.IGNORECASE | re.VERBOSE,
)
_POINTER = re.compile(
    r"""^(?:(?:the|this)\s)?(?:following\s|below\s)?(?:tables?|schedule)\s(?:below\s)?
        (?:sets?\s(?:forth|out)|(?!of\b)[a-z]+)(?:,[^,]{0,40},)?\s(?:the\s|our\s|an?\s)?
      | ^(?:the\sfollowing|below|here)\s(?:is|are|[a-z]+s)\s(?:the\s|our\s|an?\s)?
      | \s(?:(?:is|are|was|were)\s)?
        (?:(?:[a-z]+ed\s|shown\s|set\s(?:forth|out)\s)?
            (?:as\sfollows|in\sthe\s(?:following\stables?|tables?\sbelow)|below$)
          | [a-z]+\s(?:of\s)?the\sfollowing
        )(?:$|(?=\s(?:for|at|as|in)\s))""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMBERED = re.compile(r"(?:Table|Exhibit|Schedule)\s[A-Z]?[-.\d]*\d[a-z]?[.:\s–—-]+(?![a-z])")
_NAMES_A_TABLE = re.compile(r"\bfollowing tables?\b|\btables? below\b|\bas follows\b", re.I)
_NOTE = re.compile(r"[*†‡]+[^*]+$|[¹²³⁴-⁹]|(?i:notes?|sources?):")
_FIELD = re.compile(r"^(?!(?i:notes?|sources?):)[^:\d\n]{1,30}:[ \t]+\S", re.MULTILINE)
_STREET = re.compile(
    r"^\d+\w?,? (?:[A-Z]\S* ){1,3}(?:St(?:reet)?|R(?:oa)?d|Lane|Ave(?:nue)?|Drive)\b", re.MULTILINE
)
_POSTCODE = re.compile(r"\b(?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]{2} \d{5}(?:-\d{4})?)$")
_CONTACT = re.compile(
    r"\w@\w+[.-]\w|\bwww\.|(?:\(\d{2,5}\)|\+\d{1,3}) ?\d[\d -]{6}|\b\d{3}-\d{3}-\d{4}\b"
)
_PERCENT = re.compile(
    r"(?<!\d)(?<!\d )%|(?:^|\(|\b(?:as|as a|in) )per ?cent|percent(?:age)?\W*$", re.I
)
_PER_SHARE = re.compile(r"\bper[- ](?:\w+ ){0,3}share\b|\bEPS\b", re.I)
_OF_SHARES = re.compile(r"\b(?:shares|used|numerator|denominator|(?:comput|calculat)\w+)\b", re.I)
_RATIO = re.compile(r"(?<!as )\bper\b|\bEPS\b|\b(?:price|rate|ratio)\W*$", re.I)
_OWN_UNIT = re.compile(r"\((?:in )?(?:cents|pence|p|days|months|years|times|x)\)", re.I)
_HEAD_COUNT = re.compile(
    r"head ?count|\bFTEs?\b|number of (?:\S+ )?(?:employees|staff|people)"
    r"|\b(?:staff|employee) numbers"
    r"|^(?:(?:total|average|full-time|part-time) )*employees(?: at .*| \(.*)?$",
    re.I,
)
_COUNT = re.compile(r"\b(?:number|no\.) of\b", re.I)
_OF_PEOPLE = re.compile(
    r"(?:employ|staff|workforce|labou?r|jobs|population|head ?count)(?!.*(?:cost|expense|benefit))",
    re.I,
)
_FILLERS = re.compile(r"except|unless|for|amounts?|data|information|numbers?|of|the")


@dataclass(frozen=True)
class _Figure:
    """A cell's text, with its column's name and its row's labels, the nearest last."""

    text: str
    value: Amount
    column: str
    labels: tuple[str, ...]


def _figures(row: str) -> Iterator[_Figure]:
    labels: tuple[str, ...] = ()
    for name, _, text in (field.rpartition(": ") for field in row.split("; ")):
        if not (value := amount(text.replace("%)", ")%"))):
            labels += (text,) if words(text) else ()
        elif name != "Section":
            yield _Figure(text, value, name, labels)


@dataclass(frozen=True)
class Scale:
    """The scale of a table's figures.

    `size` is such as "in millions", and `but` such as "except per share amounts".
    """

    size: str
    but: str = ""

    def of(self, row: str, caption: str = "") -> str:
        """The scale in words, or nothing if none of the row's figures has it.

        What it excepts is said only of a row that may be excepted.
        """
        own = list(_figures(row))
        if own and not any(self._holds(each, caption) for each in own):
            return ""
        return f"{self.size}, {self.but}" if self._may_except(row) else self.size

    def of_figure(self, size: float, row: str, caption: str) -> str:
        """As `of`, but only for the row's figure of that size, whatever those beside it have."""
        own = (each for each in _figures(row) if size in map(abs, each.value.readings.values()))
        fields = ("; ".join([*each.labels, f"{each.column}: {each.text}"]) for each in own)
        return self.of(next(fields, row), caption)

    def _may_except(self, row: str) -> bool:
        items = re.split(r",|\band\b", re.sub(rf"(?:which |are |\w+ed )*in {_MANY}", ",", self.but))
        return any(each and each <= _nouns(row) for each in map(_nouns, items))

    def _holds(self, figure: _Figure, caption: str) -> bool:
        """Whether the scale applies to a figure.

        It doesn't if the figure has a unit of its own, or is a share, a ratio or a count.
        """
        near = (figure.column, *figure.labels[-1:])
        is_money = bool(re.search(_MONEY, figure.text, re.I))
        has_cents = bool(re.search(r"\.\d\d", figure.text))
        if figure.value.times or (figure.value.unit and not is_money):
            return False
        if any(scale_in(each) not in (None, Scale(self.size)) for each in near):
            return False
        if has_cents and any(map(_RATIO.search, (figure.column, *figure.labels))):
            return False
        if any(_PER_SHARE.search(each) and not _OF_SHARES.search(each) for each in near):
            return False
        if is_money:
            return True
        others = [_PERCENT, _OWN_UNIT]
        if re.search(_MONEY, self.size, re.I):
            others += [_HEAD_COUNT, _COUNT]
        elif not _OF_PEOPLE.search(caption):
            others += [_HEAD_COUNT]
        return not any(other.search(each) for other in others for each in near)


def _nouns(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words(text) if not _FILLERS.fullmatch(word)}


def scale_in(text: str) -> Scale | None:
    """The scale that a text states."""
    if not (found := _SCALE.search(text)):
        return None
    size = re.sub(rf"(?i)\bin\b|{_MANY}|dollars", lambda word: word[0].lower(), found["size"])
    return Scale(size, found["but"] or "")


def is_scale(text: str) -> bool:
    """Whether a text states a scale and nothing else."""
    return len(text) < 2 * _TITLE_CHARS and bool(_SCALE.fullmatch(text.rstrip(".:")))


def is_title(paragraph: str) -> bool:
    """Whether a paragraph is a line of a title, and no sentence."""
    text = without_scale(paragraph)
    is_short = len(text) <= _TITLE_CHARS or not (text[2 * _TITLE_CHARS :] or sentences(text)[1:])
    return is_short and not text.endswith((*".:;?!。：",))


def is_note(line: str) -> bool:
    """Whether a line between two tables is a remark on the first, and no title of the second."""
    is_sentence = line.endswith((".", "。")) and line.count(" ") > 2 and not line.istitle()
    return not introduction(line) and (is_sentence or bool(_NOTE.match(line)))


def is_aside(paragraph: str, above: str) -> bool:
    """Whether short lines are a note, an address, contact details or fields, and so no title.

    One field alone, such as "Region: North", does tell its table from others. So do several
    lines that end with their period or their scale, as over a balance sheet.
    """
    own, before = len(_FIELD.findall(paragraph)), above.rpartition("\n")[2]
    if own > 1 or (own and _FIELD.match(before)) or is_note(paragraph):
        return True
    *lines, last = paragraph.split("\n")
    if _CONTACT.search(paragraph) or (len(lines) > 1 and not _ends_a_title(last, lines)):
        return True
    return bool(_STREET.search(f"{before}\n{paragraph}") or _POSTCODE.search(paragraph))


def _ends_a_title(last: str, lines: list[str]) -> bool:
    """Whether the last of several lines gives a scale, or a period under lines with no figures."""
    is_dated = any(e.date.month for e in find_dates(last)) and not re.search(r"\d", "".join(lines))
    return is_dated or bool(scale_in(last))


def without_scale(text: str) -> str:
    def rest(scale: re.Match[str]) -> str:
        """What replaces the scale: a closing bracket if one opened before it, or else nothing."""
        return ")" * (scale[0].count(")") > scale[0].count("("))

    text = re.sub(r"[,;] \)", ")", one_line(_SCALE.sub(rest, one_line(text))))
    return re.sub(r"\.? \.(?!\.)", ".", text.replace(" :", ":")).strip(" ,")


def introduction(paragraph: str) -> str:
    """The words with which a paragraph introduces the table below it, if it does."""
    text = one_line(paragraph)
    if _NUMBERED.match(text):
        return text
    every = [text[start:end] for start, end in reversed(sentences(text))]
    scales = [each for each in every if is_scale(each)][:1]
    last, *_ = rest = [each for each in every if not is_scale(each)] or [""]
    named = next(filter(_NAMES_A_TABLE.search, rest), "")
    if scale_in(last) or (last.endswith((":", "：")) and not scale_in(named)):
        named = last
    elif named not in rest[:_CLOSING_SENTENCES] and not scale_in(named):
        named = ""
    return " ".join([named, *scales]).strip()


def clipped(caption: str, chars: int = _TITLE_CHARS, ending: int = _TITLE_CHARS // 3) -> str:
    """A long caption less its middle, since its end may have the subject or the period."""
    if len(caption) <= chars:
        return caption
    end = caption[-ending:].split(" ", 1)[-1]
    start = caption[: chars - len(end) - 4].rsplit(" ", 1)[0]
    return f"{start.rstrip(',;')} ... {end}"


def subject(said: str) -> str:
    """A title or an introduction, less its scale and the words that only point at the table."""
    text = _POINTER.sub("", without_scale(said).rstrip(".:： ")).strip(" ,")
    return text[:1].upper() + text[1:] if re.search(r"[^\W\d]|\d{4}", text) else ""
