"""Word, Excel and PowerPoint files as their owners see them."""

import io
import zipfile

import docx
import openpyxl
import pptx
import pytest
import xlsxwriter
from lxml import etree
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Font
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Pt
from support import samples

from autohop.documents.identity import identified
from autohop.documents.tables.number_formats import shown

W = f'xmlns:w="{docx.oxml.ns.nsmap["w"]}"'
A = 'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"'
SQUARE = f"""<m:oMath xmlns:m="{docx.oxml.ns.nsmap["m"]}"><m:r><m:t>A=</m:t></m:r><m:f><m:num>
<m:sSup><m:e><m:r><m:t>3</m:t></m:r></m:e><m:sup><m:r><m:t>2</m:t></m:r></m:sup></m:sSup></m:num>
<m:den><m:r><m:t>n+1</m:t></m:r></m:den></m:f></m:oMath>"""


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (15, '0"%"', "15%"),
        (15, r"0\%", "15%"),
        (0.155, "0.0%", "15.5%"),
        (0.1 + 0.2, "General", "0.3"),
        (1200, "[$CHF] #,##0", "CHF 1,200"),
        (1200, "[$R$-416] #,##0.00", "R$ 1,200.00"),
        (-1200, '"£"#,##0', "-£1,200"),
        (2.5, '0.0 "kg"', "2.5 kg"),
        (3, 'General" days"', "3 days"),
        (2.675, "0.00", "2.68"),
        (-5, "#,##0;(#,##0)", "(5)"),
        (-5, "0;[Red]0", "-5"),
        (0, '0;-0;"nil"', "nil"),
        (0, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_)', "$-"),
        (1234567, '0.0,,"m"', "1.2m"),
        (1234567, '#,##0,"k"', "1,235k"),
        (2500, '[>=1000000]0.0,,"m";[>=1000]0.0,"k";0', "2.5k"),
        (42, "00000", "00042"),
        (5550141, "000-0000", "555-0141"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.5, "# ?/?", "1 1/2"),
        (0.3, "# ??/16", "5/16"),
        (1.5625, "[h]:mm", "37:30"),
        (90 / 86400, "mm:ss", "01:30"),
        (0.75, "h:mm AM/PM", "6:00 PM"),
        (45352, "mmm-yy", "March 2024"),
        (45352.5, "dd/mm/yyyy", "1 March 2024"),
        (45352.5, "[$-409]m/d/yy hh:mm;@", "1 March 2024 12:00"),
        (1e9, "dd/mm/yyyy", "1000000000"),
        (45352, '[$-411]ggge"年"m"月"d"日"', "1 March 2024"),
        (45352, "[$-404]e/m/d", "1 March 2024"),
        (45352, "[$-107041E]d mmmm bbbb", "1 March 2024"),
    ],
)
def test_number_formats(value, code, expected):
    assert shown(value, code) == expected


def test_cells_as_excel_shows_them(read):
    book = openpyxl.Workbook()
    marked = CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "6"))
    cut = CellRichText(TextBlock(InlineFont(strike=True), "900"), "950")
    sheet = book.active
    for row in [[*"ABCDEF"], ["Roof", 15, marked, cut, 7, 8], ["Secret", 1]]:
        sheet.append(row)
    sheet["B2"].number_format, sheet["E2"].font = '0"%"', Font(strike=True)
    sheet["A2"].comment, sheet.oddHeader.left.text = Comment("Ask Jon.", "Ann"), "Account 4041"
    sheet.column_dimensions["F"].hidden = sheet.row_dimensions[3].hidden = True
    book.create_sheet("Old").sheet_state = "hidden"
    assert read.texts("a.xlsx", samples.saved(book.save))[1:] == [
        "A: Roof; B: 15%; C: 10⁶; D: 950",
        "Comment on A2: Ask Jon.\n\nAccount 4041",
    ]
    assert read.gaps == (
        "Sheet: hidden rows are left out (3)",
        "Sheet: hidden columns are left out (F)",
        "Old: it is hidden, and so left out",
    )


