"""What webhooks, brokers and phones have in common."""

import hashlib
import time
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from bipoco.errors import BipocoError
from bipoco_service.alerts.alert import Alert, envelope
from bipoco_service.alerts.links import public_url
from bipoco_service.context import Gateway
from bipoco_store.alerts.mailbox import Mailbox
from bipoco_store.events.outbox import Notice


class DeliveryError(BipocoError):
    """Its message is logged and shown, so it never quotes an address."""


class PartlyDelivered(DeliveryError):
    """Some of an address's targets have the alert. Only the others are tried again."""


class NotYet(Exception):
    def __init__(self, wait_s: float) -> None:
        self.wait_s = wait_s


class Receiver(ABC):
    """`name` is for logs and answers, since `address` may hold a password."""

    channel: ClassVar[str]

    names: frozenset[str] = frozenset()
    """By which a camera's `notify` picks it."""

    is_escalation = False

    def __init__(self, gateway: Gateway, owner: str, address: str, name: str | None = None) -> None:
        self.gateway, self.owner, self.name = gateway, owner, name or self.channel
        receiver_id = hashlib.sha256(f"{owner} {address}".encode()).hexdigest()[:32]
        self.mailbox = Mailbox(gateway.redis, receiver_id, self.channel, gateway.settings.lease_s)

    def wants(self, notice: Notice) -> bool:
        return notice.owner in (self.owner, None) and notice.job is None

    @abstractmethod
    def deliver(self, alert: Alert, tries: int) -> bool:
        """Whether it was sent, and not left out on purpose. Raises DeliveryError or NotYet."""

    @abstractmethod
    def send_test(self) -> None:
        """From any gateway and thread. Raises DeliveryError."""

    def tend(self) -> bool:
        """Keep a connection up, between deliveries. Returns whether there is one. Raises DeliveryError."""
        return False

    def close(self) -> None:  # noqa: B027
        """This gateway no longer serves the receiver."""

    def _test_document(self) -> dict[str, Any]:
        links = {"page": f"{public_url(self.gateway.settings)}/"}
        return envelope("alert.test", time.time(), {"owner": self.owner, "links": links})
