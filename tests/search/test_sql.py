"""Sums over tables are right, or say what they left out."""

import csv
import datetime
import io
import json
import random

import fpdf
import openpyxl
import pytest
import xlsxwriter
from support import samples
from support.scripted import Scripted

from autohop import ask
from autohop.documents.tables.table import packed, tables, unpacked
from autohop.errors import AutohopError, UsageError
from autohop.reasoning.results import spelled_out
from autohop.search.sql.database import Database

SUM = "SELECT sum(Amount) FROM a"


@pytest.fixture
def load(read):
    def load(name, content):
        read(name, content)
        found = tables(read.records, read.passages)
        assert unpacked(packed(found)) == found
        return found

    return load


@pytest.fixture
def run(load):
    """A query's rows and notes, where `a` is the file's first table."""

    def run(content, sql=SUM, name="a.csv"):
        database, found = Database(), load(name, content)
        for table in found:
            database.add(table)
        result = database.query(sql.replace("FROM a", f"FROM {database.name(found[0])}"))
        rows = result.rows
        return rows[0][0] if [len(row) for row in rows] == [1] else rows, list(result.notes)

    return run


def delimited(rows, delimiter=","):
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(rows)
    return file.getvalue()


def costs(*amounts, delimiter=","):
    return delimited(
        [["Item", "Amount"], *([f"Job {n}", a] for n, a in enumerate(amounts))], delimiter
    )


def formatted(values, code):
    book = openpyxl.Workbook()
    book.active.append(["Item", "Amount"])
    for n, value in enumerate(values):
        book.active.append([f"Job {n}", value])
        book.active.cell(n + 2, 2).number_format = code
    return samples.saved(book.save)


MARKS = [(",", "."), (".", ","), (" ", ","), ("\u202f", ","), ("'", "."), ("", "."), ("", ",")]
UNITS = ["{}", "${}", "£ {}", "{} €", "€{}", "kr. {}", "{} kr", "CHF {}", "{} EUR", "R${}", "{} kg"]
NEGATIVES = ["-{}", "−{}", "({})", "{}-"]


def spelling(chance):
    (group, point), unit, minus = map(chance.choice, (MARKS, UNITS, NEGATIVES))
    is_inside = chance.random() < 0.5

    def spelled(cents):
        digits = f"{abs(cents) / 100:,.2f}".translate({ord(","): group, ord("."): point})
        digits = digits[:-3] if not cents % 100 and chance.random() < 0.7 else digits
        if cents >= 0:
            return unit.format(digits)
        return unit.format(minus.format(digits)) if is_inside else minus.format(unit.format(digits))

    return spelled


