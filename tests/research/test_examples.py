"""Labels on tables, formulas, look-alikes and follow-ups, as the calls that they teach."""

import calendar
import random
import re
from dataclasses import replace

import pytest

from autohop.reasoning.dialects.built_in.sql import query_prompt
from autohop.reasoning.schema import Schema
from autohop.reasoning.trace import Step, Trace
from autohop.research.datasets.dialogues import Dialogue, read_dialogues
from autohop.research.datasets.layouts import Question
from autohop.research.synthesis.from_evidence import from_evidence
from autohop.research.synthesis.from_tables import from_table
from autohop.research.synthesis.journal import Dropped
from autohop.research.training.built_in_examples import choosing, querying, reading, rewriting

RENTS = {"2024/lease.md": "The rent is $900 a month.", "2025/lease.md": "The rent is $990 a month."}


class Always(random.Random):
    def random(self):
        return 0.0


@pytest.fixture
def view(index, write):
    for path, text in RENTS.items():
        write(f"docs/{path}", text)
    write("docs/loans.csv", "Tool,Member,Fee\nSaw,Ann,3\nSaw,Bo,4\nAxe,Cy,5\n")
    index.add("docs")
    return index.view(mode="keyword")


def on_loans(view, text, answer, kind, sql):
    question = Question("q", text, (answer,), {"path": "loans.csv", "kind": kind, "sql": sql})
    return from_table(question, view(text, 3), view, Always())


def on_rents(view, text, answer, paths, **labels):
    evidence = [{"path": path, "quote": RENTS[path]} for path in paths]
    labels["steps"] = [{"question": text, "answer": answer, "evidence": evidence}]
    return from_evidence(Question("q", text, (answer,) if answer else (), labels), view, 3)


def test_a_query_is_taught_with_its_near_misses_and_rows_are_never_read_as_the_whole(view, write):
    sql = """SELECT SUM("Fee") FROM loans WHERE "Tool" = 'Saw'"""
    dialogue = on_loans(view, "fees for the saw", "7", "sum", sql)
    own, no_column, other, no_value = querying(dialogue, Always())
    assert own.reply == """select sum("Fee") where "Tool" = 'Saw'"""
    assert "fees for the axe" in other.prompt and other.reply == own.reply.replace("Saw", "Axe")
    assert no_column.reply == no_value.reply == "unanswerable"
    assert not ('"Fee"' in no_column.prompt and '"Tool"' in no_column.prompt)
    assert '"Tool" (Axe)' in no_value.prompt
    assert [each.reply for each in reading(dialogue, Always())] == ["unanswerable"]
    assert list(read_dialogues(write("d.jsonl", [dialogue.to_dict()]))) == [dialogue]


def test_a_query_is_shown_a_columns_few_values_and_that_some_cells_are_empty(index, write):
    rows = [f"{month},{'' if month == 'May' else 5}" for month in calendar.month_name[1:]]
    index.add(path := write("rent.csv", "\n".join(["Month,Paid", *rows])))
    [table] = index.view(mode="keyword").tables(str(path))
    month, paid = query_prompt("what is unpaid", Schema.of(table, "")).split('"Paid"')
    assert all(name in month for name in calendar.month_name) and "null" not in month
    assert paid.startswith(" (number; null)")


def test_a_lookup_is_also_read_from_its_row(view):
    sql = """SELECT "Member" FROM loans WHERE "Tool" = 'Axe'"""
    [note] = on_loans(view, "who has the axe", "Cy", "lookup", sql).trace.notes()
    assert (note.text, "Tool: Axe" in note.citations[0].quote) == ("Cy", True)


def test_a_formula_is_taught_only_if_the_evidence_gives_the_answer(view):
    asked = (view, "by how much did the rent rise", "10%", RENTS)
    dialogue = on_rents(*asked, type="calculate", formula="(990 - 900) / 900 * 100")
    assert next(reading(dialogue, Always())).reply.startswith(
        "Answer: calculate [990 - 900] / 900 * 100 = ?% (1)"
    )
    for formula in ("990 / 900", "(880 - 800) / 800 * 100"):
        with pytest.raises(Dropped, match="formula doesn't give the answer"):
            on_rents(*asked, type="calculate", formula=formula)


def test_a_rival_is_chosen_against_and_is_left_out_of_the_reading(view):
    dialogue = on_rents(view, "what is the rent now", "$990", ["2025/lease.md"], kind="latest")
    choices = [each for seed in range(8) for each in choosing(dialogue, random.Random(seed))]
    assert {each.reply for each in choices} == {"1", "2"}
    assert all(re.search(rf"\({x.reply}\) Newer\.[^(]*\$990", x.prompt) for x in choices)
    assert not any("$900" in each.prompt for each in reading(dialogue, Always()))


def test_documents_that_answer_equally_well_teach_several(view):
    dialogue = on_rents(view, "what is the rent", None, RENTS, type="none", kind="ambiguous")
    assert [each.reply for each in choosing(dialogue, Always())] == ["several"]
    assert not list(reading(dialogue, Always()))


def test_a_follow_up_is_rewritten_and_a_new_topic_is_left_alone():
    trace, history = Trace("When did Ann join?", (Step("answer", ""),)), (("Who leads?", "Ann"),)
    dialogue = Dialogue("q", trace, None, history=history, follow_up="when did she join")
    [example] = rewriting(dialogue, Always())
    assert example.prompt.startswith("Q: Who leads? A: Ann Q: when did she join")
    assert example.reply == "Question: When did Ann join?"
    [example] = rewriting(replace(dialogue, follow_up="when did ann join"), Always())
    assert example.reply == "Same"
