"""Fit a prompt and its reply into a model's context."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import replace
from typing import TypeVar

from autohop.errors import ModelError
from autohop.models.meter import Meter
from autohop.models.model import Message, Reply, Request

T = TypeVar("T")
Prompt = tuple[Message, ...]
_USUAL_REPLY = 8192


def reply_tokens(model: Meter) -> int:
    """The room kept for a reply. Hosted servers count it against their limits, used or not."""
    return min(model.context_size // 4, _USUAL_REPLY)


def fitted(
    prompts: Iterable[Prompt], model: Meter, reply: int, framing: int = 8, strict: bool = True
) -> Prompt:
    """The first of ever shorter `prompts` that leaves room for `reply` tokens.

    A chat template adds `framing` tokens to each message. Unless `strict`, the last always passes.
    """
    for prompt in prompts:
        used = sum(model.count_tokens(message.content) + framing for message in prompt)
        if used + reply <= model.context_size:
            return prompt
    if strict:
        raise ModelError("the question and its notes don't fit the model's context: raise its size")
    return prompt


def finished(
    request: Request,
    model: Meter,
    show: Callable[[str], Iterable[T]] = lambda _: (),
    will_do: Callable[[Reply], bool] = lambda _: False,
) -> Generator[T, None, Reply]:
    """Stream a reply. If it is cut off, ask once more with all the room that the context has."""
    reply = yield from model.stream(request, show)
    room = model.context_size * 15 // 16 - reply.input_tokens
    if reply.is_cut and room > request.max_tokens and not will_do(reply):
        return (yield from model.stream(replace(request, max_tokens=room), lambda _: ()))
    return reply
