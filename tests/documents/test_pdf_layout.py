"""A PDF's figures keep their meaning, and its text its order."""

import gc
import io
import subprocess
from dataclasses import replace
from unittest.mock import Mock

import fpdf
import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFont
from support.real_servers import program

PROSE = "The mill stands by the river and has ground the corn of the valley for many years."
YEARS = [(300, 100, "2023", "B"), (380, 100, "2022", "B")]


def printed(*pages, drawing=lambda document: None):
    """Each page is its texts in the order of drawing, as (x, y, text[, style[, size]])."""
    document = fpdf.FPDF(unit="pt")
    for texts in pages:
        document.add_page()
        drawing(document)
        for x, y, text, *font in texts:
            document.set_font("Helvetica", *(font + ["", 10][len(font) :]))
            document.text(x, y, text)
    return bytes(document.output())


def lines(x, top, *texts):
    return [(x, top + 13 * n, text) for n, text in enumerate(texts)]


def rows(top, *texts, xs=(50, 300, 380)):
    cells = (zip(xs, row.split("|"), strict=False) for row in texts)
    return [(x, top + 14 * n, text) for n, row in enumerate(cells) for x, text in row if text]


def headed(read, document):
    read("a.pdf", document)
    return [(passage.heading, passage.text) for passage in read.passages]


def test_a_statement_with_no_rules_has_its_periods_groups_and_scale(read):
    xs = (50, 250, 320, 410, 480)
    page = [
        (50, 50, "Statement of Operations", "B"),
        (50, 63, "(In millions)"),
        (250, 86, "Three Months Ended", "B"),
        (412, 86, "Nine Months Ended", "B"),
        *((x, 100, year, "B") for x, year in zip(xs[1:], ["2023", "2022"] * 2, strict=True)),
        *rows(114, "Net sales:", "Flour|605|633|1,309|1,452", "Bran|212|196|628|589", xs=xs),
    ]
    assert headed(read, printed(page))[-1] == (
        "Statement of Operations (in millions)",
        "Section: Net sales; Bran; Three Months Ended 2023: 212; Three Months Ended 2022: 196; "
        "Nine Months Ended 2023: 628; Nine Months Ended 2022: 589",
    )


FACTS = "Client:|Ann Lee|Date:|3 May 2026", "Site:|8 Mill Rise|Room:|114"


@pytest.mark.parametrize(
    ("above", "style"),
    [
        (rows(72, *FACTS, xs=(50, 100, 300, 380)), "B"),
        (rows(72, *FACTS, xs=(50, 100, 300, 380)), ""),
        (rows(78, *FACTS, xs=(50, 220, 300, 380)), "B"),
        (rows(86, FACTS[0], xs=(50, 100, 300, 380)), "B"),
        (rows(72, "Date:|3 May 2026", "Client:|Ann Lee", xs=(300, 380)), "B"),
        ([(50, 72, "Mill Nursery", "B", 17), *rows(72, "|Hull", "Price list|Yorkshire")], "B"),
    ],
)
def test_a_block_above_a_table_is_no_part_of_its_header(read, above, style):
    xs, last = (50, 220, 300, 380), "50+ ($)" if style else "Trade"
    header = [(*each, style) for each in rows(114, f"Plant|Pot|Each|{last}", xs=xs)]
    body = rows(128, "Rush|Tube|6.40|5.76", "Lily|Tray|6.90|6.21", "Olive|Tub|9.50|8.10", xs=xs)
    texts = read.texts("a.pdf", printed([*above, *header, *body]))
    assert texts[-1] == f"Plant: Olive; Pot: Tub; Each: 9.50; {last}: 8.10"


def test_bold_labels_with_words_beside_them_are_fields(read):
    labels = [(*each, "B") for each in rows(100, "Client|Roofer", "Job|Valid for")]
    values = rows(100, "Quillon Park|Walt Stannard", "New roof|A month", xs=(110, 380))
    assert read.texts("a.pdf", printed(sorted(labels + values, key=lambda t: (t[1], t[0])))) == [
        "Client: Quillon Park; Roofer: Walt Stannard\n\nJob: New roof; Valid for: A month"
    ]


