"""The built-in model's queries and looks at the documents, with a scripted model."""

from dataclasses import replace

import pytest
from support.judging import ABSENT, EVERY_CALL, ONE_HOP, Judging

from autohop import Index, ask
from autohop.models.meter import Meter
from autohop.reasoning.dialects.built_in.skills import Skills

ORDERS = """Order,Customer,Year,Cost,Weight (kg)
1001,Alder,2025,"£1,200.50",4
1002,Birch,2026,£300,7
1003,Alder,2026,£99.50,7
1004,Cedar,2026,pending,1
"""
LOOK, NO_LOOK = ("Search:", 0.01, 0.9), ("Search:", 0.01, 0.2)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    (folder / "orders.csv").write_text(ORDERS, "utf-8")
    (folder / "handbook.md").write_text("# Handbook\n\nRead me.\n\n## Leave\n\nYou get 25 days.")
    index = Index(tmp_path_factory.mktemp("index"), embedder="none")
    index.add(folder)
    return index


def answer(index, *replies, question="What did Alder's orders cost?"):
    model = Judging(*replies)
    result = ask(question, index, model=model, reranker="none")
    assert model.replies == []
    return result


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("""select sum("Cost") where "Customer" = 'alder'""", "£1,300"),
        ('select count(*) where "Weight (kg)" below 5', "2"),
        ('select avg("Weight (kg)")', "4.75 kg"),
        ('select max("Year")', "2026"),
        ('select "Order" order by "Weight (kg)" desc limit 1', "1002; 1003"),
        ('select "Customer" group by "Customer" order by count(*) desc limit 1', "Alder"),
        ('select "Year", count(*) group by "Year"', "2025: 1; 2026: 3"),
        ('select "Year", count(*), count(*) group by "Year"', "2025: 1; 2026: 3"),
        ('select "Customer"', "Alder; Birch; Cedar"),
        ("""select sum("Cost" * "Year") where "Customer" = 'Birch'""", "£607,800"),
    ],
)
def test_a_querys_result_is_the_answer_in_its_unit_and_with_its_ties(index, written, said):
    result = answer(index, ONE_HOP, (written, 0.95))
    assert (result.answer, result.grounded) == (said, True)
    [citation] = result.citations
    assert 'FROM "orders"' in citation.location and citation.source.endswith("orders.csv")


def test_a_count_of_no_rows_is_given_with_no_tick(index):
    result = answer(
        index, ONE_HOP, """select count(*) where "Customer" = 'Birch' and "Year" = 2025"""
    )
    assert (result.answer, result.grounded) == ("0", False)


def test_a_sum_names_the_cells_that_it_left_out(index):
    result = answer(index, ONE_HOP, ('select sum("Cost")', 0.95))
    assert result.answer == "£1,600" and "pending" in result.incomplete[0]


FAILING = [
    'select sum("Customer")',
    'select "Price"',
    'select "Customer" order by count(*) desc limit 1',
]


@pytest.mark.parametrize("written", FAILING)
def test_a_query_that_fails_twice_gives_way_to_a_reading(index, written):
    assert answer(index, ONE_HOP, written, {written: 1}, ABSENT).answer is None


def test_a_query_that_gives_back_what_it_looked_for_gives_way_to_a_reading(index):
    written = """select "Customer" where "Customer" = 'Alder'"""
    assert answer(index, ONE_HOP, written, ABSENT).answer is None


@pytest.mark.parametrize("sought", ["= 'Elder'", "= 'Ald'", "in ('Elder')", "= 'pending'"])
def test_a_query_for_a_text_that_is_not_there_is_no_answer(index, sought):
    written = f'select count(*) where "Customer" {sought}'
    assert answer(index, ONE_HOP, written, ABSENT).answer is None


def test_it_lists_the_documents(index):
    result = answer(index, LOOK, "Look: list", question="Which documents do you have?")
    assert result.grounded and "handbook.md" in result.answer and "orders.csv" in result.answer
    result = answer(
        index, LOOK, LOOK, "Look: list handbooks", question="Which handbooks are there?"
    )
    assert "handbook.md" in result.answer and "orders.csv" not in result.answer


