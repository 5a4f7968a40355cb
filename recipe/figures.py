"""Print copies of TAT-QA's pages with other figures and years, and with more questions.

Usage: python recipe/figures.py TRAIN.json COPIES > pages.json
"""

import json
import random
import re
import sys
import tomllib
from collections.abc import Iterator
from itertools import groupby, islice, pairwise
from pathlib import Path
from typing import Any

from autohop.reasoning.calculation import Calculation
from autohop.text import one_line

Json = dict[str, Any]
Rows = dict[str, dict[int, str]]  # Each row's cell for each year.

WORDINGS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
KINDS = [*WORDINGS, *["change", "percentage_change", "average"] * 3, "share", "difference"]
NUMBER = re.compile(r"\d+(?:,\d{3}(?!\d))*(?:\.\d+)?")
YEAR = re.compile(r"(?<![\d,.])(?:19[89]|20[0-4])\d(?!\d)")
SHORT_YEAR = re.compile(r"(?:\bFY? ?|[’']|\b20\d\d[/–-]|/\d\d?/|\b[A-Z][a-z]{2}-)[012]\d\b")
AMOUNT = re.compile(rf"(?!{YEAR.pattern}|\W*000)[$£€(\- ]*{NUMBER.pattern}[ )]*")
THRESHOLD = re.compile(r"(?:than|above|below|exceed\w*|over|under|least|most)\W*\d")
RANKING = re.compile(r"\b(?:high|low|larg|small|great|bigg)(?:er|est)\b|\b(?:most|least|more)\b")
UNSCALED = r"%|shares|percent|debt to|margin|number|opened|\b(per|eps|rates?|ratio|price|days)\b"
CHANGE = re.compile(r"change|crease|varia|differ|growth")
SCALES = {"thousand": r"thous|(?<![\d,])000", "million": r"milli|[$£€] ?m\b", "billion": "billi|bn"}
chance = random.Random(0)


def size(cell: str) -> float:
    return float(re.sub(r"[^\d.]", "", cell)) * (-1 if {*"(-"} & {*cell} else 1)


def value(derivation: str, factor: int) -> float:
    exact = Calculation(re.sub(r"[^-+*/()\[\]\d.,]", "", derivation)).value or 0.0
    return int(result) if (result := round(exact * factor, 2)).is_integer() else result


class Redrawn:
    """New figures in the order of the old, so that a rise stays a rise and a total the largest."""

    def __init__(self, text: str) -> None:
        self.shift = 0 if SHORT_YEAR.search(text) else chance.randint(-9, 7)
        self.old = {each.replace(",", "") for each in NUMBER.findall(text)}
        self.new: dict[str, str] = {}
        # Days, weeks in a year, notes' numbers, counts of periods and a percentage's 100 stay.
        kept = re.compile(rf"[12]?\d|3[01]|5[23]|10+(\.0+)?|0\d+|0\.0+|{YEAR.pattern}")
        drawn = sorted((float(x), x) for x in self.old if not kept.fullmatch(x))
        for power, group in groupby(drawn, lambda each: int(f"{each[0]:e}".split("e")[1])):
            draws = {figure: chance.uniform(1, 9.9) * 10**power for _, figure in group}
            for figure, draw in zip(draws, sorted(draws.values()), strict=True):
                places = len(figure.partition(".")[2])
                new = f"{int(draw * 10**places) / 10**places:.{places}f}"
                self.new[figure] = str(int(new) + 100) if YEAR.fullmatch(new) else new

    def __call__(self, text: str) -> str:
        return NUMBER.sub(self.figure, text)

    def figure(self, found: re.Match[str]) -> str:
        if YEAR.fullmatch(old := found[0]):
            return str(int(old) + self.shift)
        whole, point, part = self.new.get(old.replace(",", ""), "").partition(".")
        return (f"{int(whole):,}" if "," in old else whole) + point + part if whole else old

    def knows(self, text: str) -> bool:
        known = self.old | {*map(str, range(13)), "100"}
        return all(each.replace(",", "") in known for each in NUMBER.findall(text))