def test_a_widely_spaced_table_goes_on_past_an_empty_cell(read):
    table = "Name|Town|Role|Team", "Ann|Hull||Red", "Bob|Ely|Cook|Blue", "Cy|York|Clerk|Red"
    page = [
        (*each, "" if n else "B")
        for n, row in enumerate(table)
        for each in rows(100 + 28 * n, row, xs=(50, 150, 250, 350))
    ]
    assert read.texts("a.pdf", printed(page))[0] == "Name: Ann; Town: Hull; Team: Red"


def test_two_scales_are_both_kept(read):
    lead = "Earnings were as follows (income in millions and shares in thousands):"
    page = [(50, 70, lead), *YEARS, *rows(114, "Income|198|194", "Shares|15,697|16,162")]
    assert headed(read, printed(page))[1] == (
        "Earnings (income in millions and shares in thousands)",
        "Income; 2023: 198; 2022: 194",
    )


def test_the_scale_of_several_tables_holds_under_their_headings_only(read):
    def table(*heading):
        return [(50, 75, *heading), *YEARS, *rows(114, "Flour|378|163", "Bran|356|330")]

    lead = [(50, 300, "Details", "B", 14), (50, 330, "The following tables give more (in $m):")]
    pages = [(50, 250, PROSE), *lead], table("Stocks", "B"), table("Sacks", "B", 14)
    found = {heading for heading, text in headed(read, printed(*pages)) if "Bran" in text}
    assert found == {"Details > Stocks (in $m)", "Sacks"}


def test_a_column_of_amounts_has_the_scale_of_its_introduction(read):
    lead = (50, 70, "Our debts fall due as follows (in millions):")
    page = [lead, *rows(100, "In one year|$762", "In five years|111", "Later|166")]
    heading, text = headed(read, printed(page))[-1]
    assert heading == "(in millions)"
    assert text.split("\n\n") == ["In one year: $762", "In five years: 111", "Later: 166"]


def test_a_long_row_is_cut_between_its_cells(read):
    names = [f"Wages of the mill's second shift in week {n}" for n in range(1, 21)]
    texts = read.texts("a.csv", f"Mill,{','.join(names)}\nHull{',410' * 20}\nEly{',300' * 20}")
    fields = [field for text in texts if "410" in text for field in text.rstrip(";").split("; ")]
    assert fields == ["Mill: Hull", *(f"{name}: 410" for name in names)]


def test_bold_lines_are_headings_and_a_running_head_is_no_header(read):
    pages = [
        [
            (50, 30, "Mill Report"),
            (300, 30, "Private"),
            (50, 90, name, "B"),
            (50, 110, PROSE),
            *rows(140, "Shop|Staff|Vans", f"Hull|{n}|2", "Ely|7|3"),
            (280, 810, f"Page {n} of 2"),
        ]
        for n, name in enumerate(["Milling", "Baking"], 1)
    ]
    assert headed(read, printed(*pages))[3:] == [
        ("Baking", PROSE),
        ("Baking", "Shop: Hull; Staff: 2; Vans: 2"),
        ("Baking", "Shop: Ely; Staff: 7; Vans: 3"),
        ("", "Mill Report Private"),
    ]


LEFT = [
    "The harbour board met in March and it",
    "agreed that the fee for a mooring would",
    "rise in the spring to a new total of about",
    "480 pounds for each boat that is kept in",
    "the inner basin, as long as it is not more",
]
RIGHT = [
    "than twelve metres long. The cafe on the",
    "quay has a tenant who will pay a rent of",
    "950 pounds a month from the summer, if",
    "the kitchen has been rebuilt by then and",
    "the builders have finished all their work.",
]


@pytest.mark.parametrize("by_rows", [False, True])
def test_columns_are_read_one_after_the_other(read, by_rows):
    page = lines(50, 100, *LEFT) + lines(300, 100, *RIGHT)
    page.sort(key=lambda text: text[1] * by_rows)
    assert read.texts("a.pdf", printed(page)) == [" ".join(LEFT + RIGHT)]


