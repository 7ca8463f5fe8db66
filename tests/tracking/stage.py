"""Scripted people on a textured ground, and a detector that reads the script. No network runs."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from bipoco.networks.detections import Detections, Thresholds
from bipoco.tracking.sampling import read_intervals
from bipoco.tracking.settings import TrackerSettings
from bipoco.tracking.tracker import Tracker
from bipoco.tracks.observations import Observations

SIZE = (640, 360)
THRESHOLDS = Thresholds(weak=0.25, likely=0.6, start=0.95, sure=0.98)


def texture(seed, size, low, high, cells=12):
    coarse = np.random.default_rng(seed).integers(low, high, (cells, cells, 3), np.uint8)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


GROUND = texture(0, SIZE, 150, 250, cells=40)


@dataclass
class Actor:
    """`box` gives x0, y0, x1, y1 at a time, or None. `confidence` is what the detector says of them then."""

    box: Callable
    seed: int = 1
    confidence: Callable = lambda time_s: 0.99


def walking(start_x, speed, *, feet_y=300, height=120, seed=1, **more):
    """`speed` is in body heights a second."""

    def box(time_s):
        x = start_x + speed * height * time_s
        return [x, feet_y - height, x + 0.35 * height, feet_y]

    return Actor(box, seed, **more)


def falling(at_s, *, up_s=np.inf, **more):
    """Walks, topples to the right in 0.6 s, and gets up as fast."""

    def box(time_s):
        down = np.clip((time_s - at_s) / 0.6, 0, 1) * np.clip((up_s + 0.6 - time_s) / 0.6, 0, 1)
        x = 100 + 60 * min(time_s, at_s)
        return [x, 140 + 120 * down, x + 50 + 110 * down, 300]

    return Actor(box, **more)


@dataclass
class Frame:
    time_s: float
    actors: list
    shake: tuple = (0, 0)
    image: np.ndarray = field(init=False)

    def __post_init__(self):
        self.image = GROUND.copy()
        for actor in self.actors:
            if (box := actor.box(self.time_s)) is not None:
                x0, y0, x1, y1 = np.round(box).astype(int)
                body = texture(actor.seed, (x1 - x0, y1 - y0), 0, 110)
                placed = np.float32([[1, 0, x0], [0, 1, y0]])
                cv2.warpAffine(body, placed, SIZE, self.image, borderMode=cv2.BORDER_TRANSPARENT)
        self.image = np.roll(self.image, self.shake, axis=(1, 0))

    def rgb(self, width, height):
        return cv2.resize(self.image, (width, height), interpolation=cv2.INTER_AREA)

    def gray(self, width, height):
        return cv2.cvtColor(self.rgb(width, height), cv2.COLOR_RGB2GRAY)

    def detections(self):
        found = [(actor.box(self.time_s), actor.confidence(self.time_s)) for actor in self.actors]
        found = [(box, sure) for box, sure in found if box and sure and 0 < (box[0] + box[2]) / 2 < SIZE[0]]
        boxes = np.array([box for box, _ in found], float).reshape(-1, 4) + np.tile(self.shake, 2)
        return Detections(boxes, np.array([sure for _, sure in found]), np.zeros(len(found)))


def track(actors, seconds, *, fps=10, shake=lambda time_s: (0, 0), busy=False):
    """Everything that the tracker observed, and the times at which it asked for detections."""
    settings = TrackerSettings()
    tracker, parts, looks_s = Tracker(settings, THRESHOLDS, iter(range(1, 1000))), [], []
    frames = (Frame(index / fps, actors, shake(index / fps)) for index in range(round(seconds * fps) + 1))
    for interval in read_intervals(frames, SIZE, settings):
        tracker.advance(interval.pictures, busy=busy)
        if tracker.wants_detections:
            looks_s.append(tracker.unsettled[-1].time_s)
            parts.append(tracker.update(tracker.unsettled[-1].frame.detections()))
        elif not tracker.is_in_doubt:
            parts.append(tracker.settle())
        if not interval.pictures and not tracker.unsettled:
            parts.append(tracker.hold(interval.frame_times_s[-1]))
    return Observations.concatenate(parts), looks_s
