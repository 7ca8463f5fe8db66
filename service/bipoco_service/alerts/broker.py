"""One connection to an MQTT broker."""

import ssl
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from urllib.parse import SplitResult, unquote

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.reasoncodes import ReasonCode

from bipoco_service.alerts.receiver import DeliveryError

TIMEOUT_S = 10

KEEP_ALIVE_S = 10
"""A broker sends the last will after one and a half times this much silence."""

_CLOSED = "It closed the connection"
_TOO_OLD_FOR_MQTT_5 = (_CLOSED, "Unsupported protocol version")


class Broker:
    """Never reconnects, since it would then send what has become stale. Open another."""

    def __init__(self, address: SplitResult, client_id: str, will: tuple[str, str] | None = None) -> None:
        self._will = will
        # Only MQTT 5 tells when the broker's access rules refuse a message.
        refusal = self._connect(address, client_id, MQTTProtocolVersion.MQTTv5)
        if refusal in _TOO_OLD_FOR_MQTT_5:
            refusal = self._connect(address, client_id, MQTTProtocolVersion.MQTTv311)
        if refusal:
            raise DeliveryError(f"The broker did not let us in. {refusal}.")

    @property
    def is_connected(self) -> bool:
        return self._client.is_connected()

    def publish(self, messages: dict[str, str], *, retain: bool) -> dict[str, str]:
        """In order. Waits for the broker's answers, and returns why it refused any, by topic."""
        topics = {
            self._client.publish(topic, text, qos=1, retain=retain).mid: topic
            for topic, text in messages.items()
        }
        refused = {}
        while topics:
            try:
                receipt = self._receipts.get(timeout=TIMEOUT_S) if self.is_connected else None
            except Empty:
                raise DeliveryError("The broker did not confirm a message.") from None
            if receipt is None:
                raise DeliveryError("The connection to the broker was lost.")
            number, code = receipt
            if (topic := topics.pop(number, None)) and code.is_failure:
                refused[topic] = str(code)
        return refused

    def listen(self, topics: str, on_message: Callable[[str], None]) -> None:
        """Calls back with the topic, on another thread. A retained message is from the past, and left out."""

        def hear(_: Client, __: object, message: MQTTMessage) -> None:
            if message.payload and not message.retain:
                on_message(message.topic)

        self._client.on_message = hear
        self._client.subscribe(topics, qos=1)

    def close(self) -> None:
        if self._will and self.is_connected:  # After a clean goodbye the broker drops the will.
            with suppress(DeliveryError):
                self.publish(dict([self._will]), retain=True)
        self._client.disconnect()
        self._client.loop_stop()

    def _connect(self, address: SplitResult, client_id: str, protocol: MQTTProtocolVersion) -> str | None:
        """Returns why the broker refused, if it did."""
        self._client = client = Client(
            CallbackAPIVersion.VERSION2, client_id, protocol=protocol, reconnect_on_failure=False
        )
        receipts: SimpleQueue[tuple[int, ReasonCode] | None] = SimpleQueue()
        self._receipts = receipts
        if address.username:
            client.username_pw_set(unquote(address.username), address.password and unquote(address.password))
        if is_secure := address.scheme == "mqtts":
            client.tls_set_context(ssl.create_default_context())
        if self._will:
            client.will_set(*self._will, qos=1, retain=True)
        refusals: SimpleQueue[str | None] = SimpleQueue()

        def on_disconnect(*_: object) -> None:
            refusals.put(_CLOSED)
            receipts.put(None)

        client.on_connect = lambda _, __, ___, code, ____: refusals.put(
            str(code) if code.is_failure else None
        )
        client.on_publish = lambda _, __, number, code, ___: receipts.put((number, code))
        client.on_disconnect = on_disconnect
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
        return refusal
