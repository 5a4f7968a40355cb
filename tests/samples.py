"""Files made by the libraries that people's own programs use."""

import io
import zipfile

import docx
import fpdf
import openpyxl
import pypdfium2


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def word(*paragraphs, xml="", footnote=None):
    """`xml` is put at the end of the body."""
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    archive = zipfile.ZipFile(io.BytesIO(saved(document.save)))
    members = {name: archive.read(name) for name in archive.namelist()}
    body = members["word/document.xml"].decode()
    members["word/document.xml"] = body.replace("<w:sectPr", f"{xml}<w:sectPr", 1)
    if footnote:
        members["word/footnotes.xml"] = (
            f'<w:footnotes xmlns:w="{docx.oxml.ns.nsmap["w"]}"><w:footnote w:id="2">'
            f"<w:p><w:r><w:t>{footnote}</w:t></w:r></w:p></w:footnote></w:footnotes>"
        )
    return zipped(members)


def workbook(rows, name="Sheet1", merge=None):
    book = openpyxl.Workbook()
    book.active.title = name
    for row in rows:
        book.active.append(row)
    if merge:
        book.active.merge_cells(merge)
    return saved(book.save)


def pdf(*pages, running=None, password=None):
    """A page is text, a table's rows, or an image that fills it."""
    document = fpdf.FPDF()
    document.set_font("Helvetica", size=11)
    if password:
        document.set_encryption("owner", password)
    for number, page in enumerate(pages, 1):
        document.add_page()
        if running:
            document.text(10, 10, running)
            document.text(90, 290, f"Page {number} of {len(pages)}")
        document.set_y(50)
        if isinstance(page, str):
            document.multi_cell(0, 5, page)
        elif isinstance(page, list):
            with document.table(page):
                pass
        else:
            document.image(page, 0, 0, document.w, document.h)
    return bytes(document.output())


def scan(text):
    return pypdfium2.PdfDocument(pdf(text))[0].render(scale=2, grayscale=True).to_pil()


def epub(*chapters):
    items = "".join(f'<item id="c{i}" href="text/c%20{i}.xhtml"/>' for i in range(len(chapters)))
    spine = "".join(f'<itemref idref="c{i}"/>' for i in range(len(chapters)))
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
            "OPS/book.opf": '<package xmlns="http://www.idpf.org/2007/opf"><title>The Book</title>'
            f"<manifest>{items}</manifest><spine>{spine}</spine></package>",
            **{f"OPS/text/c {i}.xhtml": page for i, page in reversed(list(enumerate(chapters)))},
        }
    )
