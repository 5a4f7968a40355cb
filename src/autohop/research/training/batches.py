"""Split and batch the training examples. The result depends on the seed alone."""

import random
from collections.abc import Callable, Sequence

from autohop.research.datasets.dialogues import Dialogue

Pair = tuple[list[int], list[int]]
"""The token ids that go in, and the labels."""
Batch = list[Pair]

IGNORED = -100
"""The label of a token that the loss doesn't cover."""
_MOST_HELD_OUT = 200


def hold_out(
    dialogues: Sequence[Dialogue], share: float, seed: int
) -> tuple[list[Dialogue], list[Dialogue]]:
    """Dialogues for training and for validation. No question is in both."""
    questions = list(dict.fromkeys(dialogue.trace.question for dialogue in dialogues))
    count = min(int(share * len(questions)), _MOST_HELD_OUT)
    held = set(random.Random(seed).sample(questions, count))
    return (
        [dialogue for dialogue in dialogues if dialogue.trace.question not in held],
        [dialogue for dialogue in dialogues if dialogue.trace.question in held],
    )


def batches(
    epochs: Sequence[Sequence[Pair]], size: Callable[[Pair], int], room: int, seed: int
) -> list[Batch]:
    """Each epoch's examples in batches of like lengths, so that little goes on padding.

    A reply's length is left out of it, or a batch would have only refusals, or none.
    """
    chance = random.Random(seed)
    result = []
    for pairs in filter(None, epochs):
        shuffled = chance.sample(pairs, len(pairs))
        epoch: list[Batch] = [[]]
        for pair in sorted(shuffled, key=lambda pair: len(pair[0]) // 8):
            if epoch[-1] and sum(map(size, epoch[-1])) + size(pair) > room:
                epoch.append([])
            epoch[-1].append(pair)
        result += chance.sample(epoch, len(epoch))
    return result
