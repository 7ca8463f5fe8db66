"""Events and results made by hand, for the tests that need no video."""

import numpy as np

from bipoco.results.events import Event
from bipoco.results.frames import FrameScores
from bipoco.results.kinds import KINDS, Kind
from bipoco.results.result import ModelInfo, Result, VideoInfo
from bipoco_store.events.event import Clock, Part, StoredEvent
from bipoco_store.events.outbox import OUTBOX, Notice

SIZE = (1000, 500)
DOOR = [100, 100, 200, 400]
WINDOW = [800, 100, 900, 400]
FPS = 10


def live_event(kind="run", camera="hall", at=1e9, score=0.7, box=DOOR, owner="default", **fields):
    event = Event(0, 20, 0.0, 2.0, 10, score, [1], kind, box)
    part = Part(event=event, started_at=at, peak_s=1.0, size=SIZE)
    return StoredEvent(owner=owner, camera=camera, clock=Clock.LIVE, parts=[part], **fields)


def result_with(*spans, duration_s=60):
    """Each span is (kind, start_s, end_s, box), by a person of its own."""
    time_s = np.arange(duration_s * FPS) / FPS
    rows = [
        (frame, person, [0.8 if each is Kind(kind) else 0 for each in KINDS], box)
        for person, (kind, start_s, end_s, box) in enumerate(spans)
        for frame in np.flatnonzero((time_s >= start_s) & (time_s <= end_s))
    ]
    frames = FrameScores.from_people(time_s, *(np.array(column) for column in zip(*rows, strict=True)))
    return Result(VideoInfo(*SIZE, len(time_s), FPS, duration_s), ModelInfo("made", "1", "cpu"), frames)


def notices(redis):
    return [notice for _, fields in redis.xrange(OUTBOX) if not (notice := Notice.from_entry(fields)).job]