def test_it_gives_an_outline_and_an_opening_in_place_of_a_summary(index):
    result = answer(index, LOOK, LOOK, "Look: outline handbook", question="Summarise the handbook")
    assert all(each in result.answer for each in ("- Leave", "Read me.", "A chat model can write"))
    assert result.grounded


def test_the_outline_of_a_document_with_only_a_like_name_gets_no_tick(index):
    result = answer(index, LOOK, "Look: outline fire handbook", question="Summarise that")
    assert not result.grounded and "nearest" in result.incomplete[0]


def test_a_hit_that_sways_the_model_does_not_keep_it_from_a_look(index):
    model = Judging(NO_LOOK, LOOK, "Look: list")
    assert "orders.csv" in ask("Which orders files?", index, model=model, reranker="none").answer
    assert ["Seen:" in model.prompt(call) for call in range(3)] == [True, False, False]


def test_small_talk_is_not_read_for(index):
    assert answer(index, LOOK, LOOK, "Look: nothing", question="Thanks, Alder").answer is None


@pytest.mark.parametrize(
    ("alone", "look"),
    [
        (LOOK, "outline wifi"),
        (LOOK, "outline Alder orders"),
        (LOOK, "list members"),
        (LOOK, "list"),
        (NO_LOOK, "nothing"),
    ],
)
def test_a_question_that_is_mistaken_for_a_look_is_still_answered(index, alone, look):
    replies = LOOK, alone, f"Look: {look}", """select count(*) where "Customer" = 'Alder'"""
    assert answer(index, *replies, question="Alder orders?").answer == "2"


def test_a_list_of_documents_that_is_only_likely_gives_way_to_the_answer(index):
    likely = ("Search:", 0.01, 0.7)
    replies = likely, likely, "Look: list orders", """select "Order" where "Customer" = 'Cedar'"""
    assert answer(index, *replies, question="List Cedar's orders").answer == "1004"


@pytest.mark.parametrize(
    "slip", ["\"Year\" = 'number'", '"Year" > "Year"', "\"Order\" like '2026-13%'"]
)
def test_a_query_that_cannot_be_meant_gives_way_to_the_next_likeliest(index, slip):
    meant = """select sum("Cost") where "Customer" = 'Alder'"""
    written = f"{meant} and {slip}"
    assert answer(index, ONE_HOP, written, {written: 0.6, meant: 0.3}).answer == "£1,300"


def test_tables_that_look_alike_are_told_apart_by_their_folders_or_both_shown(write):
    write("docs/north/sales.csv", "Item,Sold\nBolt,1\nNut,2\n")
    write("docs/south/sales.csv", "Item,Sold\nBolt,10\nNut,20\n")
    both = Index("both", embedder="none")
    both.add("docs")
    total = 'select sum("Sold")'
    result = answer(both, ONE_HOP, total, "several", question="How many items were sold?")
    assert set(result.answer.split(" or ")) == {"3 (north/sales.csv)", "30 (south/sales.csv)"}
    assert not result.grounded and len(result.citations) == 2
    model = Judging(ONE_HOP, total)
    assert ask("How many items were sold in the south?", both, model=model).answer == "30"


@pytest.mark.parametrize(("lead", "said"), [(1, "2026"), (6, "25 days")])
def test_a_query_meets_a_reading_if_another_hit_is_far_more_relevant(index, lead, said):
    [prose], [row] = index.search("25 days", 1), index.search("Birch", 1)
    hits = (replace(prose, score=lead), replace(row, score=0))
    model = Judging(("""select "Year" where "Customer" = 'Birch'""", 0.6), "Answer: 25 days (1)")
    found = Skills(Meter(model), EVERY_CALL, index).find("When is Birch's leave?", hits)
    assert found.note.text == said