@pytest.mark.parametrize(
    "between",
    [
        rows(100, "Boat|Fee|Berths", "Yacht|480|12", "Barge|650|3", xs=(300, 380, 440)),
        [
            (300, 100, "Terms", "B", 13),
            *lines(300, 120, "Berth: The place where a boat lies at night."),
        ],
    ],
    ids=["table", "box"],
)
def test_what_heads_the_next_column_stays_out_of_a_sentence(read, between):
    page = [*lines(50, 100, *LEFT), *between, *lines(300, 170, *RIGHT)]
    texts = read.texts("a.pdf", printed(page))
    assert texts[0].startswith(" ".join([*LEFT, "than twelve metres long."]))
    assert any("Boat: Barge; Fee: 650; Berths: 3" in t or "Berth: The place" in t for t in texts)


def test_a_link_is_not_the_rest_of_a_sentence_on_an_earlier_page(read):
    link = "https://example.org/harbour/fees/and/other/charges"
    assert read("a.pdf", printed(lines(50, 100, *LEFT), lines(50, 100, link)))[-1] == (
        "page 2",
        link,
    )


@pytest.mark.parametrize(
    ("end", "start", "whole"),
    [
        ("estates-", "office@example.org", "estates-office@example.org"),
        ("Anglo-", "Saxon", "Anglo-Saxon"),
        ("main-", "tenance", "maintenance"),
    ],
)
def test_a_word_keeps_its_own_hyphen_at_a_lines_end(read, end, start, whole):
    page = lines(50, 100, f"Send your questions about the lease to {end}", f"{start} staff.")
    assert read.texts("a.pdf", printed(page))[0].endswith(f"to {whole} staff.")


@pytest.mark.parametrize(("letter", "space"), [(2.5, 7), (-0.3, 1.6)], ids=["wide", "tight"])
def test_spaces_are_judged_by_the_lines_own_spacing(read, letter, space):
    (ruler := fpdf.FPDF(unit="pt")).set_font("Helvetica", size=10)
    page, x = [], 50
    for sign in (text := "Here is the chunk size"):
        page += [(x, 100, sign)] * (sign != " ")
        x += space if sign == " " else ruler.get_string_width(sign) + letter
    assert read.texts("a.pdf", printed(page)) == [text]


def test_marks_that_are_drawn_after_their_line_stand_by_their_words(read):
    marks = [(x, 96, "®", "", 6) for x in (72, 122)]
    words = [(50, 100, "Flour"), (80, 100, "and Bran"), (130, 100, "are ours.")]
    assert read.texts("a.pdf", printed([*words, (50, 113, "Try."), *marks])) == [
        "Flour® and Bran® are ours. Try."
    ]


def test_a_list_stays_with_its_lead_in(read):
    items = [text for y in (330, 350) for text in ((60, y, "·"), (75, y, f"Sack {y}"))]
    page = [*lines(50, 100, *[PROSE] * 7), (50, 310, "We sell the following products:"), *items]
    text = read.texts("a.pdf", printed(page))[-1].replace("·", "•")
    assert text.endswith("We sell the following products:\n• Sack 330\n• Sack 350")


def test_drawn_tick_boxes_stand_by_their_labels(read):
    def boxes(document):
        for x in (150, 250):
            document.rect(x, 91, 10, 10)

    page = [(50, 100, "Cover:"), (165, 100, "Flood"), (265, 100, "Theft"), (252, 100, "X")]
    assert read.texts("a.pdf", printed(page, drawing=boxes)) == ["Cover: ☐ Flood ☒ Theft"]


def test_the_boxes_of_a_form_are_no_columns(read):
    boxes = {
        "First name": (50, 80, 150),
        "Last name": (200, 80, 150),
        "Title": (350, 80, 150),
        "Street": (50, 110, 350),
        "Flat": (400, 110, 100),
        "Town": (50, 140, 200),
        "County": (250, 140, 250),
    }

    def borders(document):
        for box in boxes.values():
            document.rect(*box, 30)

    page = [(x + 3, y + 10, label) for label, (x, y, _) in boxes.items()]
    assert read.texts("a.pdf", printed(page, drawing=borders)) == [
        "First name; Last name; Title",
        "Street; Flat",
        "Town; County",
    ]


