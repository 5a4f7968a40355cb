"""PowerPoint, with its tables, diagrams, pictures, charts' figures, notes and comments."""

from collections.abc import Iterator
from dataclasses import replace
from zipfile import ZipFile

from autohop.documents import limits
from autohop.documents.document import Block, Gap, Heading, Paragraph, Title
from autohop.documents.readers import office
from autohop.documents.readers.markup import Element, attribute, name, xml
from autohop.documents.readers.pictures import Pictures
from autohop.documents.readers.slide_order import Placed, in_order
from autohop.documents.tables import grid
from autohop.documents.tables.captions import is_title
from autohop.documents.tables.cells import BLANK, Cell, Row

_TRUE = ("1", "true")
_TITLES = ("title", "ctrTitle")
_USUAL_SIZE = 1800
"""In hundredths of a point."""


def read(data: bytes) -> Iterator[Block]:
    package, pictures = limits.checked_zip(data), Pictures()
    [main] = office.related(package, "", "officeDocument").values()
    if name(deck := xml(package.read(main))) != "presentation":
        raise ValueError(f"it holds a {name(deck)}")
    parts = office.related(package, main)
    footers: dict[str, str] = {}
    for number, entry in enumerate(deck.iterfind("{*}sldIdLst/{*}sldId"), 1):
        place = f"slide {number}"
        if not (part := next((parts[id] for id in entry.attrib.values() if id in parts), "")):
            yield Gap(f"{place} is missing")
            continue
        slide = _Slide(package, part, place)
        if slide.is_hidden:
            yield Gap(f"{place}: it is hidden, and so left out")
            continue
        yield from map(Title, slide.texts("ctrTitle") if number == 1 else ())
        yield from slide.blocks(pictures)
        for footer in slide.texts("ftr"):
            footers.setdefault(footer, place)
    yield Heading(1, "")
    yield from (Paragraph(text, place) for text, place in footers.items())


class _Slide:
    def __init__(self, package: ZipFile, part: str, place: str) -> None:
        self._package, self._part, self._place = package, part, place
        self._links = office.related(package, part)
        layouts = list(office.related(package, part, "slideLayout").values())
        masters = (office.related(package, each, "slideMaster").values() for each in layouts)
        self._layouts = [*layouts, *(master for found in masters for master in found)]
        self._root = xml(package.read(part))
        self.is_hidden = self._root.get("show") in ("0", "false")
        self._shapes = list(self._placed(self._root.find("{*}cSld/{*}spTree")))

    def texts(self, *roles: str) -> list[str]:
        return [each.text for each in self._shapes if _role(each.shape) in roles]

    def blocks(self, pictures: Pictures) -> Iterator[Block]:
        title = [each for each in self._shapes if _role(each.shape) in _TITLES][:1]
        title = title or _typed_title([each for each in self._shapes if each.text])
        yield Heading(1, "".join(each.text for each in title), self._place)
        body = [e for e in self._shapes if _role(e.shape) not in ("ftr", "dt", "sldNum")]
        drawn = [e for e in body if not e.text and name(e.shape) != "graphicFrame"]
        # A picture often lies behind the text, where it would hide the gaps between the boxes.
        for each in in_order([e for e in body if e not in title and e not in drawn]):
            yield from self._content(each.shape)
        if len(drawn) == len(body):  # Some programs export a whole slide as its background.
            drawn += (Placed(each, (0, 0), (0, 0)) for each in self._root.iter("{*}bg"))
        for each in in_order(drawn):
            if picture := office.picture(self._package, self._links, each.shape, each.size):
                yield from pictures.read(picture, self._place)
        for _ in self._root.iter("{*}videoFile", "{*}audioFile"):
            yield Gap(f"{self._place}: a recording can't be read")
        for notes in self._related("notesSlide"):
            for shape in notes.iter("{*}sp"):
                if _role(shape) in ("body", ""):
                    yield Paragraph("\n".join(office.paragraphs(shape)), self._place)
        for comments in self._related("comments"):
            old = (each.text or "" for each in comments.iter("{*}text"))
            texts = (*old, *office.paragraphs(comments))
            yield from (Paragraph(f"Comment: {text}", self._place) for text in texts)

    def _related(self, kind: str) -> list[Element]:
        parts = office.related(self._package, self._part, kind).values()
        return [xml(self._package.read(part)) for part in parts]

    def _placed(self, group: Element) -> Iterator[Placed]:
        """The shapes that show something, placed in the coordinates of `group`'s children."""
        for shape in group:
            if attribute(shape.find("*/{*}cNvPr"), "hidden") in _TRUE:
                continue
            if name(shape) == "AlternateContent":  # For an equation, the other one is a picture.
                yield from (inner for choice in shape[:1] for inner in self._placed(choice))
            elif name(shape) == "grpSp":
                frame = shape.find("{*}grpSpPr/{*}xfrm")
                yield from (_ungrouped(inner, frame) for inner in self._placed(shape))
            elif name(shape) in ("sp", "graphicFrame", "pic"):
                text, frame = " ".join(office.paragraphs(shape)), self._frame(shape)
                run = shape.find(".//{*}rPr")
                font = attribute(run, "sz"), attribute(run, "b", "0")
                if text or name(shape) != "sp" or shape.find("*/{*}blipFill") is not None:
                    yield Placed(shape, _pair(frame, "off"), _pair(frame, "ext"), text, font)

    def _frame(self, shape: Element) -> Element | None:
        """A shape's position, which a placeholder may take from its layout or from the master."""
        for at in range(len(self._layouts) + 1):
            frames = shape.findall("{*}spPr/{*}xfrm") + shape.findall("{*}xfrm")
            if frames or at == len(self._layouts) or _role(shape) in _TITLES:
                break
            key = _role if at else _index  # A master has one placeholder for each role.
            found = xml(self._package.read(self._layouts[at])).iterfind(".//{*}ph/../../..")
            shape = next((e for e in found if (key(e) or "body") == (key(shape) or "body")), shape)
        return frames[0] if frames else None

    def _content(self, shape: Element) -> Iterator[Block]:
        content, place = shape.find("{*}graphic/{*}graphicData/*"), self._place
        if content is None:
            yield from (Paragraph(text, place) for text in office.paragraphs(shape))
        elif name(content) == "tbl":
            has_header = attribute(content.find("{*}tblPr"), "firstRow") in _TRUE
            yield from grid.table(_rows(content, place), "usual" if has_header else "unsure")
        elif name(content) == "relIds" and (part := self._links.get(attribute(content, "dm"))):
            diagram = xml(self._package.read(part))
            yield from (Paragraph(text, place) for text in office.paragraphs(diagram))
        elif name(content) == "chart" and (part := self._links.get(attribute(content, "id"))):
            tables = office.chart(xml(self._package.read(part)))
            for rows in tables:
                yield from grid.table([replace(row, place=place) for row in rows], "stated")
            if not tables:
                yield Gap(f"{place}: a kind of chart that can't be read")
        else:
            yield Gap(f"{place}: an embedded object can't be read")


