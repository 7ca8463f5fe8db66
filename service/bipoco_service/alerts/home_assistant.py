"""MQTT topics, and the discovery messages from which Home Assistant makes its sensors and buttons."""

import hashlib
import json
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any
from urllib.parse import quote, unquote

from bipoco.results.kinds import Kind
from bipoco_store.cameras.camera import Camera

ON, OFF = "ON", "OFF"
ONLINE, OFFLINE = "online", "offline"

_ORIGIN = {"name": "BiPOCO", "sw_version": version("bipoco")}


@dataclass(frozen=True)
class Topics:
    prefix: str
    discovery_prefix: str

    @property
    def status(self) -> str:
        return f"{self.prefix}/status"

    @property
    def alerts(self) -> str:
        return f"{self.prefix}/alerts"

    def of(self, camera: str, *parts: str) -> str:
        """Percent-encoded, so that a name can't be a wildcard or add a level."""
        return "/".join([self.prefix, "cameras", quote(camera, safe=""), *parts])

    @property
    def buttons(self) -> str:
        return f"{self.prefix}/cameras/+/acknowledge"

    def camera_in(self, button_topic: str) -> str:
        return unquote(button_topic.split("/")[-2])

    def discovery(self, camera: Camera, page: str) -> dict[str, str]:
        """A sensor for each kind that the camera can raise, one for trouble with its stream, and a button."""
        service = {"topic": self.status}
        entities: dict[tuple[str, str], dict[str, Any]] = {
            ("binary_sensor", kind): {
                "name": kind.info.title,
                "state_topic": self.of(camera.name, kind),
                "device_class": "safety" if kind.info.urgent else "motion",
                "json_attributes_topic": self.of(camera.name, kind, "event"),
                "availability": [service, {"topic": self.availability(camera.name, kind)}],
                "availability_mode": "all",
            }
            for kind in camera.settings.rules.kinds
        }
        if camera.settings.url:
            entities["binary_sensor", "problem"] = {
                "name": "Problem",
                "state_topic": self.of(camera.name, "problem"),
                "device_class": "problem",
                "entity_category": "diagnostic",
                "availability": [service],
            }
        entities["button", "acknowledge"] = {
            "name": "Acknowledge",
            "command_topic": self.of(camera.name, "acknowledge"),
            "icon": "mdi:check-bold",
            "availability": [service],
        }
        # Ids may hold only ASCII letters, digits, - and _, and names that differ must not share one.
        node = "bipoco_" + hashlib.sha256(f"{self.prefix} {camera.id}".encode()).hexdigest()[:16]
        device = {"identifiers": [node], "name": camera.name, "model": "BiPOCO", "configuration_url": page}
        return {
            f"{self.discovery_prefix}/{platform}/{node}/{name}/config": json.dumps(
                {"unique_id": f"{node}_{name}", "qos": 1, "device": device, "origin": _ORIGIN, **details}
            )
            for (platform, name), details in entities.items()
        }

    def availability(self, camera: str, kind: Kind) -> str:
        """A fall's sensor has its own, so that it stays on when the picture is lost while someone is down."""
        return self.of(camera, kind, "status") if kind is Kind.FALL else self.of(camera, "status")
