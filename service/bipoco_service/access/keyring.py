"""Tell whose request it is, from a key or from a cookie signed with one."""

import hashlib
import hmac
import time

from starlette.requests import HTTPConnection

from bipoco_service.settings import DEFAULT_OWNER

COOKIE = "bipoco_session"
SESSION_S = 7 * 24 * 3600


class Keyring:
    def __init__(self, owners: dict[str, str]) -> None:
        self._owners = {key.encode(): owner for key, owner in owners.items()}

    @property
    def key_required(self) -> bool:
        return bool(self._owners)

    def owner(self, request: HTTPConnection) -> str | None:
        if not self.key_required:
            return DEFAULT_OWNER
        if "authorization" in request.headers:
            key = self._bearer_key(request)
        else:
            key = self._cookie_key(request.cookies.get(COOKIE, ""))
        return None if key is None else self._owners[key]

    def new_cookie(self, request: HTTPConnection) -> str | None:
        """Doesn't hold the key, and stops working when the key is withdrawn."""
        key = self._bearer_key(request)
        return None if key is None else _sign(key, str(int(time.time()) + SESSION_S))

    def _bearer_key(self, request: HTTPConnection) -> bytes | None:
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        return next((key for key in self._owners if hmac.compare_digest(key, offered.strip().encode())), None)

    def _cookie_key(self, cookie: str) -> bytes | None:
        expires = cookie.partition(".")[0]
        for key in self._owners:
            if hmac.compare_digest(_sign(key, expires).encode(), cookie.encode()):
                return key if int(expires) > time.time() else None
        return None


def _sign(key: bytes, expires: str) -> str:
    return f"{expires}.{hmac.new(key, f'session until {expires}'.encode(), hashlib.sha256).hexdigest()}"
