"""HTTP connections that hang up when their question is stopped, so the server stops too."""

import logging
import time
from collections.abc import Mapping
from functools import partial
from typing import Any

import httpcore
import httpx

from autohop.errors import ModelError
from autohop.runtime import waiting

LOOPBACK = ("localhost", "127.0.0.1", "::1")
QUIET_SECONDS = 30
"""A server that is silent for this long is reported."""


def client(url: httpx.URL, headers: Mapping[str, str]) -> httpx.Client:
    """An HTTP client for a server. This machine is never reached through a proxy."""
    direct = httpx.HTTPTransport() if url.host in LOOPBACK else None
    try:
        return httpx.Client(headers=headers, transport=direct, event_hooks={"request": [_traced]})
    except (ValueError, httpx.InvalidURL) as error:  # Its message may hold a password.
        raise ModelError(
            "HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is not an http://, https:// or socks5:// address"
        ) from error


def _traced(request: httpx.Request) -> None:
    request.extensions["trace"] = partial(_watch_reads, request.url.netloc.decode())


def _watch_reads(server: str, _: str, details: Mapping[str, Any]) -> None:
    """Make a new connection read in short turns, so that a stopped question can hang up.

    httpx can't end a read from another thread.
    """
    stream: Any = details.get("return_value")
    if not isinstance(stream, httpcore.NetworkStream):
        return
    read = stream.read

    def watched(max_bytes: int, timeout: float | None = None) -> bytes:
        start, is_told = time.monotonic(), False
        while True:
            try:
                return read(max_bytes, waiting.GLANCE)
            except httpcore.ReadTimeout:
                waiting.current().time_left()
                silence = time.monotonic() - start
                if (left := (timeout or float("inf")) - silence) <= 0:
                    raise
                if silence >= QUIET_SECONDS and not is_told:
                    is_told, told = (
                        True,
                        "%s has sent nothing for %.0f s; waiting up to %.0f s more",
                    )
                    logging.getLogger("autohop").warning(told, server, silence, left)

    vars(stream)["read"] = watched
