"""A camera's address: which are taken, and how to show one without its secrets."""

import re
from urllib.parse import quote, unquote, urlsplit

from bipoco.errors import InputError

SCHEMES = ("rtsp", "rtsps")
MASK = "***"
MAX_ADDRESS_LENGTH = 1000
"""FFmpeg cuts a longer one short without a word."""

_MAX_LOGIN_LENGTH = 127
_RESTREAMED_SCHEMES = ("http", "https", "rtmp", "rtmps", "srt", "udp", "onvif", "webrtc")
_ADDRESS = re.compile(
    r"(?P<scheme>rtsps?://)(?:(?P<login>[^/]*)@)?"
    r"(?P<host>(?:[\w.-]+|\[[\da-f:.]+\])(?::\d+)?)(?P<path>/[^?@]*)?(?:\?(?P<query>[^@]*))?",
    re.IGNORECASE,
)
_STREAM_WORDS = (
    "av|avc|axis|amp|cam|camera|ch|channel|channels|codec|default|enable|ext|false|fps|h|hd|hevc|high|id|isapi"
    "|live|low|main|media|medium|mjpeg|mp|mpeg|onvif|preview|primary|profile|proto|realmonitor|s|sd|sdp"
    "|secondary|smp|srtp|stream|streaming|sub|subtype|track|tracks|true|type|unicast|video"
)
_HARMLESS = re.compile(rf"(?:(?:{_STREAM_WORDS})|\d{{1,3}}(?!\d)|[-_.=])*", re.IGNORECASE)
_LONGEST_HARMLESS = 30


def check_address(url: str) -> str:
    """The address as FFmpeg needs it. A password may hold `@`, `#` or `?` as it is; errors never show it."""
    scheme, _, rest = url.strip().partition("://")
    if scheme.lower() not in SCHEMES:
        hint = " A restreamer such as MediaMTX or go2rtc converts this kind of stream to RTSP."
        raise InputError(
            "A camera's address must start with rtsp:// or rtsps://."
            + hint * (scheme.lower() in _RESTREAMED_SCHEMES)
        )
    login, at, place = rest.rpartition("@")
    if "/" in login:
        raise InputError("Write a / in the camera's password as %2F, and an @ after its host as %40.")
    login = _escaped(login) if at else ""
    if len(url) > MAX_ADDRESS_LENGTH or len(login) > _MAX_LOGIN_LENGTH:
        raise InputError("The camera's address, or the password in it, is too long.")
    if not _names_a_host(place):
        raise InputError("A camera's address looks like rtsp://user:password@10.0.0.7:554/stream.")
    return f"{scheme.lower()}://{login}{at}{place}"


def masked(url: str) -> str:
    """Shows only what is known to be harmless, since makers put passwords and tokens in any part.

    That is the host, a user who has a password, and a path or query of the words that streams are named by.
    """
    if not (address := _ADDRESS.fullmatch(url.strip())):
        return MASK
    shown = address["scheme"]
    if address["login"] is not None:
        user, _, password = address["login"].partition(":")
        shown += f"{user}:{MASK}@" if password else f"{MASK}@"
    shown += address["host"]
    if not all(map(_is_harmless, (address["path"] or "").split("/"))):
        return f"{shown}/{MASK}"
    shown += address["path"] or ""
    if (query := address["query"]) is None:
        return shown
    return f"{shown}?{query if all(map(_is_harmless, query.split('&'))) else MASK}"


def has_mask(url: str) -> bool:
    """Whether it was copied from what `masked` shows."""
    return re.search(rf"[:/?]{re.escape(MASK)}(?:@|$)", url.strip()) is not None


def _is_harmless(piece: str) -> bool:
    return len(piece) <= _LONGEST_HARMLESS and _HARMLESS.fullmatch(piece) is not None


def _escaped(login: str) -> str:
    """A % counts as an escape, unless that would make the password something that nobody can type."""
    plain = unquote(login)
    is_escaped = plain.isprintable() and "\N{REPLACEMENT CHARACTER}" not in plain
    # Without a colon FFmpeg sends no login at all, and not a blank password.
    return quote(login, safe=":!$&'()*+,;=" + "%" * is_escaped) + ":" * (":" not in login)


def _names_a_host(place: str) -> bool:
    try:
        parts = urlsplit(f"//{place}")
        return bool(parts.hostname) and parts.port != 0 and place.isprintable() and " " not in place
    except ValueError:
        return False
