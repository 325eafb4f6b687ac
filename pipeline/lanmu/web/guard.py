"""Who may ask what. Every request passes through here first."""

import ipaddress
import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from lanmu.base.messages import tr
from lanmu.web.messages import refusal

OPEN_ON_LOOPBACK = ("/predict", "/openapi.json")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass
class Guard:
    app: ASGIApp
    token: str
    is_local: bool  # whether the server listens on loopback only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        problem = self._problem(Request(scope)) if scope["type"] == "http" else None
        await (refusal(*problem) if problem else self.app)(scope, receive, send)

    def _problem(self, request: Request) -> tuple[int, str] | None:
        host = request.headers.get("host", "")
        origin = request.headers.get("origin")
        path = request.scope["path"]
        # A web site can point its own name at this machine, but its requests then carry that name.
        if self.is_local and not is_loopback(_host_name(host)):
            return 403, tr("This server answers only to localhost. Use the address that it printed.")
        if origin is not None and origin not in (f"http://{host}", f"https://{host}"):
            return 403, tr("This server does not answer the pages of other sites.")
        if path == "/health" or (self.is_local and path in OPEN_ON_LOOPBACK):
            return None
        # A cookie would also go to other servers on this machine, so the page sends a header.
        given = request.headers.get("authorization", "").partition(" ")[2] or request.query_params.get(
            "token", ""
        )
        if not secrets.compare_digest(given.encode(), self.token.encode()):
            return 401, tr(
                "This needs the token. Open the whole address that `lanmu serve` printed, or send "
                "the header `Authorization: Bearer TOKEN`."
            )
        return None


def _host_name(header: str) -> str:
    try:
        return "" if "@" in header else urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""
