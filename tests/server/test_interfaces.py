"""What other tools speak, each through its own client or classes."""

import asyncio
import json
import os
import re
import sys
import threading

import httpx2
import mcp
import openai
import pytest
from mcp.client.streamable_http import streamable_http_client
from support.judging import NOTHING, SURE, UNSURE, Judging
from support.scripted import FACTS, QUESTION, Scripted, search
from support.served import TWO_HOPS, Endless, called, command, documents, served

import autohop
from autohop.errors import ModelError
from autohop.search.embedders import embed
from autohop.search.remote import RemoteRetriever
from autohop.server.guard import Policy

ASKED = [{"role": "user", "content": QUESTION}]
TOOLS = ["ask", "search", "list_documents", "read"]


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


def test_openai_resolves_a_follow_up_from_the_bare_answer():
    said = "Jølsen \\& Co.\n\n✓ From your documents, 97% sure\n\n*This may be incomplete: so.*"
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Who maintains our lifts?"},
        {"role": "assistant", "content": f"{said}\n\nSources:\n\n1. “So.” (a.md)"},
        {"role": "user", "content": [{"type": "text", "text": "Who insures them?"}]},
    ]
    model = Scripted('Sure:\n**Question:** "Who insures Jølsen Elevator?"', *TWO_HOPS)
    with served(model) as client:
        reply = chat(client).chat.completions.create(model="autohop", messages=messages)
    assert "Answer: Jølsen & Co.\n\nLast question: Who insures them?" in model.prompt(0)
    assert model.prompt(1).endswith("\nQuestion: Who insures Jølsen Elevator?")
    assert reply.choices[0].message.reasoning_content.startswith("Taking the question as: Who ins")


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
        assert [tool.name for tool in (await client.list_tools()).tools] == TOOLS
        hits = await client.call_tool("search", {"query": "who maintains our lifts", "top_k": 1})
        assert "maintained by Jølsen" in hits.structured_content["result"][0]["text"]
        answer = (await client.call_tool("ask", {"question": QUESTION})).structured_content
        assert ("Harbour Mutual" in answer["answer"], answer["grounded"]) == (True, True)
        assert len(answer["searches"]) >= len(answer["citations"]) == 2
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
        ("/mcp", "list_documents", {}),
        ("/documents", None, None),
    ],
)
def test_every_way_to_search_keeps_to_the_filters(write, path, tool, body):
    with autohop.Index("index", embedder="none") as index:
        index.add(write("Tarka.txt", "The otter Tarka."), metadata={"team": "all"})
        index.add(write("Mijbil.md", "The otter Mijbil."), metadata={"team": "board"})
    model = Scripted()
    with served(model, [], top_k=5) as client:

        def seen(**filters):
            model.replies, model.requests = ["Search: otter", *["Not found"] * 9], []
            accept = {"Accept": "application/json, text/event-stream"}
            if body is None:
                query = {name: json.dumps(own) for name, own in filters.items() if own is not None}
                reply = client.get(path, params=query).raise_for_status().text
            else:
                sent = called(tool, body | filters) if tool else body | filters
                reply = client.post(path, json=sent, headers=accept).raise_for_status().text
            assert '"isError":true' not in reply
            return [name for name in ("Tarka", "Mijbil") if name in f"{reply} {model.requests}"]

        assert seen() == seen(source=None, where=None) == ["Tarka", "Mijbil"]
        assert seen(where={"team": "all"}) == ["Tarka"]
        assert seen(source=["*.md"]) == ["Mijbil"]
        assert seen(source=["*.txt", "*.md"], where={"team": "all"}) == ["Tarka"]
        assert seen(within=[os.path.realpath("Tarka.txt")]) == ["Tarka"]
        assert seen(source=[]) == seen(within=[]) == seen(where={}) == []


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
            QUESTION, retriever, model=Scripted(needs_the_loop, *TWO_HOPS[1:]), checker="words"
        )

    expected = autohop.ask(QUESTION, search, model=Scripted(*TWO_HOPS), top_k=1, checker="words")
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
    places = {(citation.source, citation.location) for citation in result.citations}
    assert places == {("Lifts.pdf", "page 4"), ("Jølsen Elevator.pdf", "page 4")}


def test_openai_and_mcp_tell_sure_unsure_and_not_found_apart():
    asked = "Who maintains our lifts?"

    async def briefs(url):
        async with mcp.Client(url) as client:
            results = [await client.call_tool("ask", {"question": asked}) for _ in range(3)]
            return [result.structured_content for result in results]

    with served(model := Judging(*SURE, *UNSURE, *NOTHING), reranker="none") as client:
        create, messages = (
            chat(client).chat.completions.create,
            [{"role": "user", "content": asked}],
        )
        replies = [create(model="m", messages=messages) for _ in range(3)]
        model.replies = [*SURE, *UNSURE, *NOTHING]
        told = asyncio.run(briefs(f"{client.base_url}/mcp"))
    sure, unsure, nothing = (reply.choices[0].message.content for reply in replies)
    assert sure.startswith("Jølsen Elevator\n\n✓") and "Closest" not in sure
    assert unsure.startswith("Possibly: Jølsen Elevator") and "✓" not in unsure
    assert "not found" in nothing and "Our lifts are maintained" in nothing.split("Closest")[1]
    assert [each["outcome"] for each in told] == ["sure", "unsure", "not_found"]
    assert [bool(each["closest"]) for each in told] == [False, True, True]