@pytest.mark.parametrize("seed", range(3))
def test_a_sum_is_the_same_in_every_spelling(run, seed):
    chance = random.Random(seed)
    for _ in range(40):
        sizes = (10 ** chance.randint(2, 9) for _ in range(chance.randint(2, 12)))
        cents = [chance.randint(-size // 4, size) for size in sizes]
        cents = [*(each // 100 * 100 if chance.random() < 0.5 else each for each in cents), 1275]
        spelled = spelling(chance)
        rows = [["Item", "Amount"], *([f"Job {n}", spelled(c)] for n, c in enumerate(cents))]
        rows += [["Total", spelled(sum(cents))]] * chance.randint(0, 1)
        text = delimited(rows, chance.choice(",;\t"))
        assert run(text) == (sum(cents) / 100, []), text


@pytest.mark.parametrize(
    ("values", "code", "total"),
    [
        ([1.4] * 100, "#,##0", 140),
        ([1200] * 10 + [-200], r'_($* #,##0.00_);_($* \(#,##0.00\);_($* "-"??_);_(@_)', 11800),
        ([1200, 0, -200], r'_($* #,##0.00_);_($* \(#,##0.00\);_($* "-"??_);_(@_)', 1000),
        ([1200, 5, -200], "#,##0.00_);[Red]#,##0.00", 1005),
        ([1200, 5, -200], '"kr." #,##0.00', 1005),
        ([1200, 5, "1,000.50"], "0", 2205.5),
        ([0.125, 0.5], "0%", 62.5),
        ([1_200_400, 50_000], '#,##0,"k"', 1_250_400),
        ([1_200_400, 50_000], "#,##0,", 1250.4),
        ([1.5, 0.25], "[h]:mm", 42),
        ([1.5, 0.25], "# ?/?", 1.75),
        ([1234.5, 0.001], "0.0E+00", 1234.501),
    ],
)
def test_excel_is_summed_by_its_values(run, values, code, total):
    assert run(formatted(values, code), name="a.xlsx") == (total, [])


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("Item;Amount;Rate\nA;1.200 €;1,5\nB;2.500 €;2,25\nC;950 €;0,5", 4650),
        ("Item;Amount;Rate\nA;1.250;1.5\nB;2.500;2.25", 3.75),
        (costs("1.200", "2.500", "950"), 4650),
        (costs("1.125", "2.501", "3"), 6.626),
        (costs("1,200", "2,501"), 3701),
        (costs("1,20,000", "5"), 120_005),
        (costs("kr. 1.200,-", "kr. 75,50"), 1275.5),
        (costs("$1.2k", "950", "$2M", "n/a", "-", ""), 2_002_150),
        (costs("£5", "7", "9"), 21),
        (costs("1 day", "3 days", "5 days"), 9),
        (costs(*["0.1"] * 300), 30),
        (costs("Rs. 1,20,000/-", "Rs. 500/-"), 120_500),
        (costs("１，２００．５", "\u200e-5", "10"), 1205.5),
        (costs("$100 USD", "$200", "$350"), 650),
        (costs("5 m2", "6 m2"), 11),
        ("Amount\n1,5\n2,5\n3,25", 7.25),
        ("Item,Amount\nA,50,\nB,35,\nC,1,", 86),
        ("Item,Amount,,Rate,0.2\nRent,410\nGas,235,,Budget,900\nWater,77", 722),
    ],
)
def test_spellings(run, text, total):
    assert run(text) == (total, [])


@pytest.mark.parametrize(
    ("text", "total", "named"),
    [
        (costs("1,000.00", "2,500.00", "pending"), 3500, "1 cell of “Amount” was left out (Job 2"),
        (costs("see Bo", "10", "25"), 35, "Job 0: “see Bo”"),
        (costs("2 kg", "500 g", "5 kg"), 7, "Job 1: “500 g”"),
        (costs("2", "500 g", "5"), 7, "“500 g”"),
        (costs("£2", "$9", "£5"), 7, "“$9”"),
        (costs("2", "#REF!", "10-20", "5", "1"), 8, "2 cells of “Amount” were left out"),
        (costs("1.234", "2.567", delimiter=";"), 3801, "“1.234” was taken for 1234"),
        ("Item,Amount\nRent,1,200\nGas,20\nPost,5", 25, "line 2 has too many cells"),
        ("Item,Who,Amount\nRent,Al,7\nGas,20\nPost,Bo,5", 12, "line 3 has too few cells"),
        ("Item,Unit,Amount\nRent,GBP,7\nGas,USD,20", 27, "adds up GBP, USD"),
        ("Item,Amount\nRent,10\nGas,25\nTotal,40", 35, "don't add up to it"),
        (costs("1,200", "1.200", "5"), 1206.2, "points were taken for decimal marks"),
        ("Item,Amount\nA,1,200\nB,2,500\nC,3,100\nD,7\nE,9", 16, "line 2 has too many cells"),
        ('Item,Amount\n"A,50\nB,35\n"C,1\nD,7', 8, "stray quotation marks"),
        (costs(50, 30, 40) + "Overall,120", 120, "since the rows add up to it"),
        (costs(50, 30, 40) + "Total Gym,118", 238, "was counted, and may be a total"),
        (costs(50, 30, 40) + "Total,120\nPostage,7", 127, "though below the total"),
        ("Item,Amount\nA,1\nB,4\n\nItem,Amount\nC,7\nD,9", 5, "another table with the same"),
    ],
)
def test_a_sum_says_what_it_left_out(run, text, total, named):
    found, [note] = run(text)
    assert (found, named in note) == (total, True), note


@pytest.mark.parametrize("codes", [("20GP", "40GP", "40HC"), ("4A", "5A", "4B")])
def test_codes_that_begin_with_a_number_stay_whole(run, codes):
    found, notes = run(costs(*codes), "SELECT Amount FROM a")
    assert (found, notes) == ([(each,) for each in codes], [])


def test_records_that_are_kept_by_their_ids_are_rows(run):
    orders = {f"A{n}": {"Item": "Rent", "Amount": n} for n in (1, 2, 4)}
    for whole in orders, {"orders": orders}:
        assert run(json.dumps(whole), f"{SUM} WHERE key != 'A1'", "a.json") == (6, [])


def test_a_cell_that_is_left_out_matters_only_to_its_own_rows_and_column(run):
    text = "Item,Area,Amount\nRent,N,10\nGas,N,25\nRoof,S,pending"
    assert run(text, f"{SUM} WHERE Area = 'N'") == (35, [])
    assert run(text, "SELECT count(*) FROM a") == (3, [])
    assert run(text, "SELECT Item FROM a WHERE Amount = 'Pending'") == ("Roof", [])
    assert run(text, "SELECT Amount FROM a WHERE Item = 'Roof'") == ("pending", [])
    for picking in ("WHERE Amount > 20", "ORDER BY Amount DESC LIMIT 1"):
        found, [note] = run(text, f"SELECT Item FROM a {picking}")
        assert (found, "Roof" in note) == ("Gas", True)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT sum(Item) FROM a",
        "SELECT avg(CAST(Item AS REAL)) FROM a",
        "SELECT total(Item * 1) FROM a",
        "SELECT sum(CASE WHEN Amount > 1 THEN Item END) FROM a",
        "SELECT sum(x) FROM (SELECT Item AS x FROM a)",
        "SELECT count(*) FROM a WHERE Item > 5",
    ],
)
def test_arithmetic_on_text_is_refused(run, sql):
    with pytest.raises(UsageError, match="text"):
        run(costs(1, 5), sql)


