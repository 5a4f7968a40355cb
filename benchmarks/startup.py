"""Time whole processes, and take their peak memory. Needs Linux.

Usage: python benchmarks/startup.py
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

RUNS = 10
EXAMPLE = str(Path(__file__).parent.parent / "examples" / "office")
QUESTION = "Who insures the firm that maintains our lifts?"


def once(command: list[str]) -> tuple[float, int]:
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss // 1024


with tempfile.TemporaryDirectory() as index:
    for arguments in (["--help"], ["ask", QUESTION, EXAMPLE, "--index", index]):
        once(["autohop", *arguments])  # Builds the index and converts the models.
        seconds, megabytes = zip(*(once(["autohop", *arguments]) for _ in range(RUNS)), strict=True)
        spread = f"median {median(seconds):.2f} s, slowest {max(seconds):.2f} s"
        print(f"{arguments[0]}: {spread}, peak {max(megabytes)} MB, {RUNS} runs")
