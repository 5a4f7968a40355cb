"""Training for real: on flan-t5-small, and on real architectures with very few weights."""

import json
import random
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import httpx
import pytest
from support import ROOT, real_servers
from support.labelled import LIFTS
from support.scripted import search

from autohop import AutohopError, ask, load_model
from autohop.models.meter import Meter
from autohop.models.model import Message, Request
from autohop.research.datasets.dialogues import read_dialogues
from autohop.research.synthesis.from_labels import synthesize
from autohop.research.training.batches import IGNORED, batches, hold_out
from autohop.research.training.built_in_examples import planning
from autohop.research.training.chat_examples import chat_of
from autohop.research.training.settings import Settings

torch = pytest.importorskip("torch")
from safetensors.torch import load_file  # noqa: E402
from support.tiny import tiny  # noqa: E402

from autohop.research.training import saving  # noqa: E402
from autohop.research.training.base import Base  # noqa: E402
from autohop.research.training.distributed import ProcessGroup  # noqa: E402
from autohop.research.training.encoding import encode_chat  # noqa: E402
from autohop.research.training.train import train  # noqa: E402

WORDS = ("Words", "Question", "Passages", "lifts", "Thought", "Search")
V1 = ROOT / "tests" / "stored" / "v1"
DIALOGUE = synthesize(LIFTS, search, 2, withhold=0, seed=0)
PLANS = replace(DIALOGUE, only=("plan",))
MANY = [replace(DIALOGUE, trace=replace(DIALOGUE.trace, question=f"Who is {n}?")) for n in range(6)]
# One dialogue is one batch, so a second in each step would only repeat the work.
ONE_BATCH = {"accumulation": 1, "precision": "fp32"}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("AUTOHOP_CACHE", str(tmp_path / "cache"))


def check_taught(model):
    result = ask(LIFTS.text, search, model=model, top_k=2)
    assert (result.answer, result.grounded) == ("Harbour Mutual", True)
    assert result.steps[1].query == "Who insures Jølsen Elevator?"


def check_plans(model):
    """A model that has seen one dialogue can be held to its calls, but not to a sure answer."""
    loaded = load_model(model)
    for each in planning(PLANS, random.Random(0)):
        reply = Meter(loaded).complete(Request((Message("user", each.prompt),), 24))
        assert reply.text == each.reply


def written(dialogues):
    Path("dialogues.jsonl").write_text(
        "".join(json.dumps(each.to_dict()) + "\n" for each in dialogues)
    )
    return "dialogues.jsonl"


def test_an_adapter_on_flan_t5_plans_as_it_was_taught_and_so_does_its_merge():
    settings = Settings("google/flan-t5-small", 20, 8e-3, 1, **ONE_BATCH)
    train([PLANS], Path("model"), settings)
    check_plans("model")
    saving.merge(Path("model"), Path("merged"))
    check_plans("merged")

    with pytest.raises(AutohopError, match="already holds a trained model"):
        train([DIALOGUE], Path("model"), settings)
    manifest = Path("model/autohop.json")
    manifest.write_text(
        manifest.read_text().replace('"dialect_version": 2', '"dialect_version": 9')
    )
    with pytest.raises(AutohopError, match="version 9 of the dialect"):
        load_model("model")


def test_all_the_weights_of_another_encoder_decoder():
    settings = Settings(tiny("t5"), 100, 1e-2, full=True, **ONE_BATCH)
    train([PLANS], Path("model"), settings)
    check_plans("model")


def test_a_causal_model_is_trained_merged_and_served_by_ollama(tmp_path):
    train([DIALOGUE], Path("model"), Settings(tiny("llama"), 60, 5e-3, full=True, **ONE_BATCH))
    check_taught("model")
    saving.merge(Path("model"), Path("merged"))
    # Plain words, since Ollama's import splits punctuation otherwise than this tokenizer does.
    roles = ("system", "user", "assistant", "user")
    tries = (tuple(Message(role, f"{word} of the {role}") for role in roles) for word in WORDS)
    requests, merged = [Request(each, 1, scored=True) for each in tries], load_model("merged")
    # The surest, since two engines may settle a close call differently.
    replies = {each: Meter(merged).complete(each) for each in requests}
    request, own = max(replies.items(), key=lambda pair: sum(t.probability for t in pair[1].tokens))
    with real_servers.ollama(tmp_path, tmp_path / "merged") as (host, _):
        served = Meter(load_model("ollama:smol", base_url=host)).complete(request)
        shown = httpx.post(f"http://{host}/api/show", json={"model": "smol"}).json()
    assert (served.input_tokens, served.text) == (own.input_tokens, own.text)
    assert served.tokens[0].probability == pytest.approx(own.tokens[0].probability, abs=0.05)
    assert shown["model_info"]["llama.rope.freq_base"] == 100_000
    assert ["repeat_penalty", "1"] in map(str.split, shown["parameters"].splitlines())


