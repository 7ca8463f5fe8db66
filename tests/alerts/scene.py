"""Put events and outages into the store as a worker would, with the kind and time that a test wants."""

import time
from dataclasses import replace

import cv2
import numpy as np

from bipoco.results.events import Event
from bipoco_store.backend import Backend
from bipoco_store.cameras.camera import CameraSettings
from bipoco_store.cameras.status import CameraCondition, State
from bipoco_store.events.event import Clock, Part, StoredEvent
from bipoco_store.settings import ServiceSettings

JPEG = cv2.imencode(".jpg", np.full((48, 64), 200, np.uint8))[1].tobytes()
REASONS = {State.OFFLINE: "It doesn't answer.", State.BLIND: "It is covered."}


class Scene:
    def __init__(self, cluster):
        data_dir, redis_url = cluster.gateway.data_dir, cluster.redis.url
        self.store = Backend(ServiceSettings(data_dir=data_dir, redis_url=redis_url, camera_offline_s=1e-6))

    def start(self, camera, kind="fall", *, owner="default", ago_s=0, clock=Clock.LIVE, score=0.9):
        self.store.cameras.ensure(owner, camera)
        seen = Event(10, 20, 1.0, 2.0, 15, score, [1], kind, [10, 10, 30, 40])
        part = Part(event=seen, started_at=time.time() - ago_s, peak_s=1.5, size=(64, 48))
        event = StoredEvent(owner=owner, camera=camera, clock=clock, parts=[part], open=clock is Clock.LIVE)
        with self.store.scratch.folder() as folder:
            (folder / "snapshot").write_bytes(JPEG)
            self.store.files.put(event.snapshot_key(private=False), folder / "snapshot")
        self.store.events.save_live(event, is_new=True)
        return event

    def end(self, event):
        part = event.parts[0].model_copy(update={"event": replace(event.parts[0].event, end_s=3.0)})
        self.store.events.save_live(event.model_copy(update={"parts": [part], "open": False}), is_new=False)
        return event

    def set_camera(self, name, **settings):
        return self.store.cameras.put("default", name, lambda _: CameraSettings(**settings))

    def report(self, camera, state):
        """No worker runs, so nothing connects to the address."""
        stored = self.set_camera(camera, url="rtsp://127.0.0.1:1/unused")
        condition = CameraCondition(state=state, reason=REASONS.get(state))
        for _ in range(2):  # Trouble counts once it has lasted.
            self.store.cameras.report(stored, condition)
