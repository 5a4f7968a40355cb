"""Planning calls: what a question needs first, and what follows from the notes so far."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from autohop.documents.passage import Passage
from autohop.grounding.figures import text_of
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
_MAY_LOOK, _LOOK = 0.05, 0.5
_LIST = 0.85
"""Far above an even chance, since "List the crew" reads much like "List the minutes"."""
_SMALL_TALK = 0.7
"""Above an even chance, since it ends the question with nothing read."""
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
    reply = _first(question, best_hit, model)
    if can_look and (look := _look(question, best_hit, _looking(reply), model)):
        return Opening(look, 0)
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


def _first(question: str, best_hit: Passage | None, model: Meter) -> Reply:
    request = Request(
        (Message("user", prompts.plan_prompt(Trace(question), best_hit)),),
        _PLAN_TOKENS,
        prefix=prompts.SEARCH,
        abandon_below=_SPLIT,
        rivals=(f" {prompts.LOOK.rstrip(':')}",),
    )
    return model.complete(request)


def _looking(reply: Reply) -> float:
    """The chance that the question is about the documents themselves, or is small talk."""
    return reply.tokens[0].rivalry if reply.tokens else 0


def _look(
    question: str, best_hit: Passage | None, chance: float, model: Meter
) -> ListDocuments | Outline | GiveUp | None:
    """The look that the question asks for. A hit sways the model, so it is also asked with none."""
    if chance < _MAY_LOOK:
        return None
    alone = _looking(_first(question, None, model)) if best_hit else chance
    if max(chance, alone) < _LOOK:
        return None
    prompt = prompts.plan_prompt(Trace(question), best_hit if chance >= _LOOK else None)
    seen = stems(text_of([best_hit])) if best_hit else set()
    is_about_hit = len(stems(question) & seen) > 1  # So it doesn't ask for every document.
    match _call(prompt, model, prompts.LOOK).text.removeprefix(prompts.LOOK).split():
        case ["list", *name] if max(chance, alone) >= _LIST and (name or not is_about_hit):
            return ListDocuments(" ".join(["List documents:", *name]), " ".join(name))
        case ["outline", *name] if name and words(" ".join(name)) != words(question):
            return Outline(" ".join(["Outline:", *name]), " ".join(name))
        case ["nothing"] if min(chance, alone) >= _SMALL_TALK:
            return GiveUp()
    return None


def _call(prompt: str, model: Meter, prefix: str = "") -> Reply:
    return model.complete(Request((Message("user", prompt),), _PLAN_TOKENS, prefix=prefix))
