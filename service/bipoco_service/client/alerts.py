"""The receivers of alerts."""

from bipoco_service.client.connection import Connection
from bipoco_service.client.documents import Receiver


class AlertCalls:
    _service: Connection

    def receivers(self, *, send_test: bool = False) -> list[Receiver]:
        """With `send_test`, each gets a test message, and `problem` tells how that went."""
        request = ("POST", "/v1/alerts/test") if send_test else ("GET", "/v1/alerts")
        return [Receiver(**receiver) for receiver in self._service.send(*request).json()["receivers"]]
