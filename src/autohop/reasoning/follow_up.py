"""Turn a question that leans on a conversation into one that stands alone."""

import re
from collections.abc import Callable, Iterator, Sequence

from autohop.errors import ModelError, Stopped
from autohop.grounding.checker import Claim
from autohop.grounding.figures import lacking
from autohop.grounding.statements import MARKERS
from autohop.models.fitting import finished, reply_tokens
from autohop.models.meter import Meter, drain
from autohop.models.model import Message, Request
from autohop.reasoning.actions import Conclude
from autohop.reasoning.dialects.built_in.planner import rewrite
from autohop.reasoning.events import Event, Reasoning
from autohop.reasoning.loop import result
from autohop.reasoning.trace import Trace
from autohop.search.retriever import MAX_QUERY_CHARS
from autohop.text import sanitised, words

History = Sequence[tuple[str, str]]
"""Earlier questions with their answers, oldest first."""
Earlier = Sequence[tuple[str, str | None]]
"""The same as a caller has them, with None where nothing was found."""

_TASK = (
    "Rewrite the last question so that it can be understood without the conversation. Put names "
    'in place of words such as "it" and "they", and change nothing else. If it stands alone '
    "already, repeat it. Reply with the question only, and don't answer it. But if it only asks "
    'for the last answer in other words, shorter or in another language, reply "Reworded:" and '
    "then that answer, adding nothing."
)
_REWORDED = re.compile(r"\W*reworded\W*?:[*_]*\s*(.+)", re.IGNORECASE | re.DOTALL)
_EXCHANGES = 4


def following(
    history: History,
    question: str,
    model: Meter,
    answer: Callable[[str], Iterator[Event]],
    is_chat: bool = True,
) -> Iterator[Event]:
    """The events of answering what `question` means after `history`."""
    try:
        reply = (_reply if is_chat else rewrite)(history, question, model)
    except Stopped as stop:
        yield result(stop.reason, None, Trace(question), model)
    except ModelError as failure:
        yield result("error", str(failure), Trace(question), model)
    else:
        if reworded := _REWORDED.match(reply):
            yield Reasoning("Rewording the last answer, with no new search.")
            yield result(_unchecked(reworded[1], history[-1][1]), None, Trace(question), model)
            return
        if words(whole := _standalone(reply, question)) != words(question):
            yield Reasoning(f"Taking the question as: {whole}\n")
        yield from answer(whole)


def _unchecked(text: str, earlier: str) -> Conclude:
    """A reworded answer. It earns no tick, since a conversation is the caller's own text."""
    text = re.sub(MARKERS, "", text)
    claim = Claim(text, (), "unsupported" if lacking(text, earlier) else "not_checked")
    return Conclude(text, (claim,), form="prose")


def _reply(history: History, question: str, model: Meter) -> str:
    """A chat model's rewriting of the follow-up, or its rewording of the last answer."""
    room = min(model.context_size // (2 * _EXCHANGES), 800)
    latest = zip(reversed(history), [model.context_size, *[room] * (_EXCHANGES - 1)], strict=False)
    lines = [
        f"Question: {sanitised(asked)[:room]}\nAnswer: {sanitised(said)[:own]}"
        for (asked, said), own in latest
    ]
    prompt = "\n\n".join([*reversed(lines), f"Last question: {question}"])
    request = Request((Message("system", _TASK), Message("user", prompt)), reply_tokens(model))
    return drain(finished(request, model)).text


def _standalone(reply: str, question: str) -> str:
    written = [line.strip('"*` ') for line in reply.splitlines()]
    asking = [line for line in written if line.endswith(("?", "？"))] or written[:1]
    whole = re.sub(r"^[\w ]{0,20}question:[* \"]*", "", "".join(asking[-1:]), flags=re.IGNORECASE)
    return whole[:MAX_QUERY_CHARS] if words(whole) else question
