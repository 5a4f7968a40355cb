"""The cache of converted models mends itself."""

import json
import os
import shutil
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from autohop import defaults
from autohop.models.load import BUILT_INS
from autohop.models.local import hub
from autohop.models.local.bert import BertEmbedder
from autohop.models.manifest import read_manifest
from autohop.reasoning.dialects.dialect_registry import dialect_named


@pytest.fixture
def model(monkeypatch, write):
    """A BERT of one small layer, with a cache of its own."""
    monkeypatch.setenv("AUTOHOP_CACHE", "cache")
    config = {"model_type": "bert", "vocab_size": 8, "num_hidden_layers": 1, "hidden_act": "gelu"}
    config |= {"num_attention_heads": 2, "hidden_size": 8, "layer_norm_eps": 1e-12}
    write("bert/config.json", json.dumps(config))
    Tokenizer(WordLevel({"[UNK]": 0, "otter": 1}, "[UNK]")).save("bert/tokenizer.json")
    dense = ["self.query", "self.key", "self.value", "output.dense"]
    dense = [*(f"attention.{each}" for each in dense), "intermediate.dense", "output.dense"]
    layers = [f"encoder.layer.0.{each}" for each in dense]
    tables = [f"embeddings.{each}_embeddings" for each in ("word", "position", "token_type")]
    norms = ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"]
    shapes = {f"{each}.weight": (8, 8) for each in layers + tables} | {
        f"{e}.bias": 8 for e in layers
    }
    shapes |= {f"{each}.LayerNorm.{part}": 8 for each in norms for part in ("weight", "bias")}
    chance = np.random.default_rng(0)
    tensors = {name: np.float32(chance.integers(-8, 8, size) / 8) for name, size in shapes.items()}
    save_file(tensors, "bert/model.safetensors")
    return lambda: BertEmbedder("bert").embed(["otter"]).tolist()


@pytest.mark.parametrize("name", ["model.bin", "tokenizer.json", "vocabulary.json", "sizes.json"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda file: os.truncate(file, 20)])
def test_a_damaged_conversion_is_done_again(model, damage, name):
    before = model()
    [file] = Path("cache").rglob(name)
    damage(file)
    assert model() == before


def test_bfloat16_weights(model):
    before, file = model(), "bert/model.safetensors"
    save_file({k: v.astype(ml_dtypes.bfloat16) for k, v in load_file(file).items()}, file)
    assert model() == before


def test_built_in_models_are_pinned_and_a_damaged_download_is_fetched_again(model, monkeypatch):
    names = {defaults.EMBEDDER, *(read_manifest(each).base for each in BUILT_INS.values())}
    assert names | {dialect_named("plan-read", None, 2).reranker} == hub.REVISIONS.keys()
    pinned = Path("hub/models--intfloat--e5-small-v2/snapshots", hub.REVISIONS[defaults.EMBEDDER])
    os.truncate(shutil.copytree("bert", pinned) / "model.safetensors", 100)

    def download(name, file, revision, force_download):
        shutil.copy(Path("bert", file), pinned.with_name(revision))

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", "hub")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    assert hub.fetch(defaults.EMBEDDER).samefile(pinned)
    assert load_file(pinned / "model.safetensors")


@pytest.mark.parametrize(("name", "size"), [("built-in", "3.1 GB"), ("built-in:small", "1.0 GB")])
@pytest.mark.default_model
def test_only_a_first_run_says_how_much_it_will_download(model, monkeypatch, caplog, name, size):
    base, told_before = read_manifest(BUILT_INS[name]).base, []

    def download(name, revision, allow_patterns):
        told_before.extend(caplog.messages)
        folder = Path("hub", f"models--{name.replace('/', '--')}", "snapshots", revision)
        return shutil.copytree("bert", folder)

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", "hub")
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    assert hub.fetch(base).samefile(hub.fetch(base))
    assert told_before == caplog.messages == [f"downloading {base}, once: {size}"]
