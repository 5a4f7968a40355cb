import json
import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from support.fake_server import Response

from autohop import AutohopError, Index, defaults
from autohop.search import embedders
from autohop.search.index import vectors
from autohop.search.index.update import Changes

pytestmark = pytest.mark.contract


@pytest.fixture
def embedded(monkeypatch):
    """The texts that get embedded, by an embedder that takes no time."""
    texts = []

    class Recording:
        def embed(self, batch):
            texts.extend(text for text in batch if "A wrong name" not in text)
            return np.array([[len(text), 1] for text in batch], np.float32)

    monkeypatch.setattr(embedders, "load_embedder", lambda name: Recording())
    return texts


def found(index, query, **options):
    return [Path(hit.source).name for hit in index.search(query, **options)]


def test_meaning_finds_what_keywords_miss(office):
    query = "burglary watchmen"
    assert office.search(query, mode="keyword") == []
    for mode in ("dense", "hybrid"):
        assert "Nightjar" in str(office.search(query, 1, mode=mode))


def test_a_second_run_touches_only_what_changed(store, write, embedded):
    write("docs/same.txt", "Walrus.")
    touched = write("docs/touched.txt", "Heron.")
    write("docs/edited.md", "# A\nOtter.\n# B\nBadger.")
    gone, moved = write("docs/gone.txt", "Stoat."), write("docs/moved.md", "# M\nVole.")
    index = Index(store)
    assert index.add("docs") == Changes(added=5)
    embedded.clear()

    os.utime(touched, (1, 1))
    write("docs/edited.md", "# A\nOtter.\n# B\nPine marten.")
    gone.unlink()
    moved.rename("docs/renamed.md")
    assert index.add() == Changes(added=1, changed=1, deleted=2, unchanged=2)
    assert sorted(embedded) == ["passage: edited > B\nPine marten.", "passage: renamed > M\nVole."]
    assert found(index, "stoat badger", mode="keyword") == []
    assert found(index, "vole", mode="keyword") == ["renamed.md"]
    assert len(index.search("walrus heron otter marten vole", 20, mode="dense")) == 5


