"""OpenTelemetry spans, which go nowhere until an SDK is set up. They hold no text."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from opentelemetry import trace

T = TypeVar("T")


@contextmanager
def span(name: str) -> Iterator[trace.Span]:
    """A span around the block.

    Only an error's kind is recorded, since its message may quote a prompt.
    """
    own = trace.get_tracer("autohop").start_span(f"autohop.{name}")
    try:
        yield own
    except Exception as error:
        own.set_attribute("error.type", type(error).__name__)
        failed(own)
        raise
    finally:
        own.end()


def failed(own: trace.Span) -> None:
    own.set_status(trace.StatusCode.ERROR)


def under(parent: trace.Span, items: Iterator[T]) -> Iterator[T]:
    """Yield the items, with `parent` as the current span only while each is being made."""
    while True:
        with trace.use_span(parent, record_exception=False, set_status_on_exception=False):
            item = next(items, None)
        if item is None:
            return
        yield item
