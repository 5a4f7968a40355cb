"""Say in a few words which document and section a passage is from."""

import re
from functools import lru_cache
from pathlib import PurePosixPath

from autohop.documents.dates import Date, find_dates
from autohop.text import has_phrase, one_line, words

SEPARATOR = " > "
_FOLDER_CHARS = 80


def caption(path: str, title: str, date: str, heading: str) -> str:
    """The document's name and then the headings, less any that only repeats a name."""
    own = title.partition(": ")[2] or title
    if not path and not date:
        heading = "" if heading == own else heading
        is_repeated = heading.startswith(title)
        return heading or title if is_repeated else SEPARATOR.join(filter(None, (title, heading)))
    document = name(path, title, date)
    said = [words(each) for each in (*document.split(SEPARATOR), title, own)]
    headings = (each for each in heading.split(SEPARATOR) if each and words(each) not in said)
    return SEPARATOR.join([document, *headings])


@lru_cache(maxsize=4096)
def name(path: str, title: str, date: str) -> str:
    """The path's words, the title where it adds some, and the date where those lack it."""
    dated, file = Date.from_iso(date), PurePosixPath(path)
    folders = [_spaced(_respelled(each, dated)) for each in file.parent.parts if each != "/"]
    stem = _spaced(_respelled(file.stem, dated))
    title = "" if words(title) == words(file.stem) and title.islower() else _respelled(title, dated)
    if not stem or has_phrase(stem, title):
        names = [title or stem]
    elif set(words(title)) <= set(words(" ".join([*folders, stem, file.stem]))):
        names = [stem]
    else:
        names = [stem, title]
    for folder in reversed(_shortened(folders)):
        if not any(has_phrase(folder, each) for each in names):
            names.insert(0, folder)
    said, when = SEPARATOR.join(filter(None, names)), str(dated) or date
    return said if set(words(when)) <= set(words(said)) else ", ".join(filter(None, (said, when)))


def _respelled(name: str, dated: Date) -> str:
    """The name with the document's own date in words."""
    for mention in reversed(find_dates(name)):
        found, written = mention.date, name[mention.start : mention.end]
        if not found.year and not dated.day and written.isalnum():
            found = Date(found.day and 2000 + found.day, found.month)  # As in "sep26".
        is_own = found.year and found.month and dated.iso.startswith(found.iso)
        if is_own and not re.search(r"[^\W\d_]{3}.*\d[-–]\d\d?\b", written):  # A span of days.
            before, after = name[: mention.start], name[mention.end :]
            name = f"{before}{' ' * before[-1:].isalnum()}{found}{' ' * after[:1].isalnum()}{after}"
    return name


def _spaced(name: str) -> str:
    """The name with spaces between its words. A hyphen between digits, as in 2024-25, stays."""
    return one_line(re.sub(r"_|(?<!\d)-|-(?!\d)", " ", name))


def _shortened(folders: list[str]) -> list[str]:
    """The folders of a path, less the middle ones if it is long."""
    while len(folders) > 2 and sum(map(len, folders)) > _FOLDER_CHARS:
        folders = [each for at, each in enumerate(folders) if at != len(folders) // 2]
    return folders
