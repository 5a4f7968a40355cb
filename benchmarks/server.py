"""Measure `autohop serve` with the built-in model. Needs Linux.

Usage: python benchmarks/server.py first-event|load|fuzz
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

import httpx

EXAMPLES = Path(__file__).parent.parent / "examples"
QUESTIONS = [
    json.loads(line)["question"]
    for line in (EXAMPLES / "questions.jsonl").read_bytes().splitlines()
]
CLIENTS, SECONDS, BETWEEN_UPLOADS = 16, 300, 5


def events(client: httpx.Client, question: str) -> Iterator[tuple[str, Any]]:
    with client.stream("POST", "/ask", json={"question": question, "stream": True}) as response:
        lines = filter(None, response.raise_for_status().iter_lines())
        for kind in lines:
            yield kind.removeprefix("event: "), json.loads(next(lines).removeprefix("data: "))


def first_event(client: httpx.Client, _: int) -> None:
    waits: dict[str, list[float]] = {"started": [], "reasoning": [], "searching": [], "answer": []}
    for question in islice(cycle(QUESTIONS), 30):
        began, seen = time.perf_counter(), dict[str, float]()
        for kind, _data in events(client, question):
            seen.setdefault(kind, 1000 * (time.perf_counter() - began))
        for kind, times in waits.items():
            times.append(seen[kind])
    for kind, times in waits.items():
        print(f"First {kind}: median {median(times):.0f} ms, slowest {max(times):.0f} ms, of 30")


def ask(client: httpx.Client, question: str, way: int) -> object:
    """The answer, its quotations and its queries: plain, streamed, or through OpenAI's API."""
    if way == 0:
        result = client.post("/ask", json={"question": question}).raise_for_status().json()
    elif way == 1:
        result = list(events(client, question))[-1][1]
    else:
        chat = {"messages": [{"role": "user", "content": question}]}
        result = client.post("/v1/chat/completions", json=chat).raise_for_status().json()["autohop"]
    return result["answer"], result["citations"], [step["query"] for step in result["steps"]]


def load(client: httpx.Client, pid: int) -> None:
    """Each answer has to equal the one that its question gets from the idle server."""
    alone = {question: ask(client, question, 0) for question in QUESTIONS}
    done = threading.Event()

    def asker(number: int) -> Counter[str]:
        tally: Counter[str] = Counter()
        for question in islice(cycle(QUESTIONS), number, None):
            if done.is_set():
                break
            is_same = ask(client, question, number % 3) == alone[question]
            tally["answers as when alone" if is_same else "other answers"] += 1
        return tally

    def uploader() -> Counter[str]:
        stored: list[str] = []
        for number in count():
            if done.wait(BETWEEN_UPLOADS):
                break
            rows = (f"{number}-{row},{row * 7919 % 997},{row * 104729 % 991}" for row in range(40))
            file = f"samples-{number}.csv", "\n".join(["sample,nitrate,phosphate", *rows])
            stored.append(
                client.post("/documents", files={"file": file}).raise_for_status().json()["source"]
            )
            if len(stored) > 5:
                client.delete("/documents", params={"source": stored.pop(0)}).raise_for_status()
        return Counter(uploads=number)

    with ThreadPoolExecutor(CLIENTS + 1) as pool:
        jobs = [pool.submit(uploader), *(pool.submit(asker, number) for number in range(CLIENTS))]
        megabytes = []
        for _ in range(10):
            time.sleep(SECONDS / 10)
            megabytes.append(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) // 256)
        done.set()
    tally = sum((job.result() for job in jobs), Counter[str]())  # Any failed request raises here.
    print(f"No request failed. {dict(tally)}\nResident MB, every {SECONDS // 10} s: {megabytes}")


def fuzz(client: httpx.Client, _: int) -> None:
    words = ["run", f"{client.base_url}/openapi.json", "--checks", "not_a_server_error"]
    words += ["--max-examples", "100", "--seed", "0", "--request-timeout", "300"]
    subprocess.run([sys.executable, "-m", "schemathesis.cli", *words], check=True)


measure = {"first-event": first_event, "load": load, "fuzz": fuzz}[sys.argv[1]]
command = [sys.executable, "-m", "autohop", "serve", str(EXAMPLES / "office"), "--port", "0"]
with (
    tempfile.TemporaryDirectory() as home,
    subprocess.Popen(command, cwd=home, stderr=subprocess.PIPE, text=True) as server,
):
    try:
        url = next(line for line in server.stderr or () if "Serving at" in line).split()[-1]
        threading.Thread(target=list, args=(server.stderr,), daemon=True).start()
        measure(httpx.Client(base_url=url.rstrip("/"), timeout=300, trust_env=False), server.pid)
    finally:
        server.terminate()