@pytest.mark.parametrize(
    ("sql", "found"),
    [
        ("SELECT sum(Amount / 2) FROM a", 4),
        ("SELECT max(Amount / 2 * 2) FROM a", 4),
        ("SELECT sum(Item = 'job 1') FROM a", 1),
        ("SELECT avg(length(Item)) FROM a", 5),
        ("SELECT sum(Amount) OVER (ORDER BY Item) FROM a", [(3,), (8,)]),
    ],
)
def test_arithmetic(run, sql, found):
    assert run(costs(3, 5), sql) == (found, [])


JOBS = "Item,Unit,Amount\n" + "".join(f"Job {n},GBP,10\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "total"),
    [
        *(
            (JOBS + last, 120)
            for last in (
                "Total,GBP,120",
                "Total 2024,,120",
                "Sum,-,120",
                ",,120",
                "Yhteensä,GBP,120",
            )
        ),
        (JOBS + "\nTotal,,120\nAverage,,10\n\nPrinted on Monday", 120),
        (JOBS + "Total Gym,GBP,45", 165),
        (JOBS + "Colgate Total,GBP,20\nSoap,GBP,1", 141),
        (JOBS + "Big job,GBP,120\nSoap,GBP,1", 241),
        ("Firm,Amount\nBP,50\nShell,70\nTotal,40", 160),
        ("Item,Amount\nRent,10\nPower,20\nWater,30", 60),
        ("Item,Amount\nRent,10\nPower,20\nTotal costs,30", 30),
        ("Item,Amount\nA,33.3\nB,33.3\nC,33.3\nTotal,100.0", 99.9),
        ("Place,Amount\nAll of it,5217\nNorth,1204\nEast,4000\nWest,13", 5217),
        ("Shop,Amount\nA,4\nB,7\nNorth total,11\nC,5\nSouth total,5\nGrand total,16", 16),
        ("Day,Amount\n2024-01-01,125.50\n2024-01-02,74.25\n2024-01-03,199.75", 399.5),
        ("Day,Amount\n2024-01-01,125.50\n2024-01-02,74.25\nTotal,199.75", 199.75),
        (costs("19.99", "19.99", "39.98"), 79.96),
        (costs(50, 30, 40) + "Total,120\nCount,3\nMax,50\nMin,30", 120),
        ("Area,Item,Amount\nN,A,50\nN,B,30\nN Total,,80\nS,C,40\nS,D,7\nS Total,,47", 127),
        ("Shop,Amount\nA,50\nB,30\nNorth total,80\nC,40\nD,7\nSouth total,47", 127),
        ("Shop,Amount\nNorth,80\nA,50\nB,30\nSouth,47\nC,40\nD,7\nGrand Total,127", 127),
        ("Shop,Amount\nA,504\nB,307\nNorth total,811\nHead office,45\nGrand total,856", 856),
        ("Item,VAT,Amount\nA,20%,60\nB,20%,40\nC,20%,20\nTotal,,120", 120),
        ("Item,Amount\nRent,600\nGas,400\nVAT,310\nTotal,1310", 1310),
        (costs(10, 20, 30, 30, 5), 95),
        ("Job,State,Amount\nRoof,Carried forward,70\nGate,Done,4\nWall,Carried forward,9", 83),
        ("Job,Who,Amount\nA,Al,150\nB,Al,150\nC,Bo,300\nD,,100\nE,Cy,200", 900),
        ("Position,Amount\nForward,8\nKeeper,5", 13),
    ],
)
def test_totals_are_told_by_their_arithmetic(run, text, total):
    assert run(text) == (total, [])