def test_embedding_resumes_and_keywords_work_meanwhile(store, write, embedded, monkeypatch):
    write("c.jsonl", [{"id": i, "contents": f"T{i}\nrow {i}"} for i in range(5)])
    monkeypatch.setattr(vectors, "VECTORS_PER_COMMIT", 2)
    real = vectors.embed

    def dying(*arguments):
        if embedded:
            raise KeyboardInterrupt
        return real(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(vectors, "embed", dying)
        Index(store).add("c.jsonl")
    assert Index(store).search("T4", mode="keyword")[0].id == "4"
    Index(store).add()
    assert len(embedded) == len(set(embedded)) == 5


def test_the_index_keeps_its_embedder(store, write, embedded):
    Index(store, embedder="first").add(write("a.txt", "Otter."))
    with pytest.raises(AutohopError, match="embedded with first, not second"):
        Index(store, embedder="second").search("otter")
    Index(store).add()
    assert len(embedded) == 1
    Path("a.txt").unlink()
    Index(store, embedder="second").embed()
    assert embedded == ["a\nOtter."] * 2


def test_a_document_with_no_breaks_gives_finite_vectors(write):
    index = Index("index")
    index.add(write("a.txt", "".join(f"{number}x" for number in range(2000))))
    hits = index.search("x", 99, mode="dense")
    assert len(hits) > 9
    assert np.isfinite([hit.score for hit in hits]).all()


def test_a_server_can_embed(write, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    write("c.jsonl", [{"id": "a", "contents": "ant"}, {"id": "b", "contents": "bee"}])
    for sent in ([[1, 1]], [[1, 0], [0, 1]], [[0, 3]]):
        rows = [{"index": i, "embedding": vector} for i, vector in enumerate(sent)]
        server.responses.append(Response(json.dumps({"data": rows[::-1]})))
    index = Index("index", embedder="openai:vectors")
    index.add("c.jsonl")
    assert [(hit.id, hit.score) for hit in index.search("x", mode="dense")] == [("b", 1), ("a", 0)]
    assert server.requests[0][0] == "/v1/embeddings"


@pytest.mark.parametrize("query", ['otter: "x', "otter AND", "-otter*", "NEAR(otter", "OTTERS?"])
def test_a_query_is_only_words(index, write, query):
    index.add(write("a.txt", "An otter."), write("b.txt", "A heron."))
    assert found(index, query) == ["a.txt"]


@pytest.mark.parametrize(
    ("query", "name"),
    [("東京", "city.txt"), ("budget_2026.txt", "budget_2026.txt"), ("cafe", "food.txt")],
)
def test_keywords(index, write, query, name):
    write("docs/city.txt", "本社は東京都にあります。")
    write("docs/budget_2026.txt", "Figures.")
    write("docs/food.txt", "The café.")
    index.add("docs")
    assert found(index, query)[0] == name


def test_an_identifier_finds_its_own_entry(index, write):
    write("docs/checkpoint.md", "# Checkpoint\nIt forces a checkpoint, with no timeout by default.")
    write("docs/settings.html", "<dl><dt>checkpoint_timeout (integer)<dd>Five minutes or so.</dl>")
    write("docs/other.txt", "Something else.\n")
    index.add("docs")
    assert found(index, "What is the default of checkpoint_timeout?")[0] == "settings.html"


def test_copies_take_one_place(index, write):
    for number in range(120):
        write(f"docs/{number}.txt", "Otter otter.")
    write("docs/other.txt", "An otter swims by the bank of the river.")
    index.add("docs")
    assert len(index.search("otter")) == 2


def test_within_limits_a_search(index, write):
    index.add(write("a/x.txt", "Otter one.").parent, write("ab/y.txt", "Otter two.").parent)
    assert found(index, "otter", within=["a"]) == ["x.txt"]
    assert found(index, "otter", within=["ab/y.txt"]) == ["y.txt"]


def test_an_unreadable_file_is_named_and_the_rest_indexed(index, write, caplog):
    write("docs/good.txt", "Otter.")
    write("docs/bad.txt", bytes(range(256)) * 8)
    write("docs/photo.psd", "PSD")
    assert index.add("docs") == Changes(added=1, skipped=1)
    assert "bad.txt: not text" in caplog.text
    assert "1 .psd" in caplog.text


def test_a_bad_row_leaves_the_old_corpus_in_place(index, write):
    index.add(write("c.jsonl", [{"id": "keep", "contents": "Otter", "year": 1999}]))
    with pytest.raises(AutohopError, match="line 1"):
        index.add(write("c.jsonl", "{broken"))
    assert (index.status().passages, index("otter", 1)) == (1, [])
    write("c.jsonl", [{"id": "keep", "contents": "Otter", "year": 1999}])
    [hit] = index.search("otter")
    assert (hit.id, hit.metadata) == ("keep", {"year": 1999})


def test_a_moved_index_works_from_many_threads(write):
    index = Index("index", embedder="none")
    index.add(write("a.txt", "Otter."))
    index.close()
    moved = Index(shutil.move("index", "elsewhere"))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda q: found(moved, q), ["otter"] * 20)) == [["a.txt"]] * 20


def test_a_newer_or_damaged_index_is_refused(write):
    write("junk/index.sqlite", "not a database, just some words" * 9)
    with pytest.raises(AutohopError, match="not a database"):
        Index("junk")
    Path("new").mkdir()
    sqlite3.connect("new/index.sqlite").execute("PRAGMA user_version = 99")
    with pytest.raises(AutohopError, match="format version 99"):
        Index("new")


def test_vectors_of_another_size_are_refused_before_any_is_stored(store, write, monkeypatch):
    size = 2
    resizing = SimpleNamespace(embed=lambda texts: np.ones((len(texts), size), np.float32))
    monkeypatch.setattr(embedders, "load_embedder", lambda name: resizing)
    (index := Index(store, embedder="e")).add(write("a.txt", "Otter."))
    size = 3
    for work in (lambda: index.add(write("b.txt", "Otter too.")), lambda: index.search("otter")):
        with pytest.raises(AutohopError, match="vectors of 3 numbers, and the index has 2"):
            work()
    assert index.status().unembedded == 1
    Index(store, embedder="none").add()
    index.add()
    assert len(index.search("otter", mode="dense")) == 2


def test_a_first_run_that_stops_keeps_its_embedder_unless_that_fails(store, write, request):
    Index(store, embedder="none").add(write("a.txt", "Otter."), embed=False)
    assert Index(store).count_unembedded() == 0
    with pytest.raises(AutohopError, match=r"no config\.json"):
        Index(store, embedder=str(write("wrong/file", "").parent)).add()
    request.getfixturevalue("embedded")
    Index(store).add()
    assert Index(store).status().embedder == defaults.EMBEDDER


def test_files_with_one_cause_share_a_warning(index, write, caplog):
    for number in range(5):
        write(f"docs/{number}.txt", bytes(range(256)) * 8)
    index.add(write("docs/good.txt", "Otter.").parent)
    [warning] = caplog.messages
    assert "2.txt and 2 more: not text" in warning
