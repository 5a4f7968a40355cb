"""Run each side of a comparison as a process, a peer's in an environment of its own."""

import json
import os
import subprocess
import sys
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
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE)
    assert process.stdout
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{script} failed")
    return {**json.loads(output), "megabytes": usage.ru_maxrss // 1024}


def records(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write(path: Path, rows: Iterable[object]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path
