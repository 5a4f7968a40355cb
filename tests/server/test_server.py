"""The HTTP API, on a real socket."""

import json
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import httpx
import pytest
from support.fake_server import Response, says
from support.scripted import QUESTION, Scripted
from support.served import (
    TWO_HOPS,
    Endless,
    begin,
    command,
    documents,
    events,
    found,
    names,
    served,
    until,
    upload,
)

from autohop import Index
from autohop.errors import ModelError
from autohop.server import guard, keeper
from autohop.server.guard import Policy

ASK = {"question": QUESTION}
CHAT = {"messages": [{"role": "user", "content": QUESTION}]}


def test_a_plain_answer_and_a_streamed_one_are_the_same():
    with served(Scripted(*TWO_HOPS, *TWO_HOPS)) as client:
        plain = client.post("/ask", json=ASK).json()
        kinds, data = zip(*events(client.post("/ask", json=ASK | {"stream": True})), strict=True)
    assert (plain["answer"], plain["grounded"]) == (
        "Jølsen is insured by Harbour Mutual [2].",
        True,
    )
    assert [kind for kind in kinds if kind != "reasoning"] == [
        *("started", "searching", "found", "noted", "searching", "found", "answer")
    ]
    assert data[-1] | {"usage": None} == plain | {"usage": None}
    assert "2. “Jølsen is insured by Harbour Mutual.” (docs/jolsen.md" in plain["markdown"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"question": "?!"}, 400, "the question is empty"),
        ({"question": "?!", "stream": True}, 400, "the question is empty"),
        ({"question": "why " * 600}, 422, "2000 characters"),
        ({"question": "\ud800"}, 422, "body.question"),
        (ASK | {"topk": 1}, 422, "body.topk"),
        (ASK | {"deadline": float("nan")}, 422, "body.deadline"),
        (ASK | {"source": ["*.pdf"]}, 409, "no indexed file matches"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(body, status, cause):
    with served(Scripted(*TWO_HOPS)) as client:
        kind = {"Content-Type": "application/json"}
        response = client.post("/ask", content=json.dumps(body), headers=kind)
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]


def test_a_failure_in_mid_stream_is_an_event_or_a_result():
    def down():
        raise ModelError("the model is down")

    with served(Scripted(TWO_HOPS[0], down)) as client:
        narrowed = client.post("/ask", json=ASK | {"stream": True, "source": ["*.pdf"]})
        assert events(narrowed)[-1][0] == "error"
        assert client.post("/ask", json=ASK).json()["error"] == "the model is down"


def test_a_passage_comes_with_its_document_and_nothing_else_is_served(write):
    text = "\n\n".join(f"# Part {n}\n\nThe 🦦 otter number{n} swims." for n in range(3))
    with Index("index", embedder="none") as index:
        index.add(private := write("private/pay.md", "The otter earns fish."))
        [hidden] = index.search("fish")
    with served(Scripted(), [write("open/otters.md", text).parent]) as client:
        [hit] = client.post("/search", json={"query": "number1"}).json()
        shown = client.get("/passage", params={"source": hit["source"], "id": hit["id"]}).json()
        whole = shown["before"] + shown["passage"]["text"] + shown["after"]
        assert [*filter(None, whole.split("\n"))] == text.split("\n\n")[1::2]
        assert [each["heading"] for each in shown["passages"]] == ["Part 0", "Part 1", "Part 2"]
        assert (found(client, "fish"), names(client)) == ([], ["otters.md"])
        unindexed = write("notes.md", "Never indexed.")
        for source, id in [(private, hidden.id), (unindexed, hit["id"])]:
            assert client.get("/passage", params={"source": source, "id": id}).status_code == 404
            assert client.delete("/documents", params={"source": source}).status_code == 404
        assert client.get("/page/%2e%2e/app.py").status_code == 404


@pytest.mark.posix
def test_an_upload_is_searchable_lasts_and_can_be_removed(write):
    write(".git/HEAD", "")
    write(".gitignore", "*.txt\nindex/\n")
    with served(Scripted(), []) as client:
        assert "no documents yet" in client.post("/ask", json=ASK).json()["error"]["message"]
        entry = upload(client, "Pets å 10:30.TXT").json()
        assert (entry["passages"], entry["uploaded"]) == (1, True)
        assert upload(client, "Pets å 10:30.TXT").json() == entry
        assert upload(client, "Pets å 10:30.TXT", "Another text.").status_code == 409
    with served(Scripted()) as client:
        assert found(client, "Tarka") == ["Pets å 10:30.TXT"]
        assert client.delete("/documents", params={"source": entry["source"]}).status_code == 204
        assert (found(client, "Tarka"), list(Path("index/uploads").iterdir())) == ([], [])


