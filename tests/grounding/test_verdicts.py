"""What a model's ruling and the rules make of a sentence. The models here are scripted."""

import json
import runpy
from dataclasses import replace

import pytest
from support import ROOT
from support.judging import Judging
from support.scripted import Scripted

from autohop import Passage, ask
from autohop.documents.passage import Computed
from autohop.errors import ModelError, UsageError
from autohop.grounding.meaning import MeaningChecker
from autohop.grounding.statements import statements
from autohop.grounding.verdicts import Verifier
from autohop.pipeline import assemble

LIFTS = Passage(id="l", title="Lifts", text="Jølsen services the lifts. It charges £14,200 a year.")
SALES = Passage(id="s", title="Sales (in millions)", text="iPhone; 2023: $39,669; 2022: $40,665")
SHIPPERS = Computed(
    id="q",
    title="shippers",
    text="- name: Federal Shipping; orders: 255\n- name: United Package; orders: 326",
)
FALL = Computed(id="c", text="(39,669 - 40,665) / 40,665 * 100 = -2.45")
SURE, UNSURE, AGAINST = 0.9, 0.2, 0.001


def claims(answer, chance, *passages):
    model = Judging(*[("yes (1)", chance)] * 9)
    verifier = Verifier("What is so?", passages or [LIFTS], MeaningChecker(lambda: model))
    return list(verifier.claims(list(statements(answer))).values()), model


@pytest.mark.parametrize(
    ("chance", "status"), [(SURE, "supported"), (UNSURE, "not_checked"), (AGAINST, "unsupported")]
)
def test_the_model_rules_on_the_wording(chance, status):
    [claim], model = claims("The lifts are looked after by Jølsen [1].", chance)
    assert (claim.status, bool(claim.citations)) == (status, status != "unsupported")
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("iPhone sales were $39,669 million in 2023.", "supported"),
        ("iPhone sales were $39.7 billion in 2023.", "supported"),
        ("iPhone sales were $39,669 in 2023.", "unsupported"),
        ("iPhone sales were $38,669 million in 2023.", "unsupported"),
        ("iPhone sales fell by $996 million.", "worked_out"),
        ("iPhone sales fell by $1,096 million.", "unsupported"),
        ("Federal Shipping carries the most, at 255.", "not_checked"),
        ("United Package carries the most, at 326.", "worked_out"),
        ("United Package carried 255 orders.", "not_checked"),
        ("United Package carried 56% of the orders.", "worked_out"),
        ("The lifts are looked after by Acme.", "not_checked"),
        ("Jølsen charges more than £14,000 a year.", "not_checked"),
        ("Jølsen charges no more than £14,000 a year.", "unsupported"),
        ("Jølsen sold over 2,000 iPhones.", "unsupported"),
        ("Jølsen charges less than £14,000 a year.", "unsupported"),
        ("Jølsen charges £14,200 a year (page 4).", "supported"),
        ("| # | Firm | Fee |\n|-|-|-|\n| 1 | Jølsen | £14,200 |", "supported"),
    ],
)
def test_code_checks_the_figures_of_what_the_model_accepts(answer, status):
    [claim], _ = claims(answer, SURE, LIFTS, SALES, SHIPPERS)
    assert claim.status == status


@pytest.mark.parametrize(
    ("source", "second", "status"),
    [("b.md", SURE, "supported"), ("b.md", UNSURE, "not_checked"), ("a.md", SURE, "not_checked")],
)
def test_a_row_that_compares_documents_is_judged_cell_by_cell(source, second, status):
    passages = [
        Passage(id="1", source="a.md", title="Harlow", text="We bill monthly."),
        Passage(id="2", source=source, title="Stannard", text="We bill quarterly."),
    ]
    model = Judging(("yes (1)", UNSURE), ("yes (1)", SURE), ("yes (1)", second))
    table = "| | Harlow | Stannard |\n|-|-|-|\n| Bills | Monthly | Quarterly |"
    verifier = Verifier("Compare them", passages, MeaningChecker(lambda: model))
    [claim] = verifier.claims(list(statements(table))).values()
    assert claim.status == status
    assert "Hypothesis: Stannard: Bills: Quarterly" in model.requests[-1].messages[0].content


@pytest.mark.parametrize(("count", "status"), [("two", "worked_out"), ("three", "not_checked")])
def test_a_lead_in_that_counts_a_results_rows_is_a_claim(count, status):
    [claim], _ = claims(f"There are {count} shippers:", UNSURE, SHIPPERS)
    assert claim.status == status


