"""Run each side of a comparison as a process, a peer's in an environment of its own."""

import json
import re
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

SIDES = Path(__file__).parent / "sides"
TORCH = "torch==2.13.0"


def environment(home: Path, *requirements: str) -> Path:
    """The Python of a virtual environment that has these packages."""
    if not (python := home / "bin" / "python").exists():
        venv.create(home, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
    return python


def side(script: str, *arguments: object, python: Path | None = None) -> dict[str, Any]:
    """The JSON that the script prints, with its peak memory. Needs Linux."""
    command = [python or sys.executable, SIDES / script, *arguments]
    with tempfile.TemporaryFile() as output:
        process, peak = subprocess.Popen(list(map(str, command)), stdout=output), 0
        while process.poll() is None:  # rusage would count this process's memory as the child's.
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            time.sleep(0.2)
        if process.returncode:
            raise SystemExit(f"{script} failed")
        output.seek(0)
        return {**json.load(output), "megabytes": peak // 1024}


def records(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write(path: Path, rows: Iterable[object]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path
