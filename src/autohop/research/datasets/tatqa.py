"""TAT-QA's pages (Zhu et al., 2021) as documents, each with its own questions."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from autohop.reasoning.calculation import Calculation, has_operand
from autohop.research.datasets.layouts import Question, as_question
from autohop.research.datasets.tatqa_scores import written
from autohop.runtime.cache import cache_entry
from autohop.text import has_phrase, one_line, sentences, stems

_FILE = "report.html"
_SCALES = ("thousand", "million", "billion")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_SIGNED = re.compile(r"([$£€])[ (-]*(\d[\d,.]*)")
_COUNT = re.compile(r"(?<=[)\]]) / (?:[2-9]|1[0-2])(?![\d,.])")
"""How many figures an average is of."""
_PER_CENT = re.compile(r"(?: - 1\)?)? \* 100$")


def is_page(record: Any) -> bool:
    return isinstance(record, dict) and {"table", "paragraphs", "questions"} <= record.keys()


def questions_on(page: Mapping[str, Any]) -> Iterator[Question]:
    """A page's questions. Each searches that page, which is written to the cache as HTML."""
    rows = [[one_line(cell) for cell in row] for row in page["table"]["table"]]
    texts = [one_line(each["text"]) for each in page["paragraphs"]]
    folder = cache_entry("corpora", "tatqa", markup := _as_html(rows, texts))
    if not (folder / _FILE).exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _FILE).write_text(markup, "utf-8")
    lines = [one_line(" ".join(row)) for row in rows]
    prose = [text[start:end] for text in texts for start, end in sentences(text)]
    for each in page["questions"]:
        places = {"table": lines, "text": prose}.get(each["answer_from"], [*lines, *prose])
        question = as_question(_record(each, places, lines), 0)
        yield replace(question, corpus=folder, benchmark="tatqa")


def _as_html(rows: Sequence[Sequence[str]], texts: Sequence[str]) -> str:
    """The page, with the table after the text that leads up to one. The set doesn't place it."""
    cells = ("".join(f"<td>{html.escape(cell)}</td>" for cell in row) for row in rows)
    table = f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"
    blocks = [f"<p>{html.escape(text)}</p>" for text in texts]
    leading = [place for place, text in enumerate(texts[:4], 1) if text.endswith((":", ")"))]
    blocks.insert(max(leading, default=1), table)
    return "\n".join(['<!doctype html><meta charset="utf-8">', *blocks])


def _record(own: Mapping[str, Any], places: Sequence[str], rows: Sequence[str]) -> dict[str, Any]:
    asked, scale = stems(own["question"]), own["scale"]
    spans = [
        str(x) for x in (own["answer"] if isinstance(own["answer"], list) else [own["answer"]])
    ]
    labels: dict[str, Any] = {
        "kind": own["answer_type"].removeprefix("multi-"),
        "tatqa_answer": written(spans, scale),
    }
    if own["answer_type"] == "arithmetic":
        calculation = _calculation(own["derivation"], float(own["answer"]), scale)
        labels |= {"type": "calculate", "formula": calculation.formula}
        terms = Calculation(_COUNT.sub("", _PER_CENT.sub("", calculation.formula)))
        figures = [x for x in terms.operands if x != "0"]
        quotes = _best([[p for p in places if has_operand(x, p)] for x in figures], asked)
        is_amount = scale != "percent" and not {*"*/"} & {*terms.formula}
        sign, size = _currency(figures, quotes) * is_amount, spans[0].removeprefix("-")
        answer = "-" * (size != spans[0]) + sign + calculation.unit.replace("?", size)
    else:
        items = [one_line(span) for span in spans]
        is_scaled = scale in _SCALES
        answer = "; ".join(f"{x} {scale}" if is_scaled and x[-1:].isdigit() else x for x in items)
        quotes = _best(_holders(own, items, places, rows), asked)
    form = "list" if "; " in answer else "cell" if {*quotes} & {*rows} else "fact"
    evidence = [{"path": _FILE, "quote": quote} for quote in quotes]
    steps = [{"question": one_line(own["question"]), "answer": answer, "evidence": evidence}]
    metadata = {"type": form, "steps": steps} | labels
    return {"id": own["uid"], "question": own["question"], "answer": answer, "metadata": metadata}


def _holders(
    own: Mapping[str, Any], items: Sequence[str], places: Sequence[str], rows: Sequence[str]
) -> list[list[str]]:
    """For each part of an answer that is read, or each figure compared, the places that have it."""
    parts = own["derivation"].split("##") if own["answer_type"] == "count" else items
    parts = [part[start:end] for part in parts for start, end in sentences(part)]
    if own["req_comparison"]:
        is_told = own["derivation"].startswith("locate")  # Its only figure is a row's number.
        figures = [] if is_told else re.findall(r"\d[\d,.]*", _YEAR.sub("", own["derivation"]))
        is_when = all(len(_YEAR.findall(item)) == 1 for item in items)
        if not figures and is_when and "table" in own["answer_from"]:
            return [[row for row in rows if re.search(r"[\d%—]\)?$", _YEAR.sub("year", row))]]
        parts = figures or parts
    return [[p for p in places if has_phrase(part, p)] for part in parts]


def _best(holders: Sequence[Sequence[str]], asked: set[str]) -> list[str]:
    """Of each part's holders, the one with most of the question's words and of the other parts."""

    def fit(place: str) -> int:
        return len(asked & stems(place)) + sum(place in each for each in holders)

    return list(dict.fromkeys(max(each, key=fit) for each in holders if each))


def _currency(figures: Sequence[str], quotes: Sequence[str]) -> str:
    """The sign that the quotations put before any of the figures, unless they have several."""
    signed = _SIGNED.findall(" ".join(quotes))
    signs = {sign for sign, size in signed if any(has_operand(x, size) for x in figures)}
    return signs.pop() if len(signs) == 1 else ""


def _calculation(derivation: str, answer: float, scale: str) -> Calculation:
    """The label's formula, with the factor for a percentage, which the authors leave out."""
    formula = re.sub(r"[^-+*/()\[\]\d.,]", "", derivation)
    formula = re.sub(r"(?<=[\d)\]])([-+*/])", r" \1 ", formula)
    value = Calculation(formula).value
    if scale == "percent" and value is not None and abs(100 * value - answer) < abs(value - answer):
        is_product = Calculation(f"{formula} * 100").value == 100 * value
        formula = f"{formula} * 100" if is_product else f"({formula}) * 100"
    return Calculation(formula, "?%" if scale == "percent" else f"? {scale}".strip())
