"""Who may send a request and how large it may be, decided before its body is read."""

import asyncio
import hmac
import socket
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urlsplit

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from autohop.documents.limits import FILE_BYTES
from autohop.errors import UsageError
from autohop.server.access import Key
from autohop.server.replies import refusal

BODY_BYTES = 2 * 2**20
_OPEN_PATHS = ("/", "/health", "/docs", "/openapi.json")
_OPEN_FOLDERS = ("/page/", "/docs/")
_CONTENT = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_SWAGGER = (
    "; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; img-src 'self' data:"
)
_PICTURES = "; img-src 'self' blob:"
"""The page fetches a picture itself, to send the key with the request."""
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Policy:
    """The keys, hosts and origins that a server accepts.

    `key` may do everything, and each of the `named` keys what it says.
    """

    def __init__(
        self,
        key: str | None = None,
        hosts: Iterable[str] = (),
        origins: Iterable[str] = (),
        named: Iterable[Key] = (),
    ) -> None:
        self.keys = [*([Key(secret=key.strip())] if key and key.strip() else []), *named]
        secrets = [each.secret for each in self.keys]
        if not all(each and each.isascii() and each.isprintable() for each in secrets):
            raise UsageError("an API key has to be printable ASCII, to fit in a header")
        if len(set(secrets)) < len(secrets):
            raise UsageError("two API keys are the same, so their rights can't be told apart")
        self.hosts = {"localhost", "127.0.0.1", "::1", *(_name(host) or host for host in hosts)}
        self.hosts |= {socket.gethostname().lower()} if self.keys else set()
        self.origins = [origin.rstrip("/").lower() for origin in origins]
        for origin in self.origins:
            if "://" not in origin:
                raise UsageError(f"an origin looks like https://chat.example.org, not {origin!r}")

    def key_in(self, headers: Headers) -> Key | None:
        """The key that a request bears. With no keys, anyone may do everything."""
        if not self.keys:
            return Key()
        scheme, _, sent = headers.get("authorization", "").partition(" ")
        given = sent.strip().encode() if scheme.lower() == "bearer" else b""
        return next((k for k in self.keys if hmac.compare_digest(given, k.secret.encode())), None)


class Guard:
    def __init__(self, app: ASGIApp, policy: Policy) -> None:
        self._app, self._policy = app, policy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        has_replied = False

        async def send_marked(message: Message) -> None:
            nonlocal has_replied
            if message["type"] == "http.response.start":
                has_replied = True
                content = _CONTENT + (_SWAGGER if scope["path"] == "/docs" else _PICTURES)
                MutableHeaders(scope=message).update(
                    _HEADERS | {"Content-Security-Policy": content}
                )
            await send(message)

        is_upload = (scope["method"], scope["path"]) == ("POST", "/documents")
        limit = FILE_BYTES if is_upload else BODY_BYTES
        handler = self._refusal(scope, limit) or RequestBodyLimitMiddleware(self._app, limit)
        try:
            await handler(scope, receive, send_marked)
        except asyncio.CancelledError:  # A shutdown has waited long enough.
            if not has_replied:
                await refusal(503, "the server is shutting down")(scope, receive, send_marked)

    def _refusal(self, scope: Scope, limit: int) -> JSONResponse | None:
        """Why a request can't go on, if it can't. One that can has its key in its state."""
        headers, policy, path = Headers(scope=scope), self._policy, scope["path"]
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
        # A page elsewhere can point its own name at this machine, so `Host` has to be known.
        if _name(host) not in {*policy.hosts, scope["server"][0]}:
            return refusal(403, "this Host is not the server's: allow it with --allow-host")
        if origin and origin not in (f"http://{host}", f"https://{host}", *policy.origins):
            return refusal(403, "this Origin is not the server's: allow it with --allow-origin")
        is_open = path in _OPEN_PATHS or path.startswith(_OPEN_FOLDERS)
        key = scope.setdefault("state", {})["key"] = policy.key_in(headers)
        if not key and not is_open:
            wanted = "send the server's API key as `Authorization: Bearer KEY`"
            return refusal(401, wanted, {"WWW-Authenticate": "Bearer"})
        if key and key.read_only and scope["method"] != "GET" and path.startswith("/documents"):
            return refusal(403, "this key is read-only")
        if int(headers.get("content-length", 0)) > limit:
            return refusal(413, f"the body is larger than the limit of {limit >> 20} MB")
        return None


def _name(host: str) -> str | None:
    """The host without its port."""
    with suppress(ValueError):
        return None if "@" in host else urlsplit(f"//{host}").hostname
    return None
