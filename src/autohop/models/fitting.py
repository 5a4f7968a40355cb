"""Fit a prompt into a model's context."""

from collections.abc import Iterable

from autohop.errors import ModelError
from autohop.models.meter import Meter
from autohop.models.model import Message

Prompt = tuple[Message, ...]
_MOST_REPLY_TOKENS = 4096


def reply_tokens(model: Meter) -> int:
    return min(model.context_size // 4, _MOST_REPLY_TOKENS)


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
