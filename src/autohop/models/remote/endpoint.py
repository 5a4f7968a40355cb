"""A model server's address and key, and requests to it with retries and plain errors."""

import json
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any

import httpx

from autohop.errors import ModelError, Stopped, UsageError
from autohop.models.remote.connections import LOOPBACK, client
from autohop.runtime import waiting
from autohop.text import one_line

RETRIES = 4
_LONGEST_WAIT = 60
_SILENCE = 600
_PROVIDERS = {
    "openai": ("OPENAI_BASE_URL", "https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": ("ANTHROPIC_BASE_URL", "https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    "ollama": ("OLLAMA_HOST", "http://127.0.0.1:11434", "OLLAMA_API_KEY"),
}
_LISTENING = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}
"""OLLAMA_HOST is also where that server listens."""
_LASTING = re.compile("insufficient_quota|tools param requires")
"""llama.cpp answers 500 to tools that it wasn't started for."""


class Refused(ModelError):
    """The server answered with an error. `said` is its own message."""

    def __init__(self, message: str, status: int, said: str) -> None:
        super().__init__(message)
        self.status, self.said = status, said

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the error with its fields, so that it can come back from a worker on a cluster."""
        return Refused, (str(self), self.status, self.said)


@dataclass(frozen=True)
class Endpoint:
    url: httpx.URL
    key_variable: str
    key: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)

    def __str__(self) -> str:
        return str(self.url.copy_with(username=None, password=None, query=None)).rstrip("/")

    @property
    def is_hosted(self) -> bool:
        """Whether it is a service. A server of one's own seldom has a certificate."""
        return self.url.scheme == "https" and self.url.host not in LOOPBACK

    @cached_property
    def _client(self) -> httpx.Client:
        """The HTTP client, which keeps its connections open from one request to the next."""
        return client(self.url, self.headers)

    @contextmanager
    def post(
        self, path: str, body: object, timeout: float | None = None
    ) -> Iterator[httpx.Response]:
        """The streamed response to a request that succeeded, perhaps after retries."""
        end = time.monotonic() + (timeout or float("inf"))
        url = self.url.copy_with(path=self.url.path.rstrip("/") + path)
        try:
            for attempt in range(RETRIES + 1):
                patience = min(max(end - time.monotonic(), 0.001), _SILENCE)
                limits = httpx.Timeout(patience, connect=min(patience, 10))
                request = self._client.build_request("POST", url, json=body, timeout=limits)
                with closing(self._send(request)) as response:
                    if response.is_success:
                        yield response
                        return
                    response.read()
                if (wait := _wait(response, attempt)) is None:
                    raise self.refusal(response.status_code, response.text)
                pause(wait, end, f"{self} answered {response.status_code}")
        except httpx.HTTPError as error:
            if time.monotonic() >= end:
                raise Stopped("deadline") from error
            cause = self._safe(str(error)) or type(error).__name__
            if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
                raise ModelError(f"can't reach {self}: {cause}. Is the server running?") from error
            if isinstance(error, httpx.ReadTimeout):
                raise ModelError(f"{self} sent nothing for {_SILENCE} s") from error
            raise ModelError(f"lost the connection to {self}: {cause}") from error

    def _send(self, request: httpx.Request) -> httpx.Response:
        """Send a request, and once more if the server had closed the connection kept open."""
        with suppress(httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError):
            return self._client.send(request, stream=True)
        return self._client.send(request, stream=True)

    def refusal(self, status: int, body: str) -> Refused:
        said = self._safe(_message(body))
        if status in (401, 403):
            problem = "refused the API key" if self.key else "wants an API key"
            return Refused(f"{self} {problem} (set {self.key_variable}): {said}", status, said)
        how = "reported an error" if status == 200 else f"answered {status}"
        return Refused(f"{self} {how}: {said}", status, said)

    def _safe(self, text: str) -> str:
        # A short key is a stand-in such as "x", and hiding it would garble the message.
        return one_line(text.replace(self.key, "***") if len(self.key) > 7 else text)[:400]


def pause(seconds: float, end: float, cause: str) -> None:
    """Wait before another try, unless that would pass the deadline `end`."""
    if time.monotonic() + seconds >= end:
        raise Stopped("deadline")
    watch = waiting.current()
    watch.time_left()
    if watch.on_retry:
        watch.on_retry(cause, seconds)
    watch.sleep(seconds)


def backoff(attempt: int) -> float:
    return 2.0**attempt / 2


def endpoint(provider: str, base_url: str | None = None) -> Endpoint:
    """A provider's address, with the key to send there.

    A provider's key goes to its own address or this machine. AUTOHOP_API_KEY goes anywhere.
    """
    url_variable, default, key_variable = _PROVIDERS[provider]
    home = _url(os.environ.get(url_variable) or default, provider)
    url = _url(base_url, provider) if base_url else home
    if os.environ.get("AUTOHOP_API_KEY") or url.host not in (home.host, *LOOPBACK):
        key_variable = "AUTOHOP_API_KEY"
    key = os.environ.get(key_variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{key_variable} has characters that no API key has")
    if provider == "anthropic":
        headers = {"anthropic-version": "2023-06-01", **({"x-api-key": key} if key else {})}
    else:
        headers = {"Authorization": f"Bearer {key}"} if key else {}
    return Endpoint(url, key_variable, key, headers)


def _url(address: str, provider: str) -> httpx.URL:
    address = _ollama_address(address) if provider == "ollama" else address
    try:
        url = httpx.URL(address if "://" in address else f"http://{address}")
    except httpx.InvalidURL as error:
        raise UsageError(f"{address!r} is not a server's address: {error}") from error
    if url.scheme not in ("http", "https"):
        raise UsageError(f"a server's address starts with http:// or https://, not {url.scheme}://")
    if own := _LISTENING.get(url.host):
        url = url.copy_with(host=own)
    path = url.path.rstrip("/")
    return url.copy_with(path=(path or "/v1") if provider == "openai" else path.removesuffix("/v1"))


def _ollama_address(written: str) -> str:
    """The full URL for a value of OLLAMA_HOST.

    As in Ollama itself, any part may be left out, and so may IPv6's brackets.
    """
    written = written.strip().strip("\"'").strip()
    scheme, _, rest = written.partition("://") if "://" in written else ("", "", written)
    place, slash, path = rest.partition("/")
    if written == "ollama.com":
        return "https://ollama.com"
    if place.count(":") > 1 and not re.search(r"[\[@]", place):
        place = f"[{place}]"
    host = re.sub(r":[^:\]@]*$", "", place)
    port = place[len(host) + 1 :]
    if not port.isdigit() or int(port) > 65535:
        port = {"http": "80", "https": "443"}.get(scheme, "11434")
    return f"{scheme or 'http'}://{host or '127.0.0.1'}:{port}{slash}{path}"


def _wait(response: httpx.Response, attempt: int) -> float | None:
    """Seconds until another try, or None if there is no point in one."""
    status = response.status_code
    passing = status in (408, 409, 429) or status >= 500
    if not passing or attempt == RETRIES or _LASTING.search(response.text):
        return None
    asked = response.headers.get("retry-after", "")
    try:
        if asked.replace(".", "", 1).isdigit():
            wait = float(asked)
        else:
            wait = (parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds()
    except (TypeError, ValueError):
        wait = backoff(attempt)
    return max(wait, 0) if wait <= _LONGEST_WAIT else None


def _message(body: Any) -> str:
    """The message in an error body, whether that is flat, nested or not JSON at all.

    OpenRouter puts its provider's own body in `metadata.raw`, and Gemini sends a list.
    """
    if isinstance(body, str):
        with suppress(ValueError):
            body = json.loads(body)
    if isinstance(body, list) and body and isinstance(body[0], dict) and "error" in body[0]:
        return _message(body[0])
    if isinstance(body, dict):
        if isinstance(metadata := body.get("metadata"), dict) and metadata.get("raw"):
            return _message(metadata["raw"])
        for key in ("message", "error", "detail", "response"):
            if body.get(key):
                return _message(body[key])
    return str(body)
