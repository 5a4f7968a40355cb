"""A result in words, for whoever shows it."""

import re
from pathlib import Path

from autohop.documents.passage import Passage
from autohop.grounding.checker import Citation
from autohop.reasoning.trace import Answer
from autohop.text import one_line

_NO_ANSWER = {
    "not_found": "The answer was not found in the documents.",
    "budget": "The answer was not found in the documents before the searches ran out.",
    "repeated": "The answer was not found in the documents: the model kept repeating a search.",
    "unparsable": "No answer: the model didn't keep to the format. A larger one may.",
    "deadline": "No answer: the deadline passed.",
    "cancelled": "No answer: cancelled.",
}


def headline(result: Answer) -> str:
    """The answer, or why there is none."""
    return result.answer or _NO_ANSWER.get(result.stop_reason) or f"No answer: {result.error}"


def caveat(result: Answer) -> str:
    if result.grounded or not result.answer:
        return ""
    subject = "Part of this is" if result.citations else "This is"
    return f"{subject} not from the documents: no quotation supports it."


def place(found: Passage | Citation) -> str:
    return ", ".join(filter(None, (near(found.source), found.location)))


def near(source: str) -> str:
    """A path from the working folder, if it lies below that."""
    path = Path(source)
    return one_line(
        str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else source
    )


def markdown(result: Answer) -> str:
    """A model's prose keeps its lists and emphasis, but can't bring a link, a picture or HTML."""
    parts = [re.sub(r"[\\<]|(?<=\])[(:]", r"\\\g<0>", headline(result))]
    parts += [f"*{caveat(result)}*"] if caveat(result) else []
    if result.citations:
        parts.append("Sources:" if result.answer else "Evidence so far:")
        quotes = (f"“{one_line(c.quote)}” ({place(c)})" for c in result.citations)
        parts.append("\n".join(f"{n}. {escaped(quote)}" for n, quote in enumerate(quotes, 1)))
    return "\n\n".join(parts)


def escaped(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\`*_\[\]<&~$]", r"\\\g<0>", text)
