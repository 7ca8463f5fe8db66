"""Open an RTSP session, or say why the camera gives none, in words that never hold the address."""

import errno
import re
import socket
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import cast
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from bipoco.errors import BipocoError
from bipoco.video.source import TOLERANT_METADATA
from bipoco.video.stream.tunnel import SIGNED, Tunnel, connect_tls

_OPTIONS = {
    # UDP loses packets under load, so it is only for cameras that refuse TCP.
    "rtsp_transport": "tcp+udp",
    "rtsp_flags": "prefer_tcp",
    "allowed_media_types": "video",
    # A camera may redirect, but to no other protocol, and not to TLS that nobody has checked.
    "protocol_whitelist": "rtsp,tcp,udp,rtp",
    # The session's description says all that is needed, so don't wait for frames or decode any.
    "probesize": "32",
    "codec_whitelist": "none",
}
_PORTS = {"rtsp": 554, "rtsps": 322}
_NO_ROUTE = (errno.EHOSTUNREACH, errno.ENETUNREACH)


class StreamError(BipocoError):
    """The camera gives no video at present."""


class LoginError(StreamError):
    """The camera turned down the user name or password."""


class CertificateError(StreamError):
    def __init__(self, fingerprint: str) -> None:
        super().__init__(
            "The camera's certificate has changed, so it gets no password. If the camera was replaced or "
            f"reset, accept the new certificate. Its SHA-256 fingerprint is {fingerprint}."
        )
        self.fingerprint = fingerprint


@dataclass
class Trust:
    """The certificate that an `rtsps` camera must show. Without one, its first goes to `keep`."""

    certificate: str | None = None
    keep: Callable[[str], None] = lambda certificate: None

    def check(self, shown: str) -> None:
        if self.certificate is None:
            self.certificate = shown
            self.keep(shown)
        if shown not in (self.certificate, SIGNED):
            raise CertificateError(shown)


def dial(address: str, timeout_s: float, trust: Trust) -> InputContainer:
    """`address` comes from `check_address`."""
    started_s, tunnel = time.monotonic(), None
    try:
        if address.startswith("rtsps:"):
            tunnel = _tunnel(address, timeout_s, trust)
        return _open(address, timeout_s, tunnel)
    except (av.FFmpegError, OSError, UnicodeError) as error:
        if tunnel is None and isinstance(error, av.HTTPUnauthorizedError | av.HTTPOtherClientError):
            tunnel = _ask_again(address, timeout_s, with_login=isinstance(error, av.HTTPOtherClientError))
        heard = tunnel.heard.decode(errors="replace") if tunnel else ""
        failure = _explain(error, address, heard, timed_out=time.monotonic() - started_s >= timeout_s)
    raise failure  # Not in the handler: FFmpeg's error names the address, and would be chained to this one.


def _tunnel(address: str, timeout_s: float, trust: Trust) -> Tunnel:
    parts = urlsplit(address)
    place = parts.hostname or "", parts.port or _PORTS[parts.scheme]
    if parts.scheme == "rtsp":
        return Tunnel(socket.create_connection(place, timeout_s), timeout_s)
    camera, certificate = connect_tls(place, timeout_s)
    try:
        trust.check(certificate)
    except BaseException:
        camera.close()
        raise
    return Tunnel(camera, timeout_s)


def _open(address: str, timeout_s: float, tunnel: Tunnel | None) -> InputContainer:
    options = _OPTIONS
    if tunnel:
        address = re.sub(r"^\w+://([^/]*@)?[^/?]*", rf"rtsp://\g<1>127.0.0.1:{tunnel.port}", address)
        options = _OPTIONS | {"rtsp_transport": "tcp"}
    limits_s = 2 * timeout_s, timeout_s
    opened = av.open(address, "r", "rtsp", container_options=options, timeout=limits_s, **TOLERANT_METADATA)
    return cast(InputContainer, opened)


def _ask_again(address: str, timeout_s: float, *, with_login: bool) -> Tunnel | None:
    """To hear the refusal. A refused password is not sent again, since cameras count those."""
    tunnel = None
    with suppress(av.FFmpegError, OSError):
        tunnel = _tunnel(address, timeout_s, Trust())
        _open(
            address if with_login else re.sub(r"//[^/]*@", "//", address, count=1), timeout_s, tunnel
        ).close()
    return tunnel


def _explain(error: Exception, address: str, heard: str, *, timed_out: bool) -> StreamError:
    code = getattr(error, "errno", None)
    if isinstance(error, av.HTTPUnauthorizedError):
        return LoginError(_why_no_login(address, heard))
    if isinstance(error, av.HTTPForbiddenError):
        return LoginError("The camera doesn't let this user watch. Check the user's rights and password.")
    if "RTSP/1.0 453" in heard:
        return StreamError("The camera has too many clients. Close one, or share its stream by a restreamer.")
    if isinstance(error, av.HTTPNotFoundError | av.HTTPBadRequestError):
        return StreamError("The camera has no stream at this path.")
    if isinstance(error, ConnectionRefusedError):
        return StreamError("The connection was refused. Check the port, and that RTSP is switched on.")
    if isinstance(error, ssl.SSLError):
        return StreamError("The camera's TLS handshake failed. Check that this is its rtsps port.")
    if timed_out or isinstance(error, av.ExitError | TimeoutError) or code in _NO_ROUTE:
        return StreamError("The camera doesn't answer. Check its address, its power and the network.")
    if isinstance(error, socket.gaierror | UnicodeError) or code == errno.EIO:
        return StreamError("The camera's host name wasn't found.")
    return StreamError(f"No RTSP video came from this address ({getattr(error, 'strerror', None)}).")


def _why_no_login(address: str, heard: str) -> str:
    parts = urlsplit(address)
    if parts.username is None:
        return "The camera wants a user name and password, as in rtsp://user:password@10.0.0.7/stream."
    offers = re.findall(r"(?im)^WWW-Authenticate: *Digest.*", heard)
    if offers and "SHA-" in offers[-1].upper():  # FFmpeg answers the last offer, and only with MD5.
        return (
            "The camera asks for the password as a SHA-256 digest, which BiPOCO can't give. "
            "Set its RTSP digest algorithm to MD5."
        )
    hint = " If the password holds a percent sign, write that as %25."
    return "The camera refused the user name or password." + hint * ("%" in (parts.password or ""))
