"""The model that is to be trained: all that differs between causal ones and encoder-decoders."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import peft
import torch
import transformers

from autohop.errors import UsageError
from autohop.models.load import folder_of
from autohop.models.manifest import Architecture, Manifest, read_manifest
from autohop.models.transformers import pretrained
from autohop.research.datasets.dialogues import Dialogue
from autohop.research.training.batches import Pair
from autohop.research.training.chat_examples import chat_of
from autohop.research.training.encoding import encode_calls, encode_chat
from autohop.research.training.int8 import quantise
from autohop.research.training.settings import Settings

_PLAIN_TEMPLATE = (
    "{{ bos_token or '' }}{% for message in messages %}{{ message.role | capitalize }}:\n"
    "{{ message.content }}{{ eos_token if message.role == 'assistant' else '' }}{{ '\\n' }}"
    "{% endfor %}{{ 'Assistant:\\n' if add_generation_prompt else '' }}"
)
_WIDEST_IN_ONE_FILE = 1024
"""A wider Flan-T5 is published in shards, which the built-in engine doesn't read."""


def continued(settings: Settings) -> tuple[Settings, Manifest | None]:
    """The settings with the base and rank of the model to go on from, and its manifest."""
    if not settings.start:
        return settings, None
    if not (folder := folder_of(settings.start)):
        raise UsageError(f"--from takes built-in or a folder made by train, not {settings.start!r}")
    manifest = read_manifest(folder)
    if manifest.whole:
        return replace(settings, base=str(folder)), manifest
    rank = json.loads((folder / "adapter_config.json").read_bytes())["r"]
    return replace(settings, base=manifest.base, rank=rank), manifest


class Base:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.examples: Counter[str] = Counter()
        """How many of each kind of call have been encoded."""
        folder = Path(settings.base)
        self.name = str(folder.resolve()) if folder.is_dir() else settings.base
        with pretrained.loading(settings.base):
            self._config = transformers.AutoConfig.from_pretrained(settings.base)
        self.tokenizer = pretrained.tokenizer(settings.base)
        self.is_causal = not self._config.is_encoder_decoder
        if self.is_causal and settings.reading_tokens is not None:
            raise UsageError("--reading-tokens is for encoder-decoders, which read in calls apart")
        if self.is_causal and settings.keep_known < 1:
            raise UsageError("--keep-known is for encoder-decoders, whose calls are judged apart")
        self.first_token_weight = 1 if self.is_causal else 2
        """The first token of a call's reply is the model's judgement."""
        if settings.precision == "int8" and (settings.full or torch.cuda.is_available()):
            raise UsageError("--precision int8 is for an adapter on a CPU")
        if self.is_causal and not self.tokenizer.chat_template:
            self.tokenizer.chat_template = _PLAIN_TEMPLATE

    @property
    def architecture(self) -> Architecture:
        if self.is_causal:
            return "causal"
        is_flan = self._config.model_type == "t5" and self._config.feed_forward_proj == "gated-gelu"
        is_small = is_flan and self._config.d_model <= _WIDEST_IN_ONE_FILE
        return "flan-t5" if is_small else "encoder-decoder"

    @property
    def dialect(self) -> str:
        return "short-chat" if self.is_causal else "plan-read"

    @property
    def learning_rate(self) -> float:
        if self._settings.learning_rate is not None:
            return self._settings.learning_rate
        return 2e-5 if self._settings.full else 2e-4 if self.is_causal else 8e-4

    @property
    def longest(self) -> int:
        wanted = self._settings.max_tokens or (4096 if self.is_causal else 512)
        return min(wanted, getattr(self._config, "max_position_embeddings", wanted))

    def encode(self, dialogues: Sequence[Dialogue], epoch: int = 0) -> list[Pair]:
        """The dialogues as training examples.

        An encoder-decoder gets other passages in each epoch.
        """
        if not self.is_causal:
            tokenizer, settings = self.tokenizer.backend_tokenizer, self._settings
            tokenizer.no_truncation()
            seed = settings.seed + 1000 * epoch
            calls = encode_calls(dialogues, tokenizer, self.longest, settings.reading_tokens, seed)
            self.examples.update({kind: len(pairs) for kind, pairs in calls.items() if not epoch})
            return [pair for pairs in calls.values() for pair in pairs]
        every = filter(None, map(chat_of, dialogues))
        pairs = (pair for chat in every for pair in encode_chat(chat, self.tokenizer))
        return [pair for pair in pairs if len(pair[0]) <= self.longest]

    def size(self, pair: Pair) -> int:
        """An example's tokens. A causal model's labels are its own input, and count once."""
        return len(pair[0]) if self.is_causal else len(pair[0]) + len(pair[1])

    def trainable(self, bf16: bool) -> Any:
        """The model, ready to train.

        Weights that learn, and any that are sharded, stay in fp32 whatever the arithmetic.
        """
        settings = self._settings
        is_half = bf16 and not (settings.full or settings.fsdp or settings.precision == "int8")
        quicker = {
            "dropout_rate": 0.0,
            "dense_act_fn": "gelu_pytorch_tanh",  # Flan-T5's own function, in one kernel.
            # A CPU's fused kernel is slow on short rows.
            "attn_implementation": None if torch.cuda.is_available() else "eager",
        }
        model = pretrained.weights(
            settings.base,
            adapter=None,
            dtype=torch.bfloat16 if is_half else torch.float32,
            **(quicker if self.architecture == "flan-t5" else {}),
        )
        if settings.gradient_checkpointing:
            model.gradient_checkpointing_enable({"use_reentrant": False})
        start = folder_of(settings.start) if settings.start else None
        if start and not read_manifest(start).whole:
            model = peft.PeftModel.from_pretrained(model, start, is_trainable=True)
            model = model.merge_and_unload().requires_grad_() if settings.full else model
        elif not settings.full:
            rank, layers = settings.rank, self._adapted_layers()
            config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=layers)
            model = peft.get_peft_model(model, config)
        for layer in model.modules() if is_half else ():
            # PEFT would widen each input to fp32, only for autocast to narrow it again.
            if isinstance(layer, peft.tuners.lora.LoraLayer):
                layer.cast_input_dtype_enabled = False
        if settings.precision == "int8":
            quantise(model)
        return model

    def _adapted_layers(self) -> str:
        if self.architecture != "flan-t5":
            return "all-linear"
        # The encoder's lower layers stay as they are, which spares them the backward pass.
        layers = self._config.num_layers
        frozen = layers - max(round(self._settings.encoder_share * layers), 1)
        upper = "|".join(map(str, range(frozen, layers)))
        return rf"(encoder\.block\.({upper})|decoder\.block\.\d+)\..*\.(q|k|v|o|wi_0|wi_1|wo)"
