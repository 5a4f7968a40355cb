"""A program written against release 0.1.0. It passes there, and only ever gains lines."""

import asyncio
import json
import threading
from pathlib import Path

import httpx
import interface
import mcp
import pytest
from fake_server import says
from scripted import QUESTION, search
from served import DOCUMENTS, TWO_HOPS, command, documents, events

import autohop

RELEASED = (Path(__file__).parent / "stored/0.1.0/interface.txt").read_text().splitlines()
ANSWER = "Jølsen is insured by Harbour Mutual [2]."
EVERY_EVENT = (
    "Thought: I know this one.\nAnswer: Acme.",
    "Note: Our lifts are maintained by Jølsen Elevator. [1]\nSearch: Jølsen insured",
    *["Acme"] * 2,
    "Answer: Acme.",
)


def lost(kind, present):
    released = {line for line in RELEASED if line.startswith(kind)}
    assert released
    return sorted(released - set(present))


def test_no_export_is_lost():
    assert lost("export", interface.exports()) == []


def test_no_flag_is_lost_or_has_another_default():
    flags = list(interface.flags())
    # A caller who gives an argument loses nothing when it becomes optional.
    assert lost("flag", flags + [each.replace("] optional", "] required") for each in flags]) == []


def test_the_library_takes_every_option(server):
    server.responses = [says(reply) for reply in TWO_HOPS * 4]
    model = autohop.load_model("openai:m", base_url=server.url, context_size=8000)
    options = {"model": model, "writer": None, "dialect": "chat", "system_prompt": None}
    options |= {"max_searches": 3, "top_k": 1, "recall": False, "deadline": 600}
    options |= {"cancel": threading.Event(), "history": []}

    async def streamed(view):
        return [event async for event in autohop.stream_async(QUESTION, view, **options)]

    with autohop.Index("index", embedder="none") as index:
        changes = index.add(documents(), include="*.md", metadata={"team": "all"})
        view = index.view(mode="keyword", within="docs", source="*.md", where={"team": "all"})
        answers = [
            autohop.ask(question=QUESTION, retriever=view, **options),
            list(autohop.stream(QUESTION, view, **options))[-1],
            asyncio.run(autohop.ask_async(QUESTION, view, **options)),
            asyncio.run(streamed(view))[-1],
        ]
        assert isinstance(index.search("lifts", 1, within=(), source=())[0], autohop.Passage)
        assert (index.status().passages, index.remove("docs")) == (2, 2)
    counts = (changes.added, changes.changed, changes.deleted, changes.unchanged, changes.skipped)
    assert counts == (2, 0, 0, 0, 0)
    assert all(isinstance(each, autohop.Answer) for each in answers)
    assert [each.to_dict()["answer"] for each in answers] == [ANSWER] * 4
    with pytest.raises(autohop.AutohopError):
        autohop.ask("", search, **options)


def test_the_settings_file_takes_every_key(cli, write, server):
    server.responses = [says(reply) for reply in TWO_HOPS]
    settings = {"index": "own", "model": "openai:m", "base_url": server.url, "context_size": 8000}
    settings |= {"dialect": "chat", "search": "keyword", "embedder": "none", "top_k": 1}
    settings |= {"max_searches": 3, "deadline": 600, "recall": False}
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
    write("autohop.toml", lines)
    assert json.loads(cli("ask", QUESTION, documents(), "--json").stdout)["answer"] == ANSWER
    write("autohop.toml", f'{lines}writer = "openai:w"\nsystem_prompt = "prompt.txt"')
    assert json.loads(cli("status", "--json").stdout)["passages"] == 2
    assert cli("--version").stdout.startswith("autohop ")


def test_the_server(server):
    flags = ("--model", "openai:m", "--base-url", server.url, "--embedder", "none", "-k", "1")
    with (
        command("serve", documents(), *flags) as (_, url),
        httpx.Client(base_url=url, timeout=60) as client,
    ):
        assert lost("route", interface.routes(client.get("/openapi.json").json())) == []
        check_events(client, server)
        check_other_protocols(client, server)
        asyncio.run(check_tools(f"{url}mcp", server))


def check_events(client, server):
    server.responses = [says(reply) for reply in EVERY_EVENT]
    asked = {"question": QUESTION, "stream": True, "recall": True, "max_searches": 1}
    sent = dict(events(client.post("/ask", json=asked)))
    server.responses = [says(TWO_HOPS[0])]
    sent |= events(client.post("/ask", json=asked | {"source": ["*.pdf"]}))
    released = {
        "started": "search",
        "reasoning": "text",
        "corrected": "reason",
        "searching": "query",
        "found": "passages",
        "noted": "note",
        "recalled": "query text",
        "answer": "version answer grounded stop_reason error citations steps usage markdown",
        "error": "error",
    }
    for name, fields in released.items():
        assert sent[name].keys() >= set(fields.split())


def check_other_protocols(client, server):
    server.responses = [says(reply) for reply in TWO_HOPS]
    chat = {"model": "autohop", "messages": [{"role": "user", "content": QUESTION}]}
    reply = client.post("/v1/chat/completions", json=chat).json()
    assert reply["choices"][0]["message"]["content"].startswith(ANSWER)
    assert reply["autohop"]["answer"] == ANSWER
    batch = {"queries": ["lifts"], "topk": 1, "return_scores": True}
    [[hit]] = client.post("/retrieve", json=batch).json()["result"]
    assert (hit.keys(), hit["document"].keys()) == ({"document", "score"}, {"id", "contents"})


async def check_tools(url, server):
    server.responses = [says(reply) for reply in TWO_HOPS]
    async with mcp.Client(url) as client:
        brief = await client.call_tool("ask", {"question": QUESTION, "source": "*.md"})
        hits = await client.call_tool("search", {"query": "lifts", "top_k": 1, "source": "*.md"})
    fields = {"answer", "grounded", "stop_reason", "citations", "searches"}
    assert brief.structured_content.keys() >= fields
    assert hits.structured_content["result"][0]["text"] in DOCUMENTS["lifts.md"]
