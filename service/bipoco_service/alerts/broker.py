"""One connection to an MQTT broker."""

import ssl
from contextlib import suppress
from queue import Empty, SimpleQueue
from urllib.parse import SplitResult, unquote

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from bipoco_service.alerts.receiver import DeliveryError

TIMEOUT_S = 10

KEEP_ALIVE_S = 10
"""A broker sends the last will after one and a half times this much silence."""


class Broker:
    """Never reconnects, since it would then send what has become stale. Open another."""

    def __init__(self, address: SplitResult, client_id: str, will: tuple[str, str] | None = None) -> None:
        self._client = client = Client(CallbackAPIVersion.VERSION2, client_id, reconnect_on_failure=False)
        self._will = will
        if address.username:
            client.username_pw_set(unquote(address.username), address.password and unquote(address.password))
        if is_secure := address.scheme == "mqtts":
            client.tls_set_context(ssl.create_default_context())
        if will:
            client.will_set(*will, qos=1, retain=True)
        refusals: SimpleQueue[str | None] = SimpleQueue()
        client.on_connect = lambda _, __, ___, code, ____: refusals.put(
            str(code) if code.is_failure else None
        )
        client.on_disconnect = lambda *_: refusals.put("It closed the connection")
        try:
            client.connect(
                address.hostname or "", address.port or (8883 if is_secure else 1883), KEEP_ALIVE_S
            )
        except ssl.SSLCertVerificationError as error:
            raise DeliveryError(
                f"The broker's certificate is not trusted: {error.verify_message}."
            ) from error
        except (OSError, ValueError) as error:
            raise DeliveryError(f"The broker can't be reached: {type(error).__name__}.") from error
        client.loop_start()
        try:
            refusal = refusals.get(timeout=TIMEOUT_S)
        except Empty:
            refusal = "No answer"
        if refusal:
            self.close()
            raise DeliveryError(f"The broker did not let us in. {refusal}.")

    @property
    def is_connected(self) -> bool:
        return self._client.is_connected()

    def publish(self, messages: dict[str, str], *, retain: bool) -> None:
        """In order. Returns when the broker has confirmed all."""
        receipts = [self._client.publish(*message, qos=1, retain=retain) for message in messages.items()]
        try:
            for receipt in receipts:
                receipt.wait_for_publish(TIMEOUT_S)
                if not receipt.is_published():
                    raise DeliveryError("The broker did not confirm a message.")
        except RuntimeError as error:
            raise DeliveryError("The connection to the broker was lost.") from error

    def close(self) -> None:
        if self._will and self.is_connected:  # After a clean goodbye the broker drops the will.
            with suppress(DeliveryError):
                self.publish(dict([self._will]), retain=True)
        self._client.disconnect()
        self._client.loop_stop()
