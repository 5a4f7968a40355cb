"""What a training run is told."""

from dataclasses import dataclass, field
from typing import Literal

from autohop import defaults


@dataclass(frozen=True)
class Settings:
    """`autohop train --help` explains them. None leaves the choice to the kind of model."""

    base: str = defaults.BASE_MODEL
    epochs: int = 1
    learning_rate: float | None = None
    rank: int = 16
    reading_tokens: int | None = None
    seed: int = 0
    full: bool = False
    validation: float = 0.05
    max_tokens: int | None = None
    batch_tokens: int = 640
    accumulation: int = 2
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    gradient_checkpointing: bool = False
    fsdp: bool = False
    checkpoint_steps: int = 25
    review_tokens: int = field(default=0, repr=False)
    """Not in the repr, which stored checkpoints hold a digest of. Their batches tell it apart."""
