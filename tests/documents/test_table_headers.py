"""Every cell has its labels, in every format that has tables."""

import datetime
import random

import pytest
from support import samples
from support.drawings import FORMATS, html, pdf, size

TABLES = {
    "two header rows": (
        "Depot|2023|<|2024|< / ^|Sales|Costs|Sales|Costs / Leeds|410|300|520|365",
        ["Depot: Leeds; 2023 Sales: 410; 2023 Costs: 300; 2024 Sales: 520; 2024 Costs: 365"],
    ),
    "three header rows": (
        "|UK|<|< / |Sales|<|Staff / |Net|Gross|^ / Leeds|410|492|7 / Hull|150|180|3",
        ["Hull; UK Sales Net: 150; UK Sales Gross: 180; UK Staff: 3"],
    ),
    "groups that are not merged": (
        "Depot|2023||2024| / |Sales|Costs|Sales|Costs / Leeds|410|300|520|365",
        ["Depot: Leeds; 2023 Sales: 410; 2023 Costs: 300; 2024 Sales: 520; 2024 Costs: 365"],
    ),
    "groups with no corner": (
        "2023||2024| / Sales|Costs|Sales|Costs / 410|300|520|365",
        ["2023 Sales: 410; 2023 Costs: 300; 2024 Sales: 520; 2024 Costs: 365"],
    ),
    "units": ("Part|Mass|Length / |kg|m / Beam|80|4", ["Part: Beam; Mass kg: 80; Length m: 4"]),
    "one label over two columns": (
        "Name|<|Town / Ann|Lee|Hull / Bob|Ray|Ely",
        ["Name: Ann; Name: Lee; Town: Hull", "Name: Bob; Name: Ray; Town: Ely"],
    ),
    "words in the first row of figures": (
        "|May|June / Ely|TBC|TBC / Hull|4|5",
        ["Ely; May: TBC; June: TBC", "Hull; May: 4; June: 5"],
    ),
    "a plain form that begins with words": (
        "Insured|Hull Club|Policy|TM-309 / From|3 May 2026|To|2 May 2027"
        " / Premium|$4,180|Levy|$209 / Payable|$4,389|Area|Ireland",
        ["Premium: $4,180; Levy: $209", "Payable: $4,389; Area: Ireland"],
    ),
    "figures that are partly missing": (
        "Task|Due|Owner|Cost / Roof|3 May 2026|Ann|TBC / Door|TBC|Bob|$40 / Gate|9 May 2026|Cy|$9",
        ["Task: Gate; Due: 9 May 2026; Owner: Cy; Cost: $9"],
    ),
    "an invoice's closing rows": (
        "Item|Qty|Unit|Amount / Turf|9|roll|$60 / Sand|2|bag|$40"
        " / ||Subtotal|$100 / ||Tax|$13 / ||Total due|$113",
        ["Subtotal; Amount: $100", "Tax; Amount: $13", "Total due; Amount: $113"],
    ),
    "years": ("Depot|2023|2024 / Leeds|410|520", ["Depot: Leeds; 2023: 410; 2024: 520"]),
    "merged down and across": (
        "Area|Shop|Sat|Sun / North|Alnwick|Open|Shut / ^|Berwick|Shut|<",
        ["Area: North; Shop: Berwick; Sat: Shut; Sun: Shut"],
    ),
    "sections": (
        "Shop|Staff|Vans / North|<|< / Leeds|4|1 / *South|| / Dover|3|2 / Total|7|3",
        [
            "Section: North; Shop: Leeds; Staff: 4; Vans: 1",
            "Section: South; Shop: Dover; Staff: 3; Vans: 2",
            "Shop: Total; Staff: 7; Vans: 3",
        ],
    ),
    "a row with cells missing": (
        "Shop|Staff|Vans / Leeds|4|1 / Hull|| / Dover|3|2",
        ["Shop: Hull", "Shop: Dover; Staff: 3; Vans: 2"],
    ),
    "a caption": (
        "Our shops|<|< / Shop|Staff|Vans / Leeds|4|1",
        ["Shop: Leeds; Staff: 4; Vans: 1"],
    ),
    "signs in their own cells": (
        "Item|2023|<|2024|< / Sales|$|1,200|$|1,350 / Costs||800||900",
        ["Item: Sales; 2023: $1,200; 2024: $1,350", "Item: Costs; 2023: 800; 2024: 900"],
    ),
    "no header": ("Leeds|410|300 / Hull|150|90", ["Leeds; 410; 300", "Hull; 150; 90"]),
    "bold labels": ("*Colour|Red / *Make|Jeep", ["Colour: Red", "Make: Jeep"]),
    "plain labels": (
        "Tenant|Mira Holt / Landlord|Jon Vale / Rent|950",
        ["Tenant: Mira Holt", "Landlord: Jon Vale", "Rent: 950"],
    ),
    "two pairs a row": (
        "*Name|Ann|*Post|Cook / *Town|Hull|*Room|4",
        ["Name: Ann; Post: Cook", "Town: Hull; Room: 4"],
    ),
}