@pytest.mark.parametrize(
    ("formula", "total"),
    [
        ("=SUM(B2:B3)", 30),
        ("=B2+$B$3", 30),
        ("=AVERAGE(B2:B3)", 30),
        ("=B3+10", 60),
        ("=C2+C3", 60),
    ],
)
def test_totals_are_told_by_their_formulas(run, formula, total):
    def write(file):
        with xlsxwriter.Workbook(file) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([["Item", "Amount"], ["Rent", 10], ["Gas", 20], ["More"]]):
                sheet.write_row(number, 0, row)
            sheet.write_formula(3, 1, formula, None, 30)

    assert run(samples.saved(write), name="a.xlsx") == (total, [])


MEASURES = "SELECT sum(Amount), count(*), max(Amount) FROM a"
LEDGER = """Date,Details,Amount
{}
2024-01-03,Rent,500
2024-01-09,Gas,100
{}
2024-02-03,Rates,450
2024-02-09,Gas,80
{}"""
BALANCED = """Date,Details,Amount,In,Balance
2024-01-01,{},,,900
2024-01-03,Rent,500,,400
2024-01-09,Sales,,700,1100
2024-01-31,{},500,700,1100
2024-02-01,{},,,1100
2024-02-09,Gas,80,,1020
2024-02-10,Oil,20,,1000"""


@pytest.mark.parametrize(
    ("opening", "turn", "end", "named"),
    [
        ("", ",Carried forward,600\n,Brought forward,600", ",Total,1130", None),
        ("", "2024-01-31,Carried forward,600\n2024-02-01,Brought forward,600", "", None),
        ("", ",Siirto,600\n,Siirto,600", "", None),
        (
            "2024-01-01,Balance b/f,1000",
            "2024-01-31,Balance c/f,1600\n2024-02-01,Balance b/f,1600",
            ",Total,2130",
            "“Balance b/f” was left out",
        ),
    ],
)
def test_what_a_ledger_carries_forward_is_no_entry(run, opening, turn, end, named):
    found, notes = run(LEDGER.format(opening, turn, end), MEASURES)
    assert found == [(1130, 4, 500)]
    assert [named in note for note in notes] == [True] * bool(named)


def test_a_ledger_of_two_pages_is_summed_once(run):
    text = LEDGER.format("", ",Carried forward,600\f,Brought forward,600", ",Total,1130")
    header, _, body = text.partition("\n\n")
    document = fpdf.FPDF()
    document.set_font("Helvetica", size=10)
    for page in body.split("\f"):
        document.add_page()
        with document.table([line.split(",") for line in [header, *page.splitlines()]]):
            pass
    assert run(bytes(document.output()), MEASURES, "a.pdf") == ([(1130, 4, 500)], [])


def test_a_row_that_does_not_move_the_balance_is_no_entry(run):
    named = BALANCED.format("Balance b/f", "Carried forward", "Brought forward")
    assert run(named, MEASURES) == ([(600, 4, 500)], [])
    found, [note] = run(BALANCED.format("Start", "To page 2", "From page 1"), MEASURES)
    assert (found, "only state the balance" in note) == ([(600, 4, 500)], True)


def test_leave_that_is_carried_forward_is_counted_and_named(run):
    found, [note] = run("Leave,Amount\nAllowance,25\nCarried forward,5\nBought,2")
    assert (found, "“Carried forward” was counted" in note) == (32, True)


