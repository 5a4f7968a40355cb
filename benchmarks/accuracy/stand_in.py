"""Replay a capable chat model's correct answers from a server on loopback, and count objections.

The replies are model-written. "[@words]" cites the first passage shown that has those words.
stand_in.jsonl is for developing the check. stand_in_files.jsonl, about real files and spreadsheets,
is held out.

Usage: python benchmarks/accuracy/stand_in.py DATA [REPLIES [CHECKER]]
"""

import json
import re
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import autohop
from autohop.reasoning.events import Corrected
from autohop.search.index.index import corpus_index
from autohop.search.retriever import Retriever

ROOT = Path(__file__).parents[2]
CONTEXT = 100_000
REPLIES = Path(__file__).with_suffix(".jsonl")
CASES = list(map(json.loads, REPLIES.read_bytes().splitlines()))


def call(name: str, argument: str, unit: str = "") -> dict[str, str]:
    return {"name": name, "arguments": json.dumps({"query": argument, "unit": unit})}


def said(case: Mapping[str, Any], messages: list[dict[str, Any]]) -> dict[str, Any]:
    """The stand-in's next message: its calls, and then one answer whatever is objected."""
    if (turn := sum("tool_calls" in each for each in messages)) < len(case["turns"]):
        calls = enumerate(case["turns"][turn])
        return {"tool_calls": [{"index": n, "function": call(*each)} for n, each in calls]}
    results = "\n".join(each["content"] for each in messages if each["role"] == "tool")
    shown = re.findall(r"^(\[\d+\])(.*)", results, re.MULTILINE)

    def number(words: re.Match[str]) -> str:
        if not (found := [marker for marker, text in shown if words[1] in text]):
            print(f"No passage that was shown has {words[1]!r}, so it isn't cited.")
        return "".join(found[:1])

    return {"content": re.sub(r"\[@(.*?)\]", number, case["answer"])}


@contextmanager
def playing(case: Mapping[str, Any]) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            choice = {"delta": said(case, body["messages"]), "finish_reason": "stop"}
            self.wfile.write(
                f"HTTP/1.0 200 OK\r\n\r\ndata: {json.dumps({'choices': [choice]})}".encode()
            )

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def replayed(
    case: Mapping[str, Any], search: Retriever, checker: str = "meaning"
) -> tuple[autohop.Answer, list[str]]:
    """The result, and the objections on the way."""
    with playing(case) as url:
        *events, answer = autohop.stream(
            case["question"],
            search,
            model="openai:m",
            base_url=url,
            checker=checker,
            context_size=CONTEXT,
        )
    assert isinstance(answer, autohop.Answer)
    return answer, [each.reason for each in events if isinstance(each, Corrected)]


def main(data: Path, replies: Path | str = REPLIES, checker: str = "meaning") -> None:
    tally: Counter[str] = Counter()
    for case in map(json.loads, Path(replies).read_bytes().splitlines()):
        folder = (ROOT if case["documents"].startswith("examples") else data) / case["documents"]
        if not folder.exists():
            print(f"{folder} is absent")
            continue
        search = corpus_index(folder, case.get("search", "hybrid"), None, None)
        start = time.process_time()
        answer, objections = replayed(case, search, checker)
        print(f"{time.process_time() - start:.1f} CPU s", case["question"], answer.error or "")
        print(*objections, *([] if answer.grounded else [answer.answer]), sep="\n")
        tally.update(answers=1, objected=bool(objections), grounded=answer.grounded)
        tally.update(each.status for each in answer.sentences)
    print(dict(tally))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