def lines(read, name, content):
    return "\n\n".join(read.texts(name, content)).split("\n\n")


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("kind", TABLES)
def test_labels(read, kind, suffix):
    drawing, expected = TABLES[kind]
    assert lines(read, f"a.{suffix}", FORMATS[suffix](drawing))[-len(expected) :] == expected
    assert len({(record.headings, record.columns) for record in read.records}) <= 1
    assert all(len(record.columns) == len(record.cells) for record in read.records)


@pytest.mark.parametrize("kind", [k for k, (d, _) in TABLES.items() if not {*"<^*"} & {*d}])
def test_labels_in_csv(read, kind):
    drawing, expected = TABLES[kind]
    assert lines(read, "a.csv", drawing.replace(" / ", "\n"))[-len(expected) :] == expected


@pytest.mark.parametrize(
    "kind", ["two header rows", "years", "sections", "a row with cells missing", "no header"]
)
def test_labels_in_a_pdf_with_no_rules(read, kind):
    drawing, expected = TABLES[kind]
    drawing = drawing.replace("North", "*North")
    assert lines(read, "a.pdf", pdf(drawing, border=0))[-len(expected) :] == expected


def test_tables_below_and_beside_each_other(read):
    rows = [["Sales"], ["Shop", "Units"], ["Leeds", 4], [], ["Hull", 5], [], ["Vans"]]
    rows += [["Make", "Miles", None, "Driver", "Age"], ["Ford", 900, None, "Ann", 31], ["Fiat", 70]]
    read("a.xlsx", samples.workbook(rows))
    assert [(r.headings, r.columns, r.cells[0]) for r in read.records] == [
        (("Sales",), ("Shop", "Units"), "Leeds"),
        (("Sales",), ("Shop", "Units"), "Hull"),
        (("Vans",), ("Make", "Miles"), "Ford"),
        (("Vans",), ("Make", "Miles"), "Fiat"),
        ((), ("Driver", "Age"), "Ann"),
    ]


def test_an_empty_column_does_not_part_one_table(read):
    text = "Shop,Units,,Driver,Age\nLeeds,4,,Ann,31\n"
    assert read.texts("a.csv", text)[-1] == "Shop: Leeds; Units: 4; Driver: Ann; Age: 31"


def test_dates_head_figures_but_not_dates(read):
    days = [datetime.date(2024, month, 1) for month in (1, 2)]
    assert read.texts("a.xlsx", samples.workbook([["Shop", *days], ["Hull", 4, 5]]))[-1] == (
        "Shop: Hull; 1 January 2024: 4; 1 February 2024: 5"
    )
    assert read.texts("a.csv", "a,1/2/2024,b\nc,3/4/2024,d")[-1] == "c; 3/4/2024; d"


def test_a_row_that_only_opens_a_merged_cell_is_no_header(read):
    page = "<table><tr><th>Year<th>Month<th>Cost<tr><th rowspan=2>2025<tr><td>May<td>$9"
    assert read.texts("a.html", page) == ["Year: 2025; Month: May; Cost: $9"]


def test_a_caption_does_not_label_a_box_of_facts(read):
    page = "<table><tr><td colspan=2>A photo<tr><th>Kind<td>Public<tr><th>Staff<td>221"
    assert read("a.html", f"{page}<tr><td colspan=2>A note") == [
        ("paragraph 1", "A photo\n\nKind: Public\n\nStaff: 221\n\nA note")
    ]


def test_a_header_with_no_data_under_it_is_kept(read):
    page = "<table><tr><th>Claim<th>Date<tr><td colspan=2>No results"
    assert read.texts("a.html", page) == ["Claim; Date\n\nNo results"]


def test_restructured_text_states_its_header(read):
    rule = "=== === ===\n"
    assert read.texts("a.rst", f"{rule}Ann Hul Red\nBob Ely Tan\n{rule}") == [
        "Ann; Hul; Red",
        "Bob; Ely; Tan",
    ]


