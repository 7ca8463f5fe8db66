"""MQTT topics, and the discovery messages from which Home Assistant makes its sensors."""

import hashlib
import json
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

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

    def discovery(self, camera: Camera, page: str) -> dict[str, str]:
        """A sensor for each kind that the camera reports, and one for trouble with its stream."""
        available = [{"topic": self.status}, {"topic": self.of(camera.name, "status")}]
        sensors: dict[str, dict[str, Any]] = {
            kind: {
                "device_class": "safety" if kind in (Kind.FALL, Kind.FIGHT) else "motion",
                "json_attributes_topic": self.of(camera.name, kind, "event"),
                "availability": available,
                "availability_mode": "all",
            }
            for kind in camera.settings.rules.kinds
        }
        if camera.settings.url:
            sensors["problem"] = {
                "device_class": "problem",
                "entity_category": "diagnostic",
                "availability": available[:1],
            }
        # Ids may hold only ASCII letters, digits, - and _, and names that differ must not share one.
        node = "bipoco_" + hashlib.sha256(f"{self.prefix} {camera.id}".encode()).hexdigest()[:16]
        device = {"identifiers": [node], "name": camera.name, "model": "BiPOCO", "configuration_url": page}
        return {
            f"{self.discovery_prefix}/binary_sensor/{node}/{name}/config": json.dumps(
                {
                    "name": name.capitalize(),
                    "unique_id": f"{node}_{name}",
                    "state_topic": self.of(camera.name, name),
                    "qos": 1,
                    "device": device,
                    "origin": _ORIGIN,
                    **details,
                }
            )
            for name, details in sensors.items()
        }
