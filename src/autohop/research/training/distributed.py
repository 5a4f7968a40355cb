"""The processes that train one model: one, or as many as `accelerate launch` starts."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from accelerate import Accelerator
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard
from torch.distributed.tensor import DTensor, distribute_tensor
from torch.nn.functional import cross_entropy

from autohop.errors import UsageError
from autohop.research.training.batches import IGNORED, Batch
from autohop.research.training.settings import Settings


class ProcessGroup:
    first_token_weight = 1

    def __init__(self, settings: Settings) -> None:
        on_gpu = torch.cuda.is_available()
        processes, gpus = int(os.environ.get("LOCAL_WORLD_SIZE", 1)), torch.cuda.device_count()
        if on_gpu and processes > gpus:
            raise UsageError(f"{processes} processes need a GPU each, and this machine has {gpus}")
        self._accelerator = accelerator = Accelerator(cpu=not on_gpu)
        self._sharded, self._compiled = settings.fsdp, settings.compile
        self.size: int = accelerator.num_processes
        self.leads: bool = accelerator.is_main_process
        self.bf16 = settings.precision == "bf16" or (
            settings.precision != "fp32" and _has_bf16(on_gpu)
        )
        if accelerator.distributed_type in ("FSDP", "DEEPSPEED", "MEGATRON_LM"):
            raise UsageError("launch with plain --multi_gpu, and shard with autohop's own --fsdp")
        if settings.fsdp and self.size == 1:
            raise UsageError("--fsdp needs several processes: start them with `accelerate launch`")

    def spread(self, model: Any) -> Any:
        """The model on each process's device: a copy of it, or with FSDP a shard."""
        if not self._sharded:
            return self._accelerator.prepare(model)
        mesh = init_device_mesh(self._accelerator.device.type, (self.size,))
        policy = MixedPrecisionPolicy(torch.bfloat16 if self.bf16 else None, torch.float32)
        blocks = [m for m in model.modules() if type(m).__name__ in model._no_split_modules]
        for part in (*blocks, model):
            fully_shard(part, mesh=mesh, mp_policy=policy)
        return model

    def mean_loss(self, model: Any, batches: Sequence[Batch], seed: str, learn: bool) -> float:
        """The mean loss over the batches.

        Each process takes its share of the batches. With `learn`, gradients are left behind.
        """
        total = torch.zeros((), device=self._accelerator.device)
        model.train(learn)
        for first in range(0, len(batches), self.size):
            # All have to make the same number of passes, so one with no batch makes an idle pass.
            own = first + self._accelerator.process_index
            weight = (own < len(batches)) * self.size / len(batches)
            torch.manual_seed(int.from_bytes(f"{seed} {own}".encode()) % (2**61 - 1))  # Dropout
            with self._syncing(model, first + self.size >= len(batches)):
                with torch.set_grad_enabled(learn):
                    loss = weight * self.loss(model, batches[own % len(batches)])
                if learn:
                    loss.backward()
            total += loss.detach()
        return float(self._accelerator.reduce(total, "mean"))

    def whole(self, value: Any) -> Any:
        """A tensor on the leader's CPU, put together from its shards. Every process has to ask."""
        if not isinstance(value, torch.Tensor):
            return value
        value = value.full_tensor() if isinstance(value, DTensor) else value
        return value.detach().cpu() if self.leads else None

    def close(self) -> None:
        self._accelerator.end_training()

    def _syncing(self, model: Any, is_last: bool) -> AbstractContextManager[object]:
        """A context in which copies exchange their gradients only once a step."""
        return nullcontext() if is_last or self._sharded else self._accelerator.no_sync(model)

    def loss(self, model: Any, batch: Batch) -> Any:
        output, wanted = self._forward(model, batch)
        if self.first_token_weight == 1:
            return output.loss
        first = cross_entropy(output.logits[:, 0].float(), wanted[:, 0], reduction="sum")
        return output.loss + (self.first_token_weight - 1) * first / (wanted != IGNORED).sum()

    def chances(self, model: Any, batch: Batch) -> list[float]:
        """For each example, the chance that an encoder-decoder writes just its labels."""
        output, wanted = self._forward(model, batch)
        losses = cross_entropy(
            output.logits.flatten(0, 1).float(), wanted.flatten(), reduction="none"
        )
        return list(losses.view_as(wanted).sum(1).neg().exp().tolist())

    def _forward(self, model: Any, batch: Batch) -> tuple[Any, torch.Tensor]:
        device = self._accelerator.device

        def padded(rows: Sequence[list[int]], filler: int) -> torch.Tensor:
            width = max(map(len, rows))
            return torch.tensor([row + [filler] * (width - len(row)) for row in rows]).to(device)

        inputs, labels = zip(*batch, strict=True)
        mask = [[1] * len(row) for row in inputs]
        if self._compiled:  # With no padding there would be no mask, and so another graph.
            inputs, mask[0] = ([*inputs[0], 0], *inputs[1:]), [*mask[0], 0]
            labels = ([*labels[0], IGNORED], *labels[1:])
        with torch.autocast(device.type, torch.bfloat16, enabled=self.bf16):
            output = model(
                input_ids=padded(inputs, 0),
                attention_mask=padded(mask, 0),
                labels=(wanted := padded(labels, IGNORED)),
                use_cache=False,
            )
        return output, wanted


def _has_bf16(on_gpu: bool) -> bool:
    """Whether the hardware itself has it. Emulated, it is slower than fp32."""
    if on_gpu:
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def placed_like(weight: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
    """This process's shard of a whole tensor, if `weight` is sharded and has its shape."""
    if not isinstance(weight, DTensor) or value.shape != weight.shape:
        return value
    return distribute_tensor(value, weight.device_mesh, weight.placements, src_data_rank=None)
