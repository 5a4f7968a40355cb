"""What each lookup gives: joins, calculations, and documents by name, part and outline."""

import json
import re

import pytest
from fpdf import FPDF
from support.fake_server import calling, says
from support.scripted import Scripted

from autohop import Passage, ask, load_model
from autohop.reasoning.actions import Calculate, Outline, QueryTables, Read
from autohop.reasoning.lookups import Lookups
from autohop.reasoning.trace import Step, Trace
from autohop.search.sql.database import table_name

SHOP = {
    "orders.csv": "Order,Shipper\n1,10\n2,11\n3,11\n",
    "order-details.csv": "Order,Units\n1,5\n2,7\n3,9\n3,9\n",
    "shippers.csv": "Shipper,Company\n10,Speedy Express\n11,United Package\n",
    "2025/prices.csv": "Item,Price\nRope,10\nNails,2\n",
    "2026/prices.csv": "Item,Price\nRope,14\nNails,3\n",
}
JOIN = (
    'SELECT Company, sum(Units) AS units FROM orders JOIN order_details USING ("Order") '
    "JOIN shippers USING (Shipper) GROUP BY 1 ORDER BY 2 DESC"
)
HANDBOOK = "# Handbook\n## Leave\nYou get 25 days.\n### Sickness\nRing by nine.\n## Pay\nMonthly.\n"


@pytest.fixture
def shop(index, write):
    files = [write(f"shop/{name}", text) for name, text in {**SHOP, "book.md": HANDBOOK}.items()]
    index.add(files[0].parent)
    return index


def steps(index, *actions, room=8000):
    lookups, trace = Lookups(index, index, 3, True, room), Trace("What?")
    for action in actions:
        trace = trace.then(lookups.step(action, trace))
    return trace.steps


def texts(step):
    return [each.text for each in step.passages]


def test_a_join_of_three_tables_takes_three_calls(server, shop):
    answer = "United Package carried the most, with 25 units [2]."
    server.responses = [
        calling(("list_documents", {})),
        calling(("query_tables", JOIN)),
        says(answer),
    ]
    model = load_model("openai:m", base_url=server.url)
    result = ask("Which shipper carried most?", shop, model=model, checker="words")
    listed = server.bodies[1]["messages"][-1]["content"]
    assert all(f'Table "{name}"' in listed for name in ("orders", "order_details", "shippers"))
    assert (result.grounded, len(server.bodies)) == (True, 3)
    [citation] = result.citations
    assert citation.quote.startswith("- Company: United Package; units: 25\n")
    assert citation.location.endswith(f"by the model's own query: {JOIN}")


def test_a_table_that_no_search_has_met_can_be_queried(shop):
    [step] = steps(shop, QueryTables("", JOIN))
    [result] = step.passages
    behind = zip(result.metadata["sources"], result.metadata["rows"], strict=True)
    assert sum(len(shop.cited(*key)) for key in behind) == result.metadata["count"] == 9


def test_a_name_that_two_tables_could_have_is_not_guessed_at(shop):
    sql = "SQL: SELECT sum(Price) FROM prices"
    result = ask("What?", shop, model=Scripted(sql, sql, sql, "Not found"))
    first, second, last = result.steps
    assert not first.passages
    assert '"prices" (2025' in first.remark and '"prices_2" (2026' in first.remark
    assert texts(second) == ["- sum(Price): 12"]
    assert "already tried" in last.reasoning


def test_a_misnamed_table_is_described(shop):
    [step] = steps(shop, QueryTables("", 'SELECT * FROM "order-details.csv"'))
    assert 'Table "order_details"' in step.remark


def test_a_query_can_be_held_to_one_table(shop):
    [table] = shop.tables(next(e.source for e in shop.listing() if "2026" in e.source[-16:]))
    sql = f"SELECT sum(Price) FROM {table_name(table)}"
    assert texts(*steps(shop, QueryTables("", sql, (table,)))) == ["- sum(Price): 17"]


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("orders.csv", "Order: 1; Shipper: 10"),
        ("Orders", "Order: 1; Shipper: 10"),
        ("order details", "Order: 1; Units: 5"),
        ("2026/prices.csv", "Item: Rope; Price: 14"),
    ],
)
def test_an_exact_name_wins(shop, name, first):
    assert first in texts(*steps(shop, Read("", name)))