def test_a_rank_that_the_result_and_the_model_both_deny_draws_an_objection():
    [claim], _ = claims("Federal Shipping carries the most, at 255.", UNSURE, SHIPPERS)
    assert claim.status == "unsupported"


def test_a_rate_among_a_rows_words_does_not_excuse_a_dropped_scale():
    swaps = replace(SALES, text="Interest rate swaps; 2023: $1,210; 2022: $1,100")
    assert claims("Interest rate swaps were $1,210.", SURE, swaps)[0][0].status == "unsupported"


@pytest.mark.parametrize(
    ("said", "is_right"),
    [("$996 million", True), ("$996", False), ("996%", False), ("$996 billion", False)],
)
def test_a_difference_has_the_scale_of_its_operands(said, is_right):
    made = Computed(id="c", text=f"40,665 - 39,669 = 996{' billion' * ('billion' in said)}")
    [claim], _ = claims(f"iPhone sales fell by {said}.", SURE, SALES, made)
    assert claim.status == ("worked_out" if is_right else "unsupported")


def test_a_figure_from_another_customers_file_gets_no_tick():
    acme, zed = (
        Passage(id=name, source=name, text=f"The deposit is £{size}.")
        for name, size in [("acme", 500), ("zed", 900)]
    )
    [claim], _ = claims("The deposit is £500 [2].", SURE, acme, zed)
    assert (claim.status, claim.citations[0].source) == ("not_checked", "zed")


@pytest.mark.parametrize(
    ("answer", "choices", "quoted"),
    [
        ("The meeting is on 3 May [1].", ["2"], "moved"),
        ("The meeting is on 3 May [1].", ["1"], "set"),
        ("The meeting is on 3 May [1].\n\nThe meeting has moved to 10 May [2].", [], "set"),
    ],
)
def test_a_date_that_a_later_mail_has_changed_gets_no_tick(answer, choices, quoted):
    mails = [
        Passage(id="set", date="2026-04-01", text="The meeting is on 3 May."),
        Passage(id="moved", date="2026-04-09", text="The meeting has moved to 10 May."),
    ]
    model = Judging(*choices)
    verifier = Verifier("When is the meeting?", mails, MeaningChecker(lambda: model))
    claim, *_ = verifier.claims(list(statements(answer))).values()
    assert (claim.citations[0].passage_id, claim.status == "supported") == (quoted, quoted == "set")
    assert model.replies == []


def test_a_query_that_was_run_may_be_shown():
    result = replace(SHIPPERS, location="by the model's own query: SELECT * FROM s LIMIT 10")
    assert claims("```sql\nSELECT *\nFROM s LIMIT 10\n```", SURE, result)[0] == []


def test_a_calculation_gives_the_figure_and_the_model_judges_the_rest():
    answer = "iPhone sales fell by 2.4% in 2023 [2]."
    [claim], model = claims(answer, SURE, SALES, FALL)
    assert (claim.status, [c.quote for c in claim.citations][-1]) == ("worked_out", FALL.text)
    assert "Hypothesis: iPhone sales fell by some amount in 2023." in model.prompt(0)
    assert claims(answer, AGAINST, SALES, FALL)[0][0].status == "unsupported"
    assert claims(answer, SURE, SALES)[0][0].status == "unsupported"


def test_a_result_is_cited_whole_and_once():
    [claim], _ = claims("United Package had 326 orders and Federal Shipping 255.", SURE, SHIPPERS)
    assert [each.quote for each in claim.citations] == [SHIPPERS.text]


@pytest.mark.parametrize(
    "answer",
    [
        "I could read only part of it [1].",
        "Dear Dr Qureshi,",
        "So you'll need to ask a partner.",
        "## Key findings",
        "Let me know if you'd like more detail.",
        "The documents don't say who pays.",
        "The contract doesn't mention a penalty.",
        "Note: I could read only part of it.",
        "Please check with your manager.",
        "Thank you.",
        "I searched the contract and the handbook.",
        "### 1. Costs",
        "**2. Costs**",
    ],
)
def test_a_sentence_that_claims_nothing_gets_no_mark_and_no_citation(answer):
    model = Scripted("Search: lifts", f"Answer: {answer}\n\nJølsen services the lifts [1].")
    result = ask("Who services the lifts?", lambda query: [LIFTS], model=model, checker="words")
    assert result.answer == f"{answer.replace(' [1]', '')}\n\nJølsen services the lifts [1]."
    assert result.grounded


