"""What other tools speak, each through its own client or classes."""

import asyncio
import os
import sys
import threading

import httpx2
import mcp
import openai
import pytest
from judging import NOTHING, SURE, UNSURE, Judging
from mcp.client.streamable_http import streamable_http_client
from scripted import FACTS, QUESTION, Scripted, search
from served import TWO_HOPS, Endless, command, served

import autohop
from autohop.errors import ModelError
from autohop.search.embedders import embed
from autohop.search.remote import RemoteRetriever
from autohop.server.guard import Policy

ASKED = [{"role": "user", "content": QUESTION}]


def chat(client, key="any"):
    return openai.OpenAI(base_url=f"{client.base_url}/v1", api_key=key, max_retries=0)


def test_openai_plain_and_streamed():
    with served(Scripted(*TWO_HOPS, *TWO_HOPS), policy=Policy("sesame")) as client:
        api = chat(client, "sesame")
        [model] = api.models.list()
        assert api.models.retrieve(model.id) == model
        whole = api.chat.completions.create(model=model.id, messages=ASKED, temperature=0.2)
        *chunks, last = api.chat.completions.create(
            model=model.id, messages=ASKED, stream=True, stream_options={"include_usage": True}
        )
        with pytest.raises(openai.AuthenticationError):
            chat(client).models.list()
    message, deltas = whole.choices[0].message, [chunk.choices[0].delta for chunk in chunks]
    assert message.content.startswith("Jølsen is insured by Harbour Mutual [2].\n\nSources:")
    assert "The firm first.\n\nSearch: lifts" in message.reasoning_content
    assert "".join(delta.content or "" for delta in deltas) == message.content
    thoughts = "".join(getattr(delta, "reasoning_content", "") for delta in deltas)
    assert thoughts.strip() == message.reasoning_content
    assert (chunks[-1].choices[0].finish_reason, last.usage) == ("stop", whole.usage)
    assert whole.usage.total_tokens == 36


def test_openai_resolves_a_follow_up_where_the_model_can():
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Who maintains our lifts?"},
        {"role": "assistant", "content": "Jølsen Elevator."},
        {"role": "user", "content": [{"type": "text", "text": "Who insures them?"}]},
    ]
    model = Scripted('Sure:\n**Question:** "Who insures Jølsen Elevator?"', *TWO_HOPS)
    with served(model) as client:
        reply = chat(client).chat.completions.create(model="autohop", messages=messages)
    assert "Answer: Jølsen Elevator.\n\nLast question: Who insures them?" in model.prompt(0)
    assert model.prompt(1).endswith("\nQuestion: Who insures Jølsen Elevator?")
    assert reply.choices[0].message.reasoning_content.startswith("Taking the question as: Who ins")

    small = Scripted(*["Not found"] * 9, dialect="short-chat")
    with served(small) as client:
        chat(client).chat.completions.create(model="autohop", messages=messages)
    assert small.prompt(0).endswith("\nQuestion: Who insures them?")


@pytest.mark.parametrize("stream", [False, True])
def test_openai_errors_are_the_clients_own(stream):
    def down():
        raise ModelError("the model is down")

    with served(Scripted(down)) as client:
        create = chat(client).chat.completions.create
        with pytest.raises(openai.APIError, match="the model is down"):
            list(create(model="autohop", messages=ASKED, stream=stream))
        with pytest.raises(openai.BadRequestError, match="the user's question"):
            create(model="autohop", messages=[{"role": "system", "content": "Hi"}], stream=stream)


def test_a_front_end_finds_no_picture_link_or_html_in_the_markdown(write):
    from markdown_it import MarkdownIt

    bait = "The otter ![a](//x.example/a) <img src=//x.example> swims."
    model = Scripted(f"Thought: {bait}\nSearch: {bait}", f"Note: {bait} [1]\nAnswer: {bait}")
    with served(model, [write("docs/[b](c).txt", bait)]) as client:
        message = chat(client).chat.completions.create(model="m", messages=ASKED).choices[0].message
    page = MarkdownIt().render(f"{message.reasoning_content}\n\n{message.content}")
    assert page.count("![a](//x.example/a) &lt;img") >= 4
    assert "<img" not in page and "<a " not in page


