"""Flan-T5 on CTranslate2, with or without an adapter: the built-in model's engine."""

import math
import time
import weakref
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from autohop.models.local.architectures import t5
from autohop.models.local.convert import converted
from autohop.models.local.ct2 import ctranslate2
from autohop.models.local.engine import as_array, cores, start
from autohop.models.local.spelling import Speller
from autohop.models.local.thread_limiter import ThreadLimiter
from autohop.models.manifest import Manifest
from autohop.models.model import Reply, Request, Token, flatten

_SECONDS_TO_SETTLE = 2


class T5Model:
    context_size = 1024

    def __init__(
        self,
        base: str,
        adapter: Path | None = None,
        dialect: str = "plan-read",
        callers: int = 1,
        manifest: Manifest | None = None,
    ) -> None:
        """Load the model, and share the cores out between the `callers` that will use it at once.

        The weights load in the background, since a question begins with a search.
        """
        folder = converted(base, t5, adapter)
        self.dialect, self.manifest = dialect, manifest
        each = max(cores() // callers, 1)
        self._limiter = ThreadLimiter(each, callers)
        self._folder, loader = folder, ThreadPoolExecutor(1)
        self._translator = loader.submit(
            start, ctranslate2.Translator, folder, inter_threads=callers, intra_threads=each
        )
        loader.shutdown(wait=False)
        weakref.finalize(self, _settle, self._translator)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self._folder / "tokenizer.json"))

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self._tokenizer)

    def count_tokens(self, text: str) -> int:
        return len(self._tokens(text))

    def stream(self, request: Request) -> Generator[str, None, Reply]:
        prompt = flatten(request.messages)
        source = [*self._tokens(prompt), "</s>"]
        scored: list[Token] = []
        forced, bar, unforced = self._tokens(request.prefix), request.abandon_below, 1.0

        rivals = [
            self._tokenizer.token_to_id(self._tokens(f"a{each}")[-1]) for each in request.rivals
        ]
        is_weighed = bar is not None or bool(rivals)
        # The callback mustn't hold the model, or the engine's thread might be the one to free it.
        fit = self._limiter.fit

        def watch(step: ctranslate2.GenerationStepResult) -> bool:
            nonlocal unforced
            fit()
            rivalry = 0.0
            if is_weighed:
                logits = as_array(step.logits).ravel()
                odds = np.exp(logits - logits.max())
                rivalry = float(odds[rivals].sum() / odds.sum())
                if step.step == 0 and forced:
                    unforced = float(odds[step.token_id] / odds.sum())
            if step.token != "</s>" and (request.scored or is_weighed):
                scored.append(Token(step.token.replace("▁", " "), math.exp(step.log_prob), rivalry))
            return unforced < (bar or 0)

        [result] = self._translator.result().translate_batch(
            [source],
            target_prefix=[forced] if forced else None,
            suppress_sequences=[self._tokens(request.avoid)[:1]] if request.avoid else None,
            beam_size=request.beams,
            num_hypotheses=request.beams,
            disable_unk=True,
            max_input_length=0,
            max_decoding_length=request.max_tokens,
            length_penalty=0,
            return_scores=True,
            return_logits_vocab=is_weighed,
            callback=watch if request.beams == 1 else None,
        )
        texts = [self._text(each, prompt) for each in result.hypotheses]
        choices = tuple(zip(texts, map(math.exp, result.scores), strict=True))
        (text, probability), written = choices[0], len(result.hypotheses[0]) + 1
        yield text
        return Reply(
            text, len(source), written, probability, tuple(scored), unforced, choices=choices
        )

    def _text(self, tokens: list[str], prompt: str) -> str:
        written = self._tokenizer.decode([self._tokenizer.token_to_id(t) or 0 for t in tokens])
        # Letters can be restored only in whole words, and a reply is a few words long.
        return self._speller.restore(written.strip(), prompt)

    def _tokens(self, text: str) -> list[str]:
        encoding = self._tokenizer.encode(self._speller.fold(text), add_special_tokens=False)
        return list(encoding.tokens)


def _settle(loading: Future[Any]) -> None:
    """Wait briefly until the engine has no work left.

    Its thread lets go of a callback after it has replied, and needs Python for that. If Python were
    shutting down by then, the process would abort.
    """
    end = time.monotonic() + _SECONDS_TO_SETTLE
    is_loaded = loading.done() and not loading.exception()
    while is_loaded and loading.result().num_active_batches and time.monotonic() < end:
        time.sleep(0.005)