@pytest.mark.parametrize("suffix", ["html", "xlsx"])
def test_no_cell_of_any_table_is_lost(read, suffix):
    chance = random.Random(1)
    for _ in range(40):
        width, height = chance.randint(1, 5), chance.randint(1, 6)
        kinds = ["", "", "w{}x", "*w{}x", "7{}7", "w{}x:"]
        texts = [chance.choice(kinds).format(100 + at) for at in range(width * height)]
        drawing = " / ".join("|".join(texts[at : at + width]) for at in range(0, len(texts), width))
        read(f"a.{suffix}", FORMATS[suffix](drawing))
        whole = " ".join(f"{each.heading} {each.text}" for each in read.passages)
        whole += str(read.records)  # The label of an empty column is only there.
        assert [text for text in texts if text.strip("*:") not in whole] == [], drawing


LONG = " ".join(f"word{n}" for n in range(3000))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", f"{LONG}\n---\n" + "A sentence of the text.\n\n" * 500),
        ("a.csv", f"Name,{LONG}\n" + "Ann,4\n" * 500),
        ("a.html", f"<table><tr><th>A<th>B<tr><td rowspan=501>{LONG}" + "<tr><td>4" * 500),
        ("a.json", f'{{"name": "{LONG}", "{LONG}": [' + '{"a": 1},' * 500 + "{}]}"),
    ],
    ids=["heading", "header", "merged", "key"],
)
def test_passages_grow_in_step_with_the_text(read, name, content):
    read(name, content)
    stored = "".join(f"{p.title}{p.heading}{p.location}{p.text}" for p in read.passages)
    assert "word2999" in stored
    assert len(stored) < 8 * len(content)


STATEMENT = (
    "|Three Months Ended|<|Nine Months Ended|< / |2023|2022|2023|2022 / Net sales:|||| / "
    "Products|60,584|63,355|230,901|245,241 / Earnings per share:|||| / "
    "Basic|$1.27|$1.20|$4.69|$4.86"
)


def markdown(drawing):
    rows = [f"|{row}|".replace("<", "") for row in drawing.split(" / ")]
    return "\n".join([rows[0], "|---" * size(drawing)[1] + "|", *rows[1:]])


def headed(read, name, content):
    read(name, content)
    return [(passage.heading, passage.text) for passage in read.passages]


def test_a_scale_is_taken_from_a_bracket_that_says_more(read):
    content = f"Results (unaudited, in millions):\n\n{markdown(STATEMENT)}"
    assert headed(read, "a.md", content)[-2][0] == "Results (unaudited) (in millions)"


@pytest.mark.parametrize(("suffix", "form"), [("html", html), ("md", markdown)])
def test_a_row_has_the_caption_and_scale_of_the_paragraph_above(read, suffix, form):
    above = (
        "Sales rose. The following table shows our results (in millions, except per share data):"
    )
    *_, (heading, text), (excepted, _) = headed(
        read, f"a.{suffix}", f"{above}\n\n{form(STATEMENT)}"
    )
    assert (heading, excepted) == ("Results (in millions)", "Results")
    assert text.startswith("Section: Net sales; Products; Three Months Ended 2023: 60,584; Three")
    assert text.endswith("; Nine Months Ended 2022: 245,241")


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    "top",
    [
        "(in thousands)|<|< / |2023|2022",
        "(In thousands)|2023|2022",
        "|2023|2022 / |(in thousands)|<",
        "|2023|2022 / |in thousands|in thousands",
    ],
)
def test_a_scale_inside_the_table_goes_to_the_heading(read, suffix, top):
    drawing = f"Costs|<|< / {top} / Rent|410|300 / Wages|150|180"
    assert headed(read, f"a.{suffix}", FORMATS[suffix](drawing))[-1] == (
        "Costs (in thousands)",
        "Wages; 2023: 150; 2022: 180",
    )


@pytest.mark.parametrize(
    "above", ["It is used in millions of homes.", "We paid $5 million:", "Over 12,000 came:"]
)
def test_a_figure_in_the_prose_above_is_no_scale(read, above):
    assert "(" not in headed(read, "a.md", f"{above}\n\n{markdown(STATEMENT)}")[-1][0]


