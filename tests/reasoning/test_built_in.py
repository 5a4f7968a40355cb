"""The default model and the real embedder, on the example folder."""

import json
import re
import shlex
import subprocess
import sys
import weakref
from pathlib import Path

import ctranslate2
import pytest
from support import ROOT
from support.scripted import QUESTION, Scripted

from autohop import Index, ask
from autohop.models.local.t5 import T5Model
from autohop.models.meter import drain
from autohop.models.model import Message, Request

pytestmark = pytest.mark.default_model


def test_the_readmes_question(cli_process):
    command = re.search(r"autohop (ask .*)", (ROOT / "README.md").read_text("utf-8"))[1]
    *arguments, folder = shlex.split(command)
    result = cli_process(*arguments, ROOT / folder, "--trace")
    assert "Search 3: Who insures Jølsen Elevator?" in result.stderr
    assert result.stdout.startswith("Harbour Mutual\n")
    assert '"Jølsen Elevator is insured by Harbour Mutual."' in result.stdout


@pytest.mark.parametrize(
    ("question", "answer", "searches"),
    [
        ("Who maintains our lifts?", "Jølsen Elevator", 1),
        ("Where is the head office of the firm that maintains our lifts?", "Łódź", 3),
    ],
)
def test_answers_keep_their_letters_and_quotations_are_verbatim(office, question, answer, searches):
    result = ask(question, office)
    assert (result.answer, result.grounded, result.usage.searches) == (answer, True, searches)
    assert all(c.quote in Path(c.source).read_text("utf-8") for c in result.citations)
    assert all(step.reasoning for step in result.steps)


@pytest.mark.parametrize(
    "question", ["What is the capital of Australia?", "What is the wifi password?"]
)
def test_what_the_folder_does_not_say_is_not_found(office, question):
    result = ask(question, office)
    assert (result.answer, result.stop_reason) == (None, "not_found")


def test_the_engines_thread_is_never_left_holding_the_model(monkeypatch):
    """It would wait there for itself to finish, and abort a process that ended meanwhile."""
    held, translate = [], ctranslate2.Translator.translate_batch

    def holding(*arguments, **options):
        held.append(options["callback"])
        return translate(*arguments, **options)

    monkeypatch.setattr(ctranslate2.Translator, "translate_batch", holding)
    model = T5Model("google/flan-t5-small")
    list(model.stream(Request((Message("user", "Hello"),), 1)))
    alive = weakref.ref(model)
    del model
    assert held and alive() is None


def test_a_beam_search_gives_the_likeliest_replies_after_their_prefix():
    model, prompt = T5Model("google/flan-t5-small"), (Message("user", "What colour is grass?"),)
    reply = drain(model.stream(Request(prompt, 12, prefix="It is", beams=3)))
    texts, chances = zip(*reply.choices, strict=True)
    assert len({*texts}) == 3 and all(each.startswith("It is") for each in texts)
    assert list(chances) == sorted(chances, reverse=True) and sum(chances) <= 1
    greedy = drain(model.stream(Request(prompt, 12, prefix="It is")))
    assert dict(reply.choices)[greedy.text] == pytest.approx(greedy.probability, rel=0.1)


def test_recall_is_marked(office):
    result = ask("What is the capital of Australia?", office, recall=True, model="built-in:small")
    assert result.answer
    assert not result.grounded
    assert "recall" in [step.kind for step in result.steps]


@pytest.mark.parametrize("model", ["built-in", "built-in:small"])
def test_each_model_compares(office, model):
    asked = "Which was founded first, Calder Thermal or Jølsen Elevator?"
    result = ask(asked, office, model=model)
    assert (result.answer, result.usage.searches) == ("Jølsen Elevator", 3)


def test_a_follow_up_is_taken_in_full(office):
    result = ask(
        "who insures them?", office, history=[("Who maintains our lifts?", "Jølsen Elevator")]
    )
    assert result.answer == "Harbour Mutual"


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")
    rows = (f"{1000 + n},{('Alder', 'Birch', 'Cedar')[n % 3]},£{10 * n}" for n in range(1, 31))
    files = {
        "orders.csv": "\n".join(["Order,Customer,Amount", *rows]),
        "report.md": "Revenue was $1,200 million in 2025 and $1,500 million in 2026.",
        "2025/prices.md": "# Prices\n\nA day ticket costs £12.",
        "2026/prices.md": "# Prices\n\nA day ticket costs £15.",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    with Index(tmp_path_factory.mktemp("index")) as index:
        index.add(folder)
        yield index


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many orders did Birch place?", "10"),
        ("What is the total amount of Alder's orders?", "£1,650"),
        ("What was the change in revenue from 2025 to 2026?", "300 million"),
        ("How much is a day ticket now?", "£15"),
        ("How much was a day ticket in 2025?", "£12"),
    ],
)
def test_it_queries_calculates_and_tells_documents_apart(books, question, answer):
    assert ask(question, books).answer.removeprefix("$") == answer


def test_it_lists_the_documents(books):
    assert "2026/prices.md" in ask("Which documents do you have?", books).answer


def test_only_a_model_of_few_words_hints_at_a_chat_model(office, caplog):
    ask("Summarise the board meeting", office, deadline=0)
    ask(QUESTION, office, model=Scripted(dialect="plan-read"), deadline=0)
    assert not caplog.text
    ask("Summarise the board meeting", office, model=Scripted(dialect="plan-read"), deadline=0)
    assert "choose a chat model" in caplog.text


def test_a_how_question_gets_the_documents_own_sentences(office):
    result = ask("what do i do if i'm stuck in the lift", office)
    assert "hold the alarm button for five seconds" in result.answer
    assert all(" ".join(each.quote.split()) in result.answer for each in result.citations)


@pytest.mark.parametrize(
    "question",
    [
        "How much is the rent?",
        "Who insures Nightjar Security?",
        "Who founded Calder Thermal?",
        "Who insures the firm that caters our parties?",
    ],
)
def test_a_near_miss_gets_no_tick(office, question):
    result = ask(question, office)
    assert (result.grounded, len(result.closest)) == (False, 3)


def test_answering_needs_neither_torch_nor_the_network(office, monkeypatch):
    monkeypatch.setenv("AUTOHOP_MODEL", "built-in:small")
    question = "Who insures Jølsen Elevator?"
    ask(question, office, model="built-in:small")  # Fills the cache.
    code = (
        "import sys, autohop;"
        f"print(autohop.ask({question!a}, autohop.Index({str(office.path)!r})).answer);"
        "print({'torch', 'httpx', 'huggingface_hub'} & sys.modules.keys())"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed == "Harbour Mutual\nset()\n"


def test_eval_scores_both_methods(cli, example):
    methods = ("--method", "autohop", "--method", "single", "--search", "keyword")
    methods += ("--model", "built-in:small")  # A baseline would convert the large base too.
    questions = example.parent / "questions.jsonl"
    result = cli("eval", questions, "--corpus", example, *methods, "--limit", 4, "--json")
    scores = json.loads(result.stdout)["methods"]
    assert scores["autohop"]["searches"] > scores["single"]["searches"] == 1
    assert min(scores["autohop"]["f1"], scores["single"]["f1"]) > 0