ITEMS = "Item,Qty,Price,Amount\nFlour,2,18.50,37.00\nRye,4,21.00,84.00\nSalt,1,9.00,9.00\n"
QUOTE = "Item,Amount\nFlour,37\nRye,84\nSalt,9\n"
BESIDE = """,,Subtotal,130.00
,,Discount 10%,-13.00
,,Net,117.00
,,VAT 20%,23.40
,,Shipping,0.00
,,Total,140.40
,,Paid,140.40
,,Balance due,0.00"""


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (ITEMS + "Subtotal,,,130.00\nTax,,,26.00\nDue,,,156.00", "“Tax”"),
        (ITEMS + "VAT 20%,,,26.00\nTotal,,,156.00", "“VAT 20%”"),
        (ITEMS + "Total,,,130.00\nIncludes VAT at 20%,,,21.67", "“Includes VAT at 20%”"),
        (
            ITEMS + "Net,,,130\nDiscount,,,13\nShipping,,,5\nVAT,,20%,24.40\nGross,,,146.40",
            "“Discount”, “Shipping”, “VAT”",
        ),
        (ITEMS + BESIDE, "“Discount 10%”, “VAT 20%”"),
        (QUOTE + "Net,130\nVAT,26\nGross,156", "“VAT”"),
        (QUOTE + "Netto,130\nALV 24 %,31.20\nBrutto,161.20", "“ALV 24 %”"),
        (QUOTE + "Subtotal,130\nPost,5\nTotal,135\nDeposit,35\nDue,100", "“Post”, “Deposit”"),
    ],
)
def test_an_invoice_is_summed_by_its_items_and_names_its_charges(run, text, named):
    note = f"a.csv: only the items were counted, and not {named} below them"
    assert run(text, MEASURES) == ([(130, 3, 84)], [note])


def test_an_invoice_in_excel_is_summed_by_its_items(run):
    def write(file):
        with xlsxwriter.Workbook(file) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(csv.reader(ITEMS.splitlines())):
                sheet.write_row(number, 0, [float(x) if x[0].isdigit() else x for x in row])
            foot = ("Net", "=SUM(D2:D4)", 130), ("VAT", "=D6*0.2", 26), ("Gross", "=D6+D7", 156)
            for number, (label, formula, value) in enumerate(foot, 5):
                sheet.write(number, 2, label)
                sheet.write_formula(number, 3, formula, None, value)

    found, [note] = run(samples.saved(write), MEASURES, "a.xlsx")
    assert (found, "“VAT”" in note) == ([(130, 3, 84)], True)


def test_an_invoices_charges_and_prices_can_be_asked_for(run):
    assert run(QUOTE + "Net,130\nVAT,26\nGross,156", f"{SUM} WHERE Item = 'VAT'")[0] == 26
    assert run(ITEMS + BESIDE, "SELECT sum(Qty * Price) FROM a")[0] == 130


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ('sum("Sales") FROM a', "710 million"),
        ('sum("Employees") FROM a', "2,100"),
        ("\"Sales\" FROM a WHERE Region = 'Growth (%)'", "0"),
    ],
)
def test_a_result_has_the_scale_only_if_its_cells_do(load, asked, said):
    rows = "|Growth (%)|0|0|\n|North|410|1,200|\n|South|300|900|"
    [table] = load("a.md", f"(in millions)\n\n|Region|Sales|Employees|\n|-|-|-|\n{rows}")
    (database := Database()).add(table)
    sql = f"SELECT {asked}".replace("FROM a", f"FROM {database.name(table)}")
    assert spelled_out(database.query(sql), table) == said


def test_a_doubt_about_a_total_does_not_touch_another_row(run):
    text = costs(50, 30, 40) + "Overall,120"
    assert run(text, "SELECT Amount FROM a WHERE Item = 'Job 1'") == (30, [])


def test_the_unused_rows_of_a_template_are_not_counted(run):
    assert run(costs("$5", "$-") + ",$-\n,$-", "SELECT count(*) FROM a") == (2, [])


def test_hours_and_minutes_are_summed(run):
    assert run("Who,Hours\nAl,1:30\nBo,2:15", "SELECT sum(Hours) FROM a") == (3.75, [])


BILLS = """Day,Who,State,Size,Amount
2024-01-05,Zoë,Paid,9 kg,5
2024-02-05,ÉMILE,,10 lb,7
2024-02-07,Al,Open,3 t,
"""


