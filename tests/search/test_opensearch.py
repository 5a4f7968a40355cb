"""What only OpenSearch has. test_index.py and test_sources.py run on it too."""

import json
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
import trustme
from support import real_opensearch
from support.scripted import QUESTION, Scripted
from support.served import TWO_HOPS, documents

from autohop import AutohopError, Index, ask
from autohop.search.stores.opensearch import batch, lease
from autohop.search.stores.opensearch.connection import Connection

pytestmark = pytest.mark.parametrize("store", ["opensearch"], indirect=True)


def request(store, method, path="", **options):
    url = store.replace("opensearch:", "http:").partition("?")[0] + path
    return httpx.request(method, url, trust_env=False, **options).raise_for_status().json()


def texts(index):
    return sorted(hit.text for hit in index.search("otter", 50))


def test_the_command_line_and_the_built_in_model(cli, store, example, write):
    assert cli("ask", QUESTION, example, "--index", store).stdout.startswith("Harbour Mutual\n")
    assert "Files: 0 added" in cli("index", "--index", store).stdout
    write("q.jsonl", [{"id": "1", "question": QUESTION, "golden_answers": ["Harbour Mutual"]}])
    assert cli("eval", "q.jsonl", "--retriever", store, "--out", "run").returncode == 0
    assert json.loads(Path("run/autohop.jsonl").read_text())["answer"] == "Harbour Mutual"


def test_vectors_rescore_what_keywords_find(store, write):
    write("docs/a.txt", "The bank, the bank, the bank raised its interest rate.")
    write("docs/b.txt", "Herons fish from the muddy bank of the stream all through the day.")
    with Index(store) as index:
        index.add("docs")
        best = [index.search("river bank", mode=mode)[0].source for mode in ("keyword", "dense")]
    assert [Path(source).name for source in best] == ["a.txt", "b.txt"]


def test_an_item_that_a_bulk_write_refuses_fails_the_run(index, write):
    write(
        "c.jsonl", [{"id": "fine", "text": "An otter."}, {"id": "x" * 40_000, "text": "Otter 2."}]
    )
    with pytest.raises(AutohopError, match=r"refused 1 of 2.*immense term"):
        index.add("c.jsonl")
    assert index.add(write("c.jsonl", [{"id": 1, "text": "One otter."}])).added == 1
    assert texts(index) == ["One otter."]


@pytest.mark.parametrize("survived", range(4))
def test_a_run_that_dies_between_any_two_writes_is_finished_by_the_next(
    index, write, monkeypatch, survived
):
    write("docs/a.txt", "An old otter.")
    index.add(write("docs/b.txt", "A gone otter.").parent)
    write("docs/a.txt", "A new otter.")
    Path("docs/b.txt").unlink()
    calls = iter(range(survived))

    def dying(real):
        def call(*arguments):
            if next(calls, None) is None:
                raise KeyboardInterrupt
            real(*arguments)

        return call

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        for name in ("write", "change_all"):
            patch.setattr(batch.Connection, name, dying(getattr(Connection, name)))
        index.add()
    assert {"An old otter.", "A new otter."} & set(texts(index))
    index.add()
    assert texts(index) == ["A new otter."]


def test_a_second_writer_waits_for_a_live_one_and_not_for_a_dead_one(
    store, index, write, monkeypatch, caplog
):
    monkeypatch.setattr(lease, "SECONDS", 2)
    index.add(write("a.txt", "An otter."))
    connection = Connection(store)
    with (
        ThreadPoolExecutor(1) as pool,
        lease.leased(connection, f"{connection.name}.catalog", "writer", wait=True),
    ):
        second = pool.submit(index.add, write("b.txt", "Otter two."))
        with pytest.raises(TimeoutError):
            second.result(3)
        pool.shutdown(wait=False)
    assert (second.result().added, "waiting for another writer" in caplog.text) == (1, True)
    request(store, "PUT", ".catalog/_doc/lock writer", json={})
    assert index.add(write("c.txt", "Otter three.")).added == 1


def test_a_newer_index_and_a_strangers_are_refused(store):
    request(store, "PUT", json={})
    with pytest.raises(AutohopError, match="wasn't made by autohop"):
        Index(store)
    request(store, "PUT", "/_mapping", json={"_meta": {"autohop": 99}})
    with pytest.raises(AutohopError, match="format version 99"):
        Index(store)


@contextmanager
def guarded(address):
    """A proxy that wants TLS and a password, as the security plug-in would."""

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = httpx.Response(401, json={"error": "Unauthorized"})
            if self.headers["Authorization"] == "Basic YWRhOnBAc3M=":  # ada:p@ss
                url, kind = f"http://{address}{self.path}", {"Content-Type": "application/json"}
                reply = httpx.request(self.command, url, content=body, headers=kind, verify=False)
            self.send_response(reply.status_code)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(reply.content)))
            self.end_headers()
            self.wfile.write(reply.content)

        do_GET = do_PUT = do_POST = do_DELETE = forward

    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost").configure_cert(context)
    authority.cert_pem.write_to_path("authority.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        proxy.socket = context.wrap_socket(proxy.socket, server_side=True)
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"localhost:{proxy.server_port}"
        proxy.shutdown()


def test_tls_and_credentials(store, opensearch, write, monkeypatch):
    with guarded(opensearch) as address:
        with pytest.raises(AutohopError, match="OPENSEARCH_CA_CERTS"):
            Index(f"opensearch+https://{address}/tls")
        monkeypatch.setenv("OPENSEARCH_CA_CERTS", "authority.pem")
        with pytest.raises(AutohopError, match="OPENSEARCH_PASSWORD") as refused:
            Index(f"opensearch+https://ada:wrong-secret@{address}/tls")
        assert "wrong-secret" not in str(refused.value)
        Index(f"opensearch+https://ada:p%40ss@{address}/tls", embedder="none").add(
            write("a.txt", "An otter.")
        )
        monkeypatch.setenv("OPENSEARCH_USERNAME", "ada")
        monkeypatch.setenv("OPENSEARCH_PASSWORD", "p@ss")
        assert texts(Index(f"opensearch+https://{address}/tls")) == ["An otter."]


def test_no_question_fails_when_one_of_two_nodes_is_killed(store):
    with real_opensearch.nodes(2) as ((first, leader), (second, _)):
        index = Index(f"opensearch://{first},{second}/pair?shards=2", embedder="none")
        index.add(documents())
        httpx.get(
            f"http://{first}/_cluster/health?wait_for_status=green", timeout=60
        ).raise_for_status()

        def answer(number):
            if number == 20:
                leader.kill()
            return ask(QUESTION, index, model=Scripted(*TWO_HOPS), top_k=1).grounded

        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(answer, range(60))) == [True] * 60
        assert leader.wait() == -9


def test_a_long_text_and_its_tables_go_in_pieces(index, write, monkeypatch):
    monkeypatch.setattr(batch, "PIECE_CHARS", 20)
    for count in (9, 2):
        index.add(
            path := write("a.csv", "pet,age\n" + "".join(f"otter,{n}\n" for n in range(count)))
        )
        hit, [table] = index.search("otter")[0], index.tables(str(path))
        shown = index.view().excerpt(hit.source, hit.id, "")
        assert (shown.before + hit.text + shown.after).count("otter") == len(table.rows) == count
