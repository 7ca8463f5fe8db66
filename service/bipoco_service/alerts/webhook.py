"""Alerts and the ends of jobs, signed as Standard Webhooks describes."""

import base64
import hmac
import json
import time
from typing import Any

import httpx

from bipoco_service.alerts.alert import Alert
from bipoco_service.alerts.receiver import DeliveryError, Receiver
from bipoco_service.client.connection import BAD_PROXY
from bipoco_service.context import Gateway
from bipoco_service.settings import DEFAULT_OWNER
from bipoco_store.events.outbox import Notice
from bipoco_store.record import new_id

TIMEOUT_S = 10


class Webhook(Receiver):
    channel = "webhook"

    def __init__(self, gateway: Gateway, owner: str, url: str, key: bytes) -> None:
        super().__init__(gateway, owner, url)
        self._url, self._key = url, key

    def wants(self, notice: Notice) -> bool:
        """The operator's webhook hears of every owner's jobs."""
        return self.owner == DEFAULT_OWNER if notice.job else super().wants(notice)

    def deliver(self, alert: Alert, tries: int) -> bool:
        self._post(f"msg_{alert.notice.job or alert.id}", alert.document)
        return True

    def send_test(self) -> None:
        self._post(f"msg_{new_id()}", self._test_document())

    def _post(self, message_id: str, document: dict[str, Any]) -> None:
        body, timestamp = json.dumps(document).encode(), int(time.time())
        signature = hmac.digest(self._key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
        headers = {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(timestamp),
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }
        try:
            with httpx.stream(
                "POST", self._url, content=body, headers=headers, timeout=TIMEOUT_S
            ) as response:
                if not response.is_success:
                    raise DeliveryError(f"The request failed: status {response.status_code}.")
        except httpx.HTTPError as error:
            raise DeliveryError(f"The request failed: {type(error).__name__}.") from error
        except ValueError as error:
            raise DeliveryError(BAD_PROXY) from error
