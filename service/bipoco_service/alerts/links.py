"""Absolute links, and the signed ones that show a snapshot or acknowledge an event without a key."""

import base64
import hmac
import ipaddress
import math
import socket
from contextlib import suppress
from urllib.parse import quote

from fastapi import HTTPException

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
    return f"{public_url(gateway.settings)}/snapshots/{_signed(gateway, event_id)}.jpg"


def acknowledge_link(gateway: Gateway, event_id: str, by: str) -> str:
    """`by` is signed too, so that the link can't be passed off as another receiver's."""
    name = base64.urlsafe_b64encode(by.encode()).decode().rstrip("=")
    return f"{public_url(gateway.settings)}/acknowledge/{_signed(gateway, event_id, name)}"


def name_in_link(name: str) -> str:
    return base64.urlsafe_b64decode(f"{name}==").decode()


def check_link(gateway: Gateway, *terms: str, expires: str, signature: str) -> None:
    if not hmac.compare_digest(_signature(gateway, *terms, expires).encode(), signature.encode()):
        raise HTTPException(403, "This link is incomplete or was changed.")
    if int(expires) < redis_time(gateway.redis):
        raise HTTPException(410, "This link has expired. The review page still has the event.")


def _signed(gateway: Gateway, *terms: str) -> str:
    expires = str(math.ceil(redis_time(gateway.redis) + gateway.settings.snapshot_link_s))
    return "/".join([*terms, expires, _signature(gateway, *terms, expires)])


def _signature(gateway: Gateway, *terms: str) -> str:
    return hmac.digest(link_key(gateway.redis), "/".join(terms).encode(), "sha256")[:16].hex()