def _typed_title(shapes: list[Placed]) -> list[Placed]:
    """The topmost box, if it has a line of words in larger letters than any other."""
    shapes = sorted(shapes, key=lambda each: each.corner[::-1])
    sizes = [int(each.font[0] or _USUAL_SIZE) for each in shapes]
    if len(shapes) < 2 or sizes[0] <= max(sizes[1:]):
        return []
    first, *others = office.paragraphs(shapes[0].shape)
    return shapes[:1] if first[0].isalpha() and is_title(first) and not others else []


def _role(shape: Element) -> str:
    return attribute(shape.find("*/{*}nvPr/{*}ph"), "type")


def _index(shape: Element) -> str:
    return attribute(shape.find("*/{*}nvPr/{*}ph"), "idx", "0")


def _pair(frame: Element | None, tag: str) -> tuple[float, ...]:
    found = None if frame is None else frame.find(f"{{*}}{tag}")
    return tuple(float(attribute(found, k) or attribute(found, f"c{k}", "0")) for k in "xy")


def _ungrouped(inner: Placed, frame: Element | None) -> Placed:
    """A group's shape in the coordinates of the group itself."""
    corner, size, origin, span = (_pair(frame, tag) for tag in ("off", "ext", "chOff", "chExt"))
    scale = [a / b if b else 1 for a, b in zip(size, span, strict=True)]
    return replace(
        inner,
        corner=tuple(corner[i] + (inner.corner[i] - origin[i]) * scale[i] for i in (0, 1)),
        size=tuple(inner.size[i] * scale[i] for i in (0, 1)),
    )


def _rows(table: Element, place: str) -> list[Row]:
    rows: list[Row] = []
    for row in table.iterfind("{*}tr"):
        cells: list[Cell] = []
        for column, cell in enumerate(row.iterfind("{*}tc")):
            if cell.get("hMerge") in _TRUE:
                cells.append(cells[-1] if cells else BLANK)
            elif cell.get("vMerge") in _TRUE:
                cells.append(rows[-1].cells[column] if rows else BLANK)
            else:
                weights = [attribute(run.find("{*}rPr"), "b") for run in cell.iter("{*}r")]
                is_bold = all(weight in _TRUE for weight in weights)
                cells.append(Cell(" ".join(office.paragraphs(cell)), stands_out=is_bold))
        rows.append(Row(cells, place))
    return rows
