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
    if result.answer and is_unsure(result):
        return ("Possibly:\n" if result.form == "quoted" else "Possibly: ") + result.answer
    return result.answer or _NO_ANSWER.get(result.stop_reason) or f"No answer: {result.error}"


def is_unsure(result: Answer) -> bool:
    return not result.grounded and result.confidence is not None


def assurance(result: Answer) -> str:
    """The tick, for an answer that has earned it."""
    sure = "" if result.confidence is None else f", {percent(result.confidence)} sure"
    return f"✓ From your documents{sure}" if result.grounded else ""


def caveat(result: Answer) -> str:
    if result.grounded or not result.answer:
        return ""
    if result.confidence is not None:
        return f"Only {percent(result.confidence)} sure: read the quotations before you rely on it."
    subject = "Part of this is" if result.citations else "This is"
    return f"{subject} not from the documents: no quotation supports it."


def percent(chance: float) -> str:
    return f"{min(chance, 0.99):.0%}"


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
    if result.form == "quoted":
        parts = [escaped(headline(result)).replace("\n", "  \n")]
    parts += [assurance(result)] if result.grounded and result.confidence is not None else []
    parts += [f"*{caveat(result)}*"] if caveat(result) else []
    if result.citations:
        parts.append("Sources:" if result.answer else "Evidence so far:")
        quotes = (f"“{one_line(c.quote)}” ({place(c)})" for c in result.citations)
        parts.append("\n".join(f"{n}. {escaped(quote)}" for n, quote in enumerate(quotes, 1)))
    if result.closest:
        passages = (f"{place(each)}: “{one_line(each.text)}”" for each in result.closest)
        parts += ["Closest passages:", "\n".join(f"- {escaped(each)}" for each in passages)]
    return "\n\n".join(parts)


def escaped(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\`*_\[\]<&~$]", r"\\\g<0>", text)
