"""Dialogues to token ids. The loss covers what the model writes, and never a passage."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import accumulate
from typing import Any

from tokenizers import Tokenizer

from autohop.models.local.spelling import Speller
from autohop.models.model import Message
from autohop.research.datasets.dialogues import Dialogue
from autohop.research.training.batches import IGNORED, Pair
from autohop.research.training.built_in_examples import CALLS


def encode_calls(
    dialogues: Sequence[Dialogue],
    tokenizer: Tokenizer,
    longest: int,
    reading_tokens: int | None,
    seed: int,
) -> dict[str, list[Pair]]:
    """The examples of each kind of call: all the short ones, and as many readings as fit."""
    speller, chance = Speller(tokenizer), random.Random(seed)

    def ids(texts: Iterable[str]) -> Iterator[list[int]]:
        return (each.ids for each in tokenizer.encode_batch_fast([*map(speller.fold, texts)]))

    def pairs(kind: str) -> list[Pair]:
        teaching = (each for each in dialogues if kind in (each.only or CALLS))
        examples = dict.fromkeys(x for each in teaching for x in CALLS[kind](each, chance))
        encoded = zip(ids(x.prompt for x in examples), ids(x.reply for x in examples), strict=True)
        return [pair for pair in encoded if len(pair[0]) <= longest]

    calls = {kind: pairs(kind) for kind in CALLS}
    return calls | {"read": _sample(calls["read"], reading_tokens, chance)}


def _sample(pairs: list[Pair], room: int | None, chance: random.Random) -> list[Pair]:
    """Examples that fit `room` tokens. Passages are dear, so a short one is likelier to stay."""
    drawn = sorted(pairs, key=lambda pair: chance.random() * sum(map(len, pair)))
    totals = accumulate(sum(map(len, pair)) for pair in drawn)
    return drawn if room is None else drawn[: sum(total <= room for total in totals)]


def encode_chat(chat: Sequence[Message], tokenizer: Any) -> Iterator[Pair]:
    """Each reply after exactly the tokens that it will follow when the model answers.

    Few chat templates mark the assistant's tokens, so the labels are built turn by turn. The chat
    is one example, unless its template rewrites earlier turns as the chat grows.
    """
    messages = list(map(asdict, chat))
    ids: list[int] = []
    labels: list[int] = []
    for number, message in enumerate(chat):
        if message.role != "assistant":
            continue
        prompt = tokenizer.apply_chat_template(messages[:number], add_generation_prompt=True)
        prompt = prompt["input_ids"]
        if prompt[: len(ids)] != ids:
            yield ids, labels
            ids, labels = [], []
        written = tokenizer.apply_chat_template(messages[: number + 1], tokenize=False)
        closing = written.rpartition(message.content.strip())[2].rstrip() or tokenizer.eos_token
        reply = tokenizer.encode(message.content.strip() + closing, add_special_tokens=False)
        labels = [*labels, *[IGNORED] * (len(prompt) - len(ids)), *reply]
        ids = [*prompt, *reply]
    yield ids, labels
