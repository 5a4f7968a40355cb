"""A large index's search by vectors, with the sizes turned down."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from autohop import Index
from autohop.search import embedders
from autohop.search.stores.sqlite import neighbours

pytestmark = pytest.mark.skipif(not neighbours.HAS_FAISS, reason="needs faiss")
FILES = Path("index/vectors-1")
chance = np.random.default_rng(0)
POINTS = chance.normal(size=(3100, 12)) @ chance.normal(size=(12, 99)) + 9
POINTS = (POINTS / np.linalg.norm(POINTS, axis=1, keepdims=True)).astype(np.float32)
QUERIES = range(3080, 3100)


class Points:
    """A text that ends in a number has that point for its vector."""

    def embed(self, texts):
        return POINTS[[int(last) if (last := t.split()[-1]).isdigit() else 0 for t in texts]]


@pytest.fixture
def add(monkeypatch, write):
    for name, value in {"LARGE": 500, "LOOSE": 100, "PART": 700}.items():
        monkeypatch.setattr(neighbours, name, value)
    monkeypatch.setattr(embedders, "load_embedder", lambda name: Points())

    def add(name, numbers, **options):
        rows = (json.dumps({"id": str(n), "text": f"point {n}"}) for n in numbers)
        with Index("index", embedder="points") as index:
            index.add(write(f"{name}.jsonl", "\n".join(rows)), **options)

    return add


@pytest.fixture
def loaded(monkeypatch):
    """How many vectors each search has read into memory."""
    sizes, load = [], neighbours.load_matrix

    def counting(*arguments):
        matrix = load(*arguments)
        sizes.append(len(matrix.nearest(POINTS[0], len(POINTS))))
        return matrix

    monkeypatch.setattr(neighbours, "load_matrix", counting)
    return sizes


def recall(among, **filters):
    found = []
    with Index("index") as index:
        for query in QUERIES:
            hits = index.search(str(query), 5, mode="dense", **filters)
            exact = {str(n): POINTS[n] @ POINTS[query] for n in among}
            assert [h.score for h in hits] == pytest.approx([exact[h.id] for h in hits], abs=1e-3)
            found += [id in {h.id for h in hits} for id in sorted(exact, key=exact.get)[-5:]]
    return sum(found) / len(found)


def test_it_finds_the_nearest_and_loads_only_the_loose_ones(add, loaded):
    add("a", range(3000))
    add("b", range(3000, 3040))
    assert recall(range(3040)) >= 0.95
    assert loaded == [40] and len([*FILES.iterdir()]) == 4


def test_without_faiss_the_search_is_exact(add, loaded, monkeypatch):
    add("a", range(2000))
    monkeypatch.setattr(neighbours, "HAS_FAISS", False)
    monkeypatch.setitem(sys.modules, "autohop.search.stores.sqlite.shortlist", None)
    add("b", range(2000, 2600))
    assert recall(range(2600)) >= 0.95 and loaded == [2600]


def test_a_small_index_has_none(add):
    add("a", range(400))
    assert (recall(range(400)), FILES.exists()) == (1, False)


def test_an_open_index_sees_what_replaces_the_last_vectors(add):
    add("a", range(2000))
    add("b", range(2000, 2200))
    with Index("index") as reader:
        assert reader.search("2100", 1, mode="dense")[0].id == "2100"
        add("b", [3085])
        assert reader.search("3085", 1, mode="dense")[0].id == "3085"
    assert recall([*range(2000), 3085]) >= 0.95


@pytest.mark.parametrize("size", [6, 400])
@pytest.mark.parametrize("only", [{"within": "b.jsonl"}, {"source": "b.*"}, {"where": {"own": 1}}])
def test_filters_hold_however_little_they_leave(add, loaded, size, only):
    add("b", range(size), metadata={"own": 1})
    add("a", range(size, 3000))
    assert recall(range(size), **only) >= 0.95
    assert max(loaded) <= size


@pytest.mark.parametrize("damage", [lambda whole: whole[: len(whole) // 2], lambda _: b"", None])
def test_damaged_files_are_made_again(add, loaded, damage):
    add("a", range(2000))
    for file in FILES.iterdir():
        file.write_bytes(damage(file.read_bytes())) if damage else shutil.rmtree(FILES, True)
    assert recall(range(2000)) >= 0.95 and loaded == [2000]
    Index("index").add()
    assert recall(range(2000)) >= 0.95 and loaded[-1] < 100


def test_it_goes_with_its_vectors(add):
    add("a", range(2000))
    add("b", range(2000, 2600))
    Index("index").remove("a.jsonl")
    assert recall(range(2000, 2600)) >= 0.95 and len([*FILES.iterdir()]) == 1
    Index("index", embedder="none").add()
    assert [*FILES.iterdir()] == []


def test_passages_that_take_the_place_of_others_are_embedded(add):
    add("a", [1, 2, 3])
    add("a", [40, 5, 3], embed=False)
    assert Index("index").count_unembedded() == 2
