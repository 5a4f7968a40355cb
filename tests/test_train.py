"""Training for real, on flan-t5-small."""

from dataclasses import replace
from pathlib import Path

import pytest
from scripted import search
from test_synthesis import LIFTS

from autohop import AutohopError, ask, load_model
from autohop.training.synthesis import synthesize

pytest.importorskip("torch")
from autohop.training import train as training

DIALOGUES = [synthesize(LIFTS, search, 2, withhold=0, seed=0)]
SETTINGS = training.Settings("google/flan-t5-small", 60, 2e-3, 8, None, 0)


def test_a_trained_model_answers_as_it_was_taught(tmp_path, monkeypatch):
    monkeypatch.setenv("AUTOHOP_CACHE", str(tmp_path / "cache"))
    training.train(DIALOGUES, Path("model"), SETTINGS)
    result = ask(LIFTS.text, search, model="model", top_k=2)
    assert (result.answer, result.grounded) == ("Harbour Mutual", True)
    assert result.steps[1].query == "Who insures Jølsen Elevator?"

    with pytest.raises(AutohopError, match="already holds a trained model"):
        training.train(DIALOGUES, Path("model"), SETTINGS)
    manifest = Path("model/autohop.json")
    manifest.write_text(
        manifest.read_text().replace('"dialect_version": 1', '"dialect_version": 9')
    )
    with pytest.raises(AutohopError, match="version 9 of the dialect"):
        load_model("model")


def test_a_resumed_run_equals_an_unbroken_one(monkeypatch):
    settings = replace(SETTINGS, epochs=8)
    monkeypatch.setattr(training, "CHECKPOINT_STEPS", 2)
    training.train(DIALOGUES, Path("whole"), settings)
    learn, calls = training._learn, []

    def dying(*arguments):
        calls.append(1)
        if len(calls) == 6:
            raise KeyboardInterrupt
        return learn(*arguments)

    monkeypatch.setattr(training, "_learn", dying)
    with pytest.raises(KeyboardInterrupt):
        training.train(DIALOGUES, Path("broken"), settings)
    with pytest.raises(AutohopError, match="other dialogues or settings"):
        training.train(DIALOGUES, Path("broken"), replace(settings, seed=1))
    training.train(DIALOGUES, Path("broken"), settings)
    assert len(calls) == 6 + 4
    whole, broken = (Path(name, "adapter_model.safetensors") for name in ("whole", "broken"))
    assert whole.read_bytes() == broken.read_bytes()
