"""Make the receivers that the settings name, and run a courier for each."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from redis import RedisError

from bipoco.errors import BipocoError
from bipoco_service.alerts.courier import Courier
from bipoco_service.alerts.links import public_url
from bipoco_service.alerts.mqtt import Mqtt
from bipoco_service.alerts.receiver import Receiver
from bipoco_service.alerts.settings import Addresses, broker_address, named_addresses
from bipoco_service.alerts.webhook import Webhook
from bipoco_service.context import Gateway
from bipoco_service.settings import DEFAULT_OWNER

log = logging.getLogger(__name__)

STOP_PATIENCE_S = 2


def configured_receivers(gateway: Gateway) -> list[Receiver]:
    settings = gateway.settings
    others, owners = settings.owner_alerts or {}, settings.owners
    # Either slip would leave someone waiting for alerts that never come.
    if unknown := others.keys() - (owners - {DEFAULT_OWNER}):
        raise BipocoError(f"BIPOCO_OWNER_ALERTS is for the names in BIPOCO_API_KEYS, not {min(unknown)!r}.")
    if DEFAULT_OWNER not in owners and (settings.mqtt_url or settings.notify_urls or settings.escalate_urls):
        raise BipocoError(
            "BIPOCO_MQTT_URL, BIPOCO_NOTIFY_URLS and BIPOCO_ESCALATE_URLS are for the cameras of "
            "BIPOCO_API_KEY, which is not set. For the owners in BIPOCO_API_KEYS, use BIPOCO_OWNER_ALERTS."
        )
    return [
        each
        for owner, addresses in settings.addresses.items()
        for each in _receivers(gateway, owner, addresses)
    ]


def _receivers(gateway: Gateway, owner: str, addresses: Addresses) -> Iterator[Receiver]:
    if addresses.webhook_url:
        yield Webhook(gateway, owner, str(addresses.webhook_url), addresses.webhook_key)
    if addresses.mqtt_url:
        yield Mqtt(gateway, owner, broker_address(addresses.mqtt_url))
    if addresses.notify_urls or addresses.escalate_urls:
        from bipoco_service.alerts.phones import phones  # Apprise is slow to import.

        yield from phones(gateway, owner, named_addresses(addresses.notify_urls), is_escalation=False)
        yield from phones(gateway, owner, named_addresses(addresses.escalate_urls), is_escalation=True)


@contextmanager
def alerts_running(receivers: list[Receiver]) -> Iterator[None]:
    stopping = threading.Event()
    couriers = [Courier(receiver, stopping) for receiver in receivers]
    threads = [
        threading.Thread(target=work, daemon=True)
        for each in couriers
        for work in (each.keep_lease, each.run)
    ]
    for receiver in receivers:
        fields = {"receiver": receiver.name, "owner": receiver.owner}
        log.info("Sending alerts", extra=fields | {"links": public_url(receiver.gateway.settings)})
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        deadline = time.monotonic() + STOP_PATIENCE_S
        for thread in threads:
            thread.join(deadline - time.monotonic())
        with suppress(RedisError):  # Otherwise the leases run out.
            for receiver in receivers:
                receiver.mailbox.release()
