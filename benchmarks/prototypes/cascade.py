"""A seeded three-ball cascade: balls in free flight, two hands, and people moving about behind."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation

from benchmarks.prototypes.common import as_recording
from bipoco.arrays import Bools, Floats
from bipoco.prototypes.input.recording import MotionRecording

FPS = 30
BALLS, JUGGLER_TRACKS = 3, 5
KINDS = ("removed", "low", "late")
CAMERA_DISTANCE_M = 2.2

_GRAVITY = np.array([0, 0, -9.81])
_BEAT_S, _FLIGHT_BEATS = 0.36, 1.75
_NOISE_M = 0.005

Knot = tuple[float, Floats, Floats]


@dataclass(frozen=True)
class Cascade:
    """points: (frames, tracks, 3) in metres from the camera (x right, y down, z ahead), free of noise.

    The balls come first, then the hands, then the background. `kind` names each frame's anomaly, or is empty.
    """

    seed: int
    time_s: Floats
    points: Floats
    kind: NDArray[np.object_]

    @property
    def anomalous(self) -> Bools:
        return np.asarray(self.kind != "")

    def recording(self) -> MotionRecording:
        """As a tracker would see it: with noise, and two short dropouts that each start a new track."""
        random = np.random.default_rng([self.seed, 1])
        points = self.points + random.normal(0, _NOISE_M, self.points.shape)
        for track in random.choice(JUGGLER_TRACKS, 2, replace=False):
            start = random.integers(len(points))
            resumed = points[:, [track]].copy()
            resumed[: start + random.integers(2, 10)], points[start:, track] = np.nan, np.nan
            points = np.concatenate([points, resumed], axis=1)
        return as_recording(self.time_s, points)


def simulate(
    seed: int, kinds: Sequence[str] = (), *, turned: bool = False, duration_s: float = 12.0
) -> Cascade:
    """One juggler, up to 10% off in size and in tempo. A `turned` one is seen from up to 70 degrees aside."""
    random = np.random.default_rng(seed)
    size, tempo = random.uniform(0.9, 1.1, 2)
    time_s, beat_s = np.arange(round(duration_s * FPS)) / FPS, _BEAT_S * tempo
    slot_s = (duration_s - 3) / max(len(kinds), 1)
    starts_s = 1 + slot_s * np.arange(len(kinds)) + random.uniform(0, max(slot_s - 2, 0), len(kinds))
    planned = {round(start_s / beat_s): kind for start_s, kind in zip(starts_s, kinds, strict=True)}

    balls: list[list[Knot]] = [[] for _ in range(BALLS)]
    hands: list[list[Knot]] = [[], []]
    kind, removals, phase_s = np.full(len(time_s), "", object), [], random.uniform(0, beat_s)
    for beat in range(-6, int(duration_s / beat_s) + 6):
        side, anomaly = 1 - 2 * (beat % 2), planned.get(beat)
        due_s = phase_s + beat * beat_s + random.normal(0, 0.008)
        release_s = due_s + 0.15 * (anomaly == "late")
        flight_s = _FLIGHT_BEATS * beat_s * random.normal(1, 0.02) * (np.sqrt(0.7) if anomaly == "low" else 1)
        release = size * np.array([0.1 * side, 0, 0]) + random.normal(0, 0.012, 3)
        catch = size * np.array([-0.3 * side, 0, 0.03]) + random.normal(0, [0.025, 0.025, 0.012])
        rising = (catch - release) / flight_s - _GRAVITY * flight_s / 2
        falling = rising + _GRAVITY * flight_s
        # A cubic through both ends and their velocities is exactly the parabola.
        balls[beat % BALLS] += [(release_s, release, rising), (release_s + flight_s, catch, falling)]
        hands[beat % 2].append((release_s, release, 0.6 * rising))
        hands[1 - beat % 2].append((release_s + flight_s, catch, 0.6 * falling))
        if anomaly:
            frames = (time_s >= due_s) & (
                time_s <= (due_s + 1.5 if anomaly == "removed" else release_s + flight_s)
            )
            kind[frames] = anomaly
            removals += [(frames, beat % BALLS)] * (anomaly == "removed")

    juggler = np.stack([_through(knots, time_s) for knots in balls + hands], axis=1)
    juggler[:, BALLS:, 2] -= 0.07 * size
    juggler += 0.03 * np.sin(time_s[:, None, None] * random.uniform(0.3, 1, 3) + random.uniform(0, 6, 3))
    for frames, ball in removals:
        juggler[frames, ball] = np.nan
    yaw, pitch = random.choice([-1, 1], 2) * (
        random.uniform([25, 0], [70, 20]) if turned else random.uniform(0, [10, 5])
    )
    turn = Rotation.from_euler("zx", [yaw, pitch], degrees=True).as_matrix()
    world = np.concatenate([juggler @ turn.T, _background(random, time_s)], axis=1)
    offset = random.uniform(-0.15, 0.15, 3) + np.array([0, 0.12, CAMERA_DISTANCE_M])
    return Cascade(seed, time_s, world[..., [0, 2, 1]] * [1, -1, 1] + offset, kind)


def _through(knots: list[Knot], time_s: Floats) -> Floats:
    times, places, velocities = zip(*sorted(knots, key=lambda knot: knot[0]), strict=True)
    return np.asarray(CubicHermiteSpline(times, places, velocities)(time_s))


def _background(random: np.random.Generator, time_s: Floats) -> Floats:
    """Two people who pace to and fro behind the juggler, each with a head and two swinging hands."""
    points = []
    for _ in range(2):
        pace = random.uniform(0.3, 0.7)
        across = random.uniform(1, 2) * np.sin(pace * time_s + random.uniform(0, 6))
        body = np.column_stack([across, np.full(len(time_s), random.uniform(0.9, 2)), 0 * time_s])
        swing = np.sin(2 * np.pi * time_s / random.uniform(0.9, 1.3))[:, None] * [0.2, 0, 0.03]
        head, left, right = np.array([[0, 0, 0.5], [0, 0.2, -0.3], [0, -0.2, -0.3]])
        points += [body + head, body + swing + left, body - swing + right]
    return np.stack(points, axis=1)


def study(seed: int, tests: int = 29) -> tuple[list[Cascade], list[tuple[bool, Cascade]]]:
    """Three normal sequences, and test sequences with one to three anomalies, every other one `turned`."""
    random = np.random.default_rng(seed)
    training = [simulate(1000 * seed + number) for number in range(3)]
    testing = []
    for number in range(tests):
        kinds, turned = random.permutation(KINDS)[: random.integers(1, 4)].tolist(), number % 2 == 0
        testing.append((turned, simulate(1000 * seed + 100 + number, kinds, turned=turned)))
    return training, testing
