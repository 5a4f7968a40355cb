"""`eval` on look-alikes, spreadsheets, follow-ups and TAT-QA."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from support.fake_server import says

from autohop import Answer
from autohop.pipeline import Pipeline
from autohop.reasoning.trace import Usage
from autohop.research.datasets import tatqa_scores
from autohop.research.datasets.judging import is_right
from autohop.research.datasets.questions import read_questions
from autohop.search.retriever import Browsable

NOTHING = Answer(None, False, "not_found", None, (), (), Usage(1, 0, 0, 0))


def said(text, is_ticked=True):
    return replace(NOTHING, answer=text, grounded=is_ticked, stop_reason="answered", form="short")


@pytest.fixture
def evaluate(cli, monkeypatch, tmp_path):
    """Runs eval with `answers` in place of the loop. `asked` has what the loop was given."""

    def run(path, answers, *flags):
        def stream(pipeline, question, retriever, history=(), *_, **__):
            run.asked.append((question, history, retriever, pipeline.config["recall"]))
            yield answers.get(question, NOTHING)

        run.asked = []
        monkeypatch.setattr(Pipeline, "stream", stream)
        common = ("--search", "keyword", "--model", "openai:unused", "--workers", 1)
        done = cli("eval", path, *common, *flags, AUTOHOP_CACHE=str(tmp_path / "cache"))
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["methods"] if "--json" in flags else done.stdout

    return run


def labelled(question, answer, type, kind=None):
    steps = [{"question": question, "answer": answer, "evidence": [{"path": "a.md", "quote": "."}]}]
    metadata = {"type": type, "kind": kind} | ({} if type == "table" else {"steps": steps})
    return {"id": question, "question": question, "answer": answer, "metadata": metadata}


def test_ticks_and_refusals_by_type_and_kind(evaluate, write):
    write("set/docs/a.md", "The rent is 900.")
    cases = [
        ("rent now", "900", "fact", "latest", said("900")),
        ("rent then", "800", "fact", "earlier", said("800", False)),
        ("deposit now", "50", "fact", "latest", said("40")),
        ("which rent", None, "none", "ambiguous", said("900", False)),
        ("which deposit", None, "none", "ambiguous", said("50")),
        ("pets", None, "none", "none", NOTHING),
        ("smoking", None, "none", "none", said("no", False)),
    ]
    write("set/questions.jsonl", [labelled(*case[:4]) for case in cases])
    answers = {case[0]: case[4] for case in cases}
    scores = evaluate("set", answers, "--json")["autohop"]
    measures = ("right", "sure_right", "grounded_right", "not_found", "admitted")
    assert [scores[each] for each in measures] == [60, 33.33, 33.33, 50, 75]
    by_kind = {kind: each["right"] for kind, each in scores["by_kind"].items()}
    assert by_kind == {"ambiguous": 50, "earlier": 100, "latest": 50, "none": None}
    assert scores["wrong"] == ["deposit now", "which deposit"]
    printed = evaluate("set", answers)
    assert "autohop got 2 of 7 wrong" in printed and "rent then" not in printed
    assert "deposit now\n  Given (ticked): 40\n  Expected: 50" in printed


def test_a_chat_model_gets_as_many_hits_as_ask_gives_it(cli, server, write):
    for flat in range(12):
        write(f"set/docs/{flat}.md", f"The rent of flat {flat} is {900 + flat}.")
    write("set/questions.jsonl", [labelled("rent", "900", "fact")])
    server.on_request = lambda: server.responses.append(
        says("Not found" if "of flat" in str(server.bodies[-1]) else "Search: rent")
    )
    flags = ("--model", "openai:m", "--base-url", server.url, "--context-size", 100_000)
    flags += ("--search", "keyword", "--checker", "words")
    asked = json.loads(cli("ask", "rent", "set/docs", *flags, "--json").stdout)
    cli("eval", "set", *flags, "--out", "run", AUTOHOP_CACHE=str(Path("cache").resolve()))
    scored = json.loads(Path("run/autohop.jsonl").read_bytes())
    assert len(scored["steps"][0]["passages"]) == len(asked["steps"][0]["passages"]) > 3


def test_spreadsheets_are_searched_apart_or_in_one_index(evaluate, write):
    for name in ("vans", "tools"):
        write(f"sheets/{name}/docs/{name}.csv", "Name,Cost\nOne,3\nTwo,4\n")
        write(f"sheets/{name}/questions.jsonl", [labelled(f"cost of {name}", "7", "table", "sum")])

    def files(*flags):
        scores = evaluate("sheets", {"cost of vans": said("£7")}, "--json", "--out", "run", *flags)
        assert scores["autohop"]["by_kind"]["sum"]["right"] == 50
        _, _, view, recall = evaluate.asked[0]
        assert isinstance(view, Browsable) and not recall
        return [Path(each.source).name for each in view.listing() if view.tables(each.source)]

    assert files() == ["tools.csv"]
    assert files("--one-index") == ["tools.csv", "vans.csv"]


def test_follow_ups_are_asked_after_their_history_and_then_in_full(evaluate, write, cli):
    write("data/everyday/dev/firm/docs/a.md", "Ann joined in 2019, and Bo in 2021.")
    years = {"Ann": "2019", "Bo": "2021"}
    whole = [labelled(f"when did {name} join", year, "fact") for name, year in years.items()]
    write("data/everyday/dev/firm/questions.jsonl", whole)
    typed = {"Ann": "when did she join", "Bo": "and Bo?"}
    records = [
        {"id": each["id"], "collection": "firm", "history": [["Who leads?", "Ann"]]}
        | {"question": typed[name], "standalone": each["question"], "kind": "answer"}
        for name, each in zip(years, whole, strict=True)
    ]
    path = write("data/follow-ups/dev.jsonl", records)
    answers = {each["question"]: said(each["answer"]) for each in whole} | {"and Bo?": said("2021")}
    scores = evaluate(path, answers, "--json", "--out", "run")
    assert (scores["autohop"]["of_in_full"], scores["autohop in full"]["right"]) == (50, 100)
    assert [each[:2] for each in evaluate.asked[::2]] == [
        ("when did she join", (("Who leads?", "Ann"),)),
        ("when did Ann join", ()),
    ]
    assert evaluate(path, {}, "--json", "--out", "run") == scores and not evaluate.asked
    assert "as a share of those right in full" in cli("report", "run").stdout
    write(path, [records[0] | {"collection": "other"}])
    assert "line 1: no collection" in cli("eval", path).stderr


def asking(question, answer, answer_type, scale="", derivation=""):
    labels = {"answer_type": answer_type, "scale": scale, "derivation": derivation}
    labels |= {"answer_from": "table", "req_comparison": False}
    return {"uid": question, "question": question, "answer": answer, **labels}


PAGE = {
    "table": {"table": [["", "2019", "2018"], ["Sales", "1,500", "1,200"], ["R&D", "70", "60"]]},
    "paragraphs": [{"text": "In thousands:"}, {"text": "Sales grew <again>."}],
    "questions": [
        asking("sales in 2019", ["1,500"], "span", "thousand"),
        asking("which years", ["2019", "2018"], "multi-span"),
        asking("growth", 25, "arithmetic", "percent", "(1,500-1,200)/1,200"),
    ],
}


def test_a_page_of_tatqa_is_a_document_with_its_own_questions(write, monkeypatch, tmp_path):
    monkeypatch.setenv("AUTOHOP_CACHE", str(tmp_path / "cache"))
    sales, years, growth = read_questions(write("dev.json", json.dumps([PAGE])))
    assert [(each.answers, each.key.type) for each in (sales, years, growth)] == [
        (("1,500 thousand",), "cell"),
        (("2019; 2018",), "list"),
        (("25%",), "calculate"),
    ]
    assert growth.metadata["formula"] == "(1,500 - 1,200) / 1,200 * 100"
    assert growth.evidence == ("Sales 1,500 1,200",)
    page = (sales.corpus / "report.html").read_text("utf-8")
    assert page.index("thousands") < page.index("R&amp;D") < page.index("&lt;again&gt;")


REPORT = {
    "table": {
        "table": [
            ["", "2019", "2018"],
            ["Sales", "$ 1,500", "$1,200"],
            ["Interest", "£(40)", "£(25)"],
            ["Staff", "70", "60"],
            ["Sites", "4", "7"],
            ["Share of sales", "100%", "100%"],
        ]
    },
    "paragraphs": [{"text": "Sales grew. Prices rose."}],
}


@pytest.fixture
def on_report(write, monkeypatch, tmp_path):
    monkeypatch.setenv("AUTOHOP_CACHE", str(tmp_path / "cache"))
    return lambda own: read_questions(
        write("dev.json", json.dumps([REPORT | {"questions": [own]}]))
    )[0]


@pytest.mark.parametrize(
    ("derivation", "result", "scale", "answer"),
    [
        ("1,500-1,200", 300, "million", "$300 million"),
        ("(1,500+1,200)/2", 1350, "", "$1350"),
        ("-40-(-25)", -15, "thousand", "-£15 thousand"),
        ("70+60", 130, "thousand", "130 thousand"),
        ("1,500-40", 1460, "", "1460"),
        ("1,500/1,200", 1.25, "", "1.25"),
        ("(1,500-1,200)/1,200", 25, "percent", "25%"),
    ],
)
def test_an_amount_has_its_operands_currency(on_report, derivation, result, scale, answer):
    question = on_report(asking("how much", result, "arithmetic", scale, derivation))
    assert question.answers == (answer,)
    for given in (answer, re.sub("[$£]", "", answer)):
        assert is_right(said(given), question.key)
        assert tatqa_scores.f1(given, question.key.tatqa_answer, True) == 1


def test_tatqas_evidence_is_where_the_answer_comes_from(on_report):
    fall = asking("fall in percent", -42.86, "arithmetic", "percent", "(4-7)/7")
    assert on_report(fall).evidence == ("Sites 4 7",)
    when = asking("when were staff under 65", ["2018"], "span", "", "locate staff in row 4")
    assert on_report(when | {"req_comparison": True}).evidence == ("Staff 70 60",)
    why = asking("why", ["Sales grew. Prices rose."], "span") | {"answer_from": "text"}
    assert on_report(why).evidence == ("Sales grew.", "Prices rose.")


def test_tatqa_has_its_own_f1_for_spans_and_arithmetic(evaluate, write):
    answers = {"sales in 2019": said("$1.5 million"), "which years": said("2018")}
    path = write("dev.json", json.dumps([PAGE]))
    scores = evaluate(path, answers | {"growth": said("25%")}, "--json")["autohop"]
    by_kind = {kind: each["tatqa_f1"] for kind, each in scores["by_kind"].items()}
    assert (by_kind, scores["tatqa_f1"]) == ({"arithmetic": 100, "span": 83.5}, 89)


@pytest.mark.parametrize(
    ("answer", "spans", "scale", "is_computed", "score"),
    [
        ("20.81 percent", ["20.81"], "percent", True, 1),
        ("0.2081", ["20.81"], "percent", True, 1),
        ("20.8%", ["20.81"], "percent", True, 0),
        ("28,101", ["28101"], "million", True, 0),
        ("-494 million", ["(494)"], "million", False, 1),
        ("The royalty reports.", ["royalty reports from licensees"], "", False, 0.67),
        ("9%; 13%", ["13%", "9%"], "", False, 1),
        ("the", ["U.S."], "", False, 0),
    ],
)
def test_tatqas_f1(answer, spans, scale, is_computed, score):
    assert tatqa_scores.f1(answer, tatqa_scores.written(spans, scale), is_computed) == score
