"""Ask questions on real files and handbooks of autohop, and of haiku.rag with a chat model.

Usage: python benchmarks/peers/chat.py DATA OUT N [--sides NAME ...] [--pdftotext]

Needs Python 3.12, and a greedy `llama-server --metrics` with a context of 8,192 tokens. Answers in
OUT are kept, so a stopped run resumes and a larger N extends it. Indexing and loading aren't timed.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from statistics import fmean, median
from typing import Any

from harness import SIDES, environment, records

from autohop.defaults import EMBEDDER
from autohop.grounding.answers import is_verdict
from autohop.research.datasets.evidence import overlap
from autohop.research.datasets.layouts import Question, as_question
from autohop.research.evaluation.scoreboard import shown
from autohop.research.evaluation.summary import estimate
from autohop.search.embedders import embed
from autohop.text import stems, words

COLLECTIONS = (
    "real-files/test/alaska-rfp",
    "real-files/test/juliacon-papers",
    "everyday/test/lumi-hpc",
    "everyday/test/za-freight",
)
SIDE_NAMES = ("autohop", "haiku")
HAIKU = (
    "haiku.rag-slim==0.101.1",
    "docling-slim[convert-core,feat-chunking,format-docx,format-email,format-html,format-markdown,"
    "format-pdf,format-xlsx]==2.142.0",
)
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NUMBERING = re.compile(r"\[\d+\]|^\s*\d+[.)] ", re.M)
DENIAL = re.compile(r"\b(?:no|not|never|cannot)\b|n['’]t\b", re.I)
ADMISSION = re.compile(
    r"(?:\bnot|n['’]t|cannot|unable to) (?:\w+ ){0,2}"
    r"(?:specif|mention|state|say|provide|contain|list|given|detail|disclose|find|found|know"
    r"|determine|address|indicate|define|clear)"
    r"|(?:\bno|not|n['’]t) (?:\w+ ){0,3}(?:information|mention|details|indication)"
    r"|\bno (?:specific|explicit)|\bun(?:known|clear|specified)",
    re.I,
)
Row = dict[str, Any]


class Embedder(BaseHTTPRequestHandler):
    """Gives the peer autohop's embedder. A text's role is its prefix."""

    def do_POST(self) -> None:
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        role, texts = texts[0].split(": ")[0], [text.split(": ", 1)[1] for text in texts]
        vectors = embed(EMBEDDER, texts, role).tolist()
        reply = {"data": [{"index": n, "embedding": each} for n, each in enumerate(vectors)]}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_: Any) -> None:
        pass


def shuffled(name: str) -> list[Row]:
    """A collection's questions at random, but with each type in turn."""
    rows, seen = records(data / name / "questions.jsonl"), Counter[str]()

    def turn(row: Row) -> int:
        seen[kind := row["metadata"]["type"]] += 1
        return seen[kind]

    drawn = sorted(random.Random(name).sample(rows, len(rows)), key=turn)
    return [row | {"collection": Path(name).name} for row in drawn]


def as_text(docs: Path) -> Path:
    """A copy of the folder, with each PDF's text in its place."""
    if not (copy := Path(out, "text", docs.parent.name)).exists():
        shutil.copytree(docs, copy, ignore=shutil.ignore_patterns("*.pdf")).chmod(0o755)
        for pdf in docs.glob("*.pdf"):
            subprocess.run(["pdftotext", pdf, copy / f"{pdf.stem}.md"], check=True)
    return copy


def saved(side: str) -> dict[str, Row]:
    path = out / f"{side}.jsonl"
    return {row["id"]: row for row in records(path)} if path.exists() else {}


def run(side: str) -> None:
    done, folders = saved(side), {Path(name).name: data / name / "docs" for name in COLLECTIONS}
    pending = [row for row in asked if row["id"] not in done]
    if asked and not pending:
        return
    if side == "haiku" and options.pdftotext:
        folders = {name: as_text(docs) for name, docs in folders.items()}
    job = {
        "side": side,
        "out": str(out),
        "answers": str(out / f"{side}.jsonl"),
        "server": options.server,
        "encoders": f"http://127.0.0.1:{listener.server_port}/v1",
        "embedder": EMBEDDER,
        "collections": {name: str(docs) for name, docs in folders.items()},
        "questions": [{k: row[k] for k in ("id", "collection", "question")} for row in pending],
    }
    python = environment(out / "haiku-venv", *HAIKU) if side == "haiku" else sys.executable
    if subprocess.call([python, SIDES / f"chat_{side}.py", json.dumps(job)]):
        raise SystemExit(f"{side} failed")


def is_right(answer: str, question: Question) -> bool:
    """From the text alone, and looser than `eval`'s rule, since a chat model rewords things."""
    answer = NUMBERING.sub("", answer).strip()
    if question.key.is_unanswerable:
        return not answer or bool(ADMISSION.search(answer))
    if not question.answers:
        needed = 2 / 3 if question.metadata["type"] == "list" else 0.5
        return fmean(share(each, answer, question) >= 0.5 for each in question.evidence) >= needed
    return any(matches(gold, answer, question) for gold in question.answers)


