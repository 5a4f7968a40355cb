"""A part of a table or a list never passes for the whole. The built-in model is scripted."""

import openpyxl
import pytest
from support.judging import ABSENT, ONE_HOP, Judging

from autohop import Index, ask

TOTAL, NO_QUERY = 'select sum("Amount")', ("select", 0.01)


@pytest.fixture
def answer(tmp_path, write):
    def answer(files, question, *replies, plan=ONE_HOP):
        for name, content in files.items():
            write(f"docs/{name}", content)
        model = Judging(plan, *replies)
        with Index(tmp_path / "index", embedder="none") as index:
            index.add(tmp_path / "docs")
            result = ask(question, index, model=model, reranker="none")
        assert model.replies == []
        return result

    return answer


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, amounts in sheets.items():
            sheet = book.create_sheet(name)
            for row in [("Item", "Amount"), *zip(("Train", "Taxi"), amounts, strict=True)]:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return {"expenses.xlsx": (tmp_path / "book.xlsx").read_bytes()}

    return workbook


def test_sheets_with_the_same_columns_are_queried_as_one(answer, workbook):
    files = workbook(January=(1, 2), February=(10, 20), March=(100, 200))
    result = answer(files, "total expenses", TOTAL)
    assert (result.answer, result.grounded) == ("333", False)
    assert "January: 3, February: 30, March: 300" in result.incomplete[0]
    assert result.citations[0].location.startswith("6 of 6 rows in 3 tables")
    result = answer(files, "expenses in March", f"""{TOTAL} where "Month" = 'March'""")
    assert (result.answer, result.grounded, result.incomplete) == ("300", True, ())
    dearest = 'select "Month" group by "Month" order by sum("Amount") desc limit 1'
    assert answer(files, "dearest month of expenses", dearest).answer == "March"


MONTHS = {"Jan 2026": (1, 2), "Feb 2026": (10, 20), "Mar 2026": (100, 200)}


def test_monthly_sheets_can_be_queried_by_a_span_of_dates(answer, workbook):
    since = f"""{TOTAL} where "Date" >= '2026-02-01'"""
    result = answer(workbook(**MONTHS), "expenses since February", since)
    assert result.answer == "330" and "(February 2026, March 2026)" in result.incomplete[0]
    assert answer(workbook(**MONTHS), "expenses in feb", TOTAL).answer == "30"
    assert answer(workbook(**MONTHS), "expenses from jan to march", TOTAL).answer == "333"


@pytest.mark.parametrize("period", ["since February", "before Mar 2026", "up to feb"])
def test_a_span_that_the_query_left_out_is_not_taken_for_one_month(answer, workbook, period):
    result = answer(workbook(**MONTHS), f"expenses {period}", TOTAL)
    assert not result.grounded
    assert "January 2026: 3, February 2026: 30, March 2026: 300" in result.incomplete[0]


def test_a_month_is_never_given_in_seconds(answer, workbook):
    seconds = """select strftime('%s', "Date") order by "Amount" desc limit 1"""
    assert (
        answer(
            workbook(**MONTHS), "dearest month of expenses", seconds, {seconds: 1}, ABSENT
        ).answer
        is None
    )


def test_a_span_of_months_has_its_last_day(answer):
    files = {"takings.csv": "Day,Amount\n2026-01-05,1\n2026-03-30,10\n2026-03-31,100\n"}
    span = f"""{TOTAL} where "Day" between '2026-01-01' and '2026-03-30'"""
    assert answer(files, "takings from Jan to March", span).answer == "111"
    assert answer(files, "takings up to 30 March", span).answer == "11"


def test_a_query_that_fails_gives_way_to_the_next_likeliest(answer, workbook):
    files, garbled = workbook(Costs=(1, 2)), 'select sum("Item")'
    assert answer(files, "total expenses", garbled, {garbled: 0.5, TOTAL: 0.4}).answer == "3"


def test_a_count_of_one_row_gives_way_to_a_surer_reading_of_it(answer):
    files, count = {"invoice.csv": INVOICE}, """select count(*) where "Item" = 'Nails'"""
    assert answer(files, "how many nails", (count, 0.8), "Answer: 2 (1)").answer == "2"
    assert answer(files, "how many lines have nails", (count, 0.8), ABSENT).answer == "1"


