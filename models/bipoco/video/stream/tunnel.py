"""Open a camera's socket ourselves, and let FFmpeg use it through a port on loopback.

FFmpeg can't pin a certificate, and doesn't pass on a camera's own words for a refusal.
"""

import hashlib
import selectors
import socket
import ssl
import threading
from contextlib import suppress

SIGNED = "signed"
"""Stands for any certificate that a trusted authority has signed for the host."""

_HEARD_BYTES = 1 << 14


def connect_tls(place: tuple[str, int], timeout_s: float) -> tuple[ssl.SSLSocket, str]:
    """Also gives the certificate: SIGNED, or else its SHA-256 fingerprint. Nothing has been sent yet."""

    def handshake(context: ssl.SSLContext) -> ssl.SSLSocket:
        with socket.create_connection(place, timeout_s) as plain:
            return context.wrap_socket(plain, server_hostname=place[0])

    with suppress(ssl.SSLError):
        return handshake(ssl.create_default_context()), SIGNED
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.set_ciphers("DEFAULT")  # Python's own choice leaves out all that older cameras offer.
    camera = handshake(context)
    return camera, hashlib.sha256(camera.getpeercert(binary_form=True) or b"").digest().hex(":").upper()


class Tunnel:
    """Relays the first connection to `port`, and closes `camera` when either side hangs up.

    `heard` is the start of what the camera has sent.
    """

    def __init__(self, camera: socket.socket, timeout_s: float) -> None:
        self._camera, self._timeout_s = camera, timeout_s
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(timeout_s)
        self.port: int = self._listener.getsockname()[1]
        self.heard = b""
        threading.Thread(target=self._relay, name="tunnel", daemon=True).start()

    def _relay(self) -> None:
        with suppress(OSError), self._camera:
            with self._listener:
                reader, _ = self._listener.accept()
            with reader, selectors.DefaultSelector() as selector:
                selector.register(reader, selectors.EVENT_READ, (reader, self._camera))
                selector.register(self._camera, selectors.EVENT_READ, (self._camera, reader))
                while all(self._pass_on(*key.data) for key, _ in selector.select()):
                    pass

    def _pass_on(self, source: socket.socket, target: socket.socket) -> bool:
        source.settimeout(0)
        try:
            data = source.recv(1 << 16)  # More than a TLS record, so none is left half read.
        except (ssl.SSLWantReadError, BlockingIOError):
            return True
        if source is self._camera and len(self.heard) < _HEARD_BYTES:
            self.heard += data
        target.settimeout(self._timeout_s)
        target.sendall(data)
        return bool(data)