def carried(own: Json, redrawn: Redrawn) -> Iterator[Json]:
    """A person's question on the copy, if it has another answer there that is sure to be right."""
    text, old, answer = own["question"], own["derivation"], own["answer"]
    new, spans = redrawn(old), answer if isinstance(answer, list) else []
    if THRESHOLD.search(text) or not redrawn.knows(" ".join([text, old, *spans])):
        return
    if own["answer_type"] == "arithmetic":
        is_fraction = "*" not in old and re.search(r"/\W*\d[\d.,]|-.*/\W*\d", old)
        factor = 100 if own["scale"] == "percent" and is_fraction else 1
        given, answer = float(answer), value(new, factor)
        if abs(value(old, factor) - given) > 0.011 or given * answer <= 0:
            return
    elif own["req_comparison"] or RANKING.search(text):
        chain = [each.strip(" %") for each in new.split(">")]
        is_chain = len(chain) > 1 and all(map(AMOUNT.fullmatch, chain))
        if not is_chain or any(size(a) <= size(b) for a, b in pairwise(chain)):
            return
    if (answer := [redrawn(each) for each in spans] or answer) != own["answer"]:
        yield own | {"question": redrawn(text), "derivation": new, "answer": answer}


def sections(table: list[list[str]], questions: list[Json], prose: str) -> tuple[list[Rows], str]:
    """The rows that can be named, under each heading or down to each total, and their scale."""
    top = next((n for n, row in enumerate(table) if any(map(AMOUNT.fullmatch, row[1:]))), 0)
    heads = [" ".join(row[n] for row in table[:top]).lower() for n in range(len(table[0]))]
    dated = {n: {*YEAR.findall(x)} for n, x in enumerate(heads) if n and not CHANGE.search(x)}
    years = {int(min(each)): n for n, each in dated.items() if len(each) == 1}
    undated = [n for n in dated if n not in years.values() and "note" not in heads[n]]
    scales = {name for name, signs in SCALES.items() if re.search(signs, " ".join(heads))}
    scales |= {*re.findall(r"\bin (thousand|million|billion)s", prose.lower())}
    scales |= {each["scale"] for each in questions if "table" in each["answer_from"]} & {*SCALES}
    is_odd = any(re.search(r"%|percent|quarter|months|\bq\d", heads[n]) for n in years.values())
    if is_odd or len(scales) > 1 or len(years) < 2 or any(x[n] for x in table for n in undated):
        return [], ""
    labels = [re.sub(r"(?i)^(less|add):? |( ?\(\w\)|[:*])+$", "", row[0]) for row in table]
    found: list[Rows] = [{}]
    is_plain, names = False, [each.lower() for each in labels]
    for n, (row, label, name) in enumerate(zip(table, labels, names, strict=True)):
        cells = {year: row[column] for year, column in years.items()}
        if n >= top and re.search(rf"{YEAR.pattern}|[A-Za-z]{{4}}", " ".join(row[1:])):
            break  # Another table's headings.
        is_plain = is_plain if any(row[1:]) else bool(re.search(UNSCALED, name))
        is_plain |= n >= top and "%" in "".join(cells.values())
        is_named = names.count(name) == 1 and re.fullmatch(r"\D{3,65}", name) and name != "other"
        is_amount = all(map(AMOUNT.fullmatch, cells.values())) and not re.search(UNSCALED, name)
        if is_named and is_amount and not is_plain:
            found[-1][label] = cells
        found += [{}] * (not any(row[1:]) or not name or name.startswith("total"))
    return [each for each in found if each], "".join(scales)


