"""The ways of answering that an evaluation compares. Their wording was chosen on dev questions."""

import re
from collections import deque
from typing import cast

from autohop.documents.passage import Passage
from autohop.errors import ModelError
from autohop.evaluation.workbench import Method, Workbench
from autohop.reasoning.dialect import Conclude, Search, Stage, Turn
from autohop.reasoning.loop import result, run
from autohop.reasoning.meter import drain
from autohop.reasoning.trace import Answer, Step, StopReason
from autohop.text import sentences

_TOP_K = 5
_RECITE = "Q: {question}\nA:"
_REASON = (
    "{passages}\n\nAnswer the question by reasoning step by step.\n\nQuestion: {question}\n{begun}"
)
_STATES_ANSWER = re.compile(r"\banswer(?: is|:)", re.IGNORECASE)
_REASONING_TOKENS = 64
_UNSURE = 0.2


def closed_book(question: str, bench: Workbench) -> str:
    """No search: what the model remembers."""
    return bench.generate(_RECITE.replace("{question}", question))


def single(question: str, bench: Workbench) -> str:
    """Plain retrieval-augmented generation: one search with the question, and one reading."""
    return bench.read(question, bench.search(question, _TOP_K))


def gold(question: str, bench: Workbench) -> str:
    """The reading that a perfect search would allow."""
    return bench.read(question, bench.gold)


def iter_retgen(question: str, bench: Workbench) -> str:
    """Each round searches for the question together with the last round's output."""
    output = ""
    for _ in range(bench.rounds - 1):
        passages = bench.search(f"{question} {output}".strip(), _TOP_K, output)
        output = bench.complete(_reasoning(question, []), passages, _REASONING_TOKENS).text
    return bench.read(question, bench.search(f"{question} {output}".strip(), _TOP_K, output))


def ircot(question: str, bench: Workbench) -> str:
    """Each new sentence of reasoning is the next query, until one states the answer."""
    bench.search(question)
    thoughts: list[str] = []
    while len(thoughts) + 1 < bench.budget.max_searches:
        reply = bench.complete(_reasoning(question, thoughts), _found(bench), _REASONING_TOKENS)
        thought = _next_sentence(reply.text, thoughts)
        if not thought or _STATES_ANSWER.search(thought):
            break
        thoughts.append(thought)
        bench.search(thought, reasoning=thought)
    return bench.read(question, _found(bench))


def flare(question: str, bench: Workbench) -> str:
    """Draft from memory. Where a token is unsure, search for the rest of the draft and rewrite."""
    prompt = _RECITE.replace("{question}", question)
    draft = bench.complete(prompt, max_tokens=_REASONING_TOKENS, scored=True)
    if draft.text and not draft.tokens:
        raise ModelError("flare needs the probabilities of tokens, which this model doesn't give")
    if all(token.probability >= _UNSURE for token in draft.tokens):
        return draft.text
    masked = "".join(
        token.text if token.probability >= _UNSURE else re.sub(r"\S", "\0", token.text)
        for token in draft.tokens
    )
    sure = [word for word in masked.split() if "\0" not in word]
    return bench.read(question, bench.search(" ".join([question, *sure]), _TOP_K, draft.text))


def fixed(question: str, bench: Workbench) -> Answer:
    """autohop's model and queries, without its say in when to stop."""

    def turn(stage: Stage) -> Turn:
        taken = drain(bench.dialect.turn(bench.trace, bench.model, stage, None))
        bench.trace = bench.trace.noting(taken.notes)
        return taken

    for _ in range(bench.rounds):
        taken = turn("search")
        query = taken.decision.query if isinstance(taken.decision, Search) else None
        if not query or bench.trace.has_asked(query, "search"):
            query = bench.trace.known()
        bench.search(query, reasoning=taken.reasoning)
    if not isinstance((last := turn("last")).decision, Conclude):
        last = turn("guess")
    ending: Conclude | StopReason = (
        last.decision if isinstance(last.decision, Conclude) else "budget"
    )
    return result(ending, None, bench.trace.then(Step("answer", last.reasoning)), bench.model)


def autohop(question: str, bench: Workbench) -> Answer:
    """The model decides what to search for, and when it knows enough."""
    events = run(question, bench.retriever, bench.model, bench.dialect, bench.budget)
    return cast(Answer, deque(events, maxlen=1)[0])


METHODS: dict[str, Method] = {
    "closed-book": closed_book,
    "single": single,
    "fixed": fixed,
    "iter-retgen": iter_retgen,
    "ircot": ircot,
    "flare": flare,
    "autohop": autohop,
    "gold": gold,
}
SEARCHLESS = ("closed-book", "gold")
TRAINED = ("autohop", "fixed")
"""The methods that speak a dialect. The others prompt the model as it was before training."""


def _reasoning(question: str, thoughts: list[str]) -> str:
    begun = f"Reasoning so far: {' '.join(thoughts)}\nGo on from there:" if thoughts else ""
    return _REASON.replace("{begun}", begun).replace("{question}", question)


def _next_sentence(text: str, said: list[str]) -> str:
    return next((text[a:b] for a, b in sentences(text) if text[a:b] not in said), "")


def _found(bench: Workbench) -> list[Passage]:
    """Every search's best hits first, so that those stay when the context is full."""
    ranked = [pair for step in bench.trace.steps for pair in enumerate(step.passages)]
    return list({(p.source, p.id): p for _, p in sorted(ranked, key=lambda r: r[0])}.values())