@pytest.mark.parametrize(
    ("name", "status"),
    [
        *[(name, 400) for name in ("../out.md", "a/../../out.md", "..\\\\out.md", "..", ".env.md")],
        *[(name, 400) for name in ("HERE/out.md", "a\x1b.md", "a\0.md", "é" * 200 + ".md")],
        *[(name, 422) for name in ("tool.exe", "broken.pdf")],
    ],
)
def test_a_refused_upload_leaves_nothing(name, status, tmp_path):
    with served(Scripted()) as client:
        assert upload(client, name.replace("HERE", str(tmp_path))).status_code == status
        assert names(client) == ["jolsen.md", "lifts.md"]
    assert not [*tmp_path.rglob("out.md"), *tmp_path.glob("index/uploads/*")]


@pytest.mark.posix
def test_a_removed_file_stays_on_disk_and_out_of_the_index(write, monkeypatch):
    monkeypatch.setattr(keeper, "RESCAN_SECONDS", 0.05)
    odd, alone = write("docs/[a]* b.md", "An otter."), write("alone.md", "A lone otter.")
    write("docs/a b.md", "Another otter.")
    with served(Scripted(), [odd.parent, alone]) as client:
        for path in (odd, alone):
            assert client.delete("/documents", params={"source": path}).status_code == 204
        write("docs/later.md", "An otter that came later.")
        until(lambda: "later.md" in names(client))
        assert names(client) == ["a b.md", "later.md"]
    assert odd.exists() and alone.exists()


def test_keywords_stand_in_while_a_big_folder_is_embedded(server, monkeypatch):
    monkeypatch.setattr(keeper, "WORTH_WAITING_FOR", 1)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    released = Event()

    def embed():
        released.wait(60)
        rows = [{"index": i, "embedding": [1, 0]} for i in range(len(server.bodies[-1]["input"]))]
        server.responses.append(Response(json.dumps({"data": rows})))

    server.on_request = embed
    with served(Scripted(*TWO_HOPS), embedder="openai:slow") as client:
        assert client.get("/documents").json()["unembedded"] == 2
        assert events(client.post("/ask", json=ASK | {"stream": True}))[0][1]["search"] == "keyword"
        assert found(client, "zebra") == []
        released.set()
        until(lambda: len(found(client, "zebra")) == 2)


def test_foreign_hosts_and_origins_are_refused():
    policy = Policy(hosts=["Docs.Example"], origins=["https://chat.example/"])
    with served(Scripted(), policy=policy) as client:

        def status(path="/documents", **headers):
            return client.get(path, headers=headers).status_code

        for host in (
            "other.example",
            "localhost.other.example",
            "other.example@localhost",
            "[",
            "",
        ):
            assert status(Host=host) == status("/", Host=host) == status("/mcp", Host=host) == 403
        for origin in ("https://other.example", "null", "http://127.0.0.1:1"):
            assert status(Origin=origin) == 403
        assert status(Host="localhost:9") == status(Host="docs.example") == 200
        assert status(Origin=str(client.base_url)) == 200
        allowed = client.get("/documents", headers={"Origin": "https://chat.example"})
        assert allowed.headers["Access-Control-Allow-Origin"] == "https://chat.example"


def test_every_route_with_data_needs_the_key():
    with served(Scripted(), policy=Policy("sesame")) as client:
        routes = client.get("/openapi.json").json()["paths"] | {"/mcp": ["post"]}
        for headers in ({}, {"Authorization": "Bearer sesam"}, {"Authorization": b"Bearer \xe9"}):
            statuses = {
                (method, path): client.request(method, path, headers=headers).status_code
                for path, methods in routes.items()
                for method in methods
            }
            assert [route for route in statuses if statuses[route] != 401] == [("get", "/health")]
        assert client.get("/documents", headers={"Authorization": "bearer sesame"}).is_success


