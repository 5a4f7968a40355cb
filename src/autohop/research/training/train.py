"""Fit a model, or a LoRA adapter on it, to dialogues. Needs the `train` extra."""

import logging
import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from autohop.errors import AutohopError
from autohop.models.load import DIALECT_VERSIONS
from autohop.models.manifest import FILE_NAME, Manifest
from autohop.research.datasets.dialogues import Dialogue
from autohop.research.training import saving
from autohop.research.training.base import Base, continued
from autohop.research.training.batches import Batch, batches, hold_out
from autohop.research.training.checkpoint import FILE_NAME as CHECKPOINT
from autohop.research.training.checkpoint import Checkpoint, Losses
from autohop.research.training.compiling import compile_blocks
from autohop.research.training.distributed import ProcessGroup
from autohop.research.training.general import general
from autohop.research.training.mining import harder
from autohop.research.training.settings import Settings
from autohop.runtime import progress

_WARM_UP = 0.03
_VALIDATIONS = 8
_ENOUGH_TO_LEARN = 200
"""Examples of a kind of call, with fewer of which a model is never given that call."""


def train(dialogues: Sequence[Dialogue], out: Path, settings: Settings) -> Manifest | None:
    """Train into the folder `out`, going on from its checkpoint if it has one.

    Of several processes, only the first writes and returns the manifest.
    """
    has_weights = any(out.glob("*.safetensors")) and not (out / CHECKPOINT).exists()
    if has_weights or (out / FILE_NAME).exists():
        raise AutohopError(f"{out} already holds a trained model: name another folder")
    settings, start = continued(settings)
    group, base = ProcessGroup(settings), Base(settings)
    checkpoint = Checkpoint(out, base.is_causal)
    settings = replace(settings, learning_rate=base.learning_rate)
    own, others = hold_out(dialogues, settings.validation, settings.seed)
    pairs, held_out = base.encode(own), base.encode(others)
    if not pairs:
        raise AutohopError(
            f"there are no dialogues to train on: an example needs {base.longest} tokens at most, "
            "and for a causal model a quotation behind each note"
        )
    if base.is_causal and group.leads and (unfit := sum(not base.encode([d]) for d in dialogues)):
        logging.getLogger("autohop").warning(
            "left out %d dialogues that are too long, or have a note with no quotation", unfit
        )
    mixed = general(math.ceil(settings.general * len(own)) if start else 0, settings.seed)
    epochs = [pairs + base.encode(mixed)]
    for epoch in range(1, settings.epochs):
        epochs.append(epochs[0] if base.is_causal else base.encode([*own, *mixed], epoch))
    batched = partial(batches, size=base.size, room=settings.batch_tokens, seed=settings.seed)

    torch.manual_seed(settings.seed)
    model = base.trainable(group.bf16)
    group.first_token_weight = base.first_token_weight
    spread = group.spread(model)
    if settings.keep_known < 1:
        chances = partial(group.chances, spread.eval())
        epochs = [harder(batched([each]), chances, settings) for each in epochs]
        if not any(epochs):
            raise AutohopError("the model already gets every example right: raise --keep-known")
    if settings.compile:
        compile_blocks(model, partial(group.loss, model), base.is_causal)
    plan, checks = batched(epochs), batched([held_out])
    stride = settings.accumulation * group.size
    steps = [plan[first : first + stride] for first in range(0, len(plan), stride)]
    steps = steps[: settings.max_steps]
    out.mkdir(parents=True, exist_ok=True)
    losses = _fit(spread, steps, checks, settings, group, checkpoint)
    weights = {name: group.whole(value) for name, value in saving.learned(model).items()}
    group.close()
    if not group.leads:
        return None
    facts = {
        "dialogues": len(dialogues),
        "general_dialogues": len(mixed),
        "examples": len(epochs[0]),
        "tokens": sum(base.size(pair) for step in steps for batch in step for pair in batch),
        "steps": len(steps),
        "processes": group.size,
        **asdict(settings),
        "final_loss": round(losses.recent(), 4),
        "validation_loss": round(losses.validation[len(steps)], 4) if checks else None,
    }
    if start:
        facts["earlier_tokens"] = sum(
            start.training.get(n, 0) for n in ("tokens", "earlier_tokens")
        )
    # The start's calibration is a better guess than none, until the model is given its own.
    taught = {call for call, count in base.examples.items() if count >= _ENOUGH_TO_LEARN}
    calls = tuple(sorted(taught.union(start.calls if start else ())))
    kind = base.architecture, settings.full, start.calibration if start else None, calls
    manifest = Manifest(base.name, base.dialect, DIALECT_VERSIONS[base.dialect], facts, *kind)
    saving.save(out, model, weights, base.tokenizer, losses, manifest)
    checkpoint.path.unlink(missing_ok=True)
    return manifest


def _fit(
    model: Any,
    steps: list[list[Batch]],
    checks: list[Batch],
    settings: Settings,
    group: ProcessGroup,
    checkpoint: Checkpoint,
) -> Losses:
    """Take the steps that remain, and return the losses.

    The learning rate rises over the first steps, and then falls in a line to nothing.
    """
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, weight_decay=0.0, fused=True)
    losses, peak = checkpoint.restore(settings, steps, optimizer), settings.learning_rate or 0
    checked = {len(steps) * part // _VALIDATIONS for part in range(_VALIDATIONS + 1) if checks}

    def validate(done: int) -> None:
        if done in checked and done not in losses.validation:
            losses.validation[done] = group.mean_loss(model, checks, "", learn=False)

    validate(start := len(losses.training))
    with progress.bar("Training", len(steps), "steps", start, hidden=not group.leads) as bar:
        for done, step in enumerate(steps[start:], start + 1):
            share = (done - 0.5) / len(steps)
            rate = peak * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
            optimizer.param_groups[0]["lr"] = rate
            loss = group.mean_loss(model, step, f"{settings.seed} {done}", learn=True)
            if not math.isfinite(loss):
                raise AutohopError(f"the loss is {loss} at step {done}: lower --learning-rate")
            losses.training.append(loss)
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            validate(done)
            if done % settings.checkpoint_steps == 0 or done == len(steps):
                checkpoint.save(group, optimizer, losses)
            bar.set_postfix(loss=f"{losses.recent():.3f}", refresh=False)
            bar.update()
    return losses
