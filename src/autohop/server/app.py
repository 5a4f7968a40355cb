"""Put the interfaces together as one application."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Security
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp

from autohop.server import replies, routes
from autohop.server.chat_completions import chat_completions
from autohop.server.guard import Guard, Policy
from autohop.server.mcp_tools import tools
from autohop.server.search_r1 import search_r1
from autohop.server.service import Service

PAGE = Path(__file__).with_name("page")


def create(service: Service, policy: Policy, mcp_only: bool = False) -> ASGIApp:
    # Plain JSON replies, since a shutdown cuts the SDK's streams short. `Guard` checks the host.
    mcp = tools(service).streamable_http_app(
        stateless_http=True,
        json_response=True,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    app: ASGIApp = mcp
    if not mcp_only:
        app = everything = _api(service, policy)
        everything.router.routes += mcp.routes
        everything.router.lifespan_context = mcp.router.lifespan_context
    return CORSMiddleware(Guard(app, policy), policy.origins, ["*"], ["*"], expose_headers=["*"])


def _api(service: Service, policy: Policy) -> FastAPI:
    app = FastAPIOffline(
        title="autohop",
        version=version("autohop"),
        summary="Answers multi-hop questions from your own documents, with checked quotations.",
        redoc_url=None,
        static_url="/docs/files",
        dependencies=[Security(HTTPBearer(auto_error=False))] if policy.key else [],
        responses={"4XX": {"model": replies.Failure, "description": "The request was refused."}},
        exception_handlers=dict.fromkeys(replies.FAILURES, replies.failed),
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    for router in (routes.asking, routes.managing, chat_completions, search_r1):
        app.include_router(router(service))
    app.mount("/page", StaticFiles(directory=PAGE))
    app.add_api_route("/", lambda: FileResponse(PAGE / "index.html"), include_in_schema=False)
    return app