@pytest.mark.parametrize("is_table", [False, True])
def test_the_numbers_on_a_charts_axis_are_no_figures(read, is_table):
    labels = lines(50, 100, "Best", *["Good", "Fair", "Poor", "Bad"] * is_table)
    text = " ".join(read.texts("a.pdf", printed(lines(300, 100, *"54321") + labels)))
    assert (
        text.split() == ("Best: 5 Good: 4 Fair: 3 Poor: 2 Bad: 1" if is_table else "Best").split()
    )


NOTE = (
    "The driver left fourteen pallets at the north gate.\n"
    "Two boxes were wet and have been sent back.\n"
    "The balance to pay is 3815 pounds."
)
STAMP = "This copy was signed electronically and is kept by the records office under number 7."


def scanned(angle=0, *typed):
    sheet = Image.new("L", (900, 600), 255)
    ImageDraw.Draw(sheet).multiline_text(
        (60, 200), NOTE, font=ImageFont.load_default(28), spacing=16
    )
    sheet.rotate(angle, expand=True).save(file := io.BytesIO(), "PNG")
    return printed(typed, drawing=lambda document: document.image(file, 0, 0, 400))


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_scan(read, angle):
    program("tesseract")
    assert " ".join(read.texts("a.pdf", scanned(angle))).split() == NOTE.split()


def test_a_scan_under_typed_lines_is_read_or_else_named(read, monkeypatch):
    program("tesseract")
    document = scanned(0, (20, 15, STAMP), (20, 820, STAMP.upper()))
    assert (
        " ".join(read.texts("a.pdf", document)).split() == f"{STAMP} {NOTE} {STAMP.upper()}".split()
    )
    monkeypatch.setenv("PATH", "")
    read("a.pdf", document)
    assert read.gaps[0].startswith("page 1: a picture of text; install Tesseract")


@pytest.mark.parametrize("count", [2, 3])
def test_every_row_has_a_centred_cell_of_several_lines(read, count):
    page = rows(70, "Shop|Manager|Staff", xs=(50, 150, 300))
    for n, shop in enumerate(["Hull", "Ely", "Leeds"]):
        y = 100 + n * (13 * count + 10)
        names = [f"Anne Marie {shop}-", "Holt", "Junior"][:count]
        page += [(50, y, shop), *lines(150, y - 6.5 * (count - 1), *names), (300, y, str(n + 4))]
    assert read.texts("a.pdf", printed(page))[1] == (
        f"Shop: Ely; Manager: Anne Marie Ely-Holt{' Junior' * (count - 2)}; Staff: 5"
    )


def test_an_invoices_totals_are_no_prices(read):
    items = "Item|Price|Amount", "Flour|£18.50|£37.00", "Rye|£21.00|£84.00"
    page = rows(100, *items, "|Subtotal|£121.00", "|Total due|£145.20")
    assert read.texts("a.pdf", printed(page))[2:] == [
        "Subtotal; Amount: £121.00",
        "Total due; Amount: £145.20",
    ]


def test_the_labels_on_a_map_are_no_table(read):
    places = [(250, 85, "MS"), (290, 84, "AL"), (60, 98, "TX"), (170, 98, "LA")]
    places += [(330, 124, "FL"), (250, 137, "GA")]
    key = [(400, 87, "Rate", "B"), *lines(400, 100, "9.6%", "7.6%", "4.6%", "0.5%")]
    text = " ".join(read.texts("a.pdf", printed([*places, *key])))
    assert "9.6% 7.6% 4.6% 0.5%" in " ".join(text.split())


@pytest.mark.parametrize(
    ("heading", "foot", "title"),
    [
        ("Accident Report", "AX-5041", "Accident Report: Hull, AX-5041"),
        ("Accident Report", "Printed 2024-03-09", "Accident Report"),
        (
            "Northern Rivers and Harbours Safety Board Final Accident Report",
            "Case AX-5041",
            "Rivers and Harbours Safety Board Final Accident Report: Hull, AX-5041",
        ),
    ],
)
@pytest.mark.parametrize("gap", ["|", " "])
def test_a_report_is_named_for_the_case_that_its_foot_repeats(read, heading, foot, title, gap):
    facts = "Date:|2024-03-09", "Place:|Hull", "Number:|AX-5041"
    first = [(50, 120, heading, "B", 14), *rows(160, *(e.replace("|", gap) for e in facts))]
    pages = first, [(50, 300, PROSE)]
    read("a.pdf", printed(*([*page, (50, 820, foot)] for page in pages)))
    assert {passage.title for passage in read.passages} == {title}


