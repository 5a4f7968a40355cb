"""A result in words, for whoever shows it."""

import re
from dataclasses import replace
from pathlib import Path

from autohop.documents.passage import Passage
from autohop.grounding.answers import is_verdict
from autohop.grounding.checker import Citation, Status, citations_of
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
    """The answer, or why there is none. A bare yes or no has the sentences that decide it."""
    said = result.answer
    if said and is_verdict(said) and result.form != "prose" and result.citations:
        said += ": " + " ".join(f"“{one_line(each.quote)}”" for each in result.citations)
    if said and is_unsure(result):
        return ("Possibly:\n" if result.form == "quoted" else "Possibly: ") + said
    if result.missing:
        return f"{_NO_ANSWER['not_found']} {result.missing}"
    return said or _NO_ANSWER.get(result.stop_reason) or f"No answer: {result.error}"


def may_quote(result: Answer) -> bool:
    """Whether the headline may have the documents' own sentences."""
    return result.form == "quoted" or is_verdict(result.answer or "")


def is_unsure(result: Answer) -> bool:
    return not result.grounded and result.confidence is not None


def assurance(result: Answer) -> str:
    """The tick, for an answer that has earned it."""
    how = "" if result.confidence is None else f", {percent(result.confidence)} sure"
    how += ", in part worked out" if _has(result, "worked_out") else ""
    return f"✓ From your documents{how}" if result.grounded else ""


def caveat(result: Answer) -> str:
    gaps = f"This may be incomplete: {'; '.join(result.incomplete)}." if result.incomplete else ""
    return f"{_doubt(result) if result.answer and not result.grounded else ''} {gaps}".strip()


def _doubt(result: Answer) -> str:
    if result.confidence is not None:
        return f"Only {percent(result.confidence)} sure: read the quotations before you rely on it."
    if _has(result, "not_checked") and not _has(result, "unsupported"):
        if result.citations:
            return "The check couldn't confirm the marked sentences: compare their quotations."
        return "Reworded from the last answer, and not checked again."
    if result.incomplete and result.citations and not _has(result, "unsupported"):
        return ""
    subject = "Part of this is" if result.citations else "This is"
    return f"{subject} not from the documents: no quotation supports it."


def _has(result: Answer, status: Status) -> bool:
    return any(each.status == status for each in result.sentences)


def only_cited(result: Answer) -> Answer:
    """Prose with just the quotations that it cites, numbered in their order there."""
    if result.form != "prose" or not result.answer:
        return result
    cited = citations_of(result.sentences)
    new = {f"[{result.citations.index(each) + 1}]": f"[{n}]" for n, each in enumerate(cited, 1)}
    answer = re.sub(r"(?s:```.*?```)|\[\d+\]", lambda m: new.get(m[0], m[0]), result.answer)
    return replace(result, answer=answer, citations=cited)


def percent(chance: float) -> str:
    return f"{min(chance, 0.99):.0%}"


def place(found: Passage | Citation) -> str:
    return ", ".join(filter(None, (found.source and near(found.source), found.location)))


def near(source: str) -> str:
    """A path from the working folder, if it lies below that."""
    path = Path(source)
    return one_line(
        str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else source
    )


def markdown(result: Answer) -> str:
    """A model's prose keeps its lists and emphasis, but can't bring a link, a picture or HTML."""
    parts = [re.sub(r"[\\<]|(?<=\])[(:]", r"\\\g<0>", headline(result))]
    if may_quote(result):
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
