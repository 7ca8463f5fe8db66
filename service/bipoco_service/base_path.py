"""Behind a proxy at a sub-path: take requests with or without the prefix, and put it in links."""

import re
from contextvars import ContextVar
from urllib.parse import quote, unquote

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

_PLAIN_PATH = re.compile(r"(/[\w~-][\w.~%-]*)+", re.ASCII)
"""Not `//host`, which would turn a link into another site's."""

_prefix = ContextVar("prefix", default="")


def link(path: str) -> str:
    """As the client of the current request reaches it."""
    return _prefix.get() + path


def route_path(scope: Scope) -> str:
    """What the routes see."""
    return str(scope["path"]).removeprefix(scope.get("root_path", ""))


class BasePath:
    """The prefix is the proxy's `X-Forwarded-Prefix`, or else the path of the public address."""

    def __init__(self, app: ASGIApp, public_path: str) -> None:
        self._app = app
        self._public_path = public_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        forwarded = Headers(scope=scope).get("x-forwarded-prefix", "").rstrip("/")
        prefix = unquote(forwarded if _PLAIN_PATH.fullmatch(forwarded) else self._public_path.rstrip("/"))
        if prefix and not f"{scope['path']}/".startswith(f"{prefix}/"):
            scope["path"] = prefix + scope["path"]
        scope["root_path"] = prefix
        token = _prefix.set(quote(prefix))
        try:
            await self._app(scope, receive, send)
        finally:
            _prefix.reset(token)
