"""What a chat model can do beside searching, in text and by calling tools."""

import json
import runpy
from datetime import date
from pathlib import Path

import pytest
from support import ROOT
from support.fake_server import Response, calling, error, says
from support.scripted import QUESTION, Scripted, search

from autohop import Answer, Index, ask, events, load_model, stream
from autohop.search.sql import database

LIFTS = "Our lifts are maintained by Jølsen Elevator [1]."
SALES = [(f"Order {n}", ["North", "South"][n % 2], n + 0.5) for n in range(5000)]


@pytest.fixture
def model(server):
    return load_model("openai:m", base_url=server.url)


@pytest.fixture(scope="module")
def sales(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sales")
    rows = "".join(f'{name},{region},"£{amount:,.2f}"\n' for name, region, amount in SALES)
    rows += f"Total,,£{sum(amount for *_, amount in SALES)}\n"
    (folder / "sales.csv").write_text(f"Order,Region,Amount\n{rows}", "utf-8")
    with Index(folder / "index", embedder="none") as index:
        index.add(folder / "sales.csv")
        yield index


def test_a_sum_and_a_count_over_a_large_sheet_take_three_calls(server, model, sales):
    sql = "SELECT sum(Amount) AS total, count(*) AS orders FROM sales WHERE Region = 'north'"
    total = sum(amount for _, region, amount in SALES if region == "North")
    answer = f"The North's 2,500 orders came to £{total:,.0f} [7]."
    server.responses = [calling(("search", "sales")), calling(("query_tables", sql)), says(answer)]
    result = ask("How many orders had the North, and their total?", sales, model=model)
    assert "5000 rows (besides 1 of totals)" in server.bodies[1]["messages"][-1]["content"]
    assert (result.grounded, result.sentences[0].status, result.incomplete) == (
        True,
        "worked_out",
        (),
    )
    [computed] = result.citations
    assert computed.quote == f"- total: {total:.0f}; orders: 2500"
    assert computed.location == f"2500 of 5001 rows, by the model's own query: {sql}"
    assert result.answer.endswith(f"£{total:,.0f} [1] [worked out].")
    assert Answer.from_dict(json.loads(json.dumps(result.to_dict()))).sentences == result.sentences


def test_a_figure_from_another_row_of_a_result_is_caught(sales):
    sql = "SQL: SELECT Region, min(Amount) FROM sales GROUP BY 1"
    answer = "Answer: The South's least is £0.50 [4]. The North's least is £0.50 [4]."
    result = ask("What?", sales, model=Scripted("Search: sales", sql, answer, answer))
    assert [each.status for each in result.sentences] == ["unsupported", "worked_out"]


@pytest.mark.parametrize(
    ("sql", "told"),
    [
        ("DELETE FROM sales", "not authorized"),
        ("ATTACH 'other.db' AS other", "not authorized"),
        ("SELECT 1; DROP TABLE sales", "one statement"),
        ("SELECT 12345", "reads no table"),
        ('SELECT sum("Amont") FROM sales', "no such column: Amont"),
        ("SELECT * FROM sale", "Tables: sales"),
        ("SELECT count(*) FROM sales a, sales b, sales c", "took over"),
        ("SELECT Amount FROM sales", "Only the first 200 rows"),
    ],
)
def test_a_query_only_reads_and_has_limits(sales, monkeypatch, sql, told):
    monkeypatch.setattr(database, "SECONDS", 0.5 if told == "took over" else 60)
    model = Scripted("Search: sales", f"SQL: {sql}", "Not found")
    ask("What?", sales, model=model)
    assert told in model.prompt(2)
    assert not Path("other.db").exists()


@pytest.mark.contract
def test_tables_and_the_list_of_documents_obey_the_filters(index, write):
    index.add(write("hr/pay.csv", "Name,Pay\nAda,10\nBo,20\n"), metadata={"team": "hr"})
    index.add(write("all/pets.csv", "Name,Legs\nRex,4\nPol,2\n"), metadata={"team": "all"})
    for view in index.view(where={"team": "all"}), index.view(source="pets.csv"):
        asked = "Documents: all\nRead: pay.csv\nSearch: Name\nSQL: SELECT sum(Pay) FROM pay"
        model = Scripted(asked, "SQL: SELECT sum(Legs) FROM pets", "Not found")
        result = ask("What?", view, model=model)
        assert result.steps[0].passages[0].text == f"- name: pets.csv; modified: {date.today()}"
        assert "no such table: pay" in result.steps[3].remark
        assert result.steps[4].passages[0].text == "- sum(Legs): 6"
        assert view.tables(str(Path("hr/pay.csv").resolve())) == []


def test_a_summary_reads_on_and_says_what_it_left(index, write):
    index.add(
        write("rules.md", "".join(f"# {n}\nRule {n} {'is long ' * 60}.\n" for n in range(20)))
    )
    answer = f"Answer: Rule 0 {'is long ' * 60} [1]."
    once = ask("Summarise the rules", index, model=Scripted("Read: rules", answer))
    assert once.incomplete == ("4 of 20 passages in rules.md weren't read",)
    twice = ask("Summarise the rules", index, model=Scripted(*["Read: rules"] * 2, answer))
    assert (twice.incomplete, twice.grounded) == ((), True)


@pytest.mark.parametrize(
    "reply",
    [
        "Search: lifts\nSearch: insurer",
        "```\nThought: Two things.\nSearch: lifts\nSearch: insurer\n```",
        "Let me look.\n```text\n**Search**: lifts\n- **Search: insurer**\n```",
        '```json\n{"thought": "Two things.", "search": ["lifts", "insurer"]}\n```',
        '[{"action": "search", "query": "lifts"}, {"name": "search", "input": {"q": "insurer"}}]',
    ],
)
def test_several_searches_in_one_turn_however_they_are_written(reply):
    result = ask(QUESTION, search, model=Scripted(reply, "Not found: who insures them."))
    assert [step.query for step in result.steps] == ["lifts", "insurer", None]
    assert (result.stop_reason, result.missing) == ("not_found", "who insures them.")


def test_every_call_gets_its_result_and_the_chat_only_grows(server, model):
    more = calling(("search", "Calder"), ("search", "Jølsen"), ("search", "over the budget"))
    server.responses = [calling(("search", "lifts"), ("unknown", "x")), more, says(LIFTS)]
    seen = list(stream(QUESTION, search, model=model, top_k=1, max_searches=3))
    assert (seen[-1].answer, seen[-1].grounded) == (LIFTS, True)
    assert not any(isinstance(each, events.Reasoning) for each in seen)
    first, second, third = (body["messages"] for body in server.bodies)
    assert (first, second) == (third[:2], third[:5])
    assert f"{date.today():%d %B %Y}" in first[1]["content"]
    ids = [each.get("tool_call_id") for each in third[3:]]
    assert ids == ["id0", "id1", None, "id0", "id1", "id2"]
    assert all(third[n]["content"].startswith("Not run") for n in (4, -1))


@pytest.mark.parametrize(
    "ending",
    [calling(("not_found", "I couldn't find the rent.")), says("I couldn't find the rent.")],
)
def test_not_found_says_what_is_missing(server, model, ending):
    server.responses = [calling(("search", "rent")), ending]
    result = ask("What is the rent?", search, model=model)
    assert (result.answer, result.missing) == (None, "I couldn't find the rent.")


def test_a_model_without_tools_is_asked_in_text_from_then_on(server, model):
    in_text = [says("Search: lifts"), says(f"Answer: {LIFTS}")]
    server.responses = [error(400, "m does not support tools"), *in_text * 2]
    assert all(ask(QUESTION, search, model=model, dialect="tools").grounded for _ in range(2))
    assert ["tools" in body for body in server.bodies] == [True, False, False, False, False]


def test_ollamas_calls(server):
    call = {"function": {"name": "search", "arguments": {"query": "lifts"}}}
    records = [{"thinking": "Hm.", "tool_calls": [call]}, {"content": LIFTS}]
    server.responses = [Response(json.dumps({"message": each, "done": True})) for each in records]
    assert ask(QUESTION, search, model="ollama:m", base_url=server.url).grounded
    *_, called, result = server.bodies[1]["messages"]
    assert (called["tool_calls"], called["thinking"], result["tool_name"]) == (
        [call],
        "Hm.",
        "search",
    )


def test_an_objection_shows_the_draft_and_the_better_one_stays():
    draft, worse = f"Answer: {LIFTS} Zebras run it.", "Answer: Zebras run it. Lions help."
    for second, kept in ((worse, 2), ("Not found", 2), (f"Answer: {LIFTS}", 1)):
        model = Scripted("Search: lifts", draft, second)
        result = ask(QUESTION, search, model=model)
        assert (result.answer.startswith(LIFTS), len(result.sentences)) == (True, kept)
    *_, shown, objection = model.requests[2].messages
    assert shown.content == draft
    assert "- Zebras run it." in objection.content and "lifts" not in objection.content


def test_rewording_needs_no_search():
    model, history = Scripted("Reworded: Jølsen does."), [("Who maintains them?", LIFTS)]
    result = ask("more briefly", search, model=model, history=history)
    assert (result.answer, result.usage.searches, result.grounded) == ("Jølsen does.", 0, False)


def test_the_terminal_shows_the_answer_once_with_only_its_own_sources(
    cli, server, office, monkeypatch
):
    note = "Note: Our lifts are maintained by Jølsen Elevator. [1]\nSearch: Jølsen insured"
    answer = "Answer: Jølsen Elevator is insured by **Harbour Mutual** [4]."
    server.responses = [says("Search: lifts"), says(note), says(f"Thought: See [4].\n{answer}")]
    flags = ("--index", office.path, "--model", "openai:m", "--base-url", server.url)
    shown = cli("ask", QUESTION, *flags, "--dialect", "chat")
    assert "Harbour Mutual** [1]." in shown.stdout and "[2]" not in shown.stdout
    assert "maintained" not in shown.stdout
    assert "**Harbour" not in shown.stderr and "[4]" not in shown.stderr
    monkeypatch.setenv("FORCE_COLOR", "1")
    server.responses = [says("Search: Jølsen"), *[says("Answer: A **bold** <b>[link](x).")] * 2]
    assert "A \x1b[1mbold\x1b[0m <b>[link](x)" in cli("ask", QUESTION, *flags).stdout


STAND_IN = runpy.run_path(str(ROOT / "benchmarks/accuracy/stand_in.py"))
REPLAYED = ("Who insures", "what do we", "How much more", "Summarise", "I need", "Put our")


@pytest.mark.default_model
@pytest.mark.parametrize("opening", REPLAYED)
def test_a_capable_models_right_answers_draw_no_objection(office, opening):
    """The replies are model-written."""
    [case] = [each for each in STAND_IN["CASES"] if each["question"].startswith(opening)]
    answer, objections = STAND_IN["replayed"](case, office)
    # No passage has the question's £7,200, so the sentence that repeats it stays in doubt.
    assert (objections, answer.grounded) == ([], opening != "I need")
