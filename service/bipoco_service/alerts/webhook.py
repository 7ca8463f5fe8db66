"""Alerts as signed webhooks."""

import json
from typing import Any

from bipoco_service.alerts.alert import Alert
from bipoco_service.alerts.receiver import DeliveryError, Receiver
from bipoco_service.context import Gateway
from bipoco_service.upkeep.webhook import post_signed
from bipoco_store.record import new_id


class Webhook(Receiver):
    channel = "webhook"

    def __init__(self, gateway: Gateway, owner: str, url: str, key: bytes) -> None:
        super().__init__(gateway, owner, url)
        self._url, self._key = url, key

    def deliver(self, alert: Alert, tries: int) -> bool:
        self._post(alert.id, alert.document)
        return True

    def send_test(self) -> None:
        self._post(new_id(), self._test_document())

    def _post(self, message_id: str, document: dict[str, Any]) -> None:
        if failure := post_signed(self._url, self._key, f"msg_{message_id}", json.dumps(document).encode()):
            raise DeliveryError(f"The request failed: {failure}.")
