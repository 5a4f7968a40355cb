"""Spend a further round on the examples that a model still gets wrong."""

import random
from collections.abc import Callable, Sequence

import torch

from autohop.research.training.batches import Batch, Pair
from autohop.research.training.settings import Settings
from autohop.runtime import progress

_KNOWN = 0.8
"""The chance of its labelled reply, above which an example has little left to teach."""


def harder(
    batches: Sequence[Batch], chances: Callable[[Batch], list[float]], settings: Settings
) -> list[Pair]:
    """The examples that aren't known, and a share of the rest, so that those aren't forgotten."""
    draw, kept = random.Random(settings.seed).random, list[Pair]()
    with progress.bar("Finding the hard examples", len(batches), "batches") as bar, torch.no_grad():
        for batch in batches:
            scored = zip(batch, chances(batch), strict=True)
            kept += [pair for pair, p in scored if draw() < settings.keep_known or p < _KNOWN]
            bar.update()
    return kept
