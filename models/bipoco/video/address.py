"""A camera's address: which are taken, and how to show one without its password."""

import re
from urllib.parse import quote, urlsplit

from bipoco.errors import InputError

SCHEMES = ("rtsp", "rtsps")
MASK = "***"
MAX_ADDRESS_LENGTH = 1000
"""FFmpeg cuts a longer one short without a word."""

_MAX_LOGIN_LENGTH = 127
_LOGIN = re.compile(r"(?P<scheme>[^:/@]*:/+)?(?P<login>.*)@", re.DOTALL)
_SECRET_OPTION = re.compile(r"((?:pass\w*|pwd?|token|key|secret|auth\w*|sig\w*)=)[^&]*", re.IGNORECASE)


def check_address(url: str) -> str:
    """The address as FFmpeg needs it. A password may hold `@`, `#` or `?` as it is; errors never show it."""
    scheme, _, rest = url.strip().partition("://")
    if scheme.lower() not in SCHEMES:
        raise InputError("A camera's address must start with rtsp:// or rtsps://.")
    login, at, place = rest.rpartition("@")
    if "/" in login:
        raise InputError("Write a / in the camera's password as %2F, and an @ after its host as %40.")
    login = quote(login, safe="%:!$&'()*+,;=")
    if len(url) > MAX_ADDRESS_LENGTH or len(login) > _MAX_LOGIN_LENGTH:
        raise InputError("The camera's address, or the password in it, is too long.")
    if not _names_a_host(place):
        raise InputError("A camera's address looks like rtsp://user:password@10.0.0.7:554/stream.")
    return f"{scheme.lower()}://{login}{at}{place}"


def masked(url: str) -> str:
    """Hides the password, also where a maker puts it or a token in the path or the query."""
    if match := _LOGIN.match(url):
        user, colon, _ = match["login"].partition(":")
        url = f"{match['scheme'] or ''}{user}{colon}{MASK if colon else ''}@{url[match.end() :]}"
    return _SECRET_OPTION.sub(rf"\1{MASK}", url)


def _names_a_host(place: str) -> bool:
    try:
        parts = urlsplit(f"//{place}")
        return bool(parts.hostname) and parts.port != 0 and place.isprintable() and " " not in place
    except ValueError:
        return False
