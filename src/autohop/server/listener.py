"""The socket, and the process's life on it."""

import os
import signal
import socket
import threading
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from autohop.errors import AutohopError, UsageError
from autohop.server.guard import Policy

GRACE_SECONDS = 10
_CLEAN_UP_SECONDS = 5


def bound(host: str, port: int, policy: Policy) -> socket.socket:
    """A socket that listens on the host and port. One that others can reach needs a key.

    It is taken before any model loads, so that a port in use is told at once.
    """
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError) as error:
        raise UsageError(f"can't listen on {host!r}: {error}") from error
    if not policy.keys and not ip_address(address[0]).is_loopback:
        raise UsageError(
            f"others can reach {host}, so it needs a key: set AUTOHOP_SERVER_KEY or --api-key"
        )
    try:
        listener = socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise AutohopError(f"can't listen on {host}, port {port}: {cause}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Events are small.
    return listener


def url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve the application until SIGTERM or Ctrl-C.

    Requests that have begun then get a while to finish. No request is logged.
    """
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        ws="none",
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    for each in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises it again when it has drained.
        signal.signal(each, server.handle_exit)
    server.run([listener])
    # A file may still be being read or stored. The index survives that, as it does a kill.
    last_resort = threading.Timer(_CLEAN_UP_SECONDS, os._exit, [0])
    last_resort.daemon = True
    last_resort.start()