async def use_tools(target):
    async with mcp.Client(target) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["ask", "search"]
        answer = (await client.call_tool("ask", {"question": QUESTION})).structured_content
        assert ("Harbour Mutual" in answer["answer"], answer["grounded"]) == (True, True)
        assert len(answer["citations"]) == len(answer["searches"]) == 2
        hits = await client.call_tool("search", {"query": "who maintains our lifts", "top_k": 1})
        assert "maintained by Jølsen" in hits.structured_content["result"][0]["text"]
        refused = await client.call_tool("search", {"query": "lifts", "source": "*.pdf"})
        assert refused.is_error and "no indexed file matches" in refused.content[0].text


def test_mcp_over_stdio(example):
    words = ["-m", "autohop", "mcp", str(example)]
    asyncio.run(
        use_tools(mcp.StdioServerParameters(command=sys.executable, args=words, env={**os.environ}))
    )


def test_mcp_over_http_alone_and_beside_the_page(example):
    async def signed(url):
        async with httpx2.AsyncClient(headers={"Authorization": "Bearer k"}, timeout=120) as client:
            await use_tools(streamable_http_client(url, http_client=client))

    with command("mcp", example, "--http", "--api-key", "k") as (_, url):
        asyncio.run(signed(url))
    with served(Scripted(*TWO_HOPS)) as client:
        asyncio.run(use_tools(f"{client.base_url}/mcp"))


def called(tool, arguments):
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call"} | {
        "params": {"name": tool, "arguments": arguments}
    }


@pytest.mark.parametrize(
    ("path", "tool", "body"),
    [
        ("/ask", None, {"question": "Otters?"}),
        ("/search", None, {"query": "otter"}),
        ("/retrieve", None, {"queries": ["otter"]}),
        ("/v1/chat/completions", None, {"messages": ASKED}),
        ("/v1/chat/completions", None, {"messages": ASKED, "stream": True}),
        ("/mcp", "ask", {"question": "Otters?"}),
        ("/mcp", "search", {"query": "otter"}),
    ],
)
def test_every_way_to_search_keeps_to_the_filters(write, path, tool, body):
    with autohop.Index("index", embedder="none") as index:
        index.add(write("a.txt", "The otter Tarka."), metadata={"team": "all"})
        index.add(write("b.md", "The otter Mijbil."), metadata={"team": "board"})
    model = Scripted()
    with served(model, [], top_k=5) as client:

        def seen(**filters):
            model.replies, model.requests = ["Search: otter", *["Not found"] * 9], []
            sent = called(tool, body | filters) if tool else body | filters
            accept = {"Accept": "application/json, text/event-stream"}
            reply = client.post(path, json=sent, headers=accept).raise_for_status().text
            assert '"isError":true' not in reply
            return [name for name in ("Tarka", "Mijbil") if name in f"{reply} {model.requests}"]

        assert seen() == seen(source=None, where=None) == ["Tarka", "Mijbil"]
        assert seen(where={"team": "all"}) == ["Tarka"]
        assert seen(source=["*.md"]) == ["Mijbil"]
        assert seen(source=["*.md"], where={"team": "all"}) == seen(source=[]) == []


def test_search_r1_retrieve(write):
    rows = [
        {"id": str(i), "contents": f'"{t}"\n{text}'} for i, (t, text) in enumerate(FACTS.items())
    ]
    with served(Scripted(), [write("corpus.jsonl", rows)]) as client:
        batch = {"queries": ["two lifts", "", "Northgate " * 500], "topk": 1}
        scored = client.post("/retrieve", json=batch | {"return_scores": True}).json()["result"]
        bare = client.post("/retrieve", json=batch).json()["result"]
        [hit] = RemoteRetriever(str(client.base_url))("two lifts", 1)
    assert (
        [[each["document"] for each in hits] for hits in scored] == bare == [rows[:1], [], rows[2:]]
    )
    assert (hit.id, hit.title, hit.score) == ("0", "Lifts", scored[0][0]["score"])


