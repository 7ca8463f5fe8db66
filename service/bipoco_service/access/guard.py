"""Refuse strangers before any of the request's body is read."""

import re
import time
from contextlib import suppress
from urllib.parse import unquote

from redis import RedisError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bipoco_service.access.keyring import Identity, Keyring
from bipoco_service.base_path import route_path
from bipoco_service.problems import explain, problem
from bipoco_service.settings import is_loopback
from bipoco_store.sign_outs import SignOuts

_HOST_HEADER = re.compile(r"(?:\[(.+)\]|([^:]+))(?::\d+)?")

_DEFAULT_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


_VIEWERS_MAY = re.compile(
    r"(GET|HEAD) .*|PATCH /v1/events/[^/]+|POST /v1/(jobs/[^/]+/clips|events/[^/]+/acknowledge)", re.DOTALL
)

_RECHECK_S = 1


class _SignedOut(Exception):
    """Stops the route behind an event stream."""


class Guard:
    """Sets `request.state.identity` on every route that has data."""

    def __init__(self, app: ASGIApp, keyring: Keyring, sign_outs: SignOuts) -> None:
        self._app = app
        self._keyring = keyring
        self._sign_outs = sign_outs

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request, is_stream, checked_at = HTTPConnection(scope), False, time.monotonic()

        async def guarded_send(message: Message) -> None:
            nonlocal is_stream, checked_at
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _DEFAULT_HEADERS.items():
                    headers.setdefault(name, value)
                is_stream = headers.get("content-type", "").startswith("text/event-stream")
            elif is_stream and time.monotonic() - checked_at > _RECHECK_S:
                checked_at = time.monotonic()
                with suppress(RedisError):
                    if await self._identify(request) is None:
                        raise _SignedOut
            await send(message)

        try:
            await (await self._refusal(request) or self._app)(scope, receive, guarded_send)
        except* _SignedOut:
            await send({"type": "http.response.body"})

    async def _identify(self, request: HTTPConnection) -> Identity | None:
        identity = self._keyring.identify(request)
        if identity is None or identity.cookie is None:
            return identity
        signed_out = await run_in_threadpool(self._sign_outs.includes, identity.cookie)
        return None if signed_out else identity

    async def _refusal(self, request: HTTPConnection) -> Response | None:
        if not self._keyring.key_required and not _names_loopback(request.headers.get("host", "")):
            # Otherwise a site could point its own name at 127.0.0.1 and count as the same origin.
            return problem(403, "Without an API key, the service answers only as localhost or 127.0.0.1.")
        path = route_path(request.scope)
        if not path.startswith(("/v1/", "/metrics")):
            return None
        if _is_from_another_site(request.headers):
            return problem(403, "Other web sites may not call this service from a browser.")
        try:
            identity = request.state.identity = await self._identify(request)
        except RedisError as error:
            return explain(error)
        if path == "/v1/session":
            return None
        if identity is None:
            return problem(401, "The API key is missing or wrong. Send it as `Authorization: Bearer KEY`.")
        # A browser's tabs share one cookie, so a tab says for whom it believes to act.
        if unquote(request.headers.get("bipoco-owner", identity.owner)) != identity.owner:
            return problem(401, "Someone else has signed in since.")
        if identity.is_viewer and not _VIEWERS_MAY.fullmatch(f"{request.scope['method']} {path}"):
            return problem(
                403,
                "A viewer's key can review, acknowledge and give verdicts, but not upload, change or delete.",
            )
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