def test_a_cell_keeps_its_commas_and_a_year_gets_none(answer):
    files = {"flats.csv": 'Flat,Built,Value £\nWeir,1998,"173,500"\nCourt,2004,"142,000"\n'}
    query = """select "Built", "Value £" where "Flat" = 'Weir'"""
    assert answer(files, "the flat at Weir", query).answer == "1998: £173,500"


def test_a_sheet_whose_title_repeats_its_name_goes_by_its_name(answer, tmp_path):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, amount in ("Food", 1), ("Drugs", 10):
        sheet = book.create_sheet(name)
        for row in [f"{name} as counted by Tilly"], [], ["Item", "Amount"], ["A", amount], ["B", 2]:
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    files = {"stock.xlsx": (tmp_path / "book.xlsx").read_bytes()}
    assert answer(files, "amount of stock", TOTAL).answer == "Food: 3; Drugs: 12; together: 15"


@pytest.mark.parametrize(
    ("question", "is_sure"), [("taxi", False), ("taxi in Jan", True), ("taxi in January", True)]
)
def test_a_row_that_each_sheet_has_gets_a_tick_only_if_the_sheet_is_named(
    answer, workbook, question, is_sure
):
    result = answer(workbook(**MONTHS), question, NO_QUERY, "Answer: 2 (1)")
    assert (result.answer, result.grounded, not result.incomplete) == ("2", is_sure, is_sure)


INVOICE = """Item,Qty,Amount £
Nails,2,60.00
Glue,1,40.00
Subtotal,,100.00
VAT 20%,,20.00
Customer's total,,120.00
"""


def test_the_sum_of_an_invoice_is_given_with_its_tax(answer):
    files, total = {"invoice.csv": INVOICE}, 'select sum("Amount £")'
    result = answer(files, "how much was the invoice", total)
    assert result.answer == "Subtotal: £100; VAT 20%: £20; Customer's total: £120"
    assert (result.grounded, result.incomplete) == (True, ())
    assert answer(files, "how many things are on the invoice", 'select sum("Qty")').answer == "3"
    assert answer(files, "invoice for glue", f"""{total} where "Item" = 'Glue'""").answer == "£40"


@pytest.mark.parametrize("below", ["", "Thank you,,\n"])
def test_a_subtotal_stands_alone_only_if_it_is_asked_for(answer, below):
    files, subtotal = {"invoice.csv": INVOICE + below}, "Answer: 100.00 (1)"
    result = answer(files, "how much was the invoice", NO_QUERY, subtotal)
    assert result.answer == "Subtotal: £100; VAT 20%: £20; Customer's total: £120"
    assert answer(files, "invoice subtotal", NO_QUERY, subtotal).answer == "100.00"


def sales(*amounts):
    return "Day,Amount\n" + "".join(f"2026-03-1{n},{x}\n" for n, x in enumerate(amounts))


def test_the_logs_of_several_branches_are_queried_as_one(answer):
    files = {"sales_leeds_mar2026.csv": sales(1, 2), "sales_york_mar2026.csv": sales(10, 20)}
    assert answer(files, "sales", TOTAL).answer == "leeds: 3; york: 30; together: 33"
    result = answer(files, "sales in York", TOTAL)
    assert (result.answer, result.grounded) == ("30", True)
    best = 'select "File" group by "File" order by sum("Amount") desc limit 1'
    assert answer(files, "which branch has the best sales", best).answer == "york"


def test_a_file_that_sums_up_the_branches_is_not_counted_with_them(answer):
    files = {"sales_leeds.csv": sales(1, 2), "sales_york.csv": sales(10, 20)}
    files["sales_all.csv"] = sales(11, 22)
    question = "sales in Leeds and York"
    assert answer(files, question, TOTAL).answer == "leeds: 3; york: 30; together: 33"


def test_logs_that_share_most_rows_are_versions(answer):
    files = {"sales draft.csv": sales(1, 2), "sales final.csv": sales(1, 2, 4)}
    assert " or " in answer(files, "sales", TOTAL, "several").answer


