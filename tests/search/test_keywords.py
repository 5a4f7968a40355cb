"""A word is found however its script or its writer spells it."""

import sys

import pytest

from autohop import Index, defaults
from autohop.search.stores.sqlite import database, keywords, schema

TEXTS = {
    "12480": "It came to 12,480 pounds.",
    "73,915": "It came to 73915 pounds.",
    "250": "The fee is $250¹ a year.",
    "보증금": "보증금은 계약이 끝난 뒤에 돌려드립니다.",
    "회의실이": "회의실은 삼층에 있습니다.",
    "มัดจำ": "เงินมัดจำจะคืนให้ภายในสามสิบวัน",
    "ประชุม": "ห้องประชุมอยู่ชั้นสาม",
}


@pytest.fixture
def docs(write):
    return [
        write(f"docs/{name}.txt", text)
        for name, text in zip("abcdefg", TEXTS.values(), strict=True)
    ]


def best(index):
    return {query: hit.text for query in TEXTS for hit in index.search(query, 1, mode="keyword")}


@pytest.mark.contract
def test_numbers_korean_and_thai(index, docs):
    index.add("docs")
    assert best(index) == TEXTS


def test_in_a_large_index(index, docs, monkeypatch):
    monkeypatch.setattr(defaults, "SHORTLIST_FROM", 2)
    index.add("docs")
    assert best(index) == TEXTS


def test_a_large_index_needs_no_tantivy(index, docs, monkeypatch):
    monkeypatch.setattr(defaults, "SHORTLIST_FROM", 2)
    index.add("docs/a.txt", "docs/b.txt")
    monkeypatch.setattr(keywords, "HAS_TANTIVY", False)
    monkeypatch.setitem(sys.modules, "autohop.search.stores.sqlite.postings", None)
    index.add("docs")
    assert best(index) == TEXTS


def test_keywords_that_were_spelled_the_old_way_are_spelled_again(docs, monkeypatch):
    first, second, third, *later = schema.STEPS
    tables, _, respelling = third.partition("INSERT")
    steps = first, second + tables + "".join(later)
    with monkeypatch.context() as old:
        old.setattr(database, "bigrams", lambda text: text)
        old.setattr(schema, "STEPS", steps)
        old.setattr(schema, "FORMAT_VERSION", len(steps))
        with Index("index", embedder="none") as index:
            index.add("docs")
            assert "보증금" not in best(index)
    monkeypatch.setattr(schema, "STEPS", (*steps, f"INSERT{respelling}"))
    with Index("index") as index:
        assert best(index) == TEXTS
        docs[3].unlink()
        index.add()
        assert "보증금" not in best(index)
