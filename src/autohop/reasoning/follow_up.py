"""Turn a question that leans on a conversation into one that stands alone."""

import re
from collections.abc import Callable, Iterator, Sequence

from autohop.errors import ModelError, Stopped
from autohop.models.fitting import reply_tokens
from autohop.models.meter import Meter
from autohop.models.model import Message, Request
from autohop.reasoning.events import Event, Reasoning
from autohop.reasoning.loop import result
from autohop.reasoning.trace import Trace
from autohop.search.retriever import MAX_QUERY_CHARS
from autohop.text import sanitised, words

History = Sequence[tuple[str, str]]
"""Earlier questions with their answers, oldest first."""

_TASK = (
    "Rewrite the last question so that it can be understood without the conversation. Put names "
    'in place of words such as "it" and "they", and change nothing else. If it stands alone '
    "already, repeat it. Reply with the question only, and don't answer it."
)
_EXCHANGES = 4


def following(
    history: History, question: str, model: Meter, answer: Callable[[str], Iterator[Event]]
) -> Iterator[Event]:
    """The events of answering what `question` means after `history`."""
    try:
        whole = _standalone(history, question, model)
    except Stopped as stop:
        yield result(stop.reason, None, Trace(question), model)
    except ModelError as failure:
        yield result("error", str(failure), Trace(question), model)
    else:
        if words(whole) != words(question):
            yield Reasoning(f"Taking the question as: {whole}\n")
        yield from answer(whole)


def _standalone(history: History, question: str, model: Meter) -> str:
    room = min(model.context_size // (2 * _EXCHANGES), 800)
    lines = [
        f"Question: {sanitised(asked)[:room]}\nAnswer: {sanitised(said)[:room]}"
        for asked, said in history[-_EXCHANGES:]
    ]
    prompt = "\n\n".join([*lines, f"Last question: {question}"])
    request = Request((Message("system", _TASK), Message("user", prompt)), reply_tokens(model))
    written = [line.strip('"*` ') for line in model.complete(request).text.splitlines()]
    asking = [line for line in written if line.endswith(("?", "？"))] or written[:1]
    whole = re.sub(r"^[\w ]{0,20}question:[* \"]*", "", "".join(asking[-1:]), flags=re.IGNORECASE)
    return whole[:MAX_QUERY_CHARS] if words(whole) else question
