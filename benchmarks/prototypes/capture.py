"""The real five-ball capture, and anomalies injected into it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from scipy.signal import find_peaks
from scipy.spatial.transform import Rotation

from benchmarks.prototypes.common import as_recording
from bipoco.arrays import Bools, Floats
from bipoco.prototypes.input.recording import MotionRecording, load_recording

TRAINING_S = [(0.0, 2.5), (2.5, 5.0), (5.0, 7.5)]
HIGH_THROWS_S = (8.5, 9.8)
INJECTED_AFTER_S = 10.5
KINDS = ("removed", "low", "late")


@dataclass(frozen=True)
class Throw:
    """Frames of one flight, from release over apex to catch."""

    track: int
    release: int
    apex: int
    catch: int


@dataclass(frozen=True)
class Capture:
    """points: (frames, tracks, 3) in millimetres, z up; NaN where unseen."""

    time_s: Floats
    points: Floats

    @classmethod
    def load(cls, path: Path) -> Self:
        recording = load_recording(path)
        rows, time_s = recording.trajectories, recording.frame_times_s
        points = np.full((len(time_s), rows.track.max() + 1, 3), np.nan)
        points[np.searchsorted(time_s, rows.time_s), rows.track] = rows.position
        return cls(time_s, points)

    def between(self, start_s: float, end_s: float = np.inf) -> MotionRecording:
        within = (self.time_s >= start_s) & (self.time_s <= end_s)
        return as_recording(self.time_s[within], self.points[within])

    def moved(self, seed: int) -> Self:
        random = np.random.default_rng(seed)
        rotation = Rotation.random(rng=random).as_matrix()
        return replace(self, points=self.points @ rotation.T + random.uniform(-5000, 5000, 3))

    def throws(self, after_s: float, before_s: float) -> list[Throw]:
        """A ball is in flight between its fastest rise and its fastest fall."""
        throws = []
        for track, height in enumerate(np.nan_to_num(self.points[..., 2]).T):
            rise = np.gradient(height)
            for apex in find_peaks(height, prominence=500)[0]:
                if 180 <= apex < len(height) - 180 and height[apex - 180 : apex + 180].all():
                    release = apex - 180 + int(rise[apex - 180 : apex].argmax())
                    catch = apex + int(rise[apex : apex + 180].argmin())
                    if after_s <= self.time_s[release] <= before_s:
                        throws.append(Throw(track, release, apex, catch))
        return sorted(throws, key=lambda throw: throw.release)

    def injected(self, kind: str, throw: Throw) -> tuple[Self, Bools]:
        """The capture with one anomaly, and its frames."""
        points, time_s = self.points.copy(), self.time_s
        ball = points[:, throw.track]
        start_s, end_s = time_s[throw.release], time_s[throw.catch]
        if kind == "removed":
            end_s = start_s + 1.5
            ball[(time_s >= start_s) & (time_s <= end_s)] = np.nan
        elif kind == "low":
            flight = slice(throw.release, throw.catch + 1)
            hands = np.linspace(ball[throw.release, 2], ball[throw.catch, 2], throw.catch - throw.release + 1)
            ball[flight, 2] = hands + 0.7 * (ball[flight, 2] - hands)
        else:
            # The ball waits in the hand, flies 0.15 s late, and makes up for it in the next hand.
            delay_s = np.interp(
                time_s, [start_s - 0.1, start_s + 0.15, end_s + 0.15, end_s + 0.35], [0, 0.15, 0.15, 0]
            )
            ball[:] = np.column_stack([np.interp(time_s - delay_s, time_s, axis) for axis in ball.T])
            end_s += 0.15
        return replace(self, points=points), (time_s >= start_s) & (time_s <= end_s)
