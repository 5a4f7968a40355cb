"""Keeps a server's index up to date with the disk, and its passages embedded, in the background."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from autohop.defaults import WORTH_WAITING_FOR, SearchMode
from autohop.errors import AutohopError, Stopped
from autohop.runtime import waiting
from autohop.runtime.waiting import GLANCE, Watch
from autohop.search.index.index import Index
from autohop.search.index.sources import Sources

RESCAN_SECONDS = 30
EMBEDDER_SECONDS = 20
"""How long an upload waits for an embedder's server, before keywords stand in."""
PATIENCE_SECONDS = 3
"""For so long after files are noticed, a request waits for them. A few are in by then."""
REST_FACTOR = 10
"""A look at the disk is followed by so many times as long without one."""

Snapshot = dict[Path, tuple[int, int, int]]


class Keeper:
    """Follows the files at `paths` in the background, or with none, all the index's sources.

    `tidy` runs before each pass.
    """

    def __init__(
        self,
        index: Index,
        paths: Sequence[Path],
        mode: SearchMode,
        globs: dict[str, list[str] | None],
        tidy: Callable[[], None],
    ) -> None:
        self._index, self._given, self._mode, self._tidy = index, paths, mode, tidy
        self._paths = index.named(paths)
        self.changing = threading.Lock()
        """Held by whoever changes the index's text."""
        self.unread: set[Path] = set()
        """The files that were new or changed at the last look, until a pass has read them."""
        self._looking, self._seen, self._next_look = threading.Lock(), Snapshot(), 0.0
        self._wanted, self._read, self._ready = 1, 0, 0  # Passes.
        self._patient_until = time.monotonic() + PATIENCE_SECONDS
        self._closing, self._woken, self._behind = (threading.Event() for _ in range(3))
        self._reader = threading.Thread(target=self._keep_reading, args=[globs], daemon=True)
        self._embedder = threading.Thread(target=self._keep_embedding, daemon=True)

    def start(self) -> None:
        self._reader.start()
        self._embedder.start()

    def close(self) -> None:
        self._closing.set()
        self._woken.set()
        self._reader.join()
        self._embedder.join()

    @property
    def is_starting(self) -> bool:
        return not self._read

    @property
    def is_reading(self) -> bool:
        return self.is_starting or bool(self.unread)

    @property
    def lacks_vectors(self) -> bool:
        """Whether keywords have to stand in."""
        return self._behind.is_set() or (not self._ready and bool(self.unembedded()))

    def unembedded(self) -> int:
        may_lack = self._behind.is_set() or not (self._ready or self._mode == "keyword")
        return self._index.count_unembedded() if may_lack and not self._index.is_empty() else 0

    def look(self) -> int:
        """Notice what has changed on the disk. Returns the pass after which that is all in."""
        with self._looking:
            if not self.is_starting and time.monotonic() >= self._next_look:
                before, self._seen = self._seen, self._snapshot()
                if self._seen != before:
                    new = {file for file, state in self._seen.items() if before.get(file) != state}
                    self.unread = self.unread | new
                    self._patient_until = time.monotonic() + PATIENCE_SECONDS
                    self._wanted += 1
                    self._woken.set()
            return self._wanted

    def has_finished(self, number: int) -> bool:
        """Whether that pass has finished, with the vectors if those were worth waiting for."""
        return self._ready >= number

    def wait_a_little(self) -> None:
        number = self.look()
        while time.monotonic() < self._patient_until and not self.has_finished(number):
            waiting.current().time_left()
            time.sleep(GLANCE / 5)

    def wake(self) -> None:
        self._woken.set()

    def embed_or_defer(self) -> None:
        if self._mode == "keyword" or self._index.is_empty():
            return
        with warning():
            if not self._behind.is_set() and self._index.count_unembedded() <= WORTH_WAITING_FOR:
                with suppress(Stopped), Watch(EMBEDDER_SECONDS, self._closing).applied():
                    return self._index.embed(self._closing)
            self._behind.set()

    def _snapshot(self) -> Snapshot:
        began, found = time.monotonic(), Snapshot()
        sources = Sources(self._index.sources())
        for source in sources.inside(set(self._paths)):
            if self._index.uploads not in source.path.parents:
                with suppress(AutohopError):  # The pass says what is wrong.
                    for file in sources.listing(source).files:
                        with suppress(OSError):
                            status = file.stat()
                            found[file] = status.st_size, status.st_mtime_ns, status.st_ctime_ns
        self._next_look = began + (1 + REST_FACTOR) * (time.monotonic() - began)
        return found

    def _keep_reading(self, globs: dict[str, list[str] | None]) -> None:
        try:
            self._first_pass(globs)
            while not self._closing.is_set():
                self._woken.wait(RESCAN_SECONDS)
                with warning():
                    self.look()
                self._woken.clear()
                self._pass(self._follow)
        finally:  # Whatever broke, no request is left waiting for it.
            self._read = self._ready = 2**62

    def _first_pass(self, globs: dict[str, list[str] | None]) -> None:
        def read() -> None:
            if self._given:
                self._index.follow(*self._given, **globs)
                if self._index.is_empty():
                    raise AutohopError("there are no documents yet: add some, or upload some")
            else:
                self._follow()

        began = time.time_ns()
        self._pass(read, lambda: self._remember(began))
        with warning(), Watch(EMBEDDER_SECONDS, self._closing).applied():
            if not self._index.is_empty() and not self._behind.is_set():
                self._index.search("It loads the embedder.", mode=self._mode)

    def _remember(self, began: int) -> None:
        """Take as read the files that the first pass met, less any that has changed since."""
        met = {Path(each.source) for each in self._index.entries(self._paths)}
        met |= self._index.removed()
        with self._looking:
            found = self._snapshot().items()
            self._seen = {f: state for f, state in found if f in met and state[2] < began}

    def _follow(self) -> None:
        for paths in [[path] for path in self._paths] or [[]]:
            with warning():
                self._index.follow(*paths)

    def _pass(self, *steps: Callable[[], None]) -> None:
        number = self._wanted
        with self.changing:
            for step in (self._tidy, *steps):
                with warning(), Watch(None, self._closing).applied():
                    waiting.current().time_left()
                    step()
        with self._looking:
            self._read = number
            if number == self._wanted:
                self.unread = set()
        with warning():
            self.embed_or_defer()
        self._ready = number

    def _keep_embedding(self) -> None:
        while not self._closing.is_set():
            if self._behind.wait(GLANCE):
                with warning(), Watch(None, self._closing).applied():
                    self._index.embed(self._closing)
                    if not self._index.count_unembedded():
                        self._behind.clear()
                    continue
                self._closing.wait(RESCAN_SECONDS)


@contextmanager
def warning() -> Iterator[None]:
    """Tell a failure, and go on."""
    try:
        with suppress(Stopped):
            yield
    except (AutohopError, OSError) as error:
        logging.getLogger("autohop").warning("%s", error)
