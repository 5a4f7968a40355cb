"""Choose, tokenise and batch the training examples. The result depends on the seed alone."""

import random
from collections.abc import Iterable, Sequence

from tokenizers import Tokenizer

from autohop.models.spelling import Speller
from autohop.training.dialogues import Dialogue
from autohop.training.examples import Example, planning, reading

Pair = tuple[list[int], list[int]]
"""The token ids of a prompt and of its reply."""

MAX_PROMPT_TOKENS = 512
BATCH_TOKENS = 640


def encode(
    dialogues: Sequence[Dialogue], tokenizer: Tokenizer, reading_tokens: int | None, seed: int
) -> list[Pair]:
    """Every planning call, and as many reading calls as fit in `reading_tokens`."""
    speller = Speller(tokenizer)

    def pairs(examples: Iterable[Example]) -> list[Pair]:
        encoded = (
            (
                tokenizer.encode(speller.fold(e.prompt)).ids,
                tokenizer.encode(speller.fold(e.reply)).ids,
            )
            for e in dict.fromkeys(examples)
        )
        return [pair for pair in encoded if len(pair[0]) <= MAX_PROMPT_TOKENS]

    chosen = pairs(example for dialogue in dialogues for example in planning(dialogue))
    reads = pairs(example for dialogue in dialogues for example in reading(dialogue))
    # Passages are the dear part of training, so a short call is likelier to be kept.
    chance = random.Random(seed)
    spent = 0
    for pair in sorted(reads, key=lambda pair: chance.random() * size(pair)):
        spent += size(pair)
        if reading_tokens is not None and spent > reading_tokens:
            break
        chosen.append(pair)
    return chosen


def size(pair: Pair) -> int:
    return len(pair[0]) + len(pair[1])


def batches(pairs: Sequence[Pair], epochs: int, seed: int) -> list[list[Pair]]:
    """Batches of like lengths, so that little goes on padding, in a new order each epoch."""
    chance = random.Random(seed)
    result = []
    for _ in range(epochs):
        shuffled = chance.sample(pairs, len(pairs))
        epoch: list[list[Pair]] = [[]]
        for pair in sorted(shuffled, key=lambda pair: (len(pair[0]) // 8, len(pair[1]) // 8)):
            if epoch[-1] and sum(map(size, epoch[-1])) + size(pair) > BATCH_TOKENS:
                epoch.append([])
            epoch[-1].append(pair)
        result += chance.sample(epoch, len(epoch))
    return result