def test_a_chain_of_words_broken_before_its_and(read):
    page = lines(50, 100, f"{PROSE} We touch", "on the landing, which was a perfectly good touch-")
    assert "touch-and-go" in read.texts("a.pdf", printed([*page, (50, 126, "and-go.")]))[0]


@pytest.fixture
def tesseract_runs(monkeypatch):
    program("tesseract")
    monkeypatch.setattr(subprocess, "run", run := Mock(wraps=subprocess.run))
    return run


def test_a_picture_on_every_page_is_recognised_once(read, tesseract_runs):
    page, document = (
        pypdfium2.PdfDocument(scanned(0, (20, 500, STAMP))),
        pypdfium2.PdfDocument.new(),
    )
    for _ in range(3):
        document.import_pages(page)
    document.save(file := io.BytesIO())
    assert " ".join(read.texts("a.pdf", file.getvalue())).count("3815") == 3
    assert tesseract_runs.call_count == 1


def test_clear_words_among_doubtful_ones_are_not_tried_upside_down(read, tesseract_runs):
    seen = [("Column", 95), ("Masks", 92), ("[Gi", 20), ("Views", 90), ("©@", 30)]
    words = (
        f"5\t1\t1\t1\t1\t{n}\t{90 * n}\t9\t80\t20\t{sure}\t{text}"
        for n, (text, sure) in enumerate(seen)
    )
    tesseract_runs.return_value = Mock(returncode=0, stdout="\n".join(["", *words]).encode())
    Image.new("L", (500, 100), 255).save(file := io.BytesIO(), "PNG")
    assert "Column Masks" in read.texts("a.png", file.getvalue())[0]
    assert tesseract_runs.call_count == 1


def test_the_garbage_collector_is_left_on(read):
    read("a.pdf", printed([(50, 100, PROSE)]))
    assert gc.isenabled()


def test_a_row_that_is_pushed_to_the_next_tab_stops_keeps_its_columns(read):
    xs = (50, 170, 210, 290)
    page = [
        *((*cell, "B") for cell in rows(100, "Item|Qty|Rate|Amount", xs=xs)),
        *rows(114, "Reception desk|1|£3,100.00|£3,100.00", xs=(50, 210, 250, 320)),
        *rows(128, "Frames|4|£140.00|£560.00", xs=(50, 170, 210, 320)),
        *rows(142, "Total|||£3,660.00", xs=xs),
    ]
    assert read.texts("a.pdf", printed(page)) == [
        "Item: Reception desk; Qty: 1; Rate: £3,100.00; Amount: £3,100.00",
        "Item: Frames; Qty: 4; Rate: £140.00; Amount: £560.00",
        "Item: Total; Amount: £3,660.00",
    ]


@pytest.mark.parametrize("desks", ["£820.00", "£1,230.00"])
def test_figures_that_nearly_touch_keep_their_columns(read, desks):
    page = [
        *((*cell, "B") for cell in rows(100, "Item|Price|Amount", xs=(50, 200, 246))),
        *rows(114, "Bookcase|£320.00|£2,560.00", xs=(50, 200, 239)),
        *rows(128, f"Desk|£410.00|{desks}", xs=(50, 200, 239 if "," in desks else 247)),
    ]
    assert read.texts("a.pdf", printed(page)) == [
        "Item: Bookcase; Price: £320.00; Amount: £2,560.00",
        f"Item: Desk; Price: £410.00; Amount: {desks}",
    ]


def test_totals_keep_a_line_each(read):
    totals = ["Subtotal before any tax £3,380.00", "Value added tax at 20% £676.00"]
    assert read.texts("a.pdf", printed(lines(300, 100, *totals))) == ["\n".join(totals)]