def test_a_document_with_only_a_like_name_is_called_the_nearest(shop):
    exact, near = steps(shop, Read("", "book.md"), Read("", "orders-2031.csv"))
    assert near.passages and "nearest" in near.remark and "nearest" not in exact.remark


def test_namesakes_are_offered_and_equal_rows_are_all_read(shop):
    both, details = steps(shop, Read("", "prices.csv"), Read("", "order-details.csv"))
    assert not both.passages and both.remark.endswith("2025/prices.csv; 2026/prices.csv")
    assert texts(details).count("Order: 3; Units: 9") == 2


def test_an_outline_and_a_section(shop):
    asked = Outline("", "book.md"), Read("", "book.md", "leave"), Read("", "book.md", "Pensions")
    outline, section, none = steps(shop, *asked)
    assert all(each in texts(outline)[0] for each in ("Leave", "Sickness", "Pay (1 passage)"))
    assert texts(section) == ["You get 25 days.", "Ring by nine."]
    assert texts(none) == texts(outline) and "no such part" in none.remark


def test_reading_a_part_is_no_summary_of_the_whole(shop):
    def left(question):
        model = Scripted("Read: book.md | Leave", "Answer: You get 25 days [1].")
        return ask(question, shop, model=model, checker="words").incomplete

    assert left("Summarise the handbook") == ("1 of 3 passages in book.md weren't read",)
    assert left("Summarise the rules on leave") == ()


def test_the_readings_of_one_turn_share_the_context(server, index, write):
    text = "".join(f"# {n}\nRule {n} {'is long ' * 60}.\n" for n in range(40))
    for name in "abcd":
        index.add(write(f"{name}.md", text))
    server.responses = [calling(*(("read", name) for name in "abcd")), calling(("not_found", ""))]
    ask("What?", index, model="openai:m", base_url=server.url)
    results = [each["content"] for each in server.bodies[1]["messages"][3:]]
    assert [f"Rule 0 {'is long ' * 60}." in each for each in results] == [True] * 4


def test_reading_round_a_scrap_gives_a_page(index, write):
    index.add(write("a.md", "".join(f"# Part {n}\nScrap {n}.\n" for n in range(400))))
    [hit] = index("Scrap 7", 1)
    first, second = steps(index, Read("", hit), Read("", hit), room=500)
    assert texts(first)[:2] == ["Scrap 6.", "Scrap 8."] and len(first.passages) > 15
    assert texts(second)[0] == f"Scrap {len(first.passages) + 7}."


@pytest.fixture
def report(index, write):
    pdf = FPDF()
    for page in range(1, 31):
        pdf.add_page()
        pdf.set_font("helvetica", "B", 16)
        pdf.multi_cell(0, 12, f"Valley {page * 7}")
        pdf.set_font("helvetica", "", 11)
        said = (f"Finding {page * 100 + n} is that the river rose again there." for n in range(20))
        pdf.set_x(10)
        pdf.multi_cell(0, 6, " ".join(said))
    index.add(write("floods.pdf", bytes(pdf.output())))
    return index


def test_a_summary_reads_a_report_of_thirty_pages_through(server, report):
    def reading_on(body):
        last = body["messages"][-1]
        if last["role"] == "user" or "more passages" in last["content"]:
            return calling(("read", "floods.pdf"))
        return says("Finding 100 is that the river rose again there [1].")

    server.responses = [reading_on] * 12
    options = {"model": "openai:m", "base_url": server.url, "checker": "words"}
    result = ask("Summarise the report", report, **options)
    assert (result.grounded, result.incomplete) == (True, ())
    assert len(set(re.findall(r"Finding (\d+)", json.dumps(server.bodies)))) == 30 * 20
    model = Scripted("Read: floods | pages 3-4", "Read: [1] | outline", "Not found")
    pages, outline, _ = ask("What?", report, model=model).steps
    assert {each.location for each in pages.passages} == {"page 3", "page 4"}
    assert "The whole document (pages 1-30" in texts(outline)[0]


