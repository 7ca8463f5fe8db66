"""Tell whose request it is, from a key or from a cookie signed with one."""

import hashlib
import hmac
import secrets
import time
from dataclasses import dataclass, replace

from starlette.requests import HTTPConnection

from bipoco_service.settings import DEFAULT_OWNER, GatewaySettings

COOKIE = "bipoco_session"
SESSION_S = 7 * 24 * 3600


@dataclass(frozen=True)
class Identity:
    owner: str

    person: str
    """The name in acknowledgements and the audit log."""

    is_viewer: bool = False
    cookie: str | None = None
    """The cookie that showed it, which may have been signed out."""


class Keyring:
    def __init__(self, settings: GatewaySettings) -> None:
        self._identities = {
            each.key.encode(): Identity(each.owner, each.person or unnamed.format(each.owner), is_viewer)
            for keys, is_viewer, unnamed in (
                (settings.owner_keys, False, "{}"),
                (settings.viewing_keys, True, "{} (viewer)"),
            )
            for each in keys
        }

    @property
    def key_required(self) -> bool:
        return bool(self._identities)

    def identify(self, request: HTTPConnection) -> Identity | None:
        if not self.key_required:
            return Identity(DEFAULT_OWNER, DEFAULT_OWNER)
        if "authorization" not in request.headers:
            return self.identify_cookie(request)
        key = self._bearer_key(request)
        return None if key is None else self._identities[key]

    def identify_cookie(self, request: HTTPConnection) -> Identity | None:
        cookie = request.cookies.get(COOKIE, "")
        terms = cookie.rpartition(".")[0]
        for key, identity in self._identities.items():
            if hmac.compare_digest(_sign(key, terms).encode(), cookie.encode()):
                return (
                    replace(identity, cookie=cookie) if int(terms.partition(".")[0]) > time.time() else None
                )
        return None

    def new_cookie(self, request: HTTPConnection) -> str | None:
        """Doesn't hold the key, and stops working when the key is withdrawn. No two are the same."""
        key = self._bearer_key(request)
        return None if key is None else _sign(key, f"{int(time.time()) + SESSION_S}.{secrets.token_hex(12)}")

    def _bearer_key(self, request: HTTPConnection) -> bytes | None:
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        return next(
            (key for key in self._identities if hmac.compare_digest(key, offered.strip().encode())), None
        )


def _sign(key: bytes, terms: str) -> str:
    return f"{terms}.{hmac.new(key, f'session until {terms}'.encode(), hashlib.sha256).hexdigest()}"
