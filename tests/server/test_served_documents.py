"""A server's documents: nothing comes back, gets lost or goes unexplained."""

import errno
import json
import mimetypes
import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from unittest import mock

import pytest
from support.fake_server import says
from support.scripted import QUESTION, Scripted
from support.served import (
    TWO_HOPS,
    called,
    documents,
    found,
    names,
    served,
    slow_file,
    until,
    upload,
)

from autohop import Index
from autohop.search.stores.sqlite.database import Database
from autohop.search.stores.sqlite.store import SqliteStore
from autohop.server import app, keeper, listener


@pytest.fixture
def watchful(monkeypatch):
    monkeypatch.setattr(keeper, "RESCAN_SECONDS", 0.05)


def test_a_removal_outlasts_a_restart_and_is_restored_with_its_metadata(write):
    alone = write("docs/pay.md", "The otter's pay.")
    with Index("index", embedder="none") as index:
        index.add(alone, metadata={"team": "board"})
    with served(Scripted(), [alone]) as client:
        client.delete("/documents", params={"source": alone})
    with served(Scripted(), [alone, documents()]) as client:
        assert (found(client, "otter"), names(client, kind="removed")) == ([], ["pay.md"])
        assert client.post("/documents/restore", params={"source": alone}).status_code == 204
        assert found(client, "otter", where={"team": "board"}) == ["pay.md"]
        assert client.post("/documents/restore", params={"source": alone}).status_code == 404


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_uploads_move_with_the_index(move):
    with served(Scripted()) as client:
        upload(client, "pets.txt", folder="home/lists")
    move("index", "moved")
    for paths in (None, []):
        with served(Scripted(), paths, at="moved") as client:
            assert names(client) == ["pets.txt", "jolsen.md", "lifts.md"]
            first = client.get("/documents").json()["documents"][0]
            assert (first["uploaded"], first["folder"]) == (True, "uploads/home/lists")


def test_what_a_kill_in_mid_upload_left_is_indexed_or_cleared(write):
    write("index/uploads/.autohop-arriving-1/big.txt", "Half a fi")
    write("index/.uploads.json", '{"version": 1, "entries": {"whole.txt": null, "bad.pdf": null}}')
    write("index/uploads/whole.txt", "A heron.")
    write("index/uploads/bad.pdf", "Not a PDF.")
    with served(Scripted()) as client:
        assert (found(client, "heron"), found(client, "half")) == (["whole.txt"], [])
        assert "damaged" in upload(client, "bad.pdf", "Nor this.").text
    assert [each.name for each in Path("index/uploads").iterdir()] == ["whole.txt"]


def test_a_new_version_replaces_an_upload_only_if_it_can_be_read():
    with served(Scripted()) as client:
        upload(client, "pets.txt")
        for empty in ("", " \n"):
            assert "pets.txt: it is empty" in upload(client, "pets.txt", empty, replace=True).text
            assert "new.txt: it is empty" in upload(client, "new.txt", empty).text
        assert (found(client, "Tarka"), len(names(client))) == (["pets.txt"], 3)
        assert upload(client, "pets.txt", "Mijbil.", replace=True).status_code == 201
        assert (found(client, "Tarka"), found(client, "Mijbil")) == ([], ["pets.txt"])
        for folder in ("..", "a/../..", "pets.txt"):
            assert upload(client, "a.txt", folder=folder).status_code == 400


@pytest.mark.parametrize(
    ("name", "text"), [("t.tsv", "id\ttext\n7\tOtter\n"), ("t.jsonl", '{"id": 7, "text": "Otter"}')]
)
def test_an_upload_is_never_a_corpus(name, text):
    with served(Scripted()) as client:
        upload(client, name, text)
    with Index("index") as index:
        index.add()
        assert "id: 7" in index.search("otter")[0].text


def test_the_command_starts_on_an_empty_folder(cli, monkeypatch):
    monkeypatch.setattr(app, "create", lambda service, *_: service.documents)
    monkeypatch.setattr(
        listener, "run", lambda served, _: until(lambda: not served.keeper.is_reading)
    )
    Path("docs").mkdir()
    flags = ("--model", "openai:m", "--embedder", "none", "--port", 0)
    started = cli("serve", "docs", *flags)
    assert (started.returncode, "upload some" in started.stderr) == (0, True)
    assert "no such file" in cli("serve", "dosc", *flags).stderr
    assert "is missing" in cli("serve", "--index", "idnex", *flags).stderr


def test_with_no_path_it_follows_the_sources_and_warns_of_one_that_is_gone(watchful, write):
    with Index("index", embedder="none") as index:
        index.add(documents())
    with served(Scripted(), []) as client:
        write("docs/later.md", "An otter.")
        until(lambda: found(client, "otter"))
        Path("docs").rename("unmounted")
        until(lambda: "docs is missing" in str(client.get("/documents").json()["warnings"]))
        Path("unmounted").rename("docs")
        until(lambda: not client.get("/documents").json()["warnings"])


