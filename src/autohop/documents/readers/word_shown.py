"""Rewrite a part of a Word file so that all which Word shows, and no more, is in plain runs."""

import re
from collections.abc import Iterator
from copy import deepcopy
from zipfile import ZipFile

from lxml import etree

from autohop.documents.readers import equations, office, word_fields, word_headings, word_tabs
from autohop.documents.readers.markup import Element, attribute, xml
from autohop.documents.readers.pictures import Picture
from autohop.documents.readers.word_styles import BULLET, Numbering, Styles, is_on

INSERT = "\ue000"
"""Begins a paragraph that stands for a picture or an inserted file, whose number follows."""
_AN_INCH = {"pt": 72, "px": 96, "in": 1, "cm": 2.54, "mm": 25.4}
_WRAPPERS = ("fldSimple", "dir", "bdo", "ruby", "rubyBase")


class Rewriter:
    """Rewrites `root`, the XML of the package's `part`, and names in `gaps` what can't be read.

    Pictures and inserted files are added to `inserts`. Each paragraph gets a style: `level1` and
    so on, `bullet`, `item`, `contents` or `plain`. The runs of a form's field get `field`.
    """

    def __init__(
        self,
        package: ZipFile,
        part: str,
        root: Element,
        styles: Styles,
        inserts: list[Picture | bytes],
    ) -> None:
        self._package, self._links = package, office.related(package, part)
        self._root, self._styles, self._inserts = root, styles, inserts
        self._w = root.tag.partition("}")[0] + "}"
        self.gaps: list[str] = []

    def rewrite(self, numbering: Numbering) -> None:
        for alternatives in self._all("AlternateContent", "{*}"):  # The fallback has it as well.
            if alternatives.find("{*}Fallback//{*}t") is not None:
                etree.strip_elements(alternatives, "{*}Choice")
            else:
                etree.strip_elements(alternatives, "{*}Fallback")
        etree.strip_tags(self._root, "{*}AlternateContent", "{*}Choice", "{*}Fallback")
        etree.strip_elements(self._root, *(self._w + tag for tag in ("rt", "rubyPr", "fldData")))
        etree.strip_tags(self._root, *(self._w + tag for tag in _WRAPPERS))
        for run in self._all("r"):
            self._run(run)
        for element in self._all("cr") + self._all("ptab"):
            element.tag = f"{self._w}br"
        for equation in self._all("oMath", "{*}"):
            equation.getparent().replace(equation, self._text(f" {equations.written(equation)} "))
        etree.strip_elements(self._root, "{*}oMathParaPr")
        etree.strip_tags(self._root, "{*}oMathPara")
        for choices in self._all("ddList"):
            self._choice(choices)
        for control in self._all("control"):
            self._control(control)
        for run, is_prompt in list(word_fields.filled_runs(self._root)):
            self._field(run, is_prompt)
        for body in self._all("body"):
            for typed in word_tabs.tables(body):
                self._tabulate(typed)
        labels = {paragraph: self._number(paragraph, numbering) for paragraph in self._all("p")}
        self._restyle(labels)
        for table in self._all("tbl"):
            self._table(table)
        for shape in reversed(list(self._root.iter("{*}pic", "{*}imagedata"))):
            self._picture(shape)
        for chunk in self._all("altChunk"):
            if part := self._links.get(attribute(chunk, "id")):
                chunk.getparent().replace(chunk, self._insert(self._package.read(part)))
        for graphic in self._all("graphicData", "{*}"):
            for anchor in list(graphic.iterancestors(f"{self._w}p"))[:1]:
                for block in reversed(list(self._drawn(graphic))):
                    anchor.addnext(block)
        for box in self._all("txbxContent"):  # mammoth finds a box in only some kinds of shape.
            for anchor in list(box.iterancestors(f"{self._w}p"))[:1]:
                for block in reversed(box):
                    anchor.addnext(block)
        for embedded in self._all("OLEObject", "{*}"):
            self.gaps.append(f"an embedded object ({embedded.get('ProgID')}) can't be read")
        etree.strip_elements(self._root, *(self._w + tag for tag in ("drawing", "pict", "object")))

    def _part(self, id: str) -> Element | None:
        return xml(self._package.read(self._links[id])) if id in self._links else None

    def _all(self, tag: str, namespace: str = "") -> list[Element]:
        return list(self._root.iter((namespace or self._w) + tag))

    def _new(self, tag: str, *children: Element, **values: str) -> Element:
        element = etree.Element(self._w + tag, {self._w + key: v for key, v in values.items()})
        element.extend(children)
        return element

    def _text(self, text: str) -> Element:
        run = self._new("r", self._new("t"))
        run[0].text = text
        return run

    def _set(self, holder: Element, group: str, setting: Element) -> None:
        if holder.find(self._w + group) is None:
            holder.insert(0, self._new(group))
        holder.find(self._w + group).insert(0, setting)

    def _run(self, run: Element) -> None:
        style = self._styles.of_run(run)
        if any(is_on(style.get(name)) for name in ("vanish", "strike", "dstrike")):
            etree.strip_elements(run, "{*}t", "{*}sym", "{*}drawing", "{*}pict")
        for symbol in run.findall("{*}sym"):
            code = chr(int(attribute(symbol, "char", "0"), 16))
            if (box := word_fields.boxes(code, attribute(symbol, "font"))) != code:
                run.replace(symbol, self._text(f"{box} ")[0])
        for text in run.iterfind("{*}t"):
            text.text = word_fields.boxes(text.text or "", attribute(style.get("rFonts"), "ascii"))
        is_lifted = attribute(style.get("position")).isdecimal() and "sz" in style
        is_lifted = is_lifted and int(attribute(style["position"])) > 3
        if is_lifted or attribute(style.get("vertAlign")) == "superscript":
            self._set(run, "rPr", self._new("vertAlign", val="superscript"))
        if is_on(style.get("b")):
            self._set(run, "rPr", self._new("b"))

    def _choice(self, choices: Element) -> None:
        entries = [attribute(entry) for entry in choices.iterfind("{*}listEntry")]
        chosen = int(attribute(choices.find("{*}result"), default="0"))
        run = self._text("".join(entries[chosen:][:1]))
        next(choices.iterancestors("{*}r")).addprevious(run)
        self._field(run, is_prompt=False)

    def _control(self, control: Element) -> None:
        part = self._links.get(attribute(control, "id"), "")
        states = office.related(self._package, part).values() if part else ()
        state = b"".join(map(self._package.read, states))
        shown = word_fields.control(xml(self._package.read(part)), state) if part else None
        if shown is None:
            self.gaps.append(f"the control {attribute(control, 'name')} can't be read")
        for holder in list(control.iterancestors("{*}r"))[:1]:
            holder.addprevious(run := self._text(f"{shown or ''} "))
            self._field(run, is_prompt=False)

    def _field(self, run: Element, is_prompt: bool) -> None:
        for text in run.iterfind("{*}t") if is_prompt else ():
            text.text = " "
        self._set(run, "rPr", self._new("rStyle", val="field"))

    def _insert(self, content: Picture | bytes) -> Element:
        self._inserts.append(content)
        return self._new("p", self._text(f"{INSERT}{len(self._inserts) - 1}"))

    def _picture(self, shape: Element) -> None:
        """Put a shape's picture after its paragraph or table, unless it only previews an object."""
        holders = list(shape.iterancestors(f"{self._w}p", f"{self._w}tbl"))
        if not holders or next(shape.iterancestors(f"{self._w}object"), None) is not None:
            return
        if part := self._links.get(attribute(shape, "id")):  # As Word drew it before 2007.
            sides = re.findall(
                r"(?:width|height):(\d+\.?\d*)(pt|px|in|cm|mm)", shape.getparent().get("style", "")
            )
            inches = [float(length) / _AN_INCH[unit] for length, unit in sides]
            shown = (inches[0], inches[1]) if len(inches) == 2 else None
            picture: Picture | None = Picture(self._package.read(part), shown)
        else:
            size = [float(attribute(shape.find(".//{*}xfrm/{*}ext"), k, "0")) for k in ("cx", "cy")]
            picture = office.picture(self._package, self._links, shape, size)
        if picture:
            holders[-1].addnext(self._insert(picture))

    def _restyle(self, labels: dict[Element, str]) -> None:
        bulleted = {paragraph for paragraph, label in labels.items() if label == BULLET}
        levels, guessed = word_headings.levels(self._root, self._styles, bulleted)
        for paragraph in guessed:  # A date or an amount has to be there to be quoted.
            if word_headings.has_figures("".join(paragraph.itertext())):
                paragraph.addnext(self._new("p", *map(deepcopy, paragraph.iterfind("{*}r"))))
        for paragraph, label in labels.items():
            style = "bullet" if label == BULLET else "item" if label else "plain"
            style = f"level{levels[paragraph]}" if paragraph in levels else style
            style = "contents" if re.match(r"toc \d", self._styles.name(paragraph)) else style
            self._set(paragraph, "pPr", self._new("pStyle", val=style))

    def _number(self, paragraph: Element, numbering: Numbering) -> str:
        is_gone = paragraph.xpath("*[1]/*/*[local-name()='del' or local-name()='moveFrom']")
        label = "" if is_gone else numbering.label(paragraph)
        if label not in ("", BULLET) and any(text.text for text in paragraph.iter("{*}t")):
            run = self._text(f"{label} ")
            paragraph.insert(paragraph.find("{*}pPr") is not None, run)
            self._set(run, "rPr", self._new("b"))  # Or a bold paragraph would no longer be so.
        return label

    def _tabulate(self, typed: word_tabs.Typed) -> None:
        next(iter(typed)).addprevious(table := self._new("tbl"))
        for paragraph, cells in typed.items():
            table.append(self._new("tr", *(self._new("tc", cell) for cell in cells)))
            paragraph.getparent().remove(paragraph)
        etree.strip_elements(table, "{*}pPr")  # A heading in a cell would undo the table.

    def _table(self, table: Element) -> None:
        """Make bold, which mammoth keeps, what is shaded or set off by the table's style."""
        look = table.find("{*}tblPr/{*}tblLook")
        has_header = int(attribute(look, default="20"), 16) & 0x20 and any(
            attribute(part, "type") == "firstRow"
            for style in self._styles.chain(table.find("{*}tblPr/{*}tblStyle"))
            for part in style.iterfind("{*}tblStylePr")
        )
        for number, row in enumerate(table.iterfind("{*}tr")):
            cells = row.findall("{*}tc")
            fills = [attribute(cell.find("{*}tcPr/{*}shd"), "fill").lower() for cell in cells]
            for cell, fill in zip(cells, fills, strict=True):
                is_shaded = fill not in ("", "auto", "ffffff")
                is_label = is_shaded and (not number or len(set(fills)) > 1)
                for run in cell.iter("{*}r") if is_label or (has_header and not number) else ():
                    self._set(run, "rPr", self._new("b"))
            for skipped in row.iterfind("{*}trPr/{*}gridBefore"):
                span = self._new("tcPr", self._new("gridSpan", val=attribute(skipped)))
                skipped.getparent().addnext(self._new("tc", span))

    def _drawn(self, graphic: Element) -> Iterator[Element]:
        """The paragraphs of SmartArt, and the figures of a chart."""
        for link in graphic.iterfind("{*}relIds"):
            if (diagram := self._part(attribute(link, "dm"))) is None:
                self.gaps.append("a diagram's text is missing")
            else:
                yield from (self._new("p", self._text(t)) for t in office.paragraphs(diagram))
        for link in graphic.iterfind("{*}chart"):
            space = self._part(attribute(link, "id"))
            if not (tables := [] if space is None else office.chart(space)):
                self.gaps.append("a kind of chart that can't be read")
            for rows in tables:
                yield (table := self._new("tbl"))
                for row in rows:
                    texts = (self._new("p", self._text(text)) for text in row.texts)
                    table.append(self._new("tr", *(self._new("tc", text) for text in texts)))
                    if row.is_marked:
                        self._set(table[-1], "trPr", self._new("tblHeader"))
