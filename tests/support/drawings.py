"""A table in each format, from a drawing such as "Shop|Staff / Hull|4".

A cell "<" is merged with the one to its left, "^" with the one above, and "*" begins a bold one.
"""

import docx
import fpdf
import openpyxl
import pptx

from support import samples


def cells(drawing):
    """Each cell's row, column, height, width, text and boldness."""
    rows = [line.split("|") for line in drawing.split(" / ")]
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            if text not in ("<", "^"):
                width = next(n for n in range(1, 99) if row[c + n : c + n + 1] != ["<"])
                height = next(n for n in range(1, 99) if [e[c] for e in rows[r + n :][:1]] != ["^"])
                yield r, c, height, width, text.lstrip("*"), text.startswith("*")


def size(drawing):
    return drawing.count(" / ") + 1, drawing.split(" / ")[0].count("|") + 1


def html(drawing):
    return "<table>" + "".join(
        "<tr>"
        + "".join(
            f"<td rowspan={height} colspan={width}>{f'<b>{text}</b>' if bold else text}"
            for r, _, height, width, text, bold in cells(drawing)
            if r == row
        )
        for row in range(size(drawing)[0])
    )


def xlsx(drawing):
    book = openpyxl.Workbook()
    for r, c, height, width, text, bold in cells(drawing):
        book.active.cell(r + 1, c + 1, text).font = openpyxl.styles.Font(bold=bold)
        if height * width > 1:
            book.active.merge_cells(None, r + 1, c + 1, r + height, c + width)
    return samples.saved(book.save)


def filled(table, drawing, frame):
    for r, c, height, width, text, bold in cells(drawing):
        if height * width > 1:
            table.cell(r, c).merge(table.cell(r + height - 1, c + width - 1))
        run = frame(table.cell(r, c)).paragraphs[0].add_run()
        run.text, run.font.bold = text, bold


def word(drawing):
    document = docx.Document()
    filled(document.add_table(*size(drawing)), drawing, lambda cell: cell)
    return samples.saved(document.save)


def slides(drawing):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    filled(shapes.add_table(*size(drawing), 0, 0, 99, 99).table, drawing, lambda c: c.text_frame)
    return samples.saved(deck.save)


def pdf(drawing, border=1):
    document = fpdf.FPDF()
    document.add_page()
    for r, c, height, width, text, bold in cells(drawing):
        document.set_font("Helvetica", "B" * bold, 10)
        document.set_xy(20 + 32 * c, 60 + 7 * r)
        document.cell(32 * width, 7 * height, text, border)
    return bytes(document.output())


FORMATS = {"html": html, "xlsx": xlsx, "docx": word, "pptx": slides, "pdf": pdf}
