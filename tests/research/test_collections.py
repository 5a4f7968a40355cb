"""Folders of documents with everyday questions: scoring them, and learning from them."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from autohop import Answer
from autohop.grounding.checker import Citation
from autohop.reasoning.trace import Usage
from autohop.research.datasets.dialogues import read_dialogues
from autohop.research.datasets.judging import is_right
from autohop.research.datasets.key import Key
from autohop.research.training import built_in_examples

LEAVE, CARRY = "You get 25 days of leave.", "You may not carry leave over."


def result(text, form="short", quotes=()):
    citations = tuple(Citation("", "", quote, "") for quote in quotes)
    return Answer(text, True, "answered", None, citations, (), Usage(1, 0, 0, 0), form)


@pytest.mark.parametrize(
    ("kind", "gold", "given", "right"),
    [
        ("fact", "25 days", result("25 working days"), True),
        ("fact", "25 days", result("20 days"), False),
        ("fact", "25 days", result(LEAVE, "quoted"), True),
        ("fact", "25 days", result("125 days"), False),
        ("fact", "25 days", result(LEAVE + " x" * 800, "quoted"), False),
        ("fact", "25 days", result(None), False),
        ("cell", "$165.00", result("165"), True),
        ("cell", "$165.00", result("165.50"), False),
        ("cell", "$42", replace(result("$42 (new.pdf) or $38 (old.pdf)"), grounded=False), False),
        ("yesno", "no", result("no"), True),
        ("yesno", "no", result("yes", quotes=[CARRY]), False),
        ("yesno", "no", result(CARRY, "quoted"), True),
        ("yesno", "no", result("No pets are allowed.", "quoted"), False),
        ("list", "tea; hot milk; jam", result("jam and tea"), True),
        ("list", "tea; hot milk; jam", result("tea; hot water"), False),
        ("explain", None, result(CARRY, "quoted"), True),
        ("explain", None, result("Ask a manager.", "quoted"), False),
        ("list", None, result(CARRY, "quoted"), False),
        ("compare", "Ember Hall", result("Ember"), True),
        ("compare", "Ember Hall", result("Is it Ember Hall or the Copper Quince"), False),
        ("none", None, result(LEAVE, "quoted"), False),
    ],
)
def test_each_type_is_judged_by_its_own_rule(kind, gold, given, right):
    assert (
        is_right(given, Key("?", (gold,) if gold else (), kind, evidence=(LEAVE, CARRY))) == right
    )


@pytest.mark.parametrize(
    ("given", "right"), [("Class 5", True), ("the class 5 set", True), ("Class 1", False)]
)
def test_the_other_option_is_wrong_though_it_shares_half_its_words(given, right):
    key = Key("Is it cheaper in Class 1 or Class 5?", ("Class 5",), "compare", evidence=("a",))
    assert is_right(result(given), key) == right


@pytest.mark.parametrize(
    ("type", "kind", "gold", "given", "right"),
    [
        ("table", "sum", "1204.5", result("£1,204.50"), True),
        ("table", "sum", "1204.5", result("£1,204"), False),
        ("table", "count", "4", result("- Item: Saw; Qty: 4", "quoted"), False),
        ("table", "lookup", "4", result("- Item: Saw; Qty: 4", "quoted"), True),
        ("table", "list", "Saw; Axe; Awl", result("Awl, axe and saw"), True),
        ("table", "list", "Saw; Axe; Awl", result("Awl; Axe"), False),
        ("table", "group", "Saw: 3; Axe: 12.25", result("Axe: 12.25; Saw: 3"), True),
        ("calculate", None, "33%", result("32.7%"), True),
        ("calculate", None, "-12.5 million", result("$12.5 million"), False),
    ],
)
def test_a_computed_answer_needs_every_item(type, kind, gold, given, right):
    assert is_right(given, Key("?", (gold,), type, kind=kind)) == right


def labelled(id, question, kind, *steps, **more):
    steps = [
        {"question": asked, "answer": said, "evidence": [{"path": "a.md", "quote": quote}]}
        for asked, said, quote in steps
    ]
    metadata = {"type": kind, "steps": steps, **more}
    answers = [steps[-1]["answer"]] if steps[-1]["answer"] else []
    return {"id": id, "question": question, "golden_answers": answers, "metadata": metadata}


@pytest.fixture
def firms(write):
    claims = {"supported": "Leave is 25 days.", "unsupported": "Leave is 30 days."}
    leave = "You get **25 days** of [leave](https://x.example/a/long/address)."
    write("firms/a/docs/a.md", f"# Leave\n\n{leave} {CARRY}\n\n# Pay\n\nPay day is the 28th.")
    write(
        "firms/a/questions.jsonl",
        [
            labelled("a1", "leave days", "fact", ("leave days", "25 days", leave), claims=claims),
            labelled("a2", "carry leave", "explain", ("carry leave", None, CARRY)),
            labelled("a3", "pay rise", "none", ("pay rise", None, "Pay day is the 28th.")),
        ],
    )
    chain = [
        ("Who runs payroll?", "Ada", "Ada runs payroll."),
        ("Ada sits", "B4", "Ada sits in B4."),
    ]
    write("firms/b/docs/a.md", "# Jobs\n\nAda runs payroll.\n\n# Desks\n\nAda sits in B4.")
    write(
        "firms/b/questions.jsonl", [labelled("b1", "where is whoever runs payroll", "hops", *chain)]
    )
    return "firms"


def test_eval_takes_a_folder_of_collections_and_searches_each_by_itself(cli, firms, write):
    write("top.py", "def hit(question, bench):\n    return bench.search(question, 1)[0].text\n")
    words = ("eval", firms, "--method", "top:hit", "--search", "keyword", "--out", "run")
    scores = json.loads(cli(*words, "--json").stdout)["methods"]["top:hit"]
    by_type = {kind: each["right"] for kind, each in scores["by_type"].items()}
    assert by_type == {"fact": 100, "explain": 100, "hops": 0, "none": None}
    assert (scores["right"], scores["settings"]["recall"]) == (66.67, False)
    assert scores["admitted"] == 0 and scores["right_interval"][0] < 66
    *_, last = Path("run/top.hit.jsonl").read_text().splitlines()
    assert Path(json.loads(last)["steps"][0]["passages"][0]["source"]).parts[-3] == "b"
    assert "Right and ticked" in cli("report", "run").stdout
    assert "Expected: no answer" in Path("run/report.html").read_text("utf-8")
    assert "has a questions.jsonl" in cli("eval", "run").stderr


class Always(random.Random):
    def random(self):
        return 0.0


def test_labels_become_the_calls_of_version_2(cli, firms):
    done = cli("synthesize", firms, "--search", "keyword", "-k", 1, "--out", "made.jsonl")
    assert "Wrote 4 dialogues" in done.stdout, done.stderr
    fact, explain, none, hops = read_dialogues(Path("made.jsonl"))

    def replies(render, dialogue):
        return [example.reply for example in render(dialogue, Always())]

    assert replies(built_in_examples.reading, fact) == ["Answer: 25 days (1)"]
    assert replies(built_in_examples.reading, explain) == ["Answer: quote (2)"]
    assert replies(built_in_examples.reading, none) == ["unanswerable"]
    assert replies(built_in_examples.checking, fact) == ["yes (1)", "no"]
    assert (
        replies(built_in_examples.planning, fact)
        == replies(built_in_examples.planning, none)
        == ["Read"]
    )
    assert replies(built_in_examples.planning, hops) == [
        "Search: Who runs payroll?",
        "Search: Ada sits",
        "Done",
    ]


def test_a_student_keeps_only_its_mistakes(cli, write):
    write("c/docs/a.md", "# Lifts\n\nOur lifts are maintained by Otis.\n\n# Tea\n\nTea is at four.")
    asked, lifts = "Who maintains our lifts?", "Our lifts are maintained by Otis."
    labels = [("right", "Otis", lifts), ("wrong", "four", "Tea is at four.")]
    write(
        "c/questions.jsonl", [labelled(id, asked, "fact", (asked, *rest)) for id, *rest in labels]
    )
    done = cli(
        "synthesize", "c", "--search", "keyword", "--student", "built-in:small", "--out", "d.jsonl"
    )
    assert "dropped 1: the student got it right" in done.stdout, done.stderr
    [kept] = read_dialogues(Path("d.jsonl"))
    assert (kept.id, kept.trace.steps[0].passages[0].text) == ("wrong", lifts)