def test_sheets_that_are_not_periods_are_given_apart_unless_one_is_named(answer, workbook):
    files = workbook(Budget=(1, 2), Actual=(10, 20))
    assert answer(files, "expenses", TOTAL).answer == "Budget: 3; Actual: 30; together: 33"
    result = answer(files, "what did we actually spend on expenses", TOTAL)
    assert (result.answer, result.grounded) == ("30", True)


def test_a_copy_or_a_summary_is_not_counted_twice(answer, workbook):
    files = workbook(North=(1, 2), South=(10, 20), Copy=(1, 2), Both=(11, 22))
    assert answer(files, "expenses in the north and the south", TOTAL).answer.endswith(": 33")


def test_a_query_that_names_the_sheets_still_says_that_it_takes_several(answer, workbook):
    files = workbook(**{"2023": (1, 2), "2024": (10, 20), "Forecast": (100, 200)})
    result = answer(files, "forecast expenses", f"""{TOTAL} where "Sheet" != '2023'""")
    assert (result.answer, result.grounded) == ("330", False)
    assert result.incomplete[0].endswith("(2024, Forecast)")


def test_sheets_in_different_currencies_are_not_added_up(answer, workbook):
    result = answer(workbook(Leeds=("£1", "£2"), Lyon=("€10", "€20")), "Leeds expenses", TOTAL)
    assert (result.answer, result.grounded) == ("£3", False)
    assert result.incomplete == (
        "expenses.xlsx: another table with the same columns wasn't counted",
    )


def table(*amounts):
    return "| Item | Amount |\n|-|-|\n" + "".join(f"| Bolt {x} | {x} |\n" for x in amounts)


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [("", "It goes on.", "33"), ("## May", "## June", "33"), ("## Costs", "## Sales", "3")],
)
def test_a_documents_tables_are_one_if_their_headings_differ_only_by_date(
    answer, first, second, said
):
    log = f"# Log\n\n{first}\n\n{table(1, 2)}\n{second}\n\n{table(10, 20)}"
    assert answer({"log.md": log}, "costs of bolt 1 and bolt 2", TOTAL).answer == said


def test_files_that_each_log_a_period_are_queried_as_one(answer):
    files = {
        f"bank-2025-0{n}.csv": f"Date,Payee,Amount\n2025-0{n}-03,Acme,{n}\n2025-0{n}-20,Z{n},50\n"
        for n in range(1, 10)
    }
    result = answer(files, "paid to Acme", f"""{TOTAL} where "Payee" = 'Acme'""")
    assert result.answer == "45"
    assert len({*result.steps[1].passages[0].metadata["sources"]}) == 9
    result = answer(files, "paid in May", f"""{TOTAL} where "Date" like '2025-05%'""")
    assert (result.answer, result.grounded) == ("55", True)
    assert result.citations[0].source.endswith("bank-2025-05.csv")


def test_other_dated_files_are_versions_unless_their_year_is_asked_about(answer):
    months = {"2024-12": 100, "2025-01": 1, "2025-02": 2}
    files = {f"sales-{each}.csv": f"Item,Amount\nBolt,{n}\nNut,0\n" for each, n in months.items()}
    assert answer(files, "bolt sales in 2025", TOTAL).answer == "3"
    assert answer(files, "bolt sales in January 2025", TOTAL).answer == "1"


def test_counts_of_one_stock_are_versions(answer):
    files = {
        f"stock-2025-0{n}.csv": f"Item,Day,Amount\nBolt,2025-0{n}-01,{n}\nNut,2025-0{n}-02,{n}0\n"
        for n in (1, 2)
    }
    assert " or " in answer(files, "stock of bolts", TOTAL, "several").answer


def test_a_result_that_was_cut_says_so(answer):
    files = {"staff.csv": "Name,Grade\n" + "".join(f"Person {n},1\n" for n in range(201))}
    result = answer(files, "which person has grade 1", 'select "Name"')
    assert result.answer.endswith("- Person 199\n- and more") and not result.grounded
    assert result.incomplete == ("staff.csv: only the first 200 rows are given",)


