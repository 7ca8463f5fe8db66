"""Keep a broker's retained topics equal to the store, and pass each alert on."""

import json
import math
import time
from urllib.parse import SplitResult

from bipoco_service.alerts.alert import Alert, is_dismissed
from bipoco_service.alerts.broker import Broker
from bipoco_service.alerts.home_assistant import OFF, OFFLINE, ON, ONLINE, Topics
from bipoco_service.alerts.links import camera_links
from bipoco_service.alerts.receiver import DeliveryError, Receiver
from bipoco_service.context import Gateway
from bipoco_service.settings import DEFAULT_OWNER
from bipoco_store.cameras.status import State

COMPARE_EVERY_S = 2
"""For what no notice tells: a new camera, other kinds, a verdict. It is also the pace of reconnecting."""


class Mqtt(Receiver):
    channel = "mqtt"

    def __init__(self, gateway: Gateway, owner: str, address: SplitResult) -> None:
        prefix = address.path.strip("/") or ("bipoco" if owner == DEFAULT_OWNER else f"bipoco-{owner}")
        super().__init__(gateway, owner, f"mqtt {address.hostname} {address.port} {prefix}")
        self._address = address
        self._topics = Topics(prefix, gateway.settings.mqtt_discovery_prefix)
        self._broker: Broker | None = None
        self._retained: dict[str, str | None] = {}
        self._compared_at = -math.inf

    def tend(self) -> bool:
        if time.monotonic() - self._compared_at >= COMPARE_EVERY_S:
            try:
                self._mirror()
            finally:
                self._compared_at = time.monotonic()
        return self._broker is not None

    def deliver(self, alert: Alert, tries: int) -> bool:
        event = alert.event
        if event and alert.calls_for_attention:
            sensor = self._topics.of(alert.notice.camera or "", event.kind)
            self._mirror(leave=sensor)
            # One that is already over still flashes the sensor, unless the broker was away for long.
            is_recent = alert.now - (event.ended_at or alert.now) < self.gateway.settings.alert_max_age_s
            if is_recent and sensor in self._retained:
                self._publish({f"{sensor}/event": json.dumps(alert.document["data"])}, retain=False)
                self._publish({sensor: ON}, retain=True)
                self._retained[sensor] = ON
        else:
            self._mirror()
        self._publish({self._topics.alerts: json.dumps(alert.document)}, retain=False)
        return True

    def send_test(self) -> None:
        broker = Broker(self._address, client_id="")
        try:
            broker.publish({self._topics.alerts: json.dumps(self._test_document())}, retain=False)
        finally:
            broker.close()

    def close(self) -> None:
        if self._broker:
            self._broker.close()
        self._broker = None

    def _mirror(self, leave: str | None = None) -> None:
        if not (self._broker and self._broker.is_connected):
            self.close()
            # One id for all gateways: the broker ends a dead one's session, and sends its will, first.
            client_id = f"{self._topics.prefix}-{self.owner}"
            self._broker = Broker(self._address, client_id, will=(self._topics.status, OFFLINE))
            self._retained = dict.fromkeys(json.loads(self.mailbox.recall("topics") or "[]"))
        wanted = self._wanted()
        self._publish({topic: "" for topic in self._retained if topic not in wanted}, retain=True)
        if wanted.keys() != self._retained.keys():
            self.mailbox.remember("topics", json.dumps(list(wanted)))
        self._retained = {topic: self._retained.get(topic) for topic in wanted}
        changes = {topic: text for topic, text in wanted.items() if self._retained[topic] != text}
        if leave:
            changes.pop(leave, None)
        self._publish(changes, retain=True)
        self._retained |= changes

    def _wanted(self) -> dict[str, str]:
        gateway, topics = self.gateway, self._topics
        wanted: dict[str, str] = {}
        events = gateway.events.open_events(self.owner)
        active = {(event.camera, event.kind) for event in events if not is_dismissed(event)}
        for camera in gateway.cameras.of_owner(self.owner):
            status = gateway.cameras.status(camera)
            wanted |= topics.discovery(camera, camera_links(gateway.settings, camera.name)["page"])
            for kind in camera.settings.rules.kinds:
                wanted[topics.of(camera.name, kind)] = ON if (camera.name, kind) in active else OFF
            # A slow camera may still see a fall, which an unavailable sensor would hide.
            is_blind = status.state in (State.OFFLINE, State.CONNECTING)
            wanted[topics.of(camera.name, "status")] = OFFLINE if is_blind else ONLINE
            if camera.settings.url:
                wanted[topics.of(camera.name, "problem")] = ON if status.announced_online is False else OFF
        return wanted | {topics.status: ONLINE}

    def _publish(self, messages: dict[str, str], *, retain: bool) -> None:
        assert self._broker
        try:
            self._broker.publish(messages, retain=retain)
        except DeliveryError:
            self.close()
            raise
