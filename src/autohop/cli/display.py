"""Answers, hits and an index's status, on standard output."""

import json
from collections.abc import Sequence
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from autohop.documents.passage import Passage
from autohop.reasoning.trace import Answer
from autohop.reasoning.wording import (
    assurance,
    caveat,
    headline,
    may_quote,
    near,
    only_cited,
    place,
)
from autohop.search.matches import matches
from autohop.text import one_line, printable

if TYPE_CHECKING:
    from rich.markdown import Markdown

    from autohop.search.index.status import Status

_LONGEST_QUOTE = 800
"""Only the result of a query is longer."""


def print_answer(answer: Answer) -> None:
    console, answer = Console(), only_cited(answer)
    if answer.form == "prose" and console.is_terminal:
        console.print(_rendered(printable(headline(answer))))
    else:
        say(console, headline(answer), "bold")
    if answer.grounded and (answer.confidence is not None or answer.sentences):
        say(console, assurance(answer), "green")
    if caveat(answer):
        say(console, f"({caveat(answer)})", "yellow")
    if answer.citations:
        say(console, "" if answer.answer else "\nEvidence so far:")
    shown = headline(answer) if may_quote(answer) else None
    quoted = [each for each in answer.citations if shown and one_line(each.quote) in shown]
    for number, citation in enumerate((c for c in answer.citations if c not in quoted), 1):
        say(console, f'[{number}] "{shorten(citation.quote, _LONGEST_QUOTE)}"')
        say(console, f"    {place(citation)}", "dim")
    for each in dict.fromkeys(map(place, quoted)):
        say(console, f"Quoted from {each}", "dim")
    if answer.closest:
        say(console, "\nClosest passages:")
    for passage in answer.closest:
        say(console, f"- {one_line(passage.text)}")
        say(console, f"  {place(passage)}", "dim")


def _rendered(prose: str) -> "Markdown":
    """Prose as Markdown, in which links, pictures and HTML stay as they were written."""
    from markdown_it import MarkdownIt
    from rich.markdown import Markdown

    parser, shown = MarkdownIt("js-default").disable(["link", "image", "reference"]), Markdown("")
    shown.parsed = parser.parse(prose)
    return shown


def print_hits(query: str, hits: Sequence[Passage]) -> None:
    """Show each hit. In a terminal, the words that match are marked."""

    def marked(text: str) -> Text:
        shown = Text(one_line(printable(text)))
        for start, end in matches(query, shown.plain):
            shown.stylize("reverse", start, end)
        return shown

    console = Console(soft_wrap=True)
    for number, hit in enumerate(hits, 1):
        console.print(Text.assemble(f"{number}. ", marked(hit.caption or hit.id), style="bold"))
        say(console, f"   {place(hit)}  (score {hit.score:.2f})", "dim")
        console.print(Text.assemble("   ", marked(hit.text)))
    if not hits:
        say(console, "No passage matches.")


def print_status(status: "Status") -> None:
    console = Console()
    embedder = f"embedder {status.embedder}" if status.embedder else "no embedder yet"
    waiting = f", {status.unembedded} without a vector" if status.unembedded else ""
    say(console, f"{status.passages} passages{waiting}; {embedder}", "bold")
    for source in status.sources:
        absent = "" if source.present else " (missing now)"
        counts = f"{source.files} files, {source.passages} passages"
        say(console, f"\n{near(source.path)}{absent}: {counts}", "bold")
        for rule in ("include", "exclude", "metadata"):
            if value := getattr(source, rule):
                say(console, f"  {rule}: {json.dumps(value, ensure_ascii=False)}")
        for why, paths in source.left_out.items():
            names = ", ".join("..." if n == 3 else Path(p).name for n, p in enumerate(paths[:4]))
            say(console, f"  {len(paths)} left out, {why}: {one_line(names)}", "dim")
    for title, causes in (("Skipped", status.skipped), ("Read in part", status.incomplete)):
        if causes:
            say(console, f"\n{title}:", "bold yellow")
        for path, cause in causes.items():
            say(console, f"  {near(path)}: {one_line(cause)}")


def print_json(value: object) -> None:
    """Print JSON escaped to ASCII, so that it is the same in any console's encoding."""
    print(json.dumps(value, indent=2))


def say(console: Console, text: str, style: str | None = None, end: str = "\n") -> None:
    console.out(printable(text), style=style, end=end, highlight=False)