@pytest.mark.parametrize(
    ("caption", "row", "scale"),
    [
        ("Results (in millions)", "Revenue|410|300", " (in millions)"),
        ("Results (in millions)", "Employees|1,200|1,100", ""),
        ("Results (in millions)", "Margin|41.0%|(3.5%)", ""),
        ("Results (in millions)", "Margin (%)|41.0|3.5", ""),
        ("Results (in millions)", "Dividend per share|$0.24|$0.23", ""),
        ("Results (in millions)", "Current ratio|1.25|1.10", ""),
        ("Results (in millions)", "Shares (in thousands)|15,697|16,162", ""),
        ("Results (in millions)", "6.5% notes|410|300", " (in millions)"),
        ("Results (in millions)", "Shares used in earnings per share|254|268", " (in millions)"),
        ("Results (£000)", "Number of shops|41|30", ""),
        ("Results (£000)", "Staff|410|300", " (£000)"),
        ("Results (in thousands)", "Number of options|41|30", " (in thousands)"),
        ("Staff costs (in thousands)", "Average number of employees|41|30", ""),
        ("Employment (in thousands)", "Employees|27,000|26,500", " (in thousands)"),
        ("Fleet ($m, except ship days)", "Ship days|410|300", " ($m, except ship days)"),
        ("Fleet ($m, except ship days)", "Ship repairs|410|300", " ($m)"),
    ],
)
def test_a_scale_goes_only_to_figures_that_carry_it(read, caption, row, scale):
    page = f"## {caption}\n\n{markdown(f'Item|2023|2022 / Rent|5|6 / {row}')}"
    assert headed(read, "a.md", page)[-1][0] == caption.partition(" (")[0] + scale


LONG = "Statement of the costs of running the mills and the warehouses of the northern division"


@pytest.mark.parametrize(
    ("above", "subject"),
    [
        (f"## {LONG} (in millions)", LONG),
        (f"## {LONG[:65]} (in millions)", LONG[:65]),
        (f"{LONG} (in millions):", LONG),
        (
            f"{LONG} and of the southern one, for the year 2023\n\n(in millions)",
            f"{LONG[:69]} ... of the southern one, for the year 2023",
        ),
        ("The following table shows costs (in millions). These mills are shut:", "Costs"),
        ("The following table shows costs (in millions). Up. Down. Up. Down.", "Costs"),
        ("The following table shows costs. Amounts are in millions. They rose.", "Costs"),
        ("Costs were as follows (amounts in table in millions):", "Costs"),
    ],
)
def test_a_long_caption_keeps_its_subject_and_scale(read, above, subject):
    page = f"{above}\n\n{markdown('Item|2023|2022 / Rent|410|300')}"
    assert headed(read, "a.md", page)[-1][0] == f"{subject} (in millions)"


def test_a_scale_does_not_reach_a_table_about_something_else(read):
    page = f"Costs (in millions):\n\n{markdown(STATEMENT)}\n\n{markdown('Shop|Staff / Hull|4')}"
    assert headed(read, "a.md", page)[-1] == ("", "Shop: Hull; Staff: 4")


@pytest.mark.parametrize("suffix", ["html", "xlsx", "docx"])
@pytest.mark.parametrize(
    ("drawing", "heading", "text"),
    [
        (
            "2023|| / Shop|Sales|Costs / Hull|410|300 / 2022|| / Shop|Sales|Costs / Hull|150|180",
            "2022",
            "Shop: Hull; Sales: 150; Costs: 180",
        ),
        (
            "|2023|< / |Sales|Costs / Hull|410|300 / |2022|< / |Sales|Costs / Hull|150|180",
            "",
            "Hull; 2022 Sales: 150; 2022 Costs: 180",
        ),
        (
            "|Fiscal 2023|< / |Sales|Costs / Hull|410|300 / |Fiscal 2022|< / Hull|150|180",
            "",
            "Hull; Fiscal 2022 Sales: 150; Fiscal 2022 Costs: 180",
        ),
    ],
)
def test_each_year_has_a_table_of_its_own(read, suffix, drawing, heading, text):
    assert headed(read, f"a.{suffix}", FORMATS[suffix](drawing))[-1] == (heading, text)
    assert len({(record.headings, record.columns) for record in read.records}) == 2


def test_a_row_has_the_group_around_its_group(read):
    drawing = (
        "|2023|2022 / ASSETS:|| / Current:|| / Cash|41|30 / Total current|41|30 / Fixed:|| / "
        "Land|5|5 / Total assets|46|35"
    )
    assert [text.rpartition("; 2023")[0] for text in read.texts("a.html", html(drawing))] == [
        "Section: ASSETS, Current; Cash",
        "Section: ASSETS, Current; Total current",
        "Section: ASSETS, Fixed; Land",
        "Total assets",
    ]


def test_bullets_stay_with_the_sentence_that_introduces_them(read):
    opening = "The year went well. " * 34 + "We launched the following products:"
    assert headed(read, "a.html", f"<p>{opening}<p>• A kettle<p>• A toaster")[-1] == (
        "We launched the following products:",
        "• A kettle\n• A toaster",
    )
