"""autohop's server on loopback: on a thread with any model, or as the real command."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import uvicorn

from autohop import Index
from autohop.models.model import Reply
from autohop.pipeline import assemble
from autohop.search.index import update
from autohop.server import app, listener
from autohop.server.guard import Policy
from autohop.server.served_documents import Documents
from autohop.server.service import Service
from support.processes import running, told_until

DOCUMENTS = {
    "lifts.md": "# Lifts\n\nThere are two 🛗 lifts. Our lifts are maintained by Jølsen Elevator.\n",
    "jolsen.md": "# Jølsen Elevator\n\nIt dates from 1987. Jølsen is insured by Harbour Mutual.\n",
}
TWO_HOPS = (
    "Thought: The firm first.\nSearch: lifts",
    "Note: Our lifts are maintained by Jølsen Elevator. [1]\nSearch: Jølsen insured",
    "Answer: Jølsen is insured by Harbour Mutual [2].",
)


class Endless:
    """Thinks until it is stopped."""

    dialect, context_size, count_tokens = "chat", 8000, len

    def __init__(self):
        self.begun, self.ended = threading.Semaphore(0), threading.Semaphore(0)

    def stream(self, request):
        self.begun.release()
        try:
            yield "Thought: this is going to take a good while.\n"
            for _ in range(6000):
                time.sleep(0.01)
                yield ""
            return Reply("", 0, 0)
        finally:
            self.ended.release()


def documents():
    Path("docs").mkdir(exist_ok=True)
    for name, text in DOCUMENTS.items():
        if not Path("docs", name).exists():
            Path("docs", name).write_text(text, "utf-8")
    return Path("docs").resolve()


def slow_file(monkeypatch):
    """One more of the documents, which isn't stored until the event is set."""
    released, identified = threading.Event(), update.identified

    def slowly(passages, path):
        assert Path(path).name != "zoo.md" or released.wait(60)
        return identified(passages, path)

    monkeypatch.setattr(update, "identified", slowly)
    (documents() / "zoo.md").write_text("An otter.", "utf-8")
    return released


@contextmanager
def served(
    model,
    paths=None,
    policy=None,
    workers=2,
    queue=8,
    embedder="none",
    at="index",
    is_patient=True,
    **options,
):
    """Yields a client of it."""
    policy, paths = policy or Policy(), [documents()] if paths is None else paths
    pipeline = assemble({"model": model, "top_k": 1, "checker": "words"} | options)
    with (
        Index(at, embedder=embedder) as index,
        closing(Documents(index, paths, "hybrid")) as served,
        closing(Service(served, pipeline, workers, queue)) as service,
        listener.bound("127.0.0.1", 0, policy) as port,
        httpx.Client(base_url=listener.url(port), trust_env=False, timeout=60) as client,
    ):
        if is_patient:
            until(lambda: served.keeper.has_finished(1))
        server = uvicorn.Server(uvicorn.Config(app.create(service, policy), log_config=None))
        (thread := threading.Thread(target=server.run, args=([port],))).start()
        try:
            yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def command(*arguments, **variables):
    """Yields the process and its address. `serve` has read its documents by then."""
    words = [sys.executable, "-m", "autohop", *map(str, arguments), "--port", "0"]
    with running(words, stderr=subprocess.PIPE, text=True, env=os.environ | variables) as process:
        url = address(told_until(process, "Serving at "))
        if arguments[0] == "serve":
            until(lambda: not httpx.get(f"{url}health", timeout=60).json()["reading"])
        yield process, url
        process.terminate()
        process.wait(60)


def address(told):
    return re.search(r"Serving at (\S+)\n", told)[1]


def begin(client, path, body):
    """A request whose reply is never read."""
    connection = socket.create_connection((client.base_url.host, client.base_url.port))
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    head += "Accept: application/json, text/event-stream\r\n"
    connection.sendall(f"{head}Content-Length: {len(json.dumps(body))}\r\n\r\n".encode())
    connection.sendall(json.dumps(body).encode())
    return connection


def called(tool, arguments):
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call"} | {
        "params": {"name": tool, "arguments": arguments}
    }


def names(client, **query):
    return [
        Path(each["source"]).name
        for each in client.get("/documents", params=query).json()["documents"]
    ]


def found(client, query, **more):
    hits = client.post("/search", json={"query": query, **more}).json()
    return [Path(hit["source"]).name for hit in hits]


def upload(client, name, content="The otter is called Tarka.", **query):
    """Written out, since httpx would tidy the name."""
    head = f'--b\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
    kind = {"Content-Type": "multipart/form-data; boundary=b"}
    return client.post(
        "/documents", params=query, content=f"{head}{content}\r\n--b--\r\n".encode(), headers=kind
    )


def events(response):
    messages = (message.split("\n") for message in response.text.strip().split("\n\n"))
    return [(kind[7:], json.loads(data[6:])) for kind, data in messages]


def until(holds):
    for _ in range(1000):
        if holds():
            return
        time.sleep(0.02)
    raise AssertionError("it never came true")