def test_a_list_does_not_agree_with_a_part_of_it(answer):
    staff = "Name,Team\nAnn,Sales\nBob,Ops\n"
    files = {"x/staff.csv": staff, "y/staff.csv": f"{staff}Cy,Sales\n"}
    result = answer(files, "who is in Sales", """select "Name" where "Team" = 'Sales'""", "several")
    assert set(result.answer.split(" or ")) == {"Ann (x/staff.csv)", "Ann; Cy (y/staff.csv)"}


def test_results_that_differ_by_a_sign_disagree(answer):
    files = {f"{name}/pl.csv": f"Item,Amount\nA,{n}\nB,0\n" for name, n in (("x", 5), ("y", -5))}
    assert not answer(files, "amount", TOTAL, "several").grounded


def test_rows_that_were_only_read_are_called_a_part(answer):
    files = {"orders.csv": "Order,Status\n" + "".join(f"{n},late\n" for n in range(100, 160))}
    result = answer(files, "late orders", NO_QUERY, "Answer: quote (1) (2)")
    assert not result.grounded
    assert result.incomplete == ("orders.csv: only 8 of 60 rows were found",)


def test_a_cell_keeps_its_places(answer):
    files = {"rates.csv": "Currency,Rate\nEuro,1.1745\nYen,151.2\n"}
    assert answer(files, "euro rate", 'select min("Rate")').answer == "1.1745"


REVENUES = {
    f"{name}.md": f"# {name}\n\nRevenue (in {scale})\n\n{table(*amounts)}"
    for name, scale, amounts in [("Alder", "thousands", (900, 300)), ("Birch", "millions", (4, 3))]
}


@pytest.mark.parametrize(
    ("ending", "said"),
    [("Highest: Alder | Birch", "Birch"), ("Answer: calculate 1,200 + 7 = ?", None)],
)
def test_queried_hops_keep_their_own_scales_and_files(answer, ending, said):
    hops = TOTAL, "Search: Birch revenue", TOTAL, ending, NO_QUERY, ABSENT
    result = answer(REVENUES, "Is Alder or Birch higher?", *hops, plan="Search: Alder revenue")
    assert result.answer == said
    assert [each.text for step in result.steps for each in step.notes][:2] == [
        "1,200 thousand",
        "7 million",
    ]


def manual(count):
    steps = [f"{n}. Open valve {n}. Then note the reading in the log." for n in range(1, count + 1)]
    steps[19] += " Wear goggles."
    text = "\n".join(
        ["# Pump\n\n## Use\n\nTo start it:\n", *steps, "\nIt is loud.\n\n- Not a step."]
    )
    return {"pump.md": text}


@pytest.mark.parametrize("question", ["start it", "goggles"])
def test_a_list_is_followed_into_the_passages_round_it(answer, question):
    result = answer(manual(40), question, "Answer: quote (1) (3)")
    assert result.answer.startswith("To start it:\n1. Open valve 1.") and result.grounded
    assert result.answer.endswith("40. Open valve 40.\nThen note the reading in the log.")


def test_a_list_is_given_in_its_own_order_though_its_end_was_found_first(answer):
    steps = [
        f"{n}. Open valve {n}, and then wait until its gauge has settled." for n in range(1, 12)
    ]
    text = "\n".join(["# Pump\n\nTo start:\n", *steps, "12. Ring the bell to start the shift."])
    result = answer({"pump.md": text}, "start the bell", "Answer: quote (1) (3) (4)")
    assert result.answer.splitlines() == ["To start:", *steps, text.splitlines()[-1]]


@pytest.mark.parametrize("heading", ["### Exclusions", "## Exclusions:"])
def test_a_list_ends_with_its_section(answer, heading):
    files = {
        "a.md": f"# A\n\n## Cover\n\nWe pay for:\n- Fire\n- Theft\n\n{heading}\n\n- Flood\n- War"
    }
    result = answer(files, "what do we pay for", "Answer: quote (1) (2)")
    assert result.answer == "We pay for:\n- Fire\n- Theft"


def test_a_few_items_stay_few_and_a_very_long_list_is_called_a_part(answer):
    assert "valve 1." not in answer(manual(40), "goggles", "Answer: quote (5)").answer
    result = answer(manual(200), "goggles", "Answer: quote (1) (3)")
    assert not result.grounded and "more items" in result.incomplete[0]
