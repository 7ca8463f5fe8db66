"""Absolute links, and the signed one that shows a snapshot without a key."""

import hmac
import ipaddress
import math
import socket
from contextlib import suppress
from urllib.parse import quote

from bipoco_service.context import Gateway
from bipoco_service.settings import GatewaySettings
from bipoco_store.alerts.link_key import link_key
from bipoco_store.connection import redis_time


def public_url(settings: GatewaySettings) -> str:
    if settings.public_url:
        return str(settings.public_url).rstrip("/")
    with suppress(ValueError):
        if ipaddress.ip_address(settings.host).is_unspecified:
            return f"http://{socket.gethostname()}:{settings.port}"
    return settings.url


def camera_links(settings: GatewaySettings, camera: str) -> dict[str, str]:
    base, name = public_url(settings), quote(camera, safe="")
    return {"self": f"{base}/v1/cameras/{name}", "page": f"{base}/#/cameras/{name}"}


def snapshot_link(gateway: Gateway, event_id: str) -> str:
    expires = str(math.ceil(redis_time(gateway.redis) + gateway.settings.snapshot_link_s))
    signature = snapshot_signature(gateway, event_id, expires)
    return f"{public_url(gateway.settings)}/snapshots/{event_id}/{expires}/{signature}.jpg"


def snapshot_signature(gateway: Gateway, event_id: str, expires: str) -> str:
    return hmac.digest(link_key(gateway.redis), f"{event_id}/{expires}".encode(), "sha256")[:16].hex()