@pytest.mark.parametrize(("padding", "is_last"), [(6, False), (6, True), (0, False)])
def test_a_statements_entries_have_their_day_and_their_whole_description(read, padding, is_last):
    entries = [
        ("03 Mar", ["Direct debit", "WATER BOARD", "88213"], "42.10||957.90"),
        ("", ["Transfer", "INV 2019"], "|300.00|1,257.90"),
        ("10 Mar", ["Rent"], "650.00||607.90"),
        ("", ["Total"], "692.10|300.00|"),
    ]
    xs, y = (50, 120, 300, 380, 460), 120
    page = [(*cell, "B") for cell in rows(100, "Date|Details|Out|In|Balance", xs=xs)]
    for day, details, amounts in entries:
        page += rows(y, day) + lines(120, y, *details)
        page += rows(y + 13 * (len(details) - 1) * is_last, amounts, xs=xs[2:])
        y += 13 * len(details) + padding
    assert read.texts("a.pdf", printed(page)) == [
        "Date: 03 Mar; Details: Direct debit WATER BOARD 88213; Out: 42.10; Balance: 957.90",
        "Date: 03 Mar; Details: Transfer INV 2019; In: 300.00; Balance: 1,257.90",
        "Date: 10 Mar; Details: Rent; Out: 650.00; Balance: 607.90",
        "Details: Total; Out: 692.10; In: 300.00",
    ]


def test_an_address_stays_out_of_the_facts_beside_it(read):
    address = ["Ms Odile Wrenfield", "4 Sawyer Yard", "Exampleton"]
    facts = ["Order|PO-7731", "Placed|2 May 2025", "Due|16 May 2025"]
    page = lines(50, 100, *address) + rows(100, *facts, xs=(300, 400))
    text = "\n".join(read.texts("a.pdf", printed(page))).replace("\n\n", "\n")
    assert text.split("\n") == address + [fact.replace("|", ": ") for fact in facts]


ADDRESS = ["Wrenfield Bakehouse Limited", "4 Sawyer Yard", "Exampleton"]
SALE = "Item: Oats; Sacks: 15; Price: 31.00"


def sales(top):
    xs = (50, 300, 480)
    header = [(*cell, "B") for cell in rows(top, "Item|Sacks|Price", xs=xs)]
    return header + rows(top + 14, "Rye|12|24.00", "Wheat|18|40.00", "Oats|15|31.00", xs=xs)


@pytest.mark.parametrize("feet", [[50], [400], [50, 400]])
def test_a_foot_that_is_drawn_first_leaves_the_page_in_order(read, feet):
    page = [
        *((x, 800, "Registered office") for x in feet),
        (230, 60, "Tolliver Mill", "B", 20),
        *lines(50, 100, *ADDRESS),
        *lines(400, 100, "Order: PO-7731", "Date: 2 May 2025"),
        *sales(200),
    ]
    texts = read.texts("a.pdf", printed(page))
    assert texts[0] == "\n".join([*ADDRESS, "", "Order: PO-7731", "Date: 2 May 2025"])
    assert texts[-2] == SALE
    assert {passage.title for passage in read.passages} == {"Tolliver Mill"}


def test_a_banner_is_the_title_and_small_print_makes_no_heading_of_an_address(read):
    banner = [(50, 40, "Tolliver Mill", "B", 17), (440, 40, "Statement of account", "", 9)]
    small = (50, 300, PROSE, "", 7)
    page = [*banner, *lines(50, 100, *ADDRESS), *sales(200), small]
    assert {heading for heading, _ in headed(read, printed(page))} == {""}
    assert read.passages[0].title == "Tolliver Mill Statement of account"


@pytest.mark.parametrize(
    ("above", "heading"),
    [
        (lines(50, 100, *ADDRESS), ""),
        ([(50, 86, "Invoice to", "B"), *lines(50, 100, *ADDRESS)], ""),
        ([(400, 80, "Deliver to", "B"), *lines(400, 100, *ADDRESS)], ""),
        (lines(50, 150, "Flour and bran / mill@example.com"), ""),
        (lines(50, 150, "Orders (03) 5550 4120"), ""),
        (rows(130, "Insured|Mill", "Policy|PL-4", "From|2 May 2025", xs=(50, 120)), ""),
        (lines(50, 130, "Mill", "Stock", "At 31 May 2025"), "Mill Stock At 31 May 2025"),
        ([(50, 130, "Stock", "B"), (50, 150, PROSE)], "Stock"),
    ],
)
def test_an_address_or_contact_details_head_no_table(read, above, heading):
    assert (heading, SALE) in headed(read, printed([*above, *sales(200), (50, 300, PROSE)]))