def test_the_async_call_leaves_the_loop_free_and_awaits_a_retriever_on_it():
    async def main():
        loop, answered = asyncio.get_running_loop(), threading.Event()

        def needs_the_loop():
            loop.call_soon_threadsafe(answered.set)
            assert answered.wait(30)
            return TWO_HOPS[0]

        async def retriever(query):
            assert asyncio.get_running_loop() is loop
            return search(query, 1)

        with pytest.raises(autohop.AutohopError, match="empty"):
            await autohop.ask_async("", retriever)
        return await autohop.ask_async(
            QUESTION, retriever, model=Scripted(needs_the_loop, *TWO_HOPS[1:])
        )

    expected = autohop.ask(QUESTION, search, model=Scripted(*TWO_HOPS), top_k=1)
    assert asyncio.run(main()).steps == expected.steps


def test_cancelling_the_task_stops_the_model():
    async def main(model):
        task = asyncio.create_task(autohop.ask_async(QUESTION, search, model=model))
        assert await asyncio.to_thread(model.begun.acquire, timeout=30)
        task.cancel()
        assert await asyncio.to_thread(model.ended.acquire, timeout=30)

    asyncio.run(main(Endless()))


def e5(*texts, role="passage"):
    return embed("intfloat/e5-small-v2", texts, role).tolist()


def langchain():
    from langchain_core.documents import Document
    from langchain_core.embeddings import Embeddings
    from langchain_core.vectorstores import InMemoryVectorStore

    class E5(Embeddings):
        def embed_documents(self, texts):
            return e5(*texts)

        def embed_query(self, text):
            return e5(text, role="query")[0]

    documents = [
        Document(text, metadata={"source": f"{title}.pdf", "title": title, "page_label": "4"})
        for title, text in FACTS.items()
    ]
    return InMemoryVectorStore.from_documents(documents, E5()).as_retriever()


def llama_index():
    from llama_index.core import VectorStoreIndex
    from llama_index.core.embeddings import BaseEmbedding
    from llama_index.core.schema import TextNode

    class E5(BaseEmbedding):
        def _get_text_embedding(self, text):
            return e5(text)[0]

        def _get_query_embedding(self, query):
            return e5(query, role="query")[0]

        _aget_query_embedding = _get_query_embedding

    nodes = [
        TextNode(text=text, metadata={"file_name": f"{title}.pdf", "title": title, "page_label": 4})
        for title, text in FACTS.items()
    ]
    return VectorStoreIndex(nodes, embed_model=E5()).as_retriever()


@pytest.mark.parametrize("make", [langchain, llama_index])
def test_a_frameworks_retriever_works_as_it_is(make):
    result = autohop.ask(QUESTION, retriever=make())
    assert (result.answer, result.grounded) == ("Harbour Mutual", True)
    places = [(citation.source, citation.location) for citation in result.citations]
    assert places == [("Lifts.pdf", "page 4"), ("Jølsen Elevator.pdf", "page 4")]


def test_openai_and_mcp_tell_sure_unsure_and_not_found_apart():
    asked = "Who maintains our lifts?"

    async def briefs(url):
        async with mcp.Client(url) as client:
            results = [await client.call_tool("ask", {"question": asked}) for _ in range(3)]
            return [result.structured_content for result in results]

    with served(Judging(*(*SURE, *UNSURE, *NOTHING) * 2), reranker="none") as client:
        create, messages = (
            chat(client).chat.completions.create,
            [{"role": "user", "content": asked}],
        )
        replies = [create(model="m", messages=messages) for _ in range(3)]
        told = asyncio.run(briefs(f"{client.base_url}/mcp"))
    sure, unsure, nothing = (reply.choices[0].message.content for reply in replies)
    assert sure.startswith("Jølsen Elevator\n\n✓") and "Closest" not in sure
    assert unsure.startswith("Possibly: Jølsen Elevator") and "✓" not in unsure
    assert "not found" in nothing and "Our lifts are maintained" in nothing.split("Closest")[1]
    assert [each["outcome"] for each in told] == ["sure", "unsure", "not_found"]
    assert [bool(each["closest"]) for each in told] == [False, True, True]