@pytest.mark.parametrize(
    ("sql", "found"),
    [
        ("SELECT Who FROM a ORDER BY Amount LIMIT 1", "Zoë"),
        ("SELECT Who FROM a GROUP BY Who ORDER BY sum(Amount) ASC, Who DESC LIMIT 1", "Zoë"),
        ("SELECT (SELECT Who FROM a ORDER BY 2 * Amount)", "Zoë"),
        ("SELECT Who FROM a ORDER BY Amount NULLS FIRST LIMIT 1", "Al"),
        ("SELECT count(*) FROM a WHERE State != 'paid'", 2),
        ("SELECT count(*) FROM a WHERE State NOT IN ('Paid', 'Open')", 1),
        (f"{SUM} WHERE Who = 'émile'", 7),
        (f"{SUM} WHERE Day = '2024-02'", 7),
        (f"{SUM} WHERE Day <= '2024'", 12),
    ],
)
def test_a_query_means_what_a_person_would(run, sql, found):
    assert run(BILLS, sql) == (found, [])


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        (f"{SUM} WHERE Day > '5 Feb 2024'", "such as '2024-01-31'"),
        (f"{SUM} WHERE Amount > '£4'", "plain numbers"),
        (f"{SUM} WHERE strftime('%Y', Day) = 2024", "in quotes"),
        (f"{SUM} WHERE Amount < Size", "holds text"),
        ("SELECT max(Day) - min(Day) FROM a", "holds dates"),
    ],
)
def test_what_sqlite_would_get_wrong_in_silence_is_refused(run, sql, cause):
    with pytest.raises(UsageError, match=cause):
        run(BILLS, sql)


def test_figures_that_are_sorted_as_text_are_told(run):
    assert "sorted as text" in run(BILLS, "SELECT max(Size) FROM a")[1][0]


def test_a_total_can_be_asked_for_by_its_label(run):
    assert run(JOBS + "Total,GBP,120", f"{SUM} WHERE Item = 'total'") == (120, [])
    assert run(JOBS + "Total,GBP,120", f"{SUM} WHERE Unit = 'GBP'") == (120, [])


@pytest.mark.parametrize(
    "rest",
    ["\nGas,Ed,TBC\nWater,Cy,30", "\nGas,Ed,waived\nWater,Cy,30", "\n,,\nWater,Cy,30\n\nBy Al"],
)
def test_a_table_goes_on_after_a_blank_row(run, load, rest):
    text = f'Item,Who,Amount\nRent,"Ann\nLee",11\nPower,Bo,20\n{rest}'
    assert (len(load("a.csv", text)), run(text)[0]) == (1, 61)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "|Item|Amount|\n|-|-|\n|A|1|\n\nAnd then.\n\n|Item|Amount|\n|-|-|\n|B|2|"),
        ("a.html", "<table><tr><th>Item<th>Amount<tr><td>A<td>1</table>" * 2),
        ("a.csv", "2023\nItem,Amount\nA,1\n\n2022\nItem,Amount\nB,2"),
        ("a.csv", "2023,,,2022,\nItem,Amount,,Item,Amount\nA,1,,A,2"),
    ],
)
def test_two_tables_with_one_header_are_two(load, name, content):
    assert [len(table.passage_ids) for table in load(name, content)] == [1, 1]


def test_a_title_and_a_header_begin_a_table_with_no_blank_row(load):
    text = """Parts
ID,Part,Qty,Price
7,Nut,2,$5
8,Bolt,3,$9
Spare
9,Pin,TBC,TBC
5,Cap,1,$2
Printed
ID,Piece,Grams,Minutes
1,Lid,39,79
2,Base,40,70
"""
    parts, printed = load("a.csv", text)
    assert (parts.names[-1], parts.rows[-1]) == ("Price", ("5", "Cap", "1", "$2"))
    assert (printed.caption, printed.rows[0]) == ("a > Printed", ("1", "Lid", "39", "79"))


def test_remarks_in_several_cells_after_a_blank_row_are_no_header(run):
    text = "Item,Due,Amount\nA,2024-01-01,50\nB,2024-01-02,35\n\nC,later,waived\nD,2024-01-05,3"
    assert run(text)[0] == 88


ORDERS = [
    {"id": "A", "Amount": 1.125, "item": [{"n": 1}, {"n": 2}]},
    {"Amount": 2, "id": "B", "note": "late", "item": [{"n": 4}]},
    {"id": "C", "Amount": 1e3},
]
XML = (
    "<r><o><id>A</id><Amount>1.125</Amount><item><n>1</n></item><item><n>2</n></item></o>"
    "<o note='late'><id>B</id><Amount>2</Amount><item><n>4</n></item></o>"
    "<o><id>C</id><Amount>1000</Amount></o></r>"
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(ORDERS)),
        ("a.jsonl", ORDERS),
        ("a.yaml", json.dumps(ORDERS)),
        ("a.xml", XML),
    ],
)
def test_records_with_optional_keys_are_one_table(run, load, name, content):
    _, items = load(name, content)
    assert run(content, name=name) == (1003.125, [])
    assert [items.values(column) for column in items.columns] == [[1, 2, 4], ["A", "A", "B"]]


