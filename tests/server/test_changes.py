"""What changes while a server runs: files that arrive, removals, and uploads that fail."""

import json
import shutil
from pathlib import Path

import pytest
from support.scripted import Scripted
from support.served import documents, found, names, served, slow_file, until, upload

from autohop import Index
from autohop.errors import DiskError
from autohop.search.stores.sqlite.store import SqliteStore
from autohop.server import keeper

NOT_FOUND = ["Search: otter lifts", "Not found"] * 9


@pytest.fixture(autouse=True)
def prompt(monkeypatch):
    monkeypatch.setattr(keeper, "REST_FACTOR", 0)


def asked(client, **more):
    return client.post("/ask", json={"question": "Otters?", **more}).json()


def test_a_file_that_has_just_arrived_is_read_before_the_answer(write):
    with served(Scripted(*NOT_FOUND), top_k=5) as client:
        write("docs/zoo.md", "An otter.")
        assert found(client, "otter") == ["zoo.md"]
        write("docs/river.md", "An otter called Tarka.")
        answer = asked(client)
        assert "Tarka" in json.dumps(answer) or "still being read" in answer["incomplete"][0]


def test_an_answer_says_that_a_new_file_is_still_being_read(monkeypatch):
    monkeypatch.setattr(keeper, "PATIENCE_SECONDS", 0)
    with served(Scripted(*NOT_FOUND)) as client:
        released = slow_file(monkeypatch)
        assert asked(client)["incomplete"] == ["1 new or changed file was still being read"]
        assert asked(client, source=["lifts.md"])["incomplete"] == []
        assert client.get("/documents").json()["reading"]
        released.set()
        assert (found(client, "otter"), asked(client)["incomplete"]) == (["zoo.md"], [])


def test_an_answer_says_that_a_missing_folder_was_left_out():
    with served(Scripted(*NOT_FOUND)) as client:
        (folder := documents()).rename("unmounted")
        answer = asked(client)
    assert answer["incomplete"] == [f"{folder} is missing, so it was left out"]
    assert "Jølsen" not in json.dumps(answer, ensure_ascii=False)


def test_a_removal_during_the_reading_is_hidden_at_once_and_outlasts_a_kill(monkeypatch):
    monkeypatch.setattr(keeper, "PATIENCE_SECONDS", 0)
    released, lifts = slow_file(monkeypatch), documents() / "lifts.md"
    with served(Scripted(*NOT_FOUND), is_patient=False, top_k=5) as client:
        until(lambda: len(names(client)) == 2)
        [cited] = asked(client)["steps"][0]["passages"]
        assert client.delete("/documents", params={"source": lifts}).status_code == 204
        assert (names(client), names(client, kind="removed")) == (["jolsen.md"], ["lifts.md"])
        assert "lifts.md" not in json.dumps(asked(client))
        assert client.get("/passage", params={"source": lifts, "id": cited["id"]}).is_client_error
        shutil.copytree("index", "killed")
        released.set()
        assert found(client, "lifts") == []
    for at in ("index", "killed"):
        with served(Scripted(), at=at) as client:
            assert (found(client, "lifts"), names(client, kind="removed")) == ([], ["lifts.md"])


@pytest.mark.parametrize(
    ("old", "new", "source"),
    [
        ("top/docs/hr/2024", "top/docs/hr/last year", "top/docs"),
        ("top/docs/hr", "top/docs/sales/hr", "top/docs"),
        ("top/docs", "top/papers", "top/papers"),
        ("top", "summit", "summit/docs"),
    ],
)
@pytest.mark.parametrize("is_edited", [False, True])
def test_a_removal_follows_its_folder(index, write, old, new, source, is_edited):
    gone = write("top/docs/hr/2024/pay.txt", "The otter's pay.")
    write("top/docs/sales/pay.txt", "The otter's pay.")
    write("top/docs/hr/2024/leave.txt", "Leave.")
    index.add("top/docs")
    index.drop(gone)
    if is_edited:
        gone.write_text("The otter's new pay.")
    Path(old).rename(new)
    write(f"{source}/new/pay.txt", "Another otter's pay.")
    index.add(source)
    moved = Path(new).resolve() / gone.relative_to(Path(old).resolve())
    indexed = {Path(each.source) for each in index.entries([Path(source).resolve()])}
    assert index.removed() == {moved}
    assert {each.parent.name for each in indexed if each.name == "pay.txt"} == {"sales", "new"}


def test_an_owners_own_uploads_folder_is_left_alone(write):
    kept = [write(f"docs/uploads/{name}", "My otter.") for name in (".old/a.txt", "mine.txt")]
    with served(Scripted(), at="docs") as client:
        assert upload(client, "mine.txt", replace=True).status_code == 400
        ours = upload(client, "ours.txt").json()["source"]
        for source in (kept[1], ours):
            assert client.delete("/documents", params={"source": source}).status_code == 204
    with served(Scripted(), at="docs") as client:
        assert (found(client, "otter"), names(client, kind="removed")) == ([], ["mine.txt"])
    assert [each.read_text() for each in kept] == ["My otter."] * 2 and not Path(ours).exists()


def test_uploads_from_before_the_ledger_are_still_uploads(write):
    with Index("index", embedder="none") as index:
        index.add(old := write("index/uploads/old.txt", "An otter."))
    with served(Scripted()) as client:
        upload(client, "new.txt")
        assert client.delete("/documents", params={"source": old}).status_code == 204
    assert [each.name for each in old.parent.iterdir()] == ["new.txt"]


def test_a_replacement_that_is_refused_leaves_the_old_upload(monkeypatch):
    def full(*_):
        raise DiskError("the disk is full")

    with served(Scripted()) as client:
        upload(client, "pets.txt")
        with monkeypatch.context() as patch:
            patch.setattr(SqliteStore, "add_passages", full)
            assert upload(client, "pets.txt", "Mijbil.", replace=True).status_code == 507
        assert (found(client, "Tarka"), found(client, "Mijbil")) == (["pets.txt"], [])
    assert [each.read_text() for each in Path("index/uploads").iterdir()] == [
        "The otter is called Tarka."
    ]