def test_a_causal_adapter_and_its_merge_are_the_same_model():
    from autohop.models.transformers import pretrained

    train([DIALOGUE], Path("model"), Settings(tiny("gpt2"), 3, 1e-2, **ONE_BATCH))
    saving.merge(Path("model"), Path("merged"))
    models = [("gpt2", None), ("gpt2", Path("model")), ("merged", None)]
    loaded = (pretrained.ready(*each) for each in models)
    base, adapted, merged = (m(torch.arange(9, device=m.device)[None]).logits for m in loaded)
    assert (adapted - merged).abs().max() < (adapted - base).abs().max() / 10
    assert load_model("model").dialect == "short-chat"


REWRITING = (
    "{% for m in messages %}<{{ m.role }}>{{ '(hm)' if loop.last and m.role == 'assistant' }}"
    "{{ m.content }}<|im_end|>{% endfor %}{{ '<assistant>(hm)' if add_generation_prompt }}"
)


@pytest.mark.parametrize(
    ("kind", "template", "examples"),
    [("llama", None, 1), ("gpt2", None, 1), ("llama", REWRITING, 3)],
)
def test_the_loss_covers_the_replies_and_nothing_else(kind, template, examples):
    tokenizer = Base(Settings(tiny(kind))).tokenizer
    tokenizer.chat_template = template or tokenizer.chat_template
    chat = chat_of(DIALOGUE)
    pairs = list(encode_chat(chat, tokenizer))
    taught = [label for _, labels in pairs for label in labels if label != IGNORED]
    replies = [each.content + tokenizer.eos_token for each in chat if each.role == "assistant"]
    assert (len(pairs), tokenizer.decode(taught)) == (examples, "".join(replies))
    assert all(b in (a, IGNORED) for pair in pairs for a, b in zip(*pair, strict=True))


def test_no_question_is_on_both_sides_of_the_split():
    learned, held = ({d.trace.question for d in part} for part in hold_out(MANY * 2, 0.34, 0))
    assert (len(learned), len(held), learned & held) == (4, 2, set())


@pytest.mark.parametrize(("kind", "full"), [("flan-t5", False), ("gpt2", True)])
def test_a_resumed_run_equals_an_unbroken_one(kind, full, monkeypatch):
    settings = Settings(
        tiny(kind), 2, full=full, validation=0.2, batch_tokens=150, checkpoint_steps=2
    )
    steps = train(MANY, Path("whole"), settings).training["steps"]
    mean_loss, calls = ProcessGroup.mean_loss, []

    def dying(*arguments, learn):
        calls.extend([1] * learn)
        if learn and len(calls) == 4:
            raise KeyboardInterrupt
        return mean_loss(*arguments, learn=learn)

    monkeypatch.setattr(ProcessGroup, "mean_loss", dying)
    with pytest.raises(KeyboardInterrupt):
        train(MANY, Path("broken"), settings)
    with pytest.raises(AutohopError, match="other dialogues or settings"):
        train(MANY, Path("broken"), replace(settings, seed=1))
    train(MANY, Path("broken"), settings)
    assert len(calls) == 4 + steps - 2
    for file in [*Path("whole").glob("*.safetensors"), Path("whole/losses.json")]:
        assert file.read_bytes() == Path("broken", file.name).read_bytes()
    assert "validation" in Path("whole/losses.svg").read_text()


@pytest.mark.parametrize("flags", [["--lora"], ["--full", "--fsdp", "--gradient-checkpointing"]])
def test_two_processes_learn_what_one_does(flags, monkeypatch):
    settings = Settings(
        tiny("llama"), 1, 1e-2, full="--full" in flags, validation=0.2, precision="fp32"
    )
    train(MANY, Path("one"), settings)
    Path("run.toml").write_text(
        'base = "llama"\nlearning-rate = 1e-2\nprecision = "fp32"\nepochs = 9'
    )
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    launch += ["--master-addr", "127.0.0.1", "--master-port", str(real_servers.free_port())]
    words = ["train", written(MANY), "--out", "two", "--settings", "run.toml", "--epochs", "1"]
    words += ["--validation", "0.2", "--accumulation", "1", *flags]
    if torch.cuda.device_count() == 1:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    subprocess.run([*launch, "-m", "autohop", *words], check=True)
    assert json.loads(Path("two/autohop.json").read_text())["training"]["processes"] == 2
    one, two = (json.loads(Path(name, "losses.json").read_text()) for name in ("one", "two"))
    assert two["training"] == pytest.approx(one["training"], abs=1e-3)
    assert two["validation"] == pytest.approx(one["validation"], abs=1e-3)
    one, two = (load_file(next(Path(name).glob("*.safetensors"))) for name in ("one", "two"))
    assert one.keys() == two.keys()
    assert max((one[name] - two[name]).abs().mean() for name in one) < 1e-4


def test_more_processes_than_gpus_are_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "8")
    with pytest.raises(AutohopError, match="8 processes need a GPU each, and this machine has 1"):
        ProcessGroup(Settings())