def matches(gold: str, answer: str, question: Question) -> bool:
    opening = re.split(r"(?<=[.!?])\s", answer)[0]
    if is_verdict(gold):
        if (first := words(answer)[:1]) in (["yes"], ["no"]):
            return first == words(gold)
        if any(overlap(each, answer) >= 0.6 for each in question.evidence):
            return True
        own = terms(question.text)
        restates = len(own & terms(opening)) >= len(own) / 2 and not ADMISSION.search(opening)
        return restates and bool(DENIAL.search(opening)) == (words(gold) == ["no"])
    if question.metadata["type"] == "compare":  # A sentence names both options, its choice first.
        choice = re.split(r"\b(?:than|compared|while|whereas|but)\b", opening)[0]
        return len(terms(gold) & terms(choice)) >= 0.6 * len(terms(gold))
    if len(items := gold.split("; ")) > 1:
        return fmean(share(each, answer, question) >= 0.5 for each in items) >= 2 / 3
    figures = {term for term in terms(gold) if term.isdigit()}
    return figures <= terms(answer) and share(gold, answer, question) >= (0.5 if figures else 0.6)


def share(wanted: str, answer: str, question: Question) -> float:
    """How many of the wanted terms the answer has. Repeating the question earns nothing."""
    new = terms(wanted) - terms(question.text) or terms(wanted)
    return len(new & terms(answer)) / max(len(new), 1)


def terms(text: str) -> set[str]:
    """Stems, with "20GB" as "20 GB", "1,740" as "1740" and "five" as "5"."""
    text = re.sub(r"(?<=\d)[, ](?=\d{3}\b)", "", text)
    text = re.sub(r"(?<=\d)(?=[^\W\d])", " ", text)
    return stems(" ".join(str(NUMBERS.index(w) + 1) if w in NUMBERS else w for w in words(text)))


def marks(rows: list[Row], questions: list[Question]) -> list[bool]:
    pairs = zip(rows, questions, strict=True)
    return ["error" not in row and is_right(row["answer"], question) for row, question in pairs]


def summary(rows: list[Row], questions: list[Question]) -> str:
    scores: dict[bool, list[float]] = {False: [], True: []}
    for question, mark in zip(questions, marks(rows, questions), strict=True):
        scores[question.key.is_unanswerable].append(100 * mark)
    seconds = [row["seconds"] for row in rows]
    return (
        f"{shown(estimate(scores[False]))} of {len(scores[False])} answerable right, "
        f"{shown(estimate(scores[True]))} of {len(scores[True])} unanswerable admitted, "
        f"{sum('error' in row for row in rows)} errors, "
        f"median {median(seconds):.1f} s, mean {fmean(seconds):.1f} s, "
        f"{fmean(row['tokens'] for row in rows):.0f} of the server's tokens a question"
    )


def report(sides: list[str]) -> None:
    """On the questions that all the sides have, which answers.md sets side by side."""
    answers = {side: saved(side) for side in sides}
    common = [row for row in asked if all(row["id"] in each for each in answers.values())]
    questions = [as_question(row, 0) for row in common]
    pages = [
        f"## {q.id} ({q.metadata['type']}): {q.text}\n\nGold: {q.answers}\n\nEvidence: {q.evidence}"
        for q in questions
    ]
    for side in sides if questions else ():
        rows = [answers[side][question.id] for question in questions]
        print(f"{side}: {summary(rows, questions)}")
        if side == "autohop":
            ticked = [row if row["ticked"] else row | {"answer": ""} for row in rows]
            print(f"{side}, with no tick as no answer: {summary(ticked, questions)}")
        for n, (row, mark) in enumerate(zip(rows, marks(rows, questions), strict=True)):
            verdict = ("right" if mark else "wrong") + (", ticked" if row.get("ticked") else "")
            pages[n] += f"\n\n**{side}** ({verdict}): {row.get('error', row['answer'])}"
    (out / "answers.md").write_text("\n\n".join(pages), "utf-8")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("out", type=Path)
parser.add_argument("n", type=int, help="how many questions; 0 only builds the indexes")
parser.add_argument("--sides", nargs="+", choices=SIDE_NAMES, default=SIDE_NAMES)
parser.add_argument("--server", default="http://127.0.0.1:8080/v1")
parser.add_argument("--pdftotext", action="store_true", help="in place of Docling's PDF models")
options = parser.parse_args()
data, out = options.data.resolve(), options.out.resolve()
out.mkdir(parents=True, exist_ok=True)
asked = [row for pair in zip(*map(shuffled, COLLECTIONS), strict=False) for row in pair]
asked = asked[: options.n]

listener = HTTPServer(("127.0.0.1", 0), Embedder)
threading.Thread(target=listener.serve_forever, daemon=True).start()
for side in options.sides:
    run(side)
report(options.sides)
