"""Fit a LoRA adapter to Flan-T5. Needs the `train` extra."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Tokenizer
from torch.nn.utils.rnn import pad_sequence

from autohop import progress
from autohop.errors import AutohopError, ModelError
from autohop.models.convert import ADAPTER_FILE
from autohop.models.hub import fetch
from autohop.models.load import DIALECT_VERSIONS
from autohop.models.manifest import FILE_NAME, Manifest
from autohop.training.batches import Pair, batches, encode, size
from autohop.training.dialogues import Dialogue

CHECKPOINT_FILE = "checkpoint.pt"
CHECKPOINT_VERSION = 1
CHECKPOINT_STEPS = 25
_BATCHES_PER_STEP = 2
_WARM_UP = 0.03


@dataclass(frozen=True)
class Settings:
    base: str
    epochs: int
    learning_rate: float
    rank: int
    reading_tokens: int | None
    seed: int


def train(dialogues: Sequence[Dialogue], out: Path, settings: Settings) -> Manifest:
    """Train into the folder `out`, going on from its checkpoint if it has one."""
    if (out / FILE_NAME).exists():
        raise AutohopError(f"{out} already holds a trained model: name another folder")
    base = fetch(settings.base)
    tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
    pairs = encode(dialogues, tokenizer, settings.reading_tokens, settings.seed)
    if not pairs:
        raise AutohopError("there are no dialogues to train on")
    plan = batches(pairs, settings.epochs, settings.seed)
    steps = [plan[i : i + _BATCHES_PER_STEP] for i in range(0, len(plan), _BATCHES_PER_STEP)]
    run = hashlib.sha256(repr((settings, plan)).encode()).hexdigest()

    torch.manual_seed(settings.seed)
    model = _adaptable(base, settings.rank)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, weight_decay=0.0, fused=True)
    out.mkdir(parents=True, exist_ok=True)
    losses = _resume(out, run, model, optimizer)
    with progress.bar("Training", len(steps), "steps", done=len(losses)) as bar:
        for step in steps[len(losses) :]:
            share = (len(losses) + 0.5) / len(steps)
            rate = settings.learning_rate * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
            optimizer.param_groups[0]["lr"] = rate
            losses.append(sum(_learn(model, batch, 1 / len(step)) for batch in step))
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            if len(losses) % CHECKPOINT_STEPS == 0:
                _checkpoint(out, run, model, optimizer, losses)
            bar.set_postfix(loss=f"{_recent(losses):.3f}", refresh=False)
            bar.update()

    facts = {
        "dialogues": len(dialogues),
        "examples": len(pairs),
        "tokens": sum(map(size, pairs)),
        "steps": len(steps),
        **asdict(settings),
        "final_loss": round(_recent(losses), 4),
    }
    name = str(base.resolve()) if Path(settings.base).is_dir() else settings.base
    manifest = Manifest(name, "plan-read", DIALECT_VERSIONS["plan-read"], facts)
    _save(out, model, manifest)
    return manifest


def _adaptable(base: Path, rank: int) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    config = json.loads((base / "config.json").read_bytes())
    if config.get("feed_forward_proj") != "gated-gelu":
        raise ModelError(f"training needs a Flan-T5 base, not this {config.get('model_type')}")
    on_gpu = torch.cuda.is_available()
    has_bf16 = torch.cuda.is_bf16_supported() if on_gpu else torch.cpu._is_avx512_bf16_supported()
    model: Any = transformers.T5ForConditionalGeneration.from_pretrained(
        base,
        dtype=torch.bfloat16 if has_bf16 else torch.float32,
        dropout_rate=0.0,
        dense_act_fn="gelu_pytorch_tanh",  # The same function in one kernel.
    )
    # The lower half of the encoder stays as it is, which spares it the backward pass.
    upper = "|".join(map(str, range(config["num_layers"] // 2, config["num_layers"])))
    layers = rf"(encoder\.block\.({upper})|decoder\.block\.\d+)\..*\.(q|k|v|o|wi_0|wi_1|wo)"
    lora = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=layers)
    return peft.get_peft_model(model, lora).to("cuda" if on_gpu else "cpu").train()


def _learn(model: Any, batch: list[Pair], weight: float) -> float:
    def padded(rows: list[list[int]], filler: int) -> torch.Tensor:
        tensors = [torch.tensor(row, device=model.device) for row in rows]
        return pad_sequence(tensors, batch_first=True, padding_value=filler)

    prompts = padded([prompt for prompt, _ in batch], 0)
    replies = padded([reply for _, reply in batch], -100)
    with torch.autocast(model.device.type, torch.bfloat16, enabled=model.dtype == torch.bfloat16):
        result = model(
            input_ids=prompts, attention_mask=prompts != 0, labels=replies, use_cache=False
        )
    (result.loss * weight).backward()
    return float(result.loss.item() * weight)


def _recent(losses: list[float]) -> float:
    return sum(losses[-50:]) / len(losses[-50:])


def _checkpoint(out: Path, run: str, model: Any, optimizer: Any, losses: list[float]) -> None:
    state = {"version": CHECKPOINT_VERSION, "run": run, "losses": losses}
    state |= {"adapter": peft.get_peft_model_state_dict(model), "optimizer": optimizer.state_dict()}
    partial = out / f"{CHECKPOINT_FILE}.partial"
    torch.save(state, partial)
    partial.replace(out / CHECKPOINT_FILE)


def _resume(out: Path, run: str, model: Any, optimizer: Any) -> list[float]:
    path = out / CHECKPOINT_FILE
    if not path.exists():
        return []
    state = torch.load(path, map_location="cpu")
    if state["version"] > CHECKPOINT_VERSION:
        raise AutohopError(f"{path} has format version {state['version']}: upgrade autohop")
    if state["run"] != run:
        raise AutohopError(f"{path} is from other dialogues or settings: name another folder")
    peft.set_peft_model_state_dict(model, state["adapter"])
    optimizer.load_state_dict(state["optimizer"])
    return list(state["losses"])


def _save(out: Path, model: Any, manifest: Manifest) -> None:
    tensors = peft.get_peft_model_state_dict(model)
    save_file({name: t.to("cpu", torch.float16) for name, t in tensors.items()}, out / ADAPTER_FILE)
    lora = model.peft_config["default"]
    config = {"peft_type": "LORA", "base_model_name_or_path": manifest.base, "r": lora.r}
    config |= {"lora_alpha": lora.lora_alpha, "target_modules": lora.target_modules}
    (out / "adapter_config.json").write_text(json.dumps(config, indent=2) + "\n", "utf-8")
    manifest.save(out)
    (out / CHECKPOINT_FILE).unlink(missing_ok=True)
