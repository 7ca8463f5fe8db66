"""Refuse strangers before any of the request's body is read."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bipoco_service.access.keyring import Keyring
from bipoco_service.problems import problem
from bipoco_service.settings import is_loopback

_HOST_HEADER = re.compile(r"(?:\[(.+)\]|([^:]+))(?::\d+)?")

_DEFAULT_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Sets `request.state.owner` on every route that has data."""

    def __init__(self, app: ASGIApp, keyring: Keyring) -> None:
        self._app = app
        self._keyring = keyring

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _DEFAULT_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(HTTPConnection(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> Response | None:
        if not self._keyring.key_required and not _names_loopback(request.headers.get("host", "")):
            # Otherwise a site could point its own name at 127.0.0.1 and count as the same origin.
            return problem(403, "Without an API key, the service answers only as localhost or 127.0.0.1.")
        path = request.scope["path"]
        if not path.startswith(("/v1/", "/metrics")):
            return None
        if _is_from_another_site(request.headers):
            return problem(403, "Other web sites may not call this service from a browser.")
        request.state.owner = self._keyring.owner(request)
        if request.state.owner is None and path != "/v1/session":
            return problem(401, "The API key is missing or wrong. Send it as `Authorization: Bearer KEY`.")
        return None


def _names_loopback(host_header: str) -> bool:
    match = _HOST_HEADER.fullmatch(host_header.lower())
    return match is not None and is_loopback(match[1] or match[2])


def _is_from_another_site(headers: Headers) -> bool:
    # The browser's own verdict holds behind a proxy that rewrites Host, but it is sent only to
    # HTTPS and localhost. "same-site" includes other ports of this machine.
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2].lower() != headers.get("host", "").lower()
