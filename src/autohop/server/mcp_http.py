"""MCP over HTTP. A call that asks for progress gets a stream, and any other plain JSON."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from mcp.server.transport_security import TransportSecuritySettings
from sse_starlette.sse import AppStatus
from starlette.requests import ClientDisconnect, Request
from starlette.types import Message, Receive, Scope, Send

from autohop.server.mcp_tools import tools
from autohop.server.service import Service


class McpEndpoint:
    def __init__(self, service: Service) -> None:
        AppStatus.enable_automatic_graceful_drain = False  # Or a shutdown cuts streams at once.
        unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)  # See `Guard`.
        self._plain, self._streaming = (
            tools(service).streamable_http_app(
                stateless_http=True, json_response=is_plain, transport_security=unchecked
            )
            for is_plain in (True, False)
        )

    @asynccontextmanager
    async def lifespan(self, _: object) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for app in (self._plain, self._streaming):
                await stack.enter_async_context(app.router.lifespan_context(app))
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            body = await request.body()
        except ClientDisconnect:
            return
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def again() -> Message:
            return unread.pop() if unread else await receive()

        can_stream = "text/event-stream" in request.headers.get("accept", "")
        app = self._streaming if can_stream and b'"progressToken"' in body else self._plain
        await app.router(scope, again, send)