def test_missing_rows_are_told(run):
    assert run('{"Amount": 1}\n{oops\n{"Amount": 2}', name="a.jsonl") == (
        3,
        ["a.jsonl: lines that are not JSON are missing (2)"],
    )
    rows = [["Item", "Qty", "Amount"], ["A", 1, 5], ["B", 3, "=B3*2"], ["All", "=SUM(B2:B3)"]]
    assert run(samples.workbook(rows), name="a.xlsx") == (
        5,
        ["a.xlsx: 1 cell of “Amount” was left out (B: never calculated)"],
    )
    assert run(samples.workbook(rows), "SELECT count(*) FROM a", "a.xlsx") == (2, [])


def test_an_answer_says_that_rows_are_hidden(index, write):
    book = openpyxl.Workbook()
    for row in ["Item", "Amount"], ["Rent", 10], ["Gas", 20], ["Water", 35]:
        book.active.append(row)
    book.active.row_dimensions[4].hidden = True
    index.add(write("a.xlsx", samples.saved(book.save)))
    model = Scripted("Read: a.xlsx", f"SQL: {SUM}", "Answer: The amount is 30 [4].")
    result = ask("What did we spend?", index, model=model)
    assert result.incomplete == ("a.xlsx: rows that are hidden are missing (4)",)
    assert result.incomplete[0] in model.prompt(2)


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["£1,200.50", "(£3)", "n/a"], "number", [1200.5, -3, None]),
        (["15%", "(2)%"], "number", [15, -2]),
        (["2 May 2019", "", "Sept. 3rd, 2020"], "date", ["2019-05-02", None, "2020-09-03"]),
        (["13/02/2024", "1/2/24 3:05 pm"], "date", ["2024-02-13", "2024-02-01 15:05:00"]),
        (["2/13/2024", "01/02/2024"], "date", ["2024-02-13", "2024-01-02"]),
        (["01.02.2024", "2024-03-01T00:00:00Z"], "date", ["2024-02-01", "2024-03-01"]),
        *(
            (same, "text", same)
            for same in (["01/02/2024"], ["£5", "$5"], ["007", "12"], ["5", "10⁶"], ["9A", "9B"])
        ),
    ],
)
def test_kinds(load, cells, kind, values):
    rows = "".join(f"|Job {n}|{cell}|\n" for n, cell in enumerate(cells))
    [table] = load("a.md", f"|Item|X|\n|-|-|\n{rows}")
    assert (table.columns[1].kind, table.columns[1].values) == (kind, values)


def test_dates(run):
    moments = [datetime.datetime(2024, 1, 31, 9, 30), datetime.datetime(2024, 2, 1)]
    sheet = samples.workbook([["Day", "Amount"], *([each, 4] for each in moments)])
    assert run(sheet, f"{SUM} WHERE Day BETWEEN '2024-01-01' AND '2024-01-31'", "a.xlsx") == (4, [])
    text = "Day,Due,Amount\n01/02/2024,{},4\n02/01/2024,,5"
    later = f"{SUM} WHERE Day >= '2024-02-01'"
    assert run(text.format("25/02/2024"), later) == (4, [])
    assert "the day or the month first" in run(text.format(""), later)[1][0]


def test_a_table_that_is_too_wide_is_refused(load):
    [table] = load("a.csv", delimited([[f"c{n}" for n in range(2001)], [7] * 2001]))
    assert "2001 columns, and the limit is 1999" in Database().add(table)


def test_the_tables_of_released_indexes_are_typed_when_they_are_opened():
    rows = [["Rent", "£1,200"], ["Gas", "£50"], ["Total", "£1,250"]]
    stored = {"source": "a.csv", "caption": "a", "columns": ["Item", "Amount"], "rows": rows}
    [table] = unpacked(json.dumps([stored | {"passage_ids": ["x", "y", "z"]}]))
    database = Database()
    assert database.add(table).endswith('"Amount" number, in £')
    assert database.query(SUM).rows == [(1250,)]
    with pytest.raises(AutohopError, match="upgrade"):
        unpacked('{"version": 3}')
