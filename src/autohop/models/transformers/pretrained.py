"""Load what transformers runs, with its faults as ours. Needs the `train` extra."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import peft
import torch
import transformers

from autohop.errors import ModelError
from autohop.text import one_line


@contextmanager
def loading(name: str) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        raise ModelError(f"can't load {name}: {one_line(str(error))[:300]}") from error


def tokenizer(name: str) -> Any:
    with loading(name):
        return transformers.AutoTokenizer.from_pretrained(name)


def weights(name: str, adapter: Path | None = None, **options: Any) -> Any:
    """The language model `name`, with the adapter added into its weights."""
    # cuDNN's attention plans anew for each length, and hardly two of our texts have the same.
    torch.backends.cuda.enable_cudnn_sdp(False)
    with loading(name):
        has_encoder = transformers.AutoConfig.from_pretrained(name).is_encoder_decoder
        kind = "AutoModelForSeq2SeqLM" if has_encoder else "AutoModelForCausalLM"
        model = getattr(transformers, kind).from_pretrained(name, **options)
        if adapter:
            adapted: Any = peft.PeftModel.from_pretrained(model, adapter)
            return adapted.merge_and_unload()
        return model


def ready(name: str, adapter: Path | None) -> Any:
    """The model loaded for answering, on a GPU if there is one."""
    device, dtype = ("cuda", "auto") if torch.cuda.is_available() else ("cpu", torch.float32)
    return weights(name, adapter, dtype=dtype).to(device).eval()


def cache_name(model: Any) -> str:
    """What this release of transformers calls the keys and values of earlier tokens."""
    return "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"