def test_mcp_over_http_reports_progress_and_reads_on(write):
    path = str(write("docs/book.md", "".join(f"# {n}\nPart {n}.\n" for n in range(5))))
    reported = []

    async def report(progress, total, message):
        reported.append(message)

    async def use(url):
        async with mcp.Client(url) as client:

            async def read(**arguments):
                reply = await client.call_tool("read", {"document": path, "count": 3, **arguments})
                return None if reply.is_error else reply.structured_content["result"]

            await client.call_tool("ask", {"question": QUESTION}, progress_callback=report)
            listed = await client.call_tool("list_documents", {"match": "BOOK"})
            assert listed.structured_content == {"sources": [path], "total": 1}
            first = await read()
            rest = await read(after=first[-1]["id"])
            assert [each["heading"] for each in first + rest] == list("01234")
            assert await read(after=rest[-1]["id"]) == []
            assert [await read(after="x"), await read(where={"team": "all"})] == [None, None]

    with served(Scripted(*TWO_HOPS, *TWO_HOPS)) as client:
        asyncio.run(use(f"{client.base_url}/mcp"))
        older = called("ask", {"question": QUESTION})
        older["params"]["_meta"] = {"progressToken": 7}
        accept = {"Accept": "application/json, text/event-stream"}
        stream = client.post("/mcp", json=older, headers=accept).text
    assert reported == ["lifts", "Jølsen insured"]
    assert (stream.count("notifications/progress"), "Harbour Mutual" in stream) == (2, True)


@pytest.mark.parametrize(
    ("key", "value"), [("title", "Who maintains our lifts?"), ("tags", []), ("follow_ups", [])]
)
def test_open_webuis_own_tasks_do_not_run_the_loop(key, value):
    task = f'### Task:\nDo a task.\nJSON format: {{ "{key}": ... }}\n<chat_history>\n'
    task += f"USER: Who maintains our lifts?\nASSISTANT: {'Jølsen. ' * 400}\n</chat_history>"
    asked = {"model": "autohop", "messages": [{"role": "user", "content": task}]}
    with served(model := Scripted()) as client:
        create = chat(client).chat.completions.create
        whole, [chunk] = create(**asked), create(**asked, stream=True)
    assert whole.choices[0].message.content == chunk.choices[0].delta.content
    assert (json.loads(chunk.choices[0].delta.content), model.requests) == ({key: value}, [])


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        (
            "Provide a concise, 5-word-or-less title for the conversation, using title case "
            "conventions. Only return the title itself.\n\nConversation:\n",
            "Who maintains our lifts?",
        ),
        (
            "Analyze this conversation and provide:\n1. The detected language\n2. A concise title "
            "in the detected language\n\n",
            '{"language": "", "title": "Who maintains our lifts?"}',
        ),
    ],
)
def test_librechats_title_does_not_run_the_loop(prompt, title):
    said = f"{prompt}User: Who maintains our lifts?\nAI: {'Jølsen. ' * 400}"
    with served(model := Scripted()) as client:
        reply = client.post(
            "/v1/chat/completions", json={"messages": [{"role": "user", "content": said}]}
        )
    assert (reply.json()["choices"][0]["message"]["content"], model.requests) == (title, [])


@pytest.mark.parametrize("tagged", ["", f"\n<user_query>\n{QUESTION}\n</user_query>\n"])
def test_open_webuis_template_is_taken_off_a_question_with_an_attachment(tagged):
    said = "### Task:\nRespond to the user query using the provided context.\n\n<context>\n"
    said += (
        f'<source id="1">{"An otter. </context> " * 300}</source>\n</context>\n{tagged}\n{QUESTION}'
    )
    with served(model := Scripted(*TWO_HOPS)) as client:
        reply = client.post(
            "/v1/chat/completions", json={"messages": [{"role": "user", "content": said}]}
        )
    content = reply.json()["choices"][0]["message"]["content"]
    assert "Harbour Mutual" in content and "the attachment wasn't read" in content
    assert model.prompt(0).endswith(f"\nQuestion: {QUESTION}")


@pytest.mark.parametrize("deadline", [None, 60])
def test_spans_for_a_question_its_searches_and_its_model_calls(index, monkeypatch, deadline):
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    def down():
        raise ModelError("the model can't take Jølsen")

    (provider := TracerProvider()).add_span_processor(
        SimpleSpanProcessor(exporter := InMemorySpanExporter())
    )
    monkeypatch.setattr("opentelemetry.trace.get_tracer_provider", lambda: provider)
    index.add(documents())
    model = Scripted(*TWO_HOPS[:2], down)
    autohop.ask(QUESTION, index, model=model, checker="words", deadline=deadline)
    *parts, whole = spans = exporter.get_finished_spans()
    names = [each.name.removeprefix("autohop.") for each in spans]
    assert names == ["model", "search", "model", "search", "model", "question"]
    assert {each.parent.span_id for each in parts} == {whole.context.span_id}
    assert (whole.attributes["autohop.stop_reason"], whole.status.is_ok) == ("error", False)
    assert not re.search("lifts|lsen", "".join(each.to_json() for each in spans))
