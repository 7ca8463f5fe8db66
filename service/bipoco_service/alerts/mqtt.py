"""Keep a broker's retained topics equal to the store, pass each alert on, and take presses of the button."""

import json
import logging
import math
import time
from dataclasses import replace
from urllib.parse import SplitResult

from redis import RedisError

from bipoco_service.alerts.alert import Alert, event_data, is_dismissed
from bipoco_service.alerts.broker import Broker
from bipoco_service.alerts.home_assistant import OFF, OFFLINE, ON, ONLINE, Topics
from bipoco_service.alerts.links import camera_links
from bipoco_service.alerts.receiver import DeliveryError, NotYet, Receiver
from bipoco_service.context import Gateway
from bipoco_service.settings import DEFAULT_OWNER
from bipoco_store.cameras.status import State
from bipoco_store.events.event import StoredEvent
from bipoco_store.events.listing import Filter

log = logging.getLogger(__name__)

COMPARE_EVERY_S = 2
"""For what no notice tells: a new camera, other kinds, a verdict. It is also the pace of reconnecting."""

DISCOVERY_S = 3
"""Home Assistant takes a moment to subscribe to a new sensor, and would miss a flash until then."""

BUTTON_PRESSER = "Home Assistant"


class Mqtt(Receiver):
    channel = "mqtt"

    def __init__(self, gateway: Gateway, owner: str, address: SplitResult) -> None:
        prefix = address.path.strip("/") or ("bipoco" if owner == DEFAULT_OWNER else f"bipoco-{owner}")
        super().__init__(gateway, owner, f"mqtt {address.hostname} {address.port} {prefix}")
        self._address = address
        self._topics = Topics(prefix, gateway.settings.mqtt_discovery_prefix)
        self._broker: Broker | None = None
        self._compared_at = -math.inf
        self._retained: dict[str, str | None] = {}
        self._refused: dict[str, str] = {}
        self._made_at: dict[str, float] = {}
        self._flashed: set[str] = set()
        self._shown: dict[str, str] = {}
        """The id of the event in each sensor's attributes, by the sensor's topic."""

        self._attributes: dict[str, tuple[object, str]] = {}

    def tend(self) -> bool:
        if time.monotonic() - self._compared_at >= COMPARE_EVERY_S:
            try:
                self._mirror()
            finally:
                self._compared_at = time.monotonic()
        _raise_if_refused(self._refused)
        return self._broker is not None

    def deliver(self, alert: Alert, tries: int) -> bool:
        if alert.event and alert.calls_for_attention and alert.id not in self._flashed:
            self._switch_on(alert, alert.event)
        elif alert.event or not (self._broker and self._broker.is_connected):
            self._mirror()
        else:
            self._compared_at = -math.inf  # Once for a whole wave of outages.
        self._publish({self._topics.alerts: json.dumps(alert.document)}, retain=False)
        if self._topics.alerts in self._refused:
            _raise_if_refused(self._refused)
        self._flashed.discard(alert.id)
        return True

    def send_test(self) -> None:
        broker = Broker(self._address, client_id="")
        try:
            refused = broker.publish({self._topics.alerts: json.dumps(self._test_document())}, retain=False)
        finally:
            broker.close()
        _raise_if_refused(refused | self._refused)

    def close(self) -> None:
        if self._broker:
            self._broker.close()
        self._broker, self._refused = None, {}

    def _switch_on(self, alert: Alert, event: StoredEvent) -> None:
        """One that is already over still flashes the sensor, unless the broker was away for long."""
        sensor = self._topics.of(event.camera or "", event.kind)
        self._connect()
        self._show({sensor: event.id})
        self._mirror(leave=sensor)
        if (
            sensor not in self._retained
            or alert.now - (event.ended_at or alert.now) >= self.gateway.settings.alert_max_age_s
        ):
            return
        wait_s = self._made_at.get(sensor, -math.inf) + DISCOVERY_S - time.monotonic()
        if wait_s > 0 and not event.open:
            raise NotYet(wait_s)
        self._publish({sensor: ON}, retain=True)
        self._flashed.add(alert.id)

    def _connect(self) -> None:
        if self._broker and self._broker.is_connected:
            return
        self.close()
        # One id for all gateways: the broker ends a dead one's session, and sends its will, first.
        client_id = f"{self._topics.prefix}-{self.owner}"
        self._broker = Broker(self._address, client_id, will=(self._topics.status, OFFLINE))
        self._broker.listen(self._topics.buttons, self._on_press)
        self._retained = dict.fromkeys(json.loads(self.mailbox.recall("topics") or "[]"))
        self._shown = json.loads(self.mailbox.recall("shown") or "{}")

    def _on_press(self, topic: str) -> None:
        """Acknowledges the camera's unanswered falls, and whatever else still lasts there."""
        events, camera = self.gateway.events, Filter(cameras=[self._topics.camera_in(topic)])
        unanswered = replace(camera, unanswered_within_s=self.gateway.settings.alert_max_age_s)
        try:
            for wanted in (unanswered, replace(camera, only_open=True, muted=False)):
                for event in list(events.walk(self.owner, wanted)):
                    events.acknowledge(event.id, BUTTON_PRESSER)
        except RedisError:
            log.warning("A press of Acknowledge was lost, since Redis is away", extra={"owner": self.owner})

    def _mirror(self, leave: str | None = None) -> None:
        self._connect()
        wanted = self._wanted()
        gone = [topic for topic in self._retained if topic not in wanted]
        self._publish(dict.fromkeys(gone, ""), retain=True)
        self._refused = {topic: why for topic, why in self._refused.items() if topic not in gone}
        if wanted.keys() != self._retained.keys():
            self.mailbox.remember({"topics": json.dumps(list(wanted))})
        now = time.monotonic()
        self._made_at = {
            topic: self._made_at.get(topic, -math.inf) if topic in self._retained else now for topic in wanted
        }
        self._retained = {topic: self._retained.get(topic) for topic in wanted}
        changes = {topic: text for topic, text in wanted.items() if self._retained[topic] != text}
        if leave and changes.get(leave) == ON:
            del changes[leave]
        self._publish(changes, retain=True)

    def _wanted(self) -> dict[str, str]:
        gateway, topics = self.gateway, self._topics
        lasting = sorted(gateway.events.open_events(self.owner), key=lambda event: event.position)
        active = {
            topics.of(each.camera or "", each.kind): each.id for each in lasting if not is_dismissed(each)
        }
        self._show(active)
        attributes = self._current_attributes()
        wanted: dict[str, str] = {}
        for camera in gateway.cameras.of_owner(self.owner):
            status = gateway.cameras.status(camera)
            # A slow or blind camera may still see a fall, which an unavailable sensor would hide.
            is_scored = status.state not in (State.OFFLINE, State.CONNECTING)
            wanted |= topics.discovery(camera, camera_links(gateway.settings, camera.name)["page"])
            for kind in camera.settings.rules.kinds:
                sensor = topics.of(camera.name, kind)
                if sensor in attributes:  # Before the state, which automations trigger on.
                    wanted[f"{sensor}/event"] = attributes[sensor]
                wanted[sensor] = ON if sensor in active else OFF
                wanted[topics.availability(camera.name, kind)] = (
                    ONLINE if is_scored or sensor in active else OFFLINE
                )
            wanted[topics.of(camera.name, "status")] = ONLINE if is_scored else OFFLINE
            if camera.settings.url:
                wanted[topics.of(camera.name, "problem")] = ON if status.announced_online is False else OFF
        return wanted | {topics.status: ONLINE}

    def _show(self, event_ids: dict[str, str]) -> None:
        if not event_ids.items() <= self._shown.items():
            self._shown |= event_ids
            self.mailbox.remember({"shown": json.dumps(self._shown)})

    def _current_attributes(self) -> dict[str, str]:
        """Made anew only when something has happened to the event, not for each second that it lasts."""
        events = {event.id: event for event in self.gateway.events.get_many(self._shown.values())}
        self._shown = {sensor: event_id for sensor, event_id in self._shown.items() if event_id in events}
        known, self._attributes = self._attributes, {}
        for sensor, event_id in self._shown.items():
            event = events[event_id]
            gist = (event.id, event.open, event.verdict, event.acknowledged, event.reminders)
            if sensor not in known or known[sensor][0] != gist:
                known[sensor] = gist, json.dumps(event_data(self.gateway, event, time.time()))
            self._attributes[sensor] = known[sensor]
        return {sensor: text for sensor, (_, text) in self._attributes.items()}

    def _publish(self, messages: dict[str, str], *, retain: bool) -> None:
        assert self._broker
        try:
            refused = self._broker.publish(messages, retain=retain)
        except DeliveryError:
            self.close()
            raise
        self._refused = {
            topic: why for topic, why in self._refused.items() if topic not in messages
        } | refused
        self._retained |= {
            topic: None if topic in refused else messages[topic]
            for topic in messages.keys() & self._retained.keys()
        }


def _raise_if_refused(refused: dict[str, str]) -> None:
    if refused:
        trees = " and ".join(sorted({f"{topic.partition('/')[0]}/" for topic in refused}))
        raise DeliveryError(
            f"The broker refuses topics under {trees}: {min(refused.values())}. Check its ACL."
        )
