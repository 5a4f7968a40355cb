"""What stands around a table isn't its header or caption, and what it implies is spelled out."""

import docx
import pytest
from support import samples
from support.drawings import FORMATS, html, xlsx

from autohop.documents.tables.table import tables

ITEMS = "*Item|<|*Qty|*Price|*Amount / Desk|<|2|£410|£820 / Chair|<|4|£60|£240"
GAP = " / |||| / "


def csv(drawing):
    return drawing.replace(" / ", "\n")


def headed(read, name, content):
    read(name, content)
    return [(passage.heading, passage.text) for passage in read.passages]


def columns(read):
    return {each.name: each for each in tables(read.records, read.passages)[-1].columns}


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_plain_form_has_no_header(read, suffix):
    drawing = "Date|3 Feb 2026|Time|10:00 / Chair|Odile|Minutes|Jon / Present|Pia|<|<"
    text = "\n".join(read.texts(f"a.{suffix}", FORMATS[suffix](drawing)))
    fields = ["Date: 3 Feb 2026", "Time: 10:00", "Chair: Odile", "Minutes: Jon", "Present: Pia"]
    assert ([each for each in fields if each not in text], read.records) == ([], ())


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    "drawing",
    [
        "Tenant|Okoro / Landlord|Birchwood Lettings / Heating|Gas / Parking|Street permit",
        "Project|Lantern / Status|On hold / Lead|Pia / Cost|£40 / Approved|Yes / Signed|Yes",
        "Make|Ford / Model| / Fuel|Diesel",
    ],
)
def test_a_form_of_plain_words_has_no_header(read, suffix, drawing):
    text = "\n".join(read.texts(f"a.{suffix}", FORMATS[suffix](drawing)))
    fields = [row.replace("|", ": ") for row in drawing.split(" / ") if not row.endswith("|")]
    assert ([each for each in fields if each not in text], read.records) == ([], ())


@pytest.mark.parametrize(
    ("suffix", "drawing"),
    [
        ("csv", "Chore|Person / Bins|Tom / Dishes|Mia"),
        ("xlsx", "*Chore|*Person / Bins|Tom / Dishes|Mia"),
        ("xlsx", "Chore|Person / Bins|Tom / Dishes|Mia / Laundry|Tom"),
        ("xlsx", "Chore|Person / Bins|Tom / Dishes|Mia / Bins|Sam"),
        ("xlsx", "Chore|Person / Bins|Tom Vale / Dishes|Mia Lund"),
        ("xlsx", "chore|person / Bins|Tom / Dishes|Mia"),
        ("xlsx", "CHORE|PERSON / Bins|Tom / Dishes|Mia"),
        ("xlsx", "Chore|Person / bins|Tom / dishes|Mia"),
        ("xlsx", "Room|Person / B1|Tom / B2|Mia"),
        ("xlsx", "Chore|When / Bins|On the eve of collection / Dishes|After each evening meal"),
        ("xlsx", "Chore|Person" + "".join(f" / C{each}|P{each}" for each in "abcdefghijklmno")),
    ],
)
def test_a_list_of_words_with_any_sign_of_a_header_has_one(read, suffix, drawing):
    read(f"a.{suffix}", csv(drawing) if suffix == "csv" else xlsx(drawing))
    assert [*columns(read)] == drawing.partition(" / ")[0].replace("*", "").split("|")


@pytest.mark.parametrize(
    ("drawing", "last"),
    [
        ("Name|3 Feb 2026|Post|Town / Ann|in|Cook|Ely / Bob|out|Cook|Hull", "Name: Bob; 3 Feb"),
        ("Name|3 Feb 2026|Post|Town / Ann|4|Cook|Ely / Bob|5|Chef|Hull", "Name: Bob; 3 Feb"),
        ("Ann|31|Cook|Ely / Bob|45|Chef|Hull", "Bob; 45; Chef; Hull"),
    ],
)
def test_a_table_of_four_columns_is_no_form(read, drawing, last):
    assert read.texts("a.csv", csv(drawing))[-1].startswith(last)


