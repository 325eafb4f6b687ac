"""Listening on an address, and serving until Ctrl-C."""

import asyncio
import errno
import os
import secrets
import socket
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from urllib.parse import quote

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from lanmu.base.messages import LanmuError, tr
from lanmu.report.events import describe
from lanmu.web.guard import Guard, is_loopback
from lanmu.web.messages import refusal

TOKEN_VARIABLE, MIN_TOKEN_LENGTH = "LANMU_TOKEN", 16
GRACE_SECONDS = 3  # for the requests that are under way when it stops


class Server:
    """It takes its port at once, so that a port in use is known before any slow work."""

    def __init__(self, host: str, port: int) -> None:
        self.token = os.environ.get(TOKEN_VARIABLE) or secrets.token_urlsafe(24)
        if len(self.token) < MIN_TOKEN_LENGTH or not (self.token.isascii() and self.token.isprintable()):
            raise LanmuError(
                "{name}: give at least {length} ASCII characters, or unset it for a random token.",
                name=TOKEN_VARIABLE,
                length=MIN_TOKEN_LENGTH,
            )
        self.socket = _listen(host, port)
        bound, self.port = self.socket.getsockname()[:2]
        self.is_local, self.host = is_loopback(bound), {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(bound, bound)
        self._uvicorn: uvicorn.Server | None = None

    @property
    def address(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{self.port}/?token={quote(self.token, safe='')}"

    def is_stopping(self) -> bool:
        return self._uvicorn is not None and self._uvicorn.should_exit

    def run(self, routes: Sequence[Route], on_ready: Callable[[], None], on_stop: Callable[[], None]) -> None:
        @asynccontextmanager
        async def lifespan(_: Starlette) -> AsyncIterator[None]:
            on_ready()
            yield
            # After SIGTERM, nothing runs once uvicorn has returned. A second Ctrl-C ends the wait.
            (stopper := threading.Thread(target=on_stop, daemon=True)).start()
            while stopper.is_alive() and self._uvicorn and not self._uvicorn.force_exit:
                await asyncio.sleep(0.02)

        app = Starlette(
            routes=routes,
            middleware=[Middleware(Guard, self.token, self.is_local)],
            exception_handlers=dict.fromkeys(
                (LanmuError, HTTPException, OSError, MemoryError, ClientDisconnect), _refuse
            ),
            lifespan=lifespan,
        )
        # An access log would hold the token.
        config = uvicorn.Config(
            app,
            log_level="error",
            access_log=False,
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        self._uvicorn = uvicorn.Server(config)
        with suppress(KeyboardInterrupt):
            self._uvicorn.run([self.socket])

    def close(self) -> None:
        self.socket.close()


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError, UnicodeError) as error:
        if getattr(error, "errno", None) in (errno.EADDRINUSE, errno.EACCES):
            raise LanmuError(
                "Port {port} is in use, or is reserved. Choose another with --port, or give --port "
                "0 for any free one.",
                port=port,
            ) from None
        raise LanmuError(
            "--host {host}: this is not an address of this machine. Leave it out to use 127.0.0.1.", host=host
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Otherwise each small answer waits 40 ms.
    return listener


async def _refuse(_: Request, problem: Exception) -> Response:
    if not isinstance(problem, HTTPException):
        return refusal(503 if isinstance(problem, OSError | MemoryError) else 400, describe(problem))
    if problem.status_code in (404, 405):
        return refusal(
            problem.status_code,
            tr(
                "There is nothing here for this method. Send POST /predict or GET /health, as "
                "/openapi.json describes."
            ),
        )
    return refusal(problem.status_code, problem.detail)
