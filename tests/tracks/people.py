"""Stick figures that walk, run and fall."""

from dataclasses import replace

import numpy as np

from bipoco.tracks.body import BELOW_ROOT
from bipoco.tracks.track import Track

SWING = np.array([0] * 7 + [0.03, -0.03, 0.07, -0.07, 0, 0, -0.07, 0.07, -0.15, 0.15])
SIDE = np.array([0, 1, -1, 2, -2, 4, -4, 4, -4, 4, -4, 3, -3, 3, -3, 3, -3]) / 100


def walker(*, seconds=6.0, fps=25, start_s=0.0, speed=0.65, height=100.0, at=(50, 200), seed=0, track_id=1):
    """Seen from the side. `speed` is in body heights a second, and the stride quickens with it."""
    time_s = start_s + np.arange(round(seconds * fps)) / fps
    elapsed = (time_s - start_s)[:, None]
    stride = np.sin(2 * np.pi * elapsed * (0.55 + 0.5 * abs(speed)) + seed)
    body = np.stack([SIDE + SWING * stride + speed * elapsed, BELOW_ROOT + 0 * elapsed], axis=-1)
    body += np.random.default_rng(seed).normal(0, 0.004, body.shape)
    count = len(time_s)
    return Track(track_id, time_s, at + height * body, np.full((count, 17), 0.9), np.full(count, height))


def faller(at_s=3.0):
    """Strolls, and then topples forward in under a second."""
    track = walker(speed=0.2)
    angle = np.pi / 2 * np.clip((track.time_s - at_s) / 0.8, 0, 1)[:, None] ** 2
    points = track.joints @ [1, 1j]
    feet = points[:, 15:].mean(axis=1, keepdims=True)
    points = feet + (points - feet) * np.exp(1j * angle)
    return Track(1, track.time_s, np.dstack([points.real, points.imag]), track.confidence, track.height_px)


def rider(*, speed, seed=0, track_id=1):
    """Glides for three seconds, seated, with knees that go up and down."""
    track = walker(seconds=3, speed=speed, seed=seed, track_id=track_id)
    pedal = np.sin(2 * np.pi * track.time_s + seed)[:, None] * [0.3, -0.3] + 0.8
    body = np.tile(SIDE + 1j * BELOW_ROOT, (len(track), 1))
    body[:, 7:11] += [0.08, 0.08, 0.2 - 0.05j, 0.2 - 0.05j]
    body[:, 13:15] = body[:, 11:13] + 0.23j * np.exp(-1j * pedal)
    body[:, 15:] = body[:, 13:15] + 0.23j
    points = 50 + 200j + 100 * (body + speed * track.time_s[:, None])
    noise = np.random.default_rng(seed).normal(0, 0.4, track.joints.shape)
    return replace(track, joints=np.dstack([points.real, points.imag]) + noise)


def pacer(seconds):
    """Walks 4 s to the right and 4 s back, again and again."""
    track = walker(seconds=seconds, seed=77)
    rows = 100 - np.abs(100 - np.arange(len(track)) % 200)
    return replace(track, joints=track.joints[rows])


def waver():
    """Walks as everyone does, but with arms that the predictor can't follow."""
    track = walker(seed=77)
    track.joints[:, 7:11, 1] -= 12 * (1 + np.sin(9 * track.time_s))[:, None]
    return track


def crowd(count, seconds=8.0, seed=0):
    rng = np.random.default_rng(seed)
    return [
        walker(
            seconds=seconds,
            speed=rng.uniform(0.4, 0.8) * rng.choice([-1, 1]),
            at=(rng.uniform(600, 700), rng.uniform(190, 210)),
            seed=seed + number,
            track_id=number,
        )
        for number in range(count)
    ]


def as_alphapose(tracks):
    """By person and then by frame, for tracks at 25 fps."""
    return {
        str(track.id): {
            f"{round(time_s * 25):04d}": {"keypoints": np.column_stack([joints, confidence]).ravel().tolist()}
            for time_s, joints, confidence in zip(track.time_s, track.joints, track.confidence, strict=True)
        }
        for track in tracks
    }


def write_track_set(folder, training, testing):
    """`training` maps clip names to tracks, and `testing` to tracks and frame labels."""
    clips = {"training": training, "testing": {name: tracks for name, (tracks, _) in testing.items()}}
    for split, named in clips.items():
        for name, tracks in named.items():
            clip = folder / split / "trajectories" / "01" / name
            clip.mkdir(parents=True)
            for number, track in enumerate(tracks):
                rows = np.column_stack([track.time_s * 25, track.joints.reshape(-1, 34)])
                np.savetxt(clip / f"{number:04d}.csv", rows, fmt="%.1f", delimiter=",")
    masks = folder / "testing" / "frame_level_masks" / "01"
    masks.mkdir(parents=True)
    for name, (_, labels) in testing.items():
        np.save(masks / f"01_{name}.npy", labels)
    return folder


def running_clip():
    """Four seconds of walkers, and a runner in the third."""
    runner = walker(seconds=1, start_s=2, speed=2.5)
    return [*crowd(2, seconds=4), runner], (np.arange(100) // 25 == 2).astype(np.int8)
