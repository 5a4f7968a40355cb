"""Ask 30 multi-hop questions of autohop and of RAGLite, with one chat model on one server.

Usage: python benchmarks/peers/chat.py DATA OUT SERVER POSTGRES

SERVER is an OpenAI-compatible address, such as http://127.0.0.1:8080/v1, with one model and a
context of 4,096 tokens. POSTGRES is the URL of an empty database that can load pgvector. A side
whose answers are in OUT isn't run again. Indexing and loading aren't timed.
"""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from statistics import mean
from typing import Any

from harness import environment, records, side, write

from autohop.datasets.scores import contains, f1
from autohop.defaults import EMBEDDER
from autohop.evaluation.scoreboard import shown
from autohop.evaluation.summary import estimate
from autohop.search.embedders import embed
from autohop.search.index.index import corpus_index

SETS, EACH, DISTRACTORS = ("hotpotqa", "2wiki"), 15, 30


class Embeddings(BaseHTTPRequestHandler):
    """Gives RAGLite autohop's embedder. The model's name says which role the texts play."""

    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        vectors = embed(EMBEDDER, asked["input"], asked["model"]).tolist()
        rows = [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"data": rows}).encode())

    def log_message(self, *_: Any) -> None:
        pass


def passages_for(questions: list[dict[str, Any]], corpus: Path) -> list[dict[str, Any]]:
    """The gold passages, and those that a keyword search most easily takes for them."""
    search = corpus_index(corpus, "keyword", None, None)
    wanted = {id for question in questions for id in question["metadata"]["supporting_ids"]}
    wanted |= {hit.id for each in questions for hit in search(each["question"], DISTRACTORS)}
    return [passage for passage in records(corpus) if passage["id"] in wanted]


def summary(answers: list[dict[str, Any]], questions: list[dict[str, Any]]) -> str:
    pairs = [(a["answer"], q["golden_answers"]) for a, q in zip(answers, questions, strict=True)]
    return (
        f"F1 {with_interval([f1(*pair) for pair in pairs])}, "
        f"holds the answer {with_interval([contains(*pair) for pair in pairs])}, "
        f"{mean(each['seconds'] for each in answers):.2f} s and "
        f"{mean(each['tokens'] for each in answers):.0f} of the server's tokens a question"
    )


def with_interval(shares: list[float]) -> str:
    return shown(estimate([100 * share for share in shares]))


data, out = map(Path, sys.argv[1:3])
server, postgres = sys.argv[3:]
out.mkdir(parents=True, exist_ok=True)
asked = {name: records(data / name / "test.jsonl")[:EACH] for name in SETS}
questions = [question for name in SETS for question in asked[name]]
found = {p["id"]: p for n in SETS for p in passages_for(asked[n], data / n / "corpus.jsonl")}
files = write(out / "questions.jsonl", questions), write(out / "corpus.jsonl", found.values())
print(f"{len(questions)} questions over {len(found)} passages")

listener = HTTPServer(("127.0.0.1", 0), Embeddings)
threading.Thread(target=listener.serve_forever, daemon=True).start()
embeddings = f"http://127.0.0.1:{listener.server_port}/v1"
peer = environment(out / "raglite", "raglite==1.1.1")
for name in ("raglite", "built-in", "short-writer", "writer", "whole-loop"):
    if not (saved := out / f"{name}.jsonl").exists():
        if name == "raglite":
            result = side("chat_raglite.py", *files, server, embeddings, postgres, python=peer)
        else:  # The whole loop takes two minutes a question, so it gets the first set alone.
            limit = EACH if name == "whole-loop" else len(questions)
            result = side("chat_autohop.py", *files, server, name, limit)
        write(saved, result["answers"])
    answers = records(saved)
    for count in sorted({EACH, len(answers)}):
        print(f"{name}, {count} questions: {summary(answers[:count], questions[:count])}")
