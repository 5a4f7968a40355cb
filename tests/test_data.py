"""The collections in data/, and the script that fetches their real documents."""

import json
import shutil
import subprocess
import sys

import pytest
from support import ROOT

from autohop.documents.folders import list_folder
from autohop.research.datasets.questions import read_questions

DATA = ROOT / "data"
SOURCES = {each.parent: json.loads(each.read_bytes()) for each in DATA.glob("*/*/*/source.json")}
SCAN = b"%PDF-1.4 \x00\xff\r\n kept@firm.org"


def records(path):
    return map(json.loads, path.read_bytes().splitlines())


def files_of(folder):
    """The names of a collection's documents, whether or not they have been fetched."""
    if (source := SOURCES[folder])["repo"]:
        return {name for each in [source, *source.get("also", ())] for name in each["files"]}
    return {path.relative_to(folder / "docs").as_posix() for path in folder.glob("docs/**/*")}


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("paperwork", [0, 180, 120]),
        ("everyday", [9531, 570, 540]),
        ("real-files", [1300, 177, 100]),
        ("alike", [1590, 90, 90]),
        ("spreadsheets", [7473, 145, 144]),
    ],
)
def test_each_split_opens_with_the_questions_that_the_readme_counts(name, counts):
    splits = (DATA / name / each for each in ("train", "dev", "test"))
    assert [len(read_questions(each)) if each.exists() else 0 for each in splits] == counts
    assert " / ".join(f"{each:,}" for each in counts) in (DATA / "README.md").read_text("utf-8")


def test_every_label_points_at_a_document_of_its_collection():
    for folder in SOURCES:
        labels = [each["metadata"] for each in records(folder / "questions.jsonl")]
        evidence = [e for each in labels for s in each.get("steps", ()) for e in s["evidence"]]
        named = {each["path"] for each in labels + evidence if "path" in each}
        assert named and named <= files_of(folder), folder


@pytest.mark.parametrize("split", ["train", "dev", "test"])
def test_a_follow_up_has_the_answer_of_a_question_in_its_own_split(split):
    known = {each.id for each in read_questions(DATA / "everyday" / split)}
    assert {each["id"] for each in records(DATA / "follow-ups" / f"{split}.jsonl")} <= known


def test_git_ignores_the_real_documents_and_no_others():
    real = {
        f"/{each.relative_to(DATA).as_posix()}/docs/" for each in SOURCES if SOURCES[each]["repo"]
    }
    lines = (DATA / ".gitignore").read_text("utf-8").splitlines()
    assert {line for line in lines if line.endswith("/docs/")} == real


def git(folder, *arguments):
    author = ["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    command = ["git", "-C", folder, "-c", "core.autocrlf=false", *author, *arguments]
    return subprocess.check_output(command, text=True).strip()


@pytest.fixture
def source(tmp_path, write):
    """Names the first commit of a repository that has moved on since."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    page = write("host/firm/handbook/site/Łódź office.md", "Write to jo@firm.co.uk.\r\n")
    write("host/firm/handbook/scans/0001.pdf", SCAN)
    write("host/firm/handbook/unwanted.md", "No.")
    git(repository := page.parents[1], "init")
    git(repository, "config", "uploadpack.allowFilter", "true")
    git(repository, "add", ".")
    git(repository, "commit", "-m", "First")
    commit, blob = git(repository, "rev-parse", "HEAD", "HEAD:scans/0001.pdf").split()
    page.write_text("Later.")
    git(repository, "commit", "-am", "Second")
    files = {"places/office.md": "site/Łódź office.md", "lease.pdf": blob}
    return {"repo": "firm/handbook", "commit": commit, "files": files}


@pytest.fixture
def fetch(tmp_path):
    command = [sys.executable, DATA / "fetch.py", "sets", "--host", (tmp_path / "host").as_uri()]
    return lambda: subprocess.run(command, capture_output=True, text=True)


def test_documents_come_from_their_commit_and_are_searched_though_git_ignores_them(
    source, fetch, write, tmp_path
):
    also = [source | {"files": {"more.md": "unwanted.md"}}]
    docs = write("sets/a/source.json", json.dumps(source | {"also": also})).with_name("docs")
    write("sets/fictional/source.json", '{"repo": null}')
    write("sets/.gitignore", "/a/docs/\n")
    git(tmp_path / "sets", "init")
    assert fetch().returncode == 0
    assert {path.name: path.read_bytes() for path in list_folder(docs).files} == {
        "office.md": b"Write to jo@example.com.\r\n",
        "lease.pdf": SCAN,
        "more.md": b"No.",
    }
    (docs / "places/office.md").write_text("Mine.")
    assert (fetch().returncode, (docs / "places/office.md").read_text()) == (0, "Mine.")


def test_a_collection_that_cannot_be_had_is_named_and_left_empty_and_the_rest_are_fetched(
    source, fetch, write, tmp_path
):
    write("sets/a-gone/source.json", json.dumps(source | {"repo": "firm/gone"}))
    short = source | {"files": source["files"] | {"lost.md": "lost.md"}}
    write("sets/b-short/source.json", json.dumps(short))
    write("sets/c-whole/source.json", json.dumps(source))
    done = fetch()
    assert done.returncode == 1
    assert "a-gone" in done.stderr and "firm/handbook has no lost.md" in done.stderr
    left = {path.parent.name for path in tmp_path.glob("sets/*/*") if path.name != "source.json"}
    assert left == {"c-whole"}
