"""Which of a folder's files are read, and why the others aren't."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pathspec import GitIgnoreSpec

from autohop.documents import limits, secrets
from autohop.documents.files import read_text
from autohop.documents.formats import READERS
from autohop.errors import AutohopError, UsageError
from autohop.text import clean


class Globs:
    """Patterns as .gitignore writes them, which go by paths below `base`.

    Those that a person `typed` ignore case, and also match a name that has their very brackets.
    """

    def __init__(self, base: Path, patterns: Iterable[str], typed: bool = True) -> None:
        self._base = os.path.join(base, "")  # noqa: PTH118
        self._fold = str.lower if typed else str
        readings = (line for each in patterns for line in _readings(self._fold(each), typed))
        self._spec = GitIgnoreSpec.from_lines(readings)

    def verdict(self, path: str, is_folder: bool = False) -> bool | None:
        """True for a match, False for a match with "!", and None where no pattern applies."""
        relative = self._fold(path.removeprefix(self._base)) + ("/" if is_folder else "")
        return self._spec.check_file(relative).include


def _readings(pattern: str, typed: bool) -> Iterator[str]:
    """The valid ways to read a pattern.

    Brackets that hold no valid range, as in "notes [2024-03].txt", stand for themselves.
    """
    literal = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", pattern)
    for line in dict.fromkeys([pattern, literal]):
        try:
            GitIgnoreSpec.from_lines([line])
        except re.error:
            continue
        except ValueError as error:  # Git passes over such a line.
            if typed:
                raise UsageError(str(error)) from error
            return
        yield line
        if not typed:
            return


@dataclass
class Listing:
    files: list[Path] = field(default_factory=list)
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Paths, by the reason."""
    links: list[Path] = field(default_factory=list)
    """Those of the files that are symbolic links."""

    def leave_out(self, files: Collection[Path], why: str) -> None:
        if going := [str(each) for each in self.files if each in files]:
            self.left_out[why] += going
            self.files = [each for each in self.files if each not in files]


INDEX_MARK = "# autohop's index, which holds the text of the documents"
"""Heads the lines that an index adds to a .gitignore. They are for git, and hide no document."""
UNKNOWN = "not a format that autohop reads"
_IGNORED, EXCLUDED, _NOT_INCLUDED = "ignored by .gitignore", "excluded", "not included"
REMOVED = "removed on the page"
BY_RULE = _IGNORED, EXCLUDED, _NOT_INCLUDED, REMOVED
_HIDDEN, _IRREGULAR = "hidden", "not a file"
_LEAVES, _LINKED_FOLDER = "a link that leaves the folder", "a link to a folder"
IN_SILENCE = _HIDDEN, _LEAVES, _LINKED_FOLDER, _IRREGULAR


def list_folder(
    root: Path,
    include: Globs | None = None,
    exclude: Globs | None = None,
    top: Path | None = None,
    elsewhere: Collection[str] = (),
) -> Listing:
    """The files to read in a folder, and why the others are left out.

    The .gitignore files count from the repository's top down, or else from `top` down. The paths in
    `elsewhere` are listed by other rules.
    """
    listing, bounds = Listing(), os.path.realpath(top or root)

    def reason(entry: os.DirEntry[str], ignores: Sequence[Globs]) -> str | None:
        is_folder = entry.is_dir(follow_symlinks=False)
        verdicts = (each.verdict(entry.path, is_folder) for each in reversed(ignores))
        if entry.name.startswith("."):
            return _HIDDEN
        if next((verdict for verdict in verdicts if verdict is not None), False):
            return _IGNORED
        if exclude and exclude.verdict(entry.path, is_folder):
            return EXCLUDED
        if entry.is_symlink() and not Path(os.path.realpath(entry)).is_relative_to(bounds):
            return _LEAVES
        if clean(entry.name) != entry.name:
            return "its name isn't valid UTF-8"
        if is_folder:
            return None
        if not os.path.isfile(entry) if entry.is_symlink() else not entry.is_file():  # noqa: PTH113
            return _LINKED_FOLDER if os.path.isdir(entry) else _IRREGULAR  # noqa: PTH112
        if include and not include.verdict(entry.path):
            return _NOT_INCLUDED
        if os.path.splitext(entry.name)[1].lower() not in READERS:  # noqa: PTH122
            return UNKNOWN
        return secrets.CAUSE if secrets.has_secret_name(entry.path) else None

    def walk(folder: Path, ignores: list[Globs], depth: int) -> None:
        try:
            limits.check_nesting(depth)
            with os.scandir(folder) as found:
                entries = sorted(found, key=lambda entry: entry.name)
            ignores = ignores + _ignores(folder)
        except (AutohopError, OSError) as error:
            listing.left_out[getattr(error, "strerror", None) or str(error)].append(str(folder))
            return
        for entry in entries:
            if entry.name.startswith("~$") or entry.path in elsewhere:
                continue
            if why := reason(entry, ignores):
                listing.left_out[why].append(entry.path)
            elif entry.is_dir(follow_symlinks=False):
                walk(folder / entry.name, ignores, depth + 1)
            else:
                listing.files.append(folder / entry.name)
                if entry.is_symlink():
                    listing.links.append(folder / entry.name)

    repository = next((each for each in (root, *root.parents) if (each / ".git").exists()), None)
    above = [
        each for each in reversed(root.parents) if each.is_relative_to(repository or top or root)
    ]
    inherited = [globs for folder in above for globs in _ignores(folder)]
    # A folder that is asked for by name is wanted, whatever ignores it.
    walk(root, [globs for globs in inherited if not globs.verdict(str(root), True)], 0)
    return listing


def _ignores(folder: Path) -> list[Globs]:
    """The folder's own rules, the weakest first."""
    files = filter(os.path.isfile, (_git_folder(folder) / "info/exclude", folder / ".gitignore"))
    texts = (re.sub(rf"{INDEX_MARK}\n(/.*\n)*", "", read_text(file)) for file in files)
    return [Globs(folder, text.split("\n"), typed=False) for text in texts]


def _git_folder(folder: Path) -> Path:
    """Where git keeps a repository's settings. A worktree or a submodule only points there."""
    if os.path.isfile(git := folder / ".git"):  # noqa: PTH113
        git = folder / read_text(git).removeprefix("gitdir:").strip()
    common = git / "commondir"
    return git / read_text(common).strip() if os.path.isfile(common) else git  # noqa: PTH113
