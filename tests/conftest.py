import json
import os
import subprocess
import sys
import threading
import uuid
from types import SimpleNamespace

import pytest
from hypothesis import settings
from support import ROOT, in_process, real_opensearch
from support.fake_server import FakeServer

from autohop import Index
from autohop.documents import workers
from autohop.documents.formats import read_document
from autohop.documents.split import split
from autohop.models.load import BUILT_INS

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Two processes run the tests, and a thread that spins while it waits would starve the other's.
os.environ["OMP_WAIT_POLICY"] = "passive"
# Or every process that a test starts would compile all that it imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

EXAMPLE = ROOT / "examples" / "office"
SERVERS = {"opensearch": "opensearch", "ray": "ray", "ollama": "chat", "llama.cpp": "chat"}
LONG = ("test_built_in", "test_faults", "test_opensearch", "test_ray", "test_train")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    """No test sees the developer's keys, servers or settings."""
    for name in os.environ:
        is_ours = name.startswith(("AUTOHOP_", "OPENAI_", "ANTHROPIC_", "OLLAMA_", "OPENSEARCH_"))
        if is_ours and name != "AUTOHOP_CACHE":
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def small_model(request, monkeypatch, clean_environment):
    """The small model stands in for the default one, unless a test is marked `default_model`."""
    if not request.node.get_closest_marker("default_model"):
        for name in ("", "built-in"):
            monkeypatch.setitem(BUILT_INS, name, BUILT_INS["built-in:small"])
        monkeypatch.setenv("AUTOHOP_MODEL", "built-in:small")


@pytest.fixture(scope="session")
def lasting_reader():
    worker, turn = workers.Worker(), threading.Lock()

    def read(path):
        with turn:
            return worker.read(path)

    yield SimpleNamespace(read=read, kill=lambda: None)
    worker.kill()


@pytest.fixture(autouse=True)
def shared_reader(request, monkeypatch, lasting_reader):
    """Starting the processes that read files takes longer than all else in most tests."""
    if not request.node.get_closest_marker("own_readers"):
        monkeypatch.setattr(workers, "Worker", lambda: lasting_reader)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    """A file's passages, as their places and texts. `read.texts` gives the texts alone."""

    def read(name, content):
        path = write(name, content)
        document = read_document(path)
        read.gaps, read.passages = document.gaps, list(split(document, path))
        read.records = document.records
        assert all(document.text[p.start :].startswith(p.text) for p in read.passages)
        return [(passage.location, passage.text) for passage in read.passages]

    read.texts = lambda name, content: [text for _, text in read(name, content)]
    return read


@pytest.fixture
def no_programs(monkeypatch):
    monkeypatch.setenv("PATH", "")


@pytest.fixture(scope="session")
def example():
    return EXAMPLE


@pytest.fixture(scope="session")
def office(tmp_path_factory):
    """The example folder, indexed with the real embedder."""
    with Index(tmp_path_factory.mktemp("office")) as index:
        index.add(EXAMPLE)
        yield index


@pytest.fixture(scope="session")
def opensearch():
    with real_opensearch.nodes(1) as [(address, _)]:
        yield address


@pytest.fixture
def store(request):
    """Where the test's index is kept: in a folder, unless the test is marked otherwise."""
    if getattr(request, "param", "sqlite") == "sqlite":
        return "index"
    return f"opensearch://{request.getfixturevalue('opensearch')}/{uuid.uuid4().hex}?shards=2"


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, and both processes have to give a test the same name."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that need the same server go to one process, so that it is started once.

    Those and the other long ones go first, so that neither process is left to finish alone.
    """
    for item in items:
        chosen = item.callspec.params.values() if hasattr(item, "callspec") else ()
        needs = {*item.fixturenames, *(each for each in chosen if isinstance(each, str))}
        for fixture in needs & SERVERS.keys():
            item.add_marker(pytest.mark.xdist_group(SERVERS[fixture]))
    items.sort(key=lambda item: item.path.stem not in LONG)


def pytest_runtest_setup(item):
    if item.get_closest_marker("posix") and os.name != "posix":
        pytest.skip("needs POSIX's signals, limits or file names")


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("contract") and "store" in metafunc.fixturenames:
        metafunc.parametrize("store", ["sqlite", "opensearch"], indirect=True)


@pytest.fixture
def index(store):
    with Index(store, embedder="none") as opened:
        yield opened


@pytest.fixture
def server():
    with FakeServer() as fake:
        yield fake


@pytest.fixture
def cli():
    return in_process.run


@pytest.fixture
def cli_process():
    """For what only a process of its own can show, such as a kill or a console's encoding."""

    def run(*arguments, **variables):
        command = [sys.executable, "-m", "autohop", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)

    return run
