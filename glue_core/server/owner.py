"""Decide which requests a server answers, and tell its owner from a visitor.

Both depend on the name in a request's address. Any site can point a name of its own at 127.0.0.1
(DNS rebinding), and its scripts then reach this server from the owner's own browser.
"""

import ipaddress
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from glue_core.notices import notice
from glue_core.server import teams

_PROXY_HEADERS = {"forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip"}
_SETTING = "STREAMLIT_SERVER_ALLOWED_HOSTS"
_HOST = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9_.-]+?)\.?)(?::[0-9]*)?")


@dataclass(frozen=True)
class HostGuard:
    """Middleware that refuses every request, of any kind, under a name that is not the server's."""

    app: ASGIApp
    listening_on: str | None
    allowed_hosts: Sequence[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on, or refuse it for its Host header."""
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            name = _host_name(headers)
            if not self._answers_to(name):
                await self._refusal(name, headers)(scope, receive, send)
                return
        await self.app(scope, receive, send)

    def _answers_to(self, name: str | None) -> bool:
        """Say whether a name is the server's. Any script can send proxy headers, so none count."""
        if name is None:
            return False
        if _is_loopback(name):
            return True
        if self.allowed_hosts:
            return any(_matches(name, pattern) for pattern in self.allowed_hosts)
        return _asked_to_host(self.listening_on)

    def _refusal(self, name: str | None, headers: Headers) -> Response:
        """Return one line for a browser, and for a program the form of the routes' errors."""
        line = "The request's Host header is not a valid name."
        if name:
            how = f"add it to {_SETTING}" if self.allowed_hosts else f"set {_SETTING}={name}"
            line = (
                f"This Glueboard server does not answer to the name '{name}'. To let visitors "
                f"read it under that name, {how} and start it again."
            )
        if "text/html" in headers.get("accept", ""):
            return PlainTextResponse(line, 400)
        problems = [notice(line, code="unknown_host").model_dump(mode="json")]
        return JSONResponse({"error": line, "problems": problems}, 400)


def is_hosted(listening_on: str | None, client: str | None, headers: Mapping[str, str]) -> bool:
    """Say whether the caller is a visitor: the server is shared, or the request came from afar."""
    lowercased = {name.casefold(): value for name, value in headers.items()}
    return (
        _asked_to_host(listening_on)
        or not listening_on  # Streamlit then listens on every address
        or (client is not None and not _is_loopback(client))
        or not _PROXY_HEADERS.isdisjoint(lowercased)
        or not _is_loopback(_host_name(lowercased))
    )


def _asked_to_host(listening_on: str | None) -> bool:
    return (
        os.environ.get("GLUEBOARD_HOSTED", "").casefold() not in ("", "0", "false")
        or (bool(listening_on) and not _is_loopback(listening_on))
        or teams.any_teams()
    )


def _host_name(headers: Mapping[str, str]) -> str | None:
    """Return the Host header without port or brackets, or None if it is malformed.

    Every browser sends one, so a request without it is not from a web site.
    """
    host = _HOST.fullmatch(headers.get("host", "localhost").lower())
    return (host["ipv6"] or host["name"]) if host else None


def _matches(name: str, pattern: str) -> bool:
    """Match as Streamlit documents `server.allowedHosts`. IPv6 may be with or without brackets."""
    pattern = pattern.strip().lower().rstrip(".").strip("[]")
    if pattern.startswith("*."):
        return name.endswith(pattern.removeprefix("*"))
    return pattern in ("*", name)


def _is_loopback(address: str | None) -> bool:
    try:
        return address == "localhost" or ipaddress.ip_address(address or "").is_loopback
    except ValueError:
        return False
