"""Call an outside monitor while all is well, so that it notices when this host is dead."""

import logging
import math
import time

import httpx

from bipoco_service.context import Gateway
from bipoco_store.presence import warm_workers

log = logging.getLogger(__name__)

TIMEOUT_S = 10


class Heartbeat:
    def __init__(self, gateway: Gateway, url: str) -> None:
        self._gateway, self._url = gateway, url
        self._called_at = -math.inf
        self._failure: str | None = None

    def beat(self) -> None:
        """Call often. Workers renew their presence in Redis, so finding one shows that both work."""
        if time.monotonic() - self._called_at < self._gateway.settings.heartbeat_s:
            return
        if not warm_workers(self._gateway.redis):
            return
        self._called_at = time.monotonic()
        try:
            with httpx.stream("GET", self._url, timeout=TIMEOUT_S, follow_redirects=True) as response:
                failure = None if response.is_success else f"status {response.status_code}"
        except httpx.HTTPError as error:
            failure = type(error).__name__  # Its message may quote the address, which is a secret.
        if failure and failure != self._failure:
            log.warning("The heartbeat's address fails", extra={"cause": failure})
        self._failure = failure