def rewritten(content, *changes):
    """A workbook with some of its XML replaced."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    members = {name: archive.read(name).decode() for name in archive.namelist()}
    for old, new in changes:
        members = {name: text.replace(old, new) for name, text in members.items()}
    return samples.zipped(members)


def test_a_strict_workbook(read):
    content = rewritten(
        samples.workbook([["Shop", "Takings"], ["Leeds_x000D_\nWest", 4180]]),
        *(
            (f"schemas.openxmlformats.org/{part}/2006/", f"purl.oclc.org/ooxml/{part}/")
            for part in ("spreadsheetml", "officeDocument")
        ),
    )
    assert read.texts("a.xlsx", content)[-1] == "Shop: Leeds West; Takings: 4180"


@pytest.mark.parametrize(
    ("id", "value", "expected"),
    [
        (32, 0.5625, "13:30"),
        *((id, 0.5625, "13:30:00") for id in (33, 34, 35)),
        *((id, 45352, "1 March 2024") for id in (27, 34, 57)),
    ],
)
def test_the_built_in_formats_of_east_asia(read, id, value, expected):
    book = openpyxl.Workbook()
    for row in ["Shop", "When"], ["Leeds", value]:
        book.active.append(row)
    book.active["B2"].number_format = "0.00"
    content = rewritten(samples.saved(book.save), ('numFmtId="2"', f'numFmtId="{id}"'))
    assert read.texts("a.xlsx", content)[-1] == f"Shop: Leeds; When: {expected}"


def test_formulas_that_were_never_calculated_are_reported(read):
    rows = [["Job", "Net", "Gross"], ["Roof", 0, "=B2+5"]]

    def with_placeholders(file):
        with xlsxwriter.Workbook(file) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)

    for content in samples.workbook(rows), samples.saved(with_placeholders):
        assert read.texts("a.xlsx", content)[-1] == "Job: Roof; Net: 0"
        assert read.gaps[0].startswith("Sheet1: formulas were never calculated (C2)")


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (run("10") + run("6", '<w:vertAlign w:val="superscript"/>'), "10⁶"),
        *(
            (run("900", f"<w:{way}/>") + run("950"), "950")
            for way in ("strike", "dstrike", "vanish")
        ),
        (run("900", '<w:rStyle w:val="Gone"/>') + run("950", '<w:strike w:val="0"/>'), "950"),
        (run("Due ") + f'<w:fldSimple w:instr="REF a">{run("1 May")}</w:fldSimple>', "Due 1 May"),
        (SQUARE, "A= 3²/(n+1)"),
        (
            '<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="1"/></w14:checkbox></w:sdtPr>'
            f"<w:sdtContent>{run('☒')}</w:sdtContent></w:sdt>{run(' Theft')}",
            "☒ Theft",
        ),
        (
            '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:ddList><w:result w:val="1"/>'
            '<w:listEntry w:val="No"/><w:listEntry w:val="Yes"/></w:ddList></w:ffData></w:fldChar>'
            '</w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>',
            "Yes",
        ),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_runs_in_word(read, xml, expected):
    style = '<w:style w:type="character" w:styleId="Gone"><w:rPr><w:vanish/></w:rPr></w:style>'
    content = samples.word(
        xml=f"<w:p>{xml}</w:p>", parts={"styles": f"<w:styles {W}>{style}</w:styles>"}
    )
    assert (read.texts("a.docx", content), read.gaps) == ([expected], ())


def test_automatic_numbers_in_word(read):
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="{start}"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for at, (start, kind, text) in enumerate(
            [(7, "decimal", "%1"), (1, "decimal", "%1.%2"), (4, "lowerRoman", "(%3)")]
        )
    )
    numbering = f"""<w:numbering {W}><w:abstractNum w:abstractNumId="1">{levels}</w:abstractNum>
    <w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num><w:num w:numId="2">
    <w:abstractNumId w:val="1"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/>
    </w:lvlOverride></w:num></w:numbering>"""
    xml = "".join(
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{id}"/></w:numPr></w:pPr>'
        f"{run('x')}</w:p>"
        for id, level in [(1, 0), (1, 1), (1, 1), (1, 2), (1, 0), (1, 1), (2, 0), (2, 0)]
    )
    [text] = read.texts("a.docx", samples.word(xml=xml, parts={"numbering": numbering}))
    assert text.split()[::2] == ["7", "7.1", "7.2", "(iv)", "8", "8.1", "1", "2"]


def test_smartart_charts_and_comments_in_word(read):
    def drawing(link):
        return f"<w:r><w:drawing><a:graphicData {A}>{link}</a:graphicData></w:drawing></w:r>"

    def points(tag, value, code=""):
        return f'<{tag}><formatCode>{code}</formatCode><pt idx="0"><v>{value}</v></pt></{tag}>'

    series = points("tx", "Up") + points("cat", "May") + points("val", 0.25, "0%")
    parts = {
        "diagramData": f"<a:t {A}><a:p><a:r><a:t>Treasurer: Odile</a:t></a:r></a:p></a:t>",
        "chart": f"<c><ser>{series}</ser></c>",
        "comments": f'<w:comments {W}><w:comment w:id="0" w:author="Ann"><w:p>{run("Too low.")}'
        "</w:p></w:comment></w:comments>",
    }
    xml = f'<w:p>{run("Rent.")}<w:r><w:commentReference w:id="0"/></w:r></w:p><w:p>'
    xml += drawing('<a:relIds r:dm="diagramData"/>') + "</w:p><w:p>"
    xml += drawing('<a:chart r:id="chart"/>') + "</w:p>"
    assert read.texts("a.docx", samples.word(xml=xml, parts=parts)) == [
        "Rent.\n\nComment by Ann: Too low.\n\nTreasurer: Odile",
        "May; Up: 25%",
    ]


def test_what_word_holds_but_cannot_be_read_is_reported(read):
    xml = '<w:altChunk/><w:p><w:r><w:object><o:OLEObject ProgID="Visio"/></w:object></w:r></w:p>'
    assert read.texts("a.docx", samples.word("Text.", xml=xml)) == ["Text."]
    assert ["Visio" in read.gaps[0], "altChunk" in read.gaps[1]] == [True, True]


def test_marks_numbers_and_equations_on_a_slide(read):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    box = shapes.add_textbox(0, 0, 9, 9).element
    numbered = '<a:pPr><a:buAutoNum type="alphaLcParenR" startAt="2"/></a:pPr>'
    runs = '<a:r><a:t>$250</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>1</a:t></a:r>'
    runs += '<a:r><a:rPr strike="sngStrike"/><a:t>9</a:t></a:r>'
    for content in runs, f"<m>{SQUARE}</m>":
        box.txBody.append(etree.fromstring(f"<a:p {A}>{numbered}{content}</a:p>"))
    alternatives = etree.SubElement(shapes.element, "{mc}AlternateContent")
    etree.SubElement(alternatives, "{mc}Choice").append(box)
    assert read.texts("a.pptx", samples.saved(deck.save)) == ["b) $250¹\n\nc) A= 3²/(n+1)"]


def test_a_label_that_is_centred_across_cells_is_over_each_of_them(read):
    book = openpyxl.Workbook()
    months = ["Jan", "Feb", "Mar", "Apr", "May", "Jun"]
    for row in [None, "Q1", None, None, "Q2"], [None, *months], ["Receipts", *range(51, 57)]:
        book.active.append(row)
    for cell in book.active["B1:G1"][0]:
        cell.alignment = Alignment(horizontal="centerContinuous")
    assert "Q1 Mar: 53; Q2 Apr: 54" in read.texts("a.xlsx", samples.saved(book.save))[-1]


@pytest.mark.parametrize(("job", "label"), [("Doors", "Quillon, Doors"), ("Desks", "Desks")])
def test_indented_labels_that_repeat_say_whose_they_are(read, job, label):
    book = openpyxl.Workbook()
    for row in ["Job", "Net"], ["Tolliver", 40], ["Doors", 40], ["Quillon", 70], [job, 70]:
        book.active.append(row)
    book.active["A3"].alignment = book.active["A5"].alignment = Alignment(indent=1)
    assert read.texts("a.xlsx", samples.saved(book.save))[-2:] == [
        "Job: Quillon; Net: 70",
        f"Job: {label}; Net: 70",
    ]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            ["Item\t\tQty\tSum", "Desk\t1\t\t£310", "Van\t\t\t£45", "Door\t4\t£560", "Total\t£915"],
            ["Item: Desk; Qty: 1; Sum: £310", "Item: Van £45", "Item: Door; Qty: 4; Sum: £560"],
        ),
        (["\t2024\t2025", "Sales\t390\t432"], ["Sales; 2024: 390; 2025: 432"]),
        (["Net\tVAT\tGross", "Desk\t10\t2\t12", "Book\t5\t5"], ["Net VAT Gross\n\nDesk 10 2 12"]),
        (["To:\tAnn\tRef:\tA", "From:\tJon\tPages:\t2"], ["To: Ann Ref: A\n\nFrom: Jon Pages: 2"]),
    ],
)
def test_a_table_that_is_typed_with_tabs(read, lines, expected):
    assert "|".join(read.texts("a.docx", samples.word(*lines))).startswith("|".join(expected))


def test_boxes_of_text_side_by_side_keep_their_lines(read):
    document = docx.Document()
    left, right = document.add_table(1, 2).rows[0].cells
    left.text, right.text = "Bill to:\nTolliver Bakery", "Invoice no: 1041\nTerms: 30 days"
    assert read.texts("a.docx", samples.saved(document.save)) == [f"{left.text}\n\n{right.text}"]


@pytest.mark.parametrize(
    ("header", "heading", "name"),
    [
        ("Quotation for Marrowby School", "", "a > Quotation for Marrowby School, 12 January 2026"),
        ("Quotation for Marrowby School", "Bookcases", "a > Bookcases, 12 January 2026"),
        ("Draft", "", "a, 12 January 2026"),
    ],
)
def test_a_page_header_names_and_dates_a_letter(read, header, heading, name):
    document = docx.Document()
    for line in header, "Date: 12 January 2026":
        document.sections[0].header.add_paragraph(line)
    document.add_heading(heading, 0)
    for _ in range(12):
        document.add_paragraph(
            "We thank you for your enquiry, and are glad to give our prices below."
        )
    read("a.docx", samples.saved(document.save))
    assert identified(read.passages, "a.docx")[0].document == name


def test_a_bold_name_under_a_letter_is_no_heading(read):
    xml = f"<w:p>{run('Odile Wrenfield', '<w:b/>')}</w:p><w:p>{run('Director')}</w:p>"
    content = samples.word("We accept.", "Yours sincerely,", xml=xml)
    assert read.texts("a.docx", content)[0].endswith("sincerely,\n\nOdile Wrenfield\n\nDirector")


def test_a_decks_title_typed_titles_axes_and_hidden_slides(read):
    deck, figures = pptx.Presentation(), CategoryChartData()
    cover, sales, old = (deck.slides.add_slide(deck.slide_layouts[n]) for n in (0, 6, 5))
    cover.shapes.title.text, old.shapes.title.text = "Bank review", "Old forecast"
    old.element.set("show", "0")
    for top, text, size in (500, "Before returns", 12), (0, "Sales", 32):
        frame = sales.shapes.add_textbox(0, top, 99, 99).text_frame
        frame.text = text
        frame.paragraphs[0].runs[0].font.size = Pt(size)
    figures.categories = ["May"]
    figures.add_series("Doors", [12])
    chart = sales.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 200, 99, 99, figures).chart
    chart.category_axis.axis_title.text_frame.text = "Month"
    chart.value_axis.axis_title.text_frame.text = "£ thousands"
    read("a.pptx", samples.saved(deck.save))
    assert [(each.caption, each.text) for each in read.passages[1:]] == [
        ("Bank review > Sales", "Month: May; Doors (£ thousands): 12"),
        ("Bank review > Sales", "Before returns"),
    ]
    assert read.gaps == ("slide 3: it is hidden, and so left out",)
