"""The engine's threads under a load that the test dictates."""

from types import SimpleNamespace

import pytest

from autohop import defaults
from autohop.models.load import folder_of
from autohop.models.local import thread_limiter
from autohop.models.local.t5 import T5Model
from autohop.models.meter import drain
from autohop.models.model import Message, Request


@pytest.fixture
def clock(monkeypatch):
    """`clock.tick(free)` lets a second pass, in which so many cores were idle or ours."""

    def tick(free):
        now.wall, now.spare = now.wall + 1, now.spare + free

    now = SimpleNamespace(wall=0, spare=0, tick=tick)
    time = SimpleNamespace(monotonic=lambda: now.wall, process_time=lambda: now.spare / 2)
    monkeypatch.setattr(thread_limiter, "time", time)
    monkeypatch.setattr("psutil.cpu_times", lambda percpu: [SimpleNamespace(idle=now.spare / 2)])
    return now


@pytest.mark.parametrize(
    ("most", "callers", "free", "threads"),
    [(2, 1, 1.9, 2), (2, 1, 1.3, 1), (2, 1, 0.2, 1), (8, 1, 6.9, 7), (8, 1, 30, 8), (4, 2, 6, 3)],
)
def test_it_takes_the_free_cores_and_takes_them_back(clock, most, callers, free, threads):
    watched = thread_limiter.ThreadLimiter(most, callers)
    clock.tick(free)
    assert watched.threads() == threads
    clock.tick(most * callers)
    assert watched.threads() == most


def test_it_gives_way_to_embedding_in_this_process(clock):
    watched = thread_limiter.ThreadLimiter(4, 1)
    with thread_limiter.taking_a_core():
        assert watched.threads() == 3
    assert watched.threads() == 4


def test_the_real_engine_heeds_it_and_says_the_same(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    model, counts = T5Model(defaults.BASE_MODEL, folder_of("built-in:small")), []
    request = Request((Message("user", "Question: Who? (1) Ann runs the ferry. Answer."),), 9)
    before = drain(model.stream(request))
    fit = thread_limiter.ThreadLimiter.fit

    def noted(limiter):
        fit(limiter)
        counts.append({runtime.num_threads for runtime in thread_limiter.runtimes()})

    monkeypatch.setattr(thread_limiter.ThreadLimiter, "fit", noted)
    for threads in (1, 2):
        monkeypatch.setattr(thread_limiter.ThreadLimiter, "threads", lambda _, n=threads: n)
        reply = drain(model.stream(request))
        assert (reply.text, counts[-1] <= {threads}) == (before.text, True)
        assert reply.probability == pytest.approx(before.probability, rel=0.05)