def test_the_papers_recipe_has_only_known_settings(cli, write):
    recipe = ROOT / "recipe" / "paper.toml"
    words = ("train", written(MANY), "--out", "model", "--settings")
    assert "--fsdp needs several processes" in cli(*words, recipe).stderr
    assert "unknown key 'epoch'" in cli(*words, write("run.toml", "epoch = 2")).stderr


def test_a_run_starts_again_from_a_version_1_checkpoints_weights():
    stopped = torch.load(V1 / "training" / "checkpoint.pt")
    shutil.copytree(V1 / "training", "model")
    settings = Settings(tiny("flan-t5"), 1, 0, 1, precision="fp32")
    train(list(read_dialogues(V1 / "dialogues.jsonl")), Path("model"), settings)
    for name, weight in load_file("model/adapter_model.safetensors").items():
        assert torch.equal(weight, stopped["adapter"][name].half())


def test_a_run_goes_on_from_a_trained_model(cli):
    settings = Settings(tiny("flan-t5"), 6, 1e-2, 2, validation=0, **ONE_BATCH)
    first = train(MANY, Path("first"), settings)
    replace(first, calibration={"bias": 1.0}, calls=("query",)).save(Path("first"))
    words = ("train", written(MANY), "--from", "first", "--learning-rate", 0, "--max-steps", 1)
    assert cli(*words, "--out", "second").returncode == 0
    one, two = (load_file(f"{name}/adapter_model.safetensors") for name in ("first", "second"))
    assert all(torch.equal(one[name], two[name]) for name in one)
    second = json.loads(Path("second/autohop.json").read_text())
    assert (second["dialect_version"], second["calibration"]) == (2, {"bias": 1})
    assert (first.calls, second["calls"]) == ((), ["query"])  # Six dialogues teach no new call.
    assert second["training"]["earlier_tokens"] == first.training["tokens"]
    assert second["training"]["steps"] == 1 < first.training["steps"]
    assert "--from takes built-in" in cli(*words[:3], "nowhere", "--out", "third").stderr


def test_a_further_round_leaves_out_what_the_model_knows():
    settings = Settings("google/flan-t5-small", 30, 8e-3, 4, **ONE_BATCH)
    known = train([PLANS], Path("first"), settings).training["examples"]
    new = replace(PLANS, look="outline Zorbly handbook")
    further = Settings(start="first", general=0, keep_known=0, **ONE_BATCH)
    assert known > 1 == train([PLANS, new], Path("second"), further).training["examples"]
    with pytest.raises(AutohopError, match="already gets every example right"):
        train([PLANS], Path("third"), further)


def test_each_epoch_shows_other_passages_and_batches_mix_short_and_long_replies():
    base = Base(Settings(tiny("flan-t5"), max_tokens=4000))
    assert base.encode(MANY, 1) == base.encode(MANY, 1) != base.encode(MANY, 0)
    pairs = [([1] * 50, [1] * length) for length in (2, 30) * 20]
    plan = batches([pairs], base.size, room=1400, seed=0)
    assert [{len(labels) for _, labels in batch} for batch in plan] == [{2, 30}, {2, 30}]


def test_8_bit_arithmetic_gives_nearly_the_same_gradients():
    def gradients(precision):
        torch.manual_seed(0)
        base = Base(Settings(tiny("flan-t5"), precision=precision))
        model, (ids, labels) = base.trainable(bf16=False), base.encode(MANY)[0]
        model(input_ids=torch.tensor([ids]), labels=torch.tensor([labels])).loss.backward()
        return torch.cat([w.grad.flatten() for w in model.parameters() if w.requires_grad])

    if torch.cuda.is_available():
        pytest.skip("it is for a CPU")
    exact, rounded = gradients("fp32"), gradients("int8")
    assert not torch.equal(exact, rounded)
    assert torch.cosine_similarity(exact, rounded, 0) > 0.9


def test_both_engines_give_the_chance_of_a_forced_opening(monkeypatch):
    from autohop.models.local import t5
    from autohop.models.local.t5 import T5Model
    from autohop.models.transformers.seq2seq import Seq2SeqModel

    # So small a model's chances move a long way in 8-bit arithmetic.
    monkeypatch.setattr(t5, "start", partial(t5.start, compute_type="float32"))
    prompt = (Message("user", "Is snow white? Answer yes or no."),)
    chances = []
    for model in (T5Model("google/flan-t5-small"), Seq2SeqModel("google/flan-t5-small", None, "")):
        forced = (Request(prompt, 8, prefix=word, abandon_below=0) for word in ("yes", "no"))
        chances.append([Meter(model).complete(each).prefix_probability for each in forced])
        abandoned = Meter(model).complete(Request(prompt, 8, prefix="red wine", abandon_below=0.5))
        assert abandoned.text == "red"
    assert chances[0] == pytest.approx(chances[1], abs=0.1)
    assert 0.5 < sum(chances[0]) <= 1
