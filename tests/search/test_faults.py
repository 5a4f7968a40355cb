"""Kills, full disks, stuck readers and other writers. None may cost more than its own work."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, samples
from support.processes import running
from support.scripted import QUESTION, Scripted
from support.served import TWO_HOPS, documents

from autohop import AutohopError, Index, ask
from autohop.documents import limits
from autohop.search.index.update import Changes

INDEX = [sys.executable, "-m", "autohop", "index", "--embedder", "none"]


@pytest.fixture
def docs(write):
    for number in range(150):
        write(
            f"docs/{number}.md",
            "".join(f"# Part {i}\nOtter {number * i} swims.\n" for i in range(20)),
        )
    return "docs"


def results(path):
    with Index(path) as index:
        return index.search("otter 12 part 3", 5000)


def stored(path):
    with suppress(AutohopError), Index(path) as index:
        return index.status().passages
    return 0


@pytest.mark.parametrize("after", [0, 1000, 2000])
def test_a_killed_run_is_finished_by_the_next(docs, after):
    Index("whole", embedder="none").add(docs)
    with running([*INDEX, docs]) as writer:
        while writer.poll() is None and stored(".autohop") <= after:
            time.sleep(0.002)
        writer.kill()
    assert stored(".autohop") > after
    Index(embedder="none").add()
    assert results(".autohop") == results("whole")


@pytest.mark.parametrize("room", [2_000, 100_000, 900_000])
@pytest.mark.posix
def test_a_full_disk_is_named_and_the_next_run_finishes(docs, room):
    import resource

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    failed = subprocess.run([*INDEX, docs], preexec_fn=fill, capture_output=True, text=True)
    assert (failed.returncode, "index.sqlite: " in failed.stderr) == (1, True)
    assert "Traceback" not in failed.stderr
    for path in (".autohop", "whole"):
        Index(path, embedder="none").add(docs)
    assert results(".autohop") == results("whole")


def test_readers_see_whole_documents_while_a_writer_runs(docs, write):
    index = Index(embedder="none")
    index.add(write("first.txt", "Heron."))
    with running([*INDEX, docs]) as writer:
        while writer.poll() is None:
            assert len(index.search("heron")) == 1
            assert index.status().passages % 20 == 1
    assert (writer.returncode, index.status().passages) == (0, 3001)


def test_opening_a_new_index_waits_for_another_that_is_making_it():
    Path(".autohop").mkdir()
    with closing(sqlite3.connect(".autohop/index.sqlite", check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        threading.Timer(0.5, other.rollback).start()
        with Index(embedder="none") as index:
            assert index.status().passages == 0
        other.execute("PRAGMA user_version")
        assert other.execute("PRAGMA journal_mode").fetchall() == [("wal",)]


def test_a_second_writer_is_told_and_waits(write):
    Path(".autohop").mkdir()
    lock, command = FileLock(".autohop/writer.lock"), [*INDEX, write("a.txt", "Otter.")]
    with lock, running(command, stderr=subprocess.PIPE, text=True) as second:
        assert "waiting for another writer" in second.stderr.readline()
        assert stored(".autohop") == 0
        lock.release()
        assert (second.wait(60), stored(".autohop")) == (0, 1)


def test_text_goes_in_while_another_writer_embeds(write):
    index = Index()
    index.add(write("a.txt", "Otter."), embed=False)
    with FileLock(".autohop/embedder.lock"):
        adding = threading.Thread(target=lambda: index.add(write("b.txt", "Vole."), embed=False))
        adding.start()
        adding.join(60)
        assert len(index.search("vole", mode="keyword")) == 1


@pytest.mark.parametrize(
    ("script", "cause", "tries"),
    [
        ("sleep 600", "was stuck for 8 s", 1),
        ("kill -SEGV $PPID", "crashed, with exit status -11", 2),
    ],
)
@pytest.mark.posix
@pytest.mark.own_readers
def test_a_reader_that_hangs_or_crashes_costs_one_file(write, monkeypatch, script, cause, tries):
    fake = write("bin/soffice", f"#!/bin/sh\necho >> {Path.cwd()}/tries\n{script}\n")
    fake.chmod(0o755)
    monkeypatch.setenv("PATH", f"{fake.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(limits, "SILENCE_SECONDS", 8)
    for name in ("a.txt", "b.doc", "c.txt", "d.txt", "e.txt"):
        write(f"docs/{name}", name)
    index = Index(embedder="none")
    assert index.add("docs") == Changes(added=4, skipped=1)
    assert list(index.status().skipped.values()) == [f"its reader {cause}"]
    assert index.add("docs") == Changes(unchanged=4, skipped=1)
    assert len(Path("tries").read_text()) == tries


@pytest.mark.own_readers
def test_a_scan_is_read_once_tesseract_has_come_and_stays_when_it_goes(write, monkeypatch):
    if not shutil.which("tesseract"):
        pytest.skip("tesseract is not on the PATH")
    write("docs/a.pdf", samples.pdf(samples.scan("An otter swims.")))
    index, path = Index(embedder="none"), os.environ["PATH"]
    for programs, changes in [
        ("", Changes(skipped=1)),
        (path, Changes(changed=1)),
        ("", Changes(unchanged=1)),
    ]:
        monkeypatch.setenv("PATH", programs)
        assert index.add("docs") == changes


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_text_that_cannot_be_stored_is_cleaned_and_such_a_name_is_told(write, caplog):
    write("docs/a.json", '{"pet": "ot\\u0000ter\\ud800"}')
    write("docs/\udcff.txt", "Heron.")
    index = Index(embedder="none")
    index.add("docs")
    assert index.search("otter")[0].text == "pet: otter"
    assert "\\udcff.txt: its name isn't valid UTF-8" in caplog.text


@pytest.mark.posix
def test_a_huge_file_is_refused_unread(write):
    os.truncate(write("a.pdf", ""), 2**40)
    with pytest.raises(AutohopError, match="larger than the limit of 500 MB"):
        Index().add("a.pdf")


NAMES = st.sampled_from(["a.txt", "b.md", "c.csv", "sub/a.txt", "sub/d.json", ".e.txt", "f.pdf"])
TEXTS = st.sampled_from(["Otter one.", "Otter two.", "# Otter\n\nx,y\n1,otter", '["otter"]', ""])
STEPS = st.one_of(
    st.tuples(st.just("write"), NAMES, TEXTS),
    st.tuples(st.just("rename"), NAMES, NAMES),
    st.tuples(st.just("delete"), NAMES, st.none()),
    st.tuples(st.just("index"), st.sampled_from([".", "sub", "a.txt"]), st.none()),
)


@settings(max_examples=25)
@given(st.lists(st.lists(STEPS, min_size=3, max_size=6), min_size=2, max_size=3))
def test_any_history_gives_the_passages_of_a_fresh_index(rounds):
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        (docs := home / "docs" / "sub").mkdir(parents=True)
        docs = docs.parent
        for anchor in ("anchor.txt", "sub/anchor.txt"):  # An empty source passes for unmounted.
            (docs / anchor).write_text("Heron.")
        with Index(home / "kept", embedder="none") as kept:
            for steps in rounds:
                for verb, path, argument in steps:
                    if verb == "write":
                        (docs / path).write_text(argument)
                        os.utime(docs / path, (1, 1))
                    elif not (docs / path).exists():
                        continue
                    elif verb == "rename":
                        (docs / path).replace(docs / argument)
                    elif verb == "delete":
                        (docs / path).unlink()
                    else:
                        with suppress(AutohopError):  # A named file that can't be read.
                            kept.add(docs / path)
                kept.add(docs)
            with Index(home / "fresh", embedder="none") as fresh:
                fresh.add(docs)
                assert kept.status().passages == fresh.status().passages
                assert kept.status().skipped == fresh.status().skipped
                query = "otter heron x y txt md csv json"
                assert kept.search(query, 99) == fresh.search(query, 99)


@pytest.mark.parametrize("is_released", [False, True])
def test_a_read_only_index_can_be_searched(write, monkeypatch, is_released):
    if is_released:
        shutil.copytree(ROOT / "tests" / "stored/0.1.0/office/index", "index")
    else:
        with Index("index", embedder="none") as index:
            index.add(write("a.txt", "Tarka."))
    before = {file: file.read_bytes() for file in Path("index").glob("*.*")}
    monkeypatch.setattr(os, "access", lambda *_: False)  # Permissions don't bind root.
    with Index("index") as index:
        assert "Tarka" in index.search("Tarka", mode="keyword")[0].text
        assert {file: file.read_bytes() for file in Path("index").glob("*.*")} == before
        with pytest.raises(AutohopError, match="readonly"):
            index.add(write("b.txt", "Mijbil."))


def test_a_store_that_fails_in_mid_question_ends_in_an_answer(index):
    def damaging():
        with closing(sqlite3.connect("index/index.sqlite")) as db:
            db.execute("DROP TABLE keywords")
        return TWO_HOPS[1]

    index.add(documents())
    result = ask(QUESTION, index, model=Scripted(TWO_HOPS[0], damaging), checker="words", top_k=1)
    assert (result.stop_reason, len(result.citations)) == ("error", 1)
    assert "index.sqlite: no such table" in result.error
