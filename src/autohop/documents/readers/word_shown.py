"""Rewrite a part of a Word file so that all which Word shows, and no more, is in plain runs."""

from collections.abc import Iterator
from zipfile import ZipFile

from lxml import etree

from autohop.documents.readers import equations, office
from autohop.documents.readers.office import Element, attribute
from autohop.documents.readers.word_styles import Numbering, Styles, is_on

_WRAPPERS = ("fldSimple", "dir", "bdo", "ruby", "rubyBase")


class Rewriter:
    """`root` is the XML of the package's `part`. `gaps` name what can't be read."""

    def __init__(self, package: ZipFile, part: str, root: Element, styles: Styles) -> None:
        self._package, self._links = package, office.related(package, part)
        self._root, self._styles = root, styles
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
        for table in self._all("tbl"):
            self._table(table)
        for paragraph in self._all("p"):
            self._number(paragraph, numbering)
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
        return office.xml(self._package.read(self._links[id])) if id in self._links else None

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
        is_lifted = attribute(style.get("position")).isdecimal() and "sz" in style
        is_lifted = is_lifted and int(attribute(style["position"])) > 3
        if is_lifted or attribute(style.get("vertAlign")) == "superscript":
            self._set(run, "rPr", self._new("vertAlign", val="superscript"))
        if is_on(style.get("b")):
            self._set(run, "rPr", self._new("b"))

    def _choice(self, choices: Element) -> None:
        entries = [attribute(entry) for entry in choices.iterfind("{*}listEntry")]
        chosen = int(attribute(choices.find("{*}result"), default="0"))
        next(choices.iterancestors("{*}r")).addprevious(self._text("".join(entries[chosen:][:1])))

    def _number(self, paragraph: Element, numbering: Numbering) -> None:
        is_gone = paragraph.xpath("*[1]/*/*[local-name()='del' or local-name()='moveFrom']")
        label = "" if is_gone else numbering.label(paragraph)
        if label and any(text.text for text in paragraph.iter("{*}t")):
            paragraph.insert(paragraph.find("{*}pPr") is not None, self._text(f"{label} "))

    def _table(self, table: Element) -> None:
        """What is shaded, or set off by the table's style, becomes bold, which mammoth keeps."""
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
