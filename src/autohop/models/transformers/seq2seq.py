"""An encoder-decoder that the built-in engine can't run, on transformers. Needs `train`."""

import math
from collections.abc import Generator
from pathlib import Path

import torch

from autohop.models.local.spelling import Speller
from autohop.models.manifest import Manifest
from autohop.models.model import Reply, Request, Token, flatten
from autohop.models.transformers import pretrained


class Seq2SeqModel:
    def __init__(
        self, name: str, adapter: Path | None, dialect: str, manifest: Manifest | None = None
    ) -> None:
        self.dialect, self.manifest = dialect, manifest
        self._model = pretrained.ready(name, adapter)
        self._cache = pretrained.cache_name(self._model)
        self._tokenizer = pretrained.tokenizer(name).backend_tokenizer
        self._tokenizer.no_truncation()
        self._speller = Speller(self._tokenizer)
        self.context_size = min(getattr(self._model.config, "max_position_embeddings", 1024), 1024)

    def count_tokens(self, text: str) -> int:
        return len(self._ids(text))

    def stream(self, request: Request) -> Generator[str, None, Reply]:
        prompt, config = flatten(request.messages), self._model.config
        source = self._ids(prompt)[: self.context_size]
        # As in training, a reply has the tokenizer's own opening and closing tokens.
        forced, opening = self._ids(request.prefix)[:-1], len(self._ids("")) - 1
        avoided = self._ids(request.avoid)[opening:-1][:1]
        rivals = [self._ids(f"a{each}")[-2] for each in request.rivals]
        written, scores, rivalries = [config.decoder_start_token_id], [], []
        unforced, cache = 1.0, None
        with torch.inference_mode():
            encoded = self._model.get_encoder()(self._tensor(source))
            for position in range(request.max_tokens):
                output = self._model(
                    encoder_outputs=encoded,
                    decoder_input_ids=self._tensor(written[-1:]),
                    use_cache=True,
                    **{self._cache: cache},
                )
                cache, chances = output[self._cache], output.logits[0, -1].float().log_softmax(0)
                rivalries.append(float(chances[rivals].exp().sum()))
                chances[avoided] = -math.inf
                token = forced[position] if position < len(forced) else int(chances.argmax())
                if position == opening and request.prefix:
                    unforced = math.exp(chances[token])
                scores.append(0.0 if position < len(forced) else float(chances[token]))
                if token == config.eos_token_id:
                    break
                written.append(token)
                if unforced < (request.abandon_below or 0):
                    break
        text = self._speller.restore(self._tokenizer.decode(written[1:]).strip(), prompt)
        yield text
        pieces = map(self._tokenizer.id_to_token, written[1:])
        tokens = [
            Token(piece.replace("▁", " ").replace("Ġ", " "), math.exp(score), rivalry)
            for piece, score, rivalry in zip(pieces, scores, rivalries, strict=False)
        ][opening:]
        return Reply(text, len(source), len(scores), math.exp(sum(scores)), tuple(tokens), unforced)

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(self._speller.fold(text)).ids)

    def _tensor(self, ids: list[int]) -> torch.Tensor:
        return torch.tensor([ids], device=self._model.device)
