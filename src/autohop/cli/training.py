"""`autohop train` and `autohop merge`."""

from dataclasses import fields
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from autohop.cli import options
from autohop.cli.settings import read_file
from autohop.errors import needs_extra
from autohop.training.settings import Settings


class Precision(StrEnum):
    auto = "auto"
    bf16 = "bf16"
    fp32 = "fp32"


def _take_defaults(context: Context, path: Path | None) -> Path | None:
    """The values then pass the same checks as flags, and flags beat them."""
    if path:
        written = read_file(path, {each.name: (str, int, float) for each in fields(Settings)})
        context.default_map = {key: str(value) for key, value in written.items()}
    return path


def train(
    context: Context,
    dialogues: Annotated[list[Path], Argument(help="Files that synthesize wrote.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the model.")],
    settings: Annotated[
        Path | None,
        Option(metavar="FILE", is_eager=True, callback=_take_defaults, help="These flags as TOML."),
    ] = None,
    base: Annotated[
        str, Option(help="A causal model or an encoder-decoder: a hub name or a folder.")
    ] = Settings.base,
    full: Annotated[bool, Option("--full/--lora", help="All weights, or an adapter.")] = False,
    rank: Annotated[int, Option(min=1, help="The adapter's rank.")] = Settings.rank,
    epochs: Annotated[int, Option(min=1, help="Passes over the dialogues.")] = Settings.epochs,
    learning_rate: Annotated[
        float | None,
        Option(min=0, help="The peak. [default: 8e-4; 2e-4 for a causal model; 2e-5 with --full]"),
    ] = None,
    validation: Annotated[
        float, Option(min=0, max=0.5, help="The share of questions to hold out, up to 200.")
    ] = Settings.validation,
    max_tokens: Annotated[
        int | None,
        Option(min=1, help="Leave out longer examples. [default: 512; 4096 for a causal model]"),
    ] = None,
    reading_tokens: Annotated[
        int | None, Option(min=0, help="The most tokens to spend on calls that hold passages.")
    ] = None,
    review_tokens: Annotated[
        int, Option(min=0, help="Tokens to spend as well on reading for the whole question.")
    ] = Settings.review_tokens,
    batch_tokens: Annotated[
        int, Option(min=1, help="Tokens a batch. A longer example goes alone.")
    ] = Settings.batch_tokens,
    accumulation: Annotated[
        int, Option(min=1, help="Batches a step, for each process.")
    ] = Settings.accumulation,
    precision: Annotated[
        Precision, Option(help="auto takes bf16 where the hardware has it.")
    ] = Precision.auto,
    gradient_checkpointing: Annotated[bool, Option(help="Trade time for memory.")] = False,
    fsdp: Annotated[bool, Option(help="Shard the model over the processes.")] = False,
    checkpoint_steps: Annotated[
        int, Option(min=1, help="Steps between checkpoints.")
    ] = Settings.checkpoint_steps,
    seed: options.Seed = 0,
) -> None:
    """Fit a model to dialogues. The same command resumes a stopped run."""
    from autohop.training.dialogues import read_dialogues

    loaded = [dialogue for path in dialogues for dialogue in read_dialogues(path)]
    with needs_extra("train"):
        from autohop.training import train as training
    chosen = {each.name: context.params[each.name] for each in fields(Settings)}
    chosen["precision"] = precision.value
    if manifest := training.train(loaded, out, Settings(**chosen)):
        facts = manifest.training
        held = f" ({facts['validation_loss']} held out)" if facts["validation_loss"] else ""
        print(f"Trained on {facts['examples']} examples to a loss of {facts['final_loss']}{held}.")
        print(f"Use it with: autohop ask QUESTION --model {out}")


def merge(
    model: Annotated[Path, Argument(help="A folder made by train.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the merged model.")],
) -> None:
    """Write a trained model as plain weights, for Ollama, vLLM and the like."""
    with needs_extra("train"):
        from autohop.training import saving
    print(
        f"Wrote {out}. Once it is served, ask it with --dialect {saving.merge(model, out).dialect}"
    )
