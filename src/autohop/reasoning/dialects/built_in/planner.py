"""Planning calls: what a question needs first, and what follows from the notes so far."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from autohop.documents.passage import Passage
from autohop.models.meter import Meter
from autohop.models.model import Message, Reply, Request
from autohop.reasoning.actions import Conclude, GiveUp, ListDocuments, Outline, Search
from autohop.reasoning.dialects.built_in import prompts
from autohop.reasoning.dialects.built_in.plans import Plan, parse_plan
from autohop.reasoning.trace import Trace
from autohop.text import stems, words

_PLAN_TOKENS = 64
_SPLIT = 0.4
"""Below an even chance, since the whole question is read too, and the surer answer kept."""
_LOOK = 0.5
_REMEMBERED = 8
_BEAMS = 5
_LEANS = 0.5
_REWRITE = 0.1
"""Far below an even chance, since a needless rewriting mostly repeats the question."""


@dataclass(frozen=True)
class Opening:
    """A first sub-question or a look at the documents, if the question's own hits won't do."""

    action: Search | ListDocuments | Outline | GiveUp | None
    split: float
    """The chance that the question has several hops."""


def begin(question: str, best_hit: Passage | None, model: Meter, can_look: bool) -> Opening:
    prompt = prompts.plan_prompt(Trace(question), best_hit)
    request = Request(
        (Message("user", prompt),),
        _PLAN_TOKENS,
        prefix=prompts.SEARCH,
        abandon_below=_SPLIT,
        rivals=(f" {prompts.LOOK.rstrip(':')}",),
    )
    reply = model.complete(request)
    if can_look and reply.tokens and reply.tokens[0].rivalry >= _LOOK:
        return Opening(_look(_call(prompt, model, prompts.LOOK).text), 0)
    plan = parse_plan(reply.text)
    is_new = isinstance(plan, Search) and words(plan.query) != words(question)
    return Opening(plan if is_new and isinstance(plan, Search) else None, reply.prefix_probability)


def go_on(chain: Trace, model: Meter) -> Plan | None:
    """What follows from the notes of a chain of sub-questions."""
    reply = _call(prompts.plan_prompt(chain, None), model).text
    return Conclude(chain.notes()[-1].text) if reply == prompts.DONE else parse_plan(reply)


def rewrite(history: Sequence[tuple[str, str]], question: str, model: Meter) -> str:
    """The question as it would be asked with no conversation before it."""
    # The call shows two questions, which may lean on earlier ones.
    if earlier := history[-_REMEMBERED:-2]:
        (asked, said), last = history[-2:]
        history = [(rewrite(earlier, asked, model), said), last]
    prompt = (Message("user", prompts.rewrite_prompt(history, question)),)
    request = Request(prompt, _PLAN_TOKENS, prefix=prompts.REWRITTEN, abandon_below=_REWRITE)
    reply = model.complete(request)
    if not (whole := _rewritten(reply.text)):
        return question
    adds_nothing = words(whole) == words(question) and reply.prefix_probability >= _LEANS
    if stems(question) <= stems(whole) and not adds_nothing:
        return whole
    # "And food?" mustn't become the last question again, so the next likeliest get a turn.
    choices = model.complete(replace(request, beams=_BEAMS, abandon_below=None)).choices
    others = (_rewritten(text) for text, _ in choices)
    changed = [each for each in (whole, *others) if each and words(each) != words(question)]
    return max(changed, key=lambda each: len(stems(question) & stems(each)), default=question)


def _rewritten(reply: str) -> str:
    whole = reply.partition(prompts.REWRITTEN)[2].strip()
    return whole if words(whole) else ""


def _look(reply: str) -> ListDocuments | Outline | GiveUp:
    match reply.removeprefix(prompts.LOOK).split():
        case ["list", *name]:
            return ListDocuments(" ".join(["List documents:", *name]), " ".join(name))
        case ["outline", *name] if name:
            return Outline(" ".join(["Outline:", *name]), " ".join(name))
    return GiveUp()


def _call(prompt: str, model: Meter, prefix: str = "") -> Reply:
    return model.complete(Request((Message("user", prompt),), _PLAN_TOKENS, prefix=prefix))
