"""Time whole processes: `ask` on a folder that is indexed, and `serve` on a new one. Needs Linux.

Usage: python benchmarks/speed/startup.py
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx
from indexing import EXAMPLES, fill

RUNS, FILES = 10, 2000
QUESTION = "Who insures the firm that maintains our lifts?"
MARKS = {"the first search": "Search 1", "its hits": "  - ", "the answer": "Harbour Mutual"}


def started(*arguments: object) -> "subprocess.Popen[str]":
    command = ["autohop", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def asked(index: Path) -> dict[str, float]:
    began, process = (
        time.perf_counter(),
        started("ask", QUESTION, EXAMPLES / "office", "--index", index, "--trace"),
    )
    figures: dict[str, float] = {}
    for line in process.stdout or ():
        for name in (name for name, mark in MARKS.items() if line.startswith(mark)):
            figures.setdefault(f"seconds to {name}", time.perf_counter() - began)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("ask failed")
    return figures | {"peak megabytes": usage.ru_maxrss / 1024}


def served(folder: Path, index: Path) -> None:
    def tell(what: str) -> None:
        print(f"serve: {what} after {time.perf_counter() - began:.1f} s")

    began, process = time.perf_counter(), started("serve", folder, "--index", index, "--port", 0)
    try:
        url = next(line for line in process.stdout or () if "Serving at" in line).split()[-1]
        with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
            client.get("/health").raise_for_status()
            tell("it replies")
            answer = client.post("/ask", json={"question": QUESTION}).json()
            tell(f"a first answer, {answer['incomplete']},")
            while client.get("/health").json()["reading"]:
                time.sleep(0.2)
            tell(f"all {FILES} files are read")
    finally:
        process.terminate()
        process.wait()


with tempfile.TemporaryDirectory() as home:
    asked(Path(home, "office"))  # Builds the index and converts the models.
    runs = [asked(Path(home, "office")) for _ in range(RUNS)]
    for name in runs[0]:
        values = [run[name] for run in runs]
        print(f"ask: {name}: median {median(values):.2f}, at most {max(values):.2f}, {RUNS} runs")
    served(fill(Path(home, "docs"), FILES, 5, 80), Path(home, "new"))
