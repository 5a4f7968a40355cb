"""Find a document by its name, and its outline, sections and pages."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, takewhile
from pathlib import PurePath

from autohop.documents.captions import SEPARATOR
from autohop.documents.passage import Passage
from autohop.text import has_phrase, one_line, stems, words

PART = " | "
"""It stands between a document's name and the part that is wanted."""
NEAREST = "no document has just that name, so this is the nearest"
_PAGE = re.compile(r"(?:^|, )(?:page|slide) (\d+)$")
_PAGES = re.compile(
    r"(?P<unit>pages?|slides?|pp?\.?)? ?(?P<first>\d{1,6})(?: ?(?:-|–|to) ?(?P<last>\d{1,6}))?",
    re.IGNORECASE,
)


def named(name: str, sources: Mapping[str, str]) -> list[str]:
    """The files with that short name, else those whose paths end so, if need be less a suffix."""
    wanted = _steps(name)

    def ending(path: str) -> tuple[str, ...]:
        return _steps(path)[-len(wanted) :]

    whole = [each for each, short in sources.items() if _steps(short) == wanted]
    whole = whole or [each for each in sources if ending(each) == wanted]
    stems = (each for each in sources if ending(each.removesuffix(PurePath(each).suffix)) == wanted)
    return (whole or list(stems)) if wanted else []


def is_named(name: str, *names: str) -> bool:
    """Whether a document's own `names` have all that `name` says."""
    return stems(name) <= stems(" ".join(names))


def short_names(sources: Sequence[str]) -> dict[str, str]:
    """Each file's path below the folder that they all share."""
    folders = zip(*(PurePath(each).parent.parts for each in sources), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, folders)))
    return {each: one_line("/".join(PurePath(each).parts[shared:])) for each in sources}


def outline(whole: Sequence[Passage], room: int) -> str:
    """The headings with their pages and sizes, less the smallest if `room` characters are few."""
    sections = list(_sections(whole))
    for least in sorted({len(run) for _, run in sections}):
        lines = [_entry(title, run) for title, run in sections if len(run) >= least]
        if sum(map(len, lines)) <= room:
            break
    left = len(sections) - len(lines)
    more = [f"And {left} smaller sections."] if left else []
    return "\n".join([_entry("The whole document", whole), *lines, *more])[: 2 * room]


def part(whole: Sequence[Passage], wanted: str) -> list[Passage]:
    """The passages under a heading, or on a range of pages."""
    pages = _PAGES.fullmatch(wanted)
    if not pages or not (pages["unit"] or pages["last"]):
        heading = wanted.rpartition(SEPARATOR)[2]
        if (section := _section(whole, heading)) or not pages:
            return section
    numbers = range(int(pages["first"]), int(pages["last"] or pages["first"]) + 1)
    return [each for each in whole if _page(each) in numbers]


def _section(whole: Sequence[Passage], wanted: str) -> list[Passage]:
    """A passage has only its nearest headings, so a section goes on under those within it."""
    every, asked = {heading for each in whole for heading in _headings(each)}, words(wanted)
    holding = {each for each in every if has_phrase(wanted, each)}
    opening = {each for each in holding if words(each)[: len(asked)] == asked}
    chosen = {each for each in opening if words(each) == asked} or opening or holding
    found, within = [], set[str]()
    for passage in whole:
        own = _headings(passage)
        at = next((n for n, each in enumerate(own) if each in chosen or each in within), None)
        if at is None:
            within.clear()
        else:
            within.update(own[at:])
            found.append(passage)
    return found


def _sections(whole: Sequence[Passage]) -> Iterator[tuple[str, list[Passage]]]:
    """Each run of passages, with those of its headings that the run before it didn't have."""
    before: list[str] = []
    for headings, run in groupby(whole, _titles):
        new = [each for each in headings if each not in before] or headings[-1:]
        yield SEPARATOR.join(new) or "(no heading)", list(run)
        before = headings


def _entry(title: str, run: Sequence[Passage]) -> str:
    first, last = min(map(_page, run)), max(map(_page, run))
    pages = f"page {first}" if first == last else f"pages {first}-{last}"
    size = f"{len(run)} passage" + "s" * (len(run) > 1)
    return f"- {title} ({pages}, {size})" if first and last else f"- {title} ({size})"


def _headings(passage: Passage) -> list[str]:
    return [each for each in passage.heading.split(SEPARATOR) if each]


def _titles(passage: Passage) -> list[str]:
    """Its headings without what follows them in brackets, such as a table's scale."""
    return [re.sub(r"(?<=\S)(?: \([^()]*\))+$", "", each) for each in _headings(passage)]


def _page(passage: Passage) -> int:
    """Its page or slide, or 0 if its document has none."""
    return int(found[1]) if (found := _PAGE.search(passage.location)) else 0


def _steps(path: str) -> tuple[str, ...]:
    return tuple(each for each in re.split(r"[/\\]", one_line(path).casefold()) if each.strip("."))