@pytest.mark.parametrize(
    "answer",
    [
        "I checked the contract and it says that the fee is £900.",
        "I could read only part of it, but the fee is £900.",
        "You'll need to ask for the £900 back.",
        "I checked the contract and the notice period is 30 days.",
        "You'll need to ask for leave 14 days in advance.",
        "**Insurer: Acme Mutual**",
        "The warranty lasts 9 years and doesn't mention water damage.",
    ],
)
def test_a_claim_cannot_hide_in_a_remark(answer):
    assert [each.status for each in claims(answer, SURE)[0]] == ["unsupported"]


def test_what_is_said_of_the_documents_themselves_is_a_claim():
    assert claims("None of the documents is signed.", AGAINST)[0][0].status == "unsupported"


def answered(answer, checker):
    model = Scripted("Search: lifts", *[f"Answer: {answer}"] * 2)
    return ask("Was kostet es?", lambda query: [LIFTS], model=model, checker=checker), model


@pytest.mark.parametrize(("chance", "calls"), [(UNSURE, 2), (AGAINST, 3)])
def test_doubt_costs_the_tick_and_only_a_contradiction_a_second_call(chance, calls):
    result, model = answered("Jølsen does it for free [1].", Judging(("yes", chance)))
    assert (result.grounded, len(model.requests)) == (False, calls)


def test_an_answer_that_claims_nothing_draws_no_objection():
    result, model = answered("Let me know if you'd like more.", "words")
    assert (result.grounded, len(model.requests)) == (False, 2)


def test_a_chat_model_judges_a_whole_answer_in_one_fresh_call():
    judge = Scripted("S1: no claim\n**S2**: supported (1)\nS3: Supported (2)")
    answer = "Gern. Jølsen wartet die Aufzüge [1]. Das kostet jährlich 14.200 £ [1]."
    result, _ = answered(answer, judge)
    assert result.answer == "Gern. Jølsen wartet die Aufzüge [1]. Das kostet jährlich 14.200 £ [2]."
    assert result.grounded
    assert result.citations[1].quote == "It charges £14,200 a year."
    assert [each.role for each in judge.requests[0].messages] == ["system", "user"]


def failing():
    raise ModelError("it is down")


@pytest.mark.parametrize(
    ("fee", "reply", "status"),
    [
        ("£14,200", "S1: contradicted (2)", "unsupported"),
        ("£14,200", "S1: not stated", "not_checked"),
        ("£14,200", "S1: supported (7)", "not_checked"),
        ("£14,200", "Looks right to me!", "not_checked"),
        ("£14,200", failing, "not_checked"),
        ("£900", "S1: supported (2)", "not_checked"),
        ("£14,200", "S1: supported (1)", "not_checked"),
        ("£900", "S1: no claim", "unsupported"),
    ],
)
def test_a_chat_model_earns_a_tick_only_with_a_quotation_that_has_the_figure(fee, reply, status):
    result, _ = answered(f"Jølsen charges {fee} a year [1].", Scripted(reply, reply))
    assert ([each.status for each in result.sentences], result.grounded) == ([status], False)


def test_an_unknown_checker_is_refused():
    with pytest.raises(UsageError, match="the checker is meaning, words or a model"):
        assemble({"model": Scripted(), "checker": "wrods"})


def test_the_benchmark_leaves_each_rule_out_and_skips_absent_files(tmp_path, monkeypatch, capsys):
    shown = "Sales (in millions): iPhone; 2023: $39,669"
    record = {"question": "?", "claim": "iPhone: $39,669", "passages": [shown], "supported": False}
    (tmp_path / "chat-claims-reports.jsonl").write_text(json.dumps(record), "utf-8")
    script = ROOT / "benchmarks/accuracy/claims.py"
    monkeypatch.syspath_prepend(script.parent)
    monkeypatch.setattr("sys.argv", ["", str(tmp_path), "--model", "words", "--without"])
    runpy.run_path(str(script), run_name="__main__")
    *lines, last = capsys.readouterr().out.splitlines()
    assert [each.split()[1] for each in lines if "0 of 1 caught" in each] == ["drops_scale"]
    assert last == "everyday/test: absent"
