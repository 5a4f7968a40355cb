"""A chat model run in this process by transformers. Needs the `train` extra."""

from collections.abc import Generator
from dataclasses import asdict
from pathlib import Path

import torch

from autohop.errors import ModelError
from autohop.models.model import Reply, Request, Token
from autohop.models.transformers import pretrained
from autohop.models.visible import VisibleText
from autohop.text import Deltas


class CausalModel:
    def __init__(
        self,
        name: str,
        adapter: Path | None = None,
        tokenizer: Path | None = None,
        dialect: str = "chat",
        context_size: int | None = None,
    ) -> None:
        self.dialect = dialect
        self._tokenizer = pretrained.tokenizer(str(tokenizer or name))
        if not self._tokenizer.chat_template:
            raise ModelError(f"{name} has no chat template: name an instruction-tuned model")
        self._model = model = pretrained.ready(name, adapter)
        # transformers is renaming this, in both what goes in and what comes out.
        self._cache = pretrained.cache_name(model)
        ends = model.generation_config.eos_token_id
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        longest = getattr(model.config, "max_position_embeddings", 8192)
        self.context_size: int = min(context_size or 8192, longest)

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def stream(self, request: Request) -> Generator[str, None, Reply]:
        chat = [asdict(message) for message in request.messages]
        how = "continue_final_message" if request.begun else "add_generation_prompt"
        prompt = self._tokenizer.apply_chat_template(chat, **{how: True})["input_ids"]
        visible, deltas = VisibleText(request.stop, request.thinking), Deltas()
        written: list[int] = []
        scored: list[Token] = []
        cache, chance = None, torch.Generator().manual_seed(request.seed)
        while len(written) < request.max_tokens and not visible.stopped:
            with torch.inference_mode():
                ids = torch.tensor([written[-1:] or prompt], device=self._model.device)
                output = self._model(ids, use_cache=True, **{self._cache: cache})
            cache, logits = output[self._cache], output.logits[0, -1].float().cpu()
            token = int(logits.argmax())
            if request.temperature:
                token = int(
                    (logits / request.temperature).softmax(0).multinomial(1, generator=chance)
                )
            if token in self._ends:
                break
            written.append(token)
            if request.scored:
                probability = float(logits.softmax(0)[token])
                scored.append(Token(self._tokenizer.decode([token]), probability))
            # A character that spans two tokens shows as U+FFFD until the second has come.
            yield visible.add(deltas(self._tokenizer.decode(written).rstrip("\ufffd")))
        yield visible.rest()
        text, is_cut = visible.text.strip(), len(written) == request.max_tokens
        return Reply(text, len(prompt), len(written), tokens=tuple(scored), is_cut=is_cut)
