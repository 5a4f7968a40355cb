"""What Word, Excel and PowerPoint share: a package of parts, drawn text, SmartArt and charts."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from zipfile import ZipFile

from autohop.documents.readers import equations
from autohop.documents.readers.markup import Element, attribute, name, xml
from autohop.documents.readers.numerals import numeral
from autohop.documents.readers.pictures import Picture
from autohop.documents.tables.cells import Row, row_of
from autohop.documents.tables.number_formats import shown
from autohop.text import one_line, raised

_UNITS_AN_INCH = 914_400
_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


def related(package: ZipFile, part: str, kind: str = "") -> dict[str, str]:
    """The parts that `part` refers to, by their ids. An empty `part` is the package itself."""
    folder, file = posixpath.split(part)
    members = set(package.namelist())
    if (listing := posixpath.join(folder, "_rels", f"{file}.rels")) not in members:
        return {}
    targets = {
        link.get("Id"): posixpath.normpath(posixpath.join("/", folder, link.get("Target")))[1:]
        for link in xml(package.read(listing))
        if link.get("Type").endswith(f"/{kind}" if kind else "")
    }
    return {id: target for id, target in targets.items() if target in members}


def picture(
    package: ZipFile, links: Mapping[str, str], shape: Element, size: Sequence[float]
) -> Picture | None:
    """The picture in a shape, which is shown at this `size` in English Metric Units."""
    if not (part := links.get(attribute(shape.find(".//{*}blip"), "embed"))):
        return None
    cuts = (attribute(shape.find(".//{*}srcRect"), side, "0") for side in "ltrb")
    crop = tuple(float(cut.rstrip("%")) / (100 if "%" in cut else 100_000) for cut in cuts)
    width, height = (side / _UNITS_AN_INCH for side in size)
    return Picture(package.read(part), (width, height) if width else None, crop)


def paragraphs(body: Element) -> Iterator[str]:
    """The text of a shape, a cell or a diagram, with its automatic numbers."""
    counts: dict[int, int] = {}
    for paragraph in body.iter("{*}p"):
        if not (text := one_line("".join(map(_run, paragraph)))):
            continue
        level = int(attribute(paragraph.find("{*}pPr"), "lvl", "0"))
        numbering = paragraph.find("{*}pPr/{*}buAutoNum")
        counts = {at: n for at, n in counts.items() if at < level + (numbering is not None)}
        if numbering is not None:
            counts[level] = counts.get(level, int(numbering.get("startAt", 1)) - 1) + 1
            scheme = numbering.get("type", "")
            form = next((v for key, v in _PUNCTUATION.items() if scheme.endswith(key)), "{}.")
            text = f"{form.format(numeral(counts[level], _NUMERALS.get(scheme[:7], '1')))} {text}"
        yield text


def _run(run: Element) -> str:
    if name(run) == "br":
        return " "
    if (equation := run.find(".//{*}oMath")) is not None:
        return f" {equations.written(equation)} "
    text, style = run.findtext("{*}t") or "", run.find("{*}rPr")
    if attribute(style, "strike", "noStrike") != "noStrike":
        return ""
    return raised(text) if re.match("[1-9]", attribute(style, "baseline")) else text


def chart(space: Element) -> list[list[Row]]:
    """A table for each set of series that share their categories, under the chart's title."""
    titles = space.findall("{*}chart/{*}title")
    caption = [row_of([" ".join(paragraphs(title))]) for title in titles]
    axes = {
        attribute(title.getparent().find("{*}axId")): " ".join(paragraphs(title))
        for title in space.iterfind("{*}chart/{*}plotArea/*/{*}title")
    }
    tables: dict[tuple[str, *tuple[tuple[int, str], ...]], list[tuple[str, dict[int, str]]]] = {}
    for series in space.iter("{*}ser"):
        parts = {name(part): _points(part) for part in series}
        categories = parts.get("cat") or parts.get("xVal") or {}
        label = " ".join(parts.get("tx", {}).values()) or series.findtext("{*}tx/{*}v") or ""
        ids = [attribute(each) for each in series.getparent().iterfind("{*}axId")]
        across, up, *_ = [*(axes.get(id, "") for id in ids), "", ""]
        label = f"{label} ({up})" if label and up and up != label else label or up
        if values := parts.get("val") or parts.get("yVal"):
            tables.setdefault((across, *categories.items()), []).append((label, values))
    found = []
    for (across, *labels), columns in tables.items():
        names = dict(labels)
        rows = [row_of([across, *(label for label, _ in columns)], is_header=True)]
        for at in sorted({at for _, values in columns for at in values}):
            rows.append(row_of([names.get(at, ""), *(each.get(at, "") for _, each in columns)]))
        found.append([*caption, *rows])
    return found


def _points(part: Element) -> dict[int, str]:
    """A chart's categories or values as they are shown, by their places.

    Where categories have levels, an outer one holds until the next begins.
    """
    code = part.findtext(".//{*}formatCode")
    points: dict[int, str] = {}
    for level in part.findall(".//{*}lvl") or [part]:
        own = {int(pt.get("idx")): pt.findtext("{*}v") or "" for pt in level.iter("{*}pt")}
        outer = {
            at: own[max((i for i in own if i <= at), default=min(own))] for at in points if own
        }
        points = {at: f"{outer[at]} {points[at]}" for at in outer} or points or own
    return {
        at: shown(float(text), code)
        if code and re.fullmatch(r"-?[\d.]+(?:[eE].\d+)?", text)
        else text
        for at, text in points.items()
    }
