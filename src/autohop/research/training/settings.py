"""What a training run is told. The flags of `autohop train` are these fields."""

from dataclasses import dataclass
from typing import Annotated, Literal

from typer import Option

from autohop import defaults

_RATE = (
    "How far the weights move in a step, at the peak of the run. "
    "[default: 8e-4; 2e-4 for a causal model; 2e-5 with --full]"
)
_LONGEST = "Leave out examples with more tokens. [default: 512; 4096 for a causal model]"
_BASE = "The pretrained model to train: its name on Hugging Face, or its folder."
_SHARE = "The share of Flan-T5's encoder layers that get the adapter, from the top down."
_START = "Go on from these weights: built-in, or a folder made by train."
_GENERAL = "With --from, how many general dialogues to mix in for each of yours."
_COMPILE = "Spend a few minutes compiling, to train faster. It needs a C++ compiler."
_KNOWN = "The share to keep of the examples that the model already gets right."
Precision = Literal["auto", "bf16", "fp32", "int8"]


@dataclass(frozen=True)
class Settings:
    """The settings of a run. None leaves the choice to the kind of model."""

    base: Annotated[str, Option(help=_BASE)] = defaults.BASE_MODEL
    epochs: Annotated[int, Option(min=1, help="How many times to go through the dialogues.")] = 1
    learning_rate: Annotated[float | None, Option(min=0, help=_RATE)] = None
    rank: Annotated[
        int,
        Option(
            min=1, help="The adapter's rank. A larger one learns more, and makes a larger file."
        ),
    ] = 16
    reading_tokens: Annotated[
        int | None,
        Option(
            min=0,
            help="The most tokens to spend on examples of reading passages, which take most of "
            "the time. [default: no limit]",
        ),
    ] = None
    seed: Annotated[
        int, Option(help="The seed for random choices. The same seed gives the same model.")
    ] = 0
    full: Annotated[
        bool, Option("--full/--lora", help="Train all the weights, or only a small adapter (LoRA).")
    ] = False
    validation: Annotated[
        float,
        Option(
            min=0,
            max=0.5,
            help="The share of the dialogues to keep out of training, to measure the loss on.",
        ),
    ] = 0.05
    max_tokens: Annotated[int | None, Option(min=1, help=_LONGEST)] = None
    batch_tokens: Annotated[
        int,
        Option(min=1, help="How many tokens go in a batch. A longer example is a batch by itself."),
    ] = 640
    accumulation: Annotated[
        int,
        Option(min=1, help="How many batches each process takes before the weights are updated."),
    ] = 2
    precision: Annotated[
        Precision,
        Option(
            help="The kind of numbers to compute with. auto takes bf16 if the hardware has it, "
            "and int8 is for an adapter on a CPU."
        ),
    ] = "auto"
    gradient_checkpointing: Annotated[
        bool, Option(help="Use less memory, by computing some values twice.")
    ] = False
    fsdp: Annotated[
        bool, Option(help="Split a large model among the processes of `accelerate launch`.")
    ] = False
    checkpoint_steps: Annotated[
        int, Option(min=1, help="Save a checkpoint to resume from after every so many steps.")
    ] = 25
    encoder_share: Annotated[float, Option(min=0, max=1, help=_SHARE)] = 0.5
    start: Annotated[str | None, Option("--from", metavar="MODEL", help=_START)] = None
    max_steps: Annotated[int | None, Option(min=1, help="Stop after this many steps.")] = None
    general: Annotated[float, Option(min=0, max=1000, help=_GENERAL)] = 0.5
    compile: Annotated[bool, Option(help=_COMPILE)] = False
    keep_known: Annotated[float, Option(min=0, max=1, help=_KNOWN)] = 1
