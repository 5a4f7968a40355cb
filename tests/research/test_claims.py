"""Right and wrong claims that code makes from tables."""

import json
import random
from pathlib import Path

import pytest
from claim_pairs.prose import about_sentence
from claim_pairs.sheets import Sheet, about_sheet
from claim_pairs.tables import about_table, cells_of

from autohop import Passage
from autohop.grounding.numbered import Numbered
from autohop.research.datasets.dialogues import parse_dialogues


def table_pairs(kind, caption="Sales (in millions)"):
    rows = []
    for label, new, old in [("Boats", "$640", "$210"), ("Sails", "$75", "$90")]:
        passage = Passage(id=label, title=caption, text=f"{label}; 2019: {new}; 2018: {old}")
        rows.append(cells_of(["", "2019", "2018"], [label, new, old], passage, scale=2))
    made = [pair for seed in range(200) for pair in about_table(rows, random.Random(seed))]
    return [pair for pair in made if pair.kind == kind and pair.is_fair]


def test_a_figure_is_right_only_with_the_scale_of_its_caption():
    pairs = table_pairs("scale")
    assert pairs
    assert all(" million" in each.right and " million" not in each.wrong for each in pairs)


def test_no_claim_rests_on_a_scale_that_is_not_shown():
    assert not table_pairs("scale", caption="Sales")


@pytest.mark.parametrize(("row", "word"), [("Boats", "rose"), ("Sails", "fell")])
def test_a_change_goes_the_way_of_its_figures(row, word):
    pairs = [each for each in table_pairs("direction") if each.passages[0].id == row]
    every = [each for each in table_pairs("direction") if f" {word} " in each.right]
    assert every
    assert all(each in pairs for each in every)
    assert not any(f" {word} " in each.wrong for each in pairs)


def test_the_leader_of_a_result_is_the_one_with_most():
    ports = ["Hull", "Leith", "Cork"] * 3
    rows = [{"Ref": f"R{n}", "Port": port, "Kg": str(n)} for n, port in enumerate(ports)]
    result = Passage(
        title="Kg", text="- Port: Hull; n: 9\n- Port: Leith; n: 40\n- Port: Cork; n: 7"
    )
    sheet = Sheet("loads", rows, [result] * len(rows), lambda sql: result)
    made = [pair for seed in range(60) for pair in about_sheet(sheet, random.Random(seed))]
    leading = [each for each in made if " leads" in each.right or "first" in each.right]
    assert leading
    assert all("Leith" in each.right and "Leith" not in each.wrong for each in leading)


def test_a_dropped_condition_is_stored_as_a_claim_with_no_citation():
    text = "If the seal is broken on arrival, the carrier pays for a new crate."
    [pair] = about_sentence(Passage(text=text), text, random.Random(0))
    [stored] = parse_dialogues([json.dumps(pair.dialogue("1").to_dict())], Path("claims.jsonl"))
    right, wrong = stored.claims
    assert "seal" in right.text
    assert Numbered("", stored.trace.passages()).pointers(right.citations) == "(1)"
    assert "seal" not in wrong.text
    assert not wrong.citations