@pytest.mark.parametrize(
    "top",
    [
        "*Acme||||*INVOICE / Mill Yard|||*No|1077 / |||*Date|2 March 2026 / *Bill to|||| / "
        "Vale School||||",
        "*Acme|<|<|*INVOICE|< / Mill Yard|<|<|| / |||| / *Bill to|<|<|No|1077 / "
        "Vale School|<|<|Date|2 March 2026",
        "*Acme||||*INVOICE / Mill Yard|||| / |||| / No:|1077||| / Date:|2 March 2026||| / |||| / "
        "*Bill to|||| / Vale School|||| / Hull||||",
        "Acme||||INVOICE / Mill Yard|||Date|2 March 2026 / |||No|1077 / |||| / "
        "*Bill to|||*Ship to| / Vale School|||Gate 2|",
    ],
)
@pytest.mark.parametrize("gap", [GAP, " / "])
def test_a_sheets_letterhead_is_text(read, top, gap):
    (_, text), *_, last = headed(read, "a.xlsx", xlsx(top + gap + ITEMS))
    for lines in "Acme\nMill Yard", "Bill to\nVale School", "No: 1077", "Date: 2 March 2026":
        assert lines in text
    assert read.passages[0].location.startswith("Sheet, rows 1-")
    assert last == ("", "Item: Chair; Qty: 4; Price: £60; Amount: £240")
    assert len(read.records) == 2


def test_a_title_below_a_letterhead_is_the_tables(read):
    top = "*Acme|||No|1077 / |||Date|2 March 2026"
    assert headed(read, "a.xlsx", xlsx(GAP.join([top, "*Goods||||", ITEMS])))[-1][0] == "Goods"


@pytest.mark.parametrize(
    ("top", "row"),
    [
        ("Job||Who|Due| / Roof||Ann|2 March 2026| / Gate||Bob|Soon|", "Job: Gate; Who: Bob"),
        ("Job||Cost|| / Roof||2 March 2026|| / Gate||40||", "Gate"),
        ("Hull||Ann|31| / Ely||Bob|45|", "Ely; Bob; 45"),
    ],
)
def test_a_table_with_an_empty_column_is_no_letterhead(read, top, row):
    found = read.texts("a.xlsx", xlsx(top + GAP + ITEMS))
    assert any(row in text and "Roof" not in text for text in found)


@pytest.mark.parametrize("suffix", ["html", "xlsx", "docx"])
@pytest.mark.parametrize("foot", ["||{}|{}", "|{}|<|{}"])
def test_a_total_that_is_named_among_the_prices_is_no_price(read, suffix, foot):
    rows = [foot.format(*each) for each in (("Net", 1060), ("VAT", 212), ("Gross", 1272))]
    drawing = " / ".join(["Item|Qty|Price|Amount / Desk|2|410|820 / Chair|4|60|240", *rows])
    assert read.texts(f"a.{suffix}", FORMATS[suffix](drawing))[-2] == "VAT; Amount: 212"
    found = columns(read)
    assert found["Item"].values == ["Desk", "Chair", "Net", "VAT", "Gross"]
    assert (found["Price"].values, found["Price"].left_out) == ([410, 60, None, None, None], {})


@pytest.mark.parametrize("note", ["† With nails", "Source: our books", "These leave out the tax."])
@pytest.mark.parametrize(("title", "heading"), [("Staff\n", "Staff"), ("", "")])
def test_a_note_under_a_table_does_not_head_the_next(read, note, title, heading):
    text = f"Item,Cost\nOak,41\nAsh,30\n\n{note}\n\n{title}Team,Men,Women\nShop,7,8\nYard,2,3"
    found = headed(read, "a.csv", text)
    assert found[3][1].startswith(note)
    assert found[-1] == (heading, "Team: Yard; Men: 2; Women: 3")