def invented(kind: str, rows: Rows, scale: str) -> Json | None:
    """A question of the kind, unless the rows that are drawn don't suit it."""
    row, other = chance.choice([*rows]), [*rows][-1] if kind == "share" else chance.choice([*rows])
    cells, is_across = rows[row], kind in ("sum_of_rows", "difference", "ratio_of_rows", "share")
    is_ranked = kind in ("largest", "smallest", "above", "below")
    count = chance.choice([2, 3]) if kind in ("respectively", "average", "sum_of_periods") else 2
    years = [*cells] if is_ranked else chance.sample([*cells], min(count, len(cells)))
    years.sort(reverse=chance.random() < 0.5)
    year, early, late = chance.choice(years), min(years), max(years)
    pair = [late, early] if "change" in kind else years
    taken = [cells[year], rows[other][year]] if is_across else [cells[each] for each in pair]
    sizes = [size(each) for each in taken]
    terms = ["-" * (size(x) < 0) + NUMBER.findall(x)[0] for x in taken]
    a, b, *_ = terms = [f"({x})" if n and "-" in x else x for n, x in enumerate(terms)]
    limit = float(f"{chance.uniform(min(sizes), max(sizes)):.2g}")
    totals = [each.lower().startswith("total") for each in (row, other)]
    if (
        row.lower() == "total"
        or (is_across and totals != [False, kind == "share"])
        or (kind in ("share", "difference") and (sizes[0] < sizes[1]) != (kind == "share"))
        or ((is_across or is_ranked) and (min(sizes) <= 0 or len({*sizes}) < len(sizes)))
        or (kind in ("above", "below") and (limit in sizes or not min(sizes) < limit < max(sizes)))
    ):
        return None
    slots = {"row": row, "other": other, "year": year, "early": early, "late": late}
    slots |= {"years": f"{', '.join(map(str, years[:-1]))} and {years[-1]}"}
    slots |= {"over": years[0], "under": years[1], "limit": f"{limit:,.12g} {scale}".strip()}
    slots |= {"first": early, "last": late} if late - early + 1 == len(years) else {}
    slots |= {slot: "" for slot, n in (("every", len(cells)), ("both", 2)) if len(years) == n}
    fitting = [x for x in WORDINGS[kind] if {*re.findall(r"{(\w+)}", x)} <= slots.keys()]
    text = chance.choice(fitting).format(**slots)
    text = text.lower().rstrip("?.") if chance.random() < 0.15 else text
    own: Json = {"question": text, "answer_from": "table", "req_comparison": is_ranked}
    if is_ranked or kind in ("cell", "respectively"):
        bar = {"largest": max(sizes), "smallest": min(sizes)}.get(kind, limit)
        way = 1 if kind in ("largest", "above") else -1
        passing = [str(each) for each in years if way * (size(cells[each]) - bar) >= 0]
        spans = passing if is_ranked else [cells[year]] if kind == "cell" else taken
        own |= {"answer": spans, "answer_type": "multi-span" if spans[1:] else "span"}
        chain = ">".join(sorted(terms, key=size, reverse=True))
        return own | {"derivation": chain * is_ranked, "scale": scale * (not is_ranked)}
    total, is_percent = "+".join(terms), kind in ("percentage_change", "share")
    formulas = {"change": f"{a}-{b}", "difference": f"{a}-{b}", "sum": total}
    formulas |= {"percentage": f"({a}-{b})/{b}", "average": f"({total})/{len(terms)}"}
    derivation = formulas.get(kind.split("_")[0], f"{a}/{b}")
    answer = value(derivation, 100 if is_percent else 1)
    scale = "percent" if is_percent else "" if "ratio" in kind else scale
    own |= {"answer": answer, "answer_type": "arithmetic", "derivation": derivation, "scale": scale}
    return own if abs(answer) >= 0.1 else None


def copy_of(page: Json, name: str) -> Json:
    cells, texts = page["table"]["table"], page["paragraphs"]
    prose = " ".join(each["text"] for each in texts)
    redrawn = Redrawn(" ".join([prose, *(cell for row in cells for cell in row)]))
    table = [[redrawn(one_line(cell)) for cell in row] for row in cells]
    questions = [new for each in page["questions"] for new in carried(each, redrawn)]
    found, scale = sections(table, page["questions"], prose)
    # A column of changes would answer these, and no longer agrees with the figures.
    has_changes = any(CHANGE.search(" ".join(row[1:]).lower()) for row in table)
    kinds = [kind for kind in KINDS if not (has_changes and "change" in kind)]
    kinds = [*dict.fromkeys(chance.sample(kinds, len(kinds)))] if found else []
    tries = ((invented(kind, chance.choice(found), scale) for _ in range(6)) for kind in kinds)
    questions += islice((new for each in tries if (new := next(filter(None, each), None))), 6)
    questions = [each | {"uid": f"{name}-{n}", "order": n} for n, each in enumerate(questions, 1)]
    texts = [each | {"text": redrawn(each["text"])} for each in texts]
    return {"table": {"uid": name, "table": table}, "paragraphs": texts, "questions": questions}


if __name__ == "__main__":
    pages, copies = json.loads(Path(sys.argv[1]).read_bytes()), range(int(sys.argv[2]))
    made = (copy_of(page, f"{page['table']['uid']}-{n}") for n in copies for page in pages)
    print(json.dumps([page for page in made if page["questions"]]))