@pytest.mark.parametrize(
    ("flags", "lookups", "hits"),
    [
        ((), 12, 6),
        (("--context-size", "100000"), 20, 8),
        (("--context-size", "4096"), 6, 3),
        (("--max-searches", "6", "-k", "3"), 6, 3),
    ],
)
def test_a_chat_model_is_told_a_budget_that_suits_it(cli, server, write, flags, lookups, hits):
    file = write("a.md", "".join(f"# Part {n}\nThe rope is {n} metres long.\n" for n in range(30)))
    server.responses = [calling(("search", "rope")), calling(("not_found", "It."))]
    model = ("--model", "openai:m", "--base-url", server.url, "--embedder", "none")
    shown = cli("ask", "How long?", file, "--json", *model, *flags)
    assert len(json.loads(shown.stdout)["steps"][0]["passages"]) == hits
    _, asked, _, found = server.bodies[-1]["messages"]
    assert f"up to {lookups} lookups" in asked["content"]
    assert found["content"].endswith(f"Lookups left: {lookups - 1}")


@pytest.mark.parametrize(
    "table",
    [
        "Site,Password\nBank,Tr0ub4dor\nShop,c0rrect-horse\n",
        "Site,Value\nwifi password,Tr0ub4dor\nrouter,upstairs\n",
        f"Site,Link\nA,postgres://admin:Tr0ub4dor{'x' * 30}@db.example/a\nB,none yet\n",
    ],
)
def test_a_tables_credentials_are_in_no_description_or_result(server, index, write, table):
    index.add(write("sites.csv", table))
    column = table.splitlines()[0].split(",")[1]
    asked = ("list_documents", {}), ("query_tables", f"SELECT Site, {column} AS x FROM sites")
    server.responses = [calling(*asked), calling(("not_found", "It."))]
    result = ask("What?", index, model="openai:m", base_url=server.url)
    sent = json.dumps(server.bodies, ensure_ascii=False)
    assert result.steps[1].passages and "Tr0ub4dor" not in sent and "••••••" in sent


SALES = [
    Passage(id="a", source="a.pdf", text="Sales in 2022: $35,000"),
    Passage(id="b", source="a.pdf", text="The firm has 4 shops."),
    Passage(id="c", source="c.pdf", text="Sales in 2023: $39,669"),
]


def calculated(formula):
    trace = Trace("What is 15% of that?", (Step("search", "", "sales", tuple(SALES)),))
    return Lookups(print, None, 3, False, 500).step(Calculate("", formula), trace)


@pytest.mark.parametrize(
    ("formula", "worked", "rows"),
    [
        ("39,669 - 35,000 = $? million", "39,669 - 35,000 = $4,669 million", "ca"),
        ("[39669 / 35000 - 1] * 100 = ?%", "(39669 / 35000 - 1) * 100 = 13.34%", "ca"),
        ("35,000 * 15 / 100", "35,000 * 15 / 100 = 5,250", "a"),
        ("35,000 / 1,000 / 4 = ? or 99", "35,000 / 1,000 / 4 = 8.75", "a"),
    ],
)
def test_a_calculation_names_the_passages_behind_it(formula, worked, rows):
    [result] = calculated(formula).passages
    assert (result.text, result.metadata["rows"]) == (worked, [*rows])
    assert result.location == formula.partition(" =")[0]


def test_a_share_that_lacks_its_hundred_is_given_it():
    assert calculated("35,000 / 39,669 = ?%").passages[0].text.endswith(") * 100 = 88.23%")
    assert calculated("(4 + 6) / 2 = ?%").passages[0].text == "(4 + 6) / 2 = 5%"


@pytest.mark.parametrize(
    ("formula", "told"),
    [
        ("39,669 - 34,000", "No passage has 34,000"),
        ("100 * 12", "None of those figures"),
        *((each, "no value") for each in ("35,000 / 0", "35,000 ** 35,000", "max(4)", "4+" * 999)),
    ],
)
def test_a_calculation_that_cannot_stand_says_why(formula, told):
    step = calculated(formula)
    assert not step.passages and told in step.remark


def test_a_chat_model_calculates_and_cites_the_result(server):
    asked = {"unit": "?%", "formula": "($39,669 − $35,000) ÷ $35,000 × 100"}
    server.responses = [
        calling(("search", "sales")),
        calling(("calculate", asked)),
        says("Sales grew by 13.3% [4]."),
    ]
    model = load_model("openai:m", base_url=server.url)
    result = ask("How fast did sales grow?", lambda _: SALES, model=model, checker="words")
    assert result.citations[0].quote == "(39,669 - 35,000) / 35,000 * 100 = 13.34%"
    assert (result.grounded, result.sentences[0].status) == (True, "worked_out")