@pytest.mark.parametrize(
    ("rows", "customers"),
    [
        ("Acme|Desk|31 / |Shelf|12 / Borg|Desk|40 / |Door|9", ["Acme", "Acme", "Borg", "Borg"]),
        (
            "Acme|Desk|31 / |Shelf|12 / Borg|Desk|40 / |Door|9 / |Total|92",
            ["Acme", "Acme", "Borg", "Borg", None],
        ),
        ("Acme|Desk|31 / |Shelf|12 / Borg|Desk|40 / Cole|Door|9", ["Acme", None, "Borg", "Cole"]),
        ("Acme|Desk|31 / |Shelf|12 / Acme|Bed|40 / |Door|9", ["Acme", None, "Acme", None]),
        ("Acme|Desk|31 / |in oak| / Borg|Desk|40 / |in ash|", ["Acme", None, "Borg", None]),
    ],
    ids=["groups", "total", "one gap", "name twice", "wrapped"],
)
def test_a_name_is_filled_down_only_in_groups(read, rows, customers):
    read("a.csv", csv(f"Customer|Job|Hours / {rows}"))
    column = columns(read)["Customer"]
    assert (column.values, bool(column.doubt)) == (customers, bool(customers[1]))


def test_groups_within_groups_are_filled_down(read):
    rows = "North|Acme|Desk|31 / ||Bed|12 / South|Acme|Desk|40 / ||Door|9 / |Borg|Bed|7 / ||Cot|5"
    assert read.texts("a.csv", csv(f"Area|Customer|Job|Hours / {rows}"))[-1] == (
        "Area: South; Customer: Borg; Job: Cot; Hours: 5"
    )


@pytest.mark.parametrize(
    ("cells", "kind"), [(("28 Feb", "3 Feb"), "text"), (("3 Marks", "12 Marks"), "number")]
)
def test_a_month_is_no_unit(read, cells, kind):
    read("a.csv", "Job,By\nVan,{}\nRoof,{}".format(*cells))
    assert columns(read)["By"].kind == kind


@pytest.mark.parametrize("units", [",-,kg", "-,-,kg", ",[-],kg"])
def test_a_dash_is_no_unit(read, units):
    found = read.texts("a.csv", f"Part,Qty,Mass\n{units}\nBeam,2,80\nPost,4,30")
    assert found[-1] == "Part: Post; Qty: 4; Mass kg: 30"


@pytest.mark.parametrize(
    ("above", "caption"),
    [
        ("Hull<p>Invoice no: 1041<p>Date: 9 March 2025", ""),
        ("Invoice no: 1041<br>Date: 9 March 2025", ""),
        ("Bill to:<p>Acme<p>4 Mill Lane<p>Hull", ""),
        ("Acme<p>Mill Yard<p>Hull HU1 2AB", ""),
        ("Invoice no: 1041<p>Date: 9 March 2025<p>Goods", "Goods"),
        ("Region: North", "Region: North"),
        ("Source: our books<p>Table 2: Goods", "Table 2: Goods"),
        ("Acme<p>10 Largest Orders", "Acme, 10 Largest Orders"),
    ],
)
def test_an_address_or_a_form_is_no_caption(read, above, caption):
    assert headed(read, "a.html", f"<p>{above}</p>{html(ITEMS)}")[-1][0] == caption


def test_a_table_within_a_table_has_its_row_and_column(read):
    document = docx.Document()
    outer = document.add_table(3, 2)
    inner = outer.cell(1, 1).add_table(2, 2)
    for table, texts in (outer, "Room,Work,Library,,Hall,Sanding"), (inner, "Item,Qty,Desk,2"):
        for at, text in enumerate(texts.split(",")):
            table.cell(*divmod(at, 2)).paragraphs[0].add_run(text).bold = at < 2
    document.add_paragraph("Thank you.")
    assert headed(read, "a.docx", samples.saved(document.save)) == [
        ("", "Room: Library"),
        ("", "Room: Hall; Work: Sanding"),
        ("Room: Library, Work", "Item: Desk; Qty: 2"),
        ("", "Thank you."),
    ]


def test_a_pages_layout_around_a_table_is_no_header(read):
    page = f"<table><tr><td><a href=/>Home</a><td>Shop<tr><td>Welcome.<td>{html(ITEMS)}"
    assert headed(read, "a.html", page)[0] == ("", "Home\n\nShop\n\nWelcome.")