def test_bodies_have_limits(monkeypatch):
    monkeypatch.setattr(guard, "BODY_BYTES", 1000)
    monkeypatch.setattr(guard, "FILE_BYTES", 5000)
    with served(Scripted()) as client:
        assert "limit" in client.post("/ask", content=b" " * 1001).json()["error"]["message"]
        assert client.post("/ask", content=iter([b" " * 600] * 2)).status_code == 413
        assert upload(client, "a.txt", "word " * 500).status_code == 201
        assert upload(client, "b.txt", "word " * 1000).status_code == 413


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/ask", ASK),
        ("/ask", ASK | {"stream": True}),
        ("/v1/chat/completions", CHAT),
        ("/v1/chat/completions", CHAT | {"stream": True}),
        (
            "/mcp",
            {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
            | {"params": {"name": "ask", "arguments": ASK}},
        ),
        (
            "/mcp",
            {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
            | {"params": {"name": "ask", "arguments": ASK, "_meta": {"progressToken": 1}}},
        ),
    ],
)
def test_a_full_queue_refuses_and_a_client_that_leaves_stops_its_work(path, body):
    model = Endless()
    with served(model, workers=1, queue=1) as client:

        def load():
            return client.get("/health").json()["questions"]

        with begin(client, path, body):
            assert model.begun.acquire(timeout=30)
            with begin(client, path, body):
                until(lambda: load() == 2)
                refused = client.post("/ask", json=ASK | {"stream": True})
                assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
                assert found(client, "lifts") == ["lifts.md"]
            until(lambda: load() == 1)
        assert model.ended.acquire(timeout=30)
        until(lambda: load() == 0)
    assert not model.begun.acquire(blocking=False)


@pytest.mark.posix
def test_sigterm_finishes_what_is_running_and_no_key_is_told(server):
    server.responses += map(says, TWO_HOPS)
    model = ("--model", "openai:m", "--base-url", server.url, "--embedder", "none", "-k", "1")
    model += ("--checker", "words")
    keys = {"AUTOHOP_SERVER_KEY": "our-secret", "AUTOHOP_API_KEY": "their-secret"}
    with command("serve", documents(), *model, **keys) as (process, url):

        def is_closed():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", httpx.URL(url).port)) != 0

        def terminate():
            if len(server.requests) == 1:
                process.send_signal(signal.SIGTERM)
                until(is_closed)

        httpx.get(f"{url}documents?key=our-secret", headers={"Authorization": "Bearer no-secret"})
        server.on_request = terminate
        signed = {"Authorization": "Bearer our-secret"}
        response = httpx.post(f"{url}ask", json=ASK | {"stream": True}, headers=signed, timeout=60)
        assert events(response)[-1][1]["grounded"]
        assert process.wait(60) == 0
        assert "secret" not in process.stderr.read() + response.text
    assert {headers["Authorization"] for _, headers, _ in server.requests} == {
        "Bearer their-secret"
    }


def test_the_command_refuses_an_open_port_with_no_key_and_a_port_in_use(cli):
    refused = cli("serve", "--host", "0.0.0.0")
    assert (refused.returncode, "needs a key" in refused.stderr) == (2, True)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in cli("serve", "--port", taken.getsockname()[1]).stderr


def test_the_built_in_model_answers_several_clients_at_once(example):
    expected = {QUESTION: "Harbour Mutual", "Who maintains our lifts?": "Jølsen Elevator"}
    with command("serve", example) as (_, url), ThreadPoolExecutor(4) as pool:

        def answer(question):
            return httpx.post(f"{url}ask", json={"question": question}, timeout=120).json()[
                "answer"
            ]

        assert list(pool.map(answer, [*expected] * 2)) == [*expected.values()] * 2


def test_schemathesis_finds_no_server_error():
    pytest.importorskip("schemathesis")
    with served(Scripted(*["Not found"] * 10_000)) as client:
        words = ["run", f"{client.base_url}/openapi.json", "--checks", "not_a_server_error"]
        words += ["--max-examples", "15", "--seed", "1", "--phases", "examples,coverage,fuzzing"]
        words += ["--request-timeout", "300"]  # It tries the largest batch that /retrieve takes.
        run = subprocess.run(
            [sys.executable, "-m", "schemathesis.cli", *words], capture_output=True
        )
    assert run.returncode == 0, run.stdout.decode()
    assert b"Tested: 18" in run.stdout