def test_the_filter_goes_by_the_words_of_name_and_folder(write, tmp_path):
    for name in ("Café_menu-2026.txt", "Zoë/notes.txt", "other.txt"):
        write(f"docs/{name}", "Text.")
    with served(Scripted(), [tmp_path / "docs"]) as client:
        assert names(client, match="cafe MENU 2026") == ["Café_menu-2026.txt"]
        assert names(client, match="zoe/") == names(client, match=tmp_path / "docs/Z") != []
        assert names(client, match=tmp_path.name) == []


def test_a_question_can_be_narrowed_only_to_what_is_served(write, tmp_path):
    with Index("index", embedder="none") as index:
        index.add(private := write("private.md", "The lifts' pay."))
    with served(Scripted("Search: lifts Jølsen", "Not found"), top_k=5) as client:
        for outside in (private, tmp_path, tmp_path / "docs/.."):
            asked = {"question": QUESTION, "within": [str(outside)]}
            assert client.post("/ask", json=asked).status_code == 404
        asked["within"] = [str(tmp_path / "docs/jolsen.md")]
        [passage] = client.post("/ask", json=asked).json()["steps"][0]["passages"]
        assert [passage["source"]] == asked["within"]
        quoting = {"source": private, "id": "x", "quote": "The lifts' pay."}
        assert client.get("/passage", params=quoting).status_code == 404


def test_a_full_disk_is_507_and_leaves_no_upload(monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    def no_rows(store, *_, **__):
        database.query("PRAGMA max_page_count = 1")
        store.set_setting("big", "0" * 1_000_000)

    opening = mock.patch.object(Database, "__init__", autospec=True, side_effect=Database.__init__)
    with opening as opened, served(Scripted()) as client:
        database = opened.call_args.args[0]
        for place, name, fault in [
            (tempfile.SpooledTemporaryFile, "write", no_room),
            (shutil, "copyfileobj", no_room),
            (SqliteStore, "add_passages", no_rows),
        ]:
            with monkeypatch.context() as patch:
                patch.setattr(place, name, fault)
                assert upload(client, "pets.txt").status_code == 507
            assert list(Path("index").glob("uploads/*")) == []


def test_a_lone_surrogate_in_the_history_is_dropped(server):
    server.responses += map(says, (QUESTION, *TWO_HOPS))
    asked = {"question": QUESTION, "history": [{"question": "a\ud800", "answer": "\udc00b"}]}
    with served("openai:m", base_url=server.url) as client:
        kind = {"Content-Type": "application/json"}
        assert client.post("/ask", content=json.dumps(asked), headers=kind).json()["grounded"]


def test_scripts_are_javascript_whatever_the_system_says():
    mimetypes.add_type("text/plain", ".js")
    with served(Scripted()) as client:
        assert client.get("/page/main.js").headers["Content-Type"].startswith("text/javascript")


def test_it_answers_from_what_is_in_so_far_and_says_so(monkeypatch):
    released = slow_file(monkeypatch)
    with served(Scripted(*TWO_HOPS, *TWO_HOPS), is_patient=False) as client:
        question = {"question": "Who insures the firm that maintains our lifts?"}
        until(lambda: len(names(client)) == 2)
        early = client.post("/ask", json=question).json()
        assert early["grounded"] and "still being read, with 2 in so far" in early["markdown"]
        assert [client.get(path).json()["reading"] for path in ("/health", "/documents")] == [1, 1]
        released.set()
        until(lambda: not client.get("/health").json()["reading"])
        assert (
            found(client, "otter") and client.post("/ask", json=question).json()["incomplete"] == []
        )


def test_what_cannot_say_so_waits_for_every_file(monkeypatch):
    monkeypatch.setattr(keeper, "PATIENCE_SECONDS", 0)
    released, accepted = slow_file(monkeypatch), {"Accept": "application/json, text/event-stream"}
    requests = [
        ("/search", {"query": "otter"}),
        ("/retrieve", {"queries": ["otter"]}),
        ("/mcp", called("search", {"query": "otter"})),
        ("/mcp", called("list_documents", {})),
        ("/mcp", called("read", {"document": str(documents() / "zoo.md")})),
    ]
    with served(Scripted(), is_patient=False) as client, ThreadPoolExecutor(5) as pool:
        until(lambda: len(names(client)) == 2)
        sent = [pool.submit(client.post, at, json=body, headers=accepted) for at, body in requests]
        wait(sent, 0.5)
        assert client.get("/documents").json()["reading"]
        released.set()
        for reply in sent:
            assert re.search(r"An otter\.|zoo\.md", reply.result().text)