@pytest.mark.parametrize(
    ("line", "is_heading"),
    [
        ("Balance owing: $76.84", False),
        ("Total due £1,089.00", False),
        ("Summe: 1.089,00 EUR", False),
        ("Grants over $5,000", True),
        ("Part 2: 10 rules", True),
    ],
)
def test_a_large_line_that_states_a_figure_is_text(read, line, is_heading):
    page = [(50, 100, PROSE), (50, 140, line, "B", 14), (50, 170, PROSE)]
    assert (line in " ".join(read.texts("a.pdf", printed(page)))) != is_heading


@pytest.mark.parametrize(
    ("under", "heading"),
    [
        (["2027 Budget", "Adopted on 17 November 2026"], "2027 Budget > Income"),
        (["Trade list, Summer 2026-27"], "Trade list, Summer 2026-27 > Income"),
        (["Millers since 1907"], "Tolliver Mill > Income"),
    ],
)
def test_a_subtitle_with_a_year_heads_the_rows(read, under, heading):
    top = [(50, 60, "Tolliver Mill", "B", 20), *lines(50, 80, *under), (50, 170, "Income", "B", 13)]
    assert (heading, SALE) in headed(read, printed([*top, *sales(200)]))


def test_lists_side_by_side_have_their_own_rows_and_headings(read):
    page = [
        (50, 100, "Payments", "B"),
        *rows(114, "Basic|2,480.00", "Overtime|139.50", "Bonus|100.00", xs=(50, 200)),
        (300, 100, "Deductions", "B"),
        *rows(114, "Tax|334.20", "Pension|108.78", "Loan|39.00", xs=(300, 450)),
        (50, 190, "Net pay is £2,237.52."),
    ]
    assert headed(read, printed(page)) == [
        ("Payments", "Basic: 2,480.00\n\nOvertime: 139.50\n\nBonus: 100.00"),
        ("Deductions", "Tax: 334.20\n\nPension: 108.78\n\nLoan: 39.00"),
        ("", "Net pay is £2,237.52."),
    ]


def test_a_label_that_wraps_beside_several_rows_stays_in_its_table(read):
    page = [
        *((*cell, "B") for cell in rows(100, "Site|Grain|Sacks")),
        *lines(50, 114, "Mill by", "the old", "bridge"),
        *rows(114, "|Rye|12", "|Oats|15", "|Wheat|18", "Quay|Rye|7"),
    ]
    assert "Grain: Oats; Sacks: 15" in " ".join(read.texts("a.pdf", printed(page)))


@pytest.mark.parametrize(
    ("names", "last"),
    [
        (["1. Term", "2. Charges", "Signatures"], "Signatures"),
        (["1. Term", "Renewal", "2. Charges", "Weekends"], "2. Charges > Weekends"),
    ],
)
def test_a_heading_ranks_with_numbered_ones_unless_its_like_are_among_them(read, names, last):
    page = [
        text
        for n, name in enumerate(names)
        for text in ((50, 100 + 60 * n, name, "B", 14), (50, 120 + 60 * n, PROSE))
    ]
    assert headed(read, printed(page))[-1] == (last, PROSE)


def test_the_head_of_a_lone_page_leaves_the_title_its_place(read):
    page = [(50, 40, "Tolliver Bakery, MA-17"), (50, 100, "Agreement", "B", 20), (50, 130, PROSE)]
    assert read.texts("a.pdf", printed(page)) == ["Tolliver Bakery, MA-17", PROSE]
    assert {passage.title for passage in read.passages} == {"Tolliver Bakery: Agreement"}
    assert (
        replace(read.passages[-1], path="scan.pdf").caption == "scan > Tolliver Bakery: Agreement"
    )


@pytest.mark.parametrize("folio", ["1", "Page 1", "Page 1 of 1"])
def test_a_lone_page_loses_its_number(read, folio):
    page = [(50, 40, "Printed 3 May 2026"), (500, 770, folio), (50, 100, "Agreement", "B", 20)]
    assert read.texts("a.pdf", printed([*page, (50, 130, PROSE)])) == ["Printed 3 May 2026", PROSE]
    assert {passage.title for passage in read.passages} == {"Agreement"}
