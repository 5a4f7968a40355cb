"""Read files in other processes, so that a reader that hangs or crashes costs only its file.

`multiprocessing` won't do: it imports the caller's script again, and can't end one task.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO

from autohop.documents import limits
from autohop.documents.formats import read_document
from autohop.documents.passage import Passage
from autohop.documents.split import split
from autohop.documents.tables.table import Table, tables
from autohop.errors import AutohopError, Unreadable
from autohop.runtime.parallel import in_order, spread

_TOLD_GAPS = 5


@dataclass(frozen=True)
class Extraction:
    """What came of one file. `problem` says why some or all of it is missing."""

    text: str = ""
    passages: tuple[Passage, ...] = ()
    problem: str = ""
    is_transient: bool = False
    """Whether the problem may be gone at the next try, though the file is the same."""
    tables: tuple[Table, ...] = ()
    gaps: tuple[str, ...] = ()
    """Each part that wasn't read. `problem` has only the first few."""


def read_all(
    paths: Sequence[Path], processes: int, ray: str | None = None
) -> Generator[Extraction, None, None]:
    """One reading for each path, in order."""
    if ray and paths:
        remote, threads = spread(lambda: Worker().read, processes, ray)
        yield from in_order(remote, paths, threads)
        return
    workers = [Worker() for _ in range(processes)]
    idle: SimpleQueue[Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def read(path: Path) -> Extraction:
        worker = idle.get()
        try:
            return worker.read(path)
        finally:
            idle.put(worker)

    try:
        yield from in_order(read, paths, processes)
    finally:
        for worker in workers:
            worker.kill()


class Worker:
    """A process that reads one file at a time. It is started when it is first needed."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, path: Path) -> Extraction:
        process = self._process = self._process or _start()
        assert process.stdin and process.stdout
        late = threading.Event()

        def give_up() -> None:
            late.set()
            self.kill()

        try:
            pickle.dump(path, process.stdin)
            process.stdin.flush()
            while True:
                alarm = threading.Timer(limits.SILENCE_SECONDS, give_up)
                alarm.daemon = True
                alarm.start()
                try:
                    if isinstance(message := pickle.load(process.stdout), Extraction):
                        return message
                finally:
                    alarm.cancel()
        except (EOFError, OSError, pickle.UnpicklingError):
            self.kill()
        if late.is_set():
            seconds = limits.SILENCE_SECONDS
            return Extraction(problem=f"its reader was stuck for {seconds} s")
        return Extraction(
            problem=f"its reader crashed, with exit status {process.returncode}", is_transient=True
        )

    def kill(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(AttributeError, OSError):  # Its Tesseract or LibreOffice goes with it.
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.wait()


def _start() -> "subprocess.Popen[bytes]":
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {__name__} as workers; workers.serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,
    )
    try:
        assert process.stdout
        pickle.load(process.stdout)
    except EOFError as error:  # No file is to blame, so none may be dropped for it.
        raise AutohopError(f"can't start {sys.executable} to read the files") from error
    return process


def _listen(requests: BinaryIO, paths: SimpleQueue[Path]) -> None:
    """Queue each path that the parent sends, and end this process when the input ends.

    It ends even in mid-file, since the parent has gone.
    """
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            paths.put(pickle.load(requests))
    with suppress(AttributeError):
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(1)


def serve() -> None:
    """Run a worker: read each file that the parent asks for, and send back what came of it."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # On Windows, a library can't be loaded while another thread reads standard input.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What a library prints mustn't get among the replies.
    sys.setrecursionlimit(10 * limits.NESTING)
    spoke = 0.0

    def send(message: object) -> None:
        nonlocal spoke
        pickle.dump(message, replies)
        replies.flush()
        spoke = time.monotonic()

    def alive() -> None:
        if time.monotonic() - spoke > 1:
            send(None)

    paths: SimpleQueue[Path] = SimpleQueue()
    threading.Thread(target=_listen, args=[requests, paths], daemon=True).start()
    send(None)
    while True:
        path = paths.get()
        try:
            document, passages = read_document(path, alive), []
            for passage in split(document, path):
                passages.append(passage)
                alive()
            gaps, more = document.gaps, len(document.gaps[_TOLD_GAPS:])
            told = [*gaps[:_TOLD_GAPS], *[f"and {more} more, which `autohop show` lists"][:more]]
            found = tuple(tables(document.records, passages))
            send(Extraction(document.text, tuple(passages), "; ".join(told), False, found, gaps))
        except Unreadable as error:
            send(Extraction(problem=str(error)))
        except OSError as error:
            send(Extraction(problem=error.strerror or str(error), is_transient=True))
