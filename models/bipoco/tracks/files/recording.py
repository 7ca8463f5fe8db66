"""The tracks of one recording, with what scoring needs to know of its video."""

import re
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from bipoco.arrays import Floats
from bipoco.errors import InputError
from bipoco.tracks.files.linking import link_poses, tracks_of
from bipoco.tracks.files.poses import Poses, clean_keypoints
from bipoco.tracks.from_poses import observed_from_tracks
from bipoco.tracks.observations import Observed
from bipoco.tracks.resample import RATE_HZ
from bipoco.tracks.track import Track

MIN_FPS, MAX_FPS = 2, 1000

_ROOM = 1.2


@dataclass(frozen=True)
class Recording:
    """Frame 0 is at time 0. `size` and `frame_count` are None where neither file nor user gave them."""

    tracks: list[Track]
    fps: float
    size: tuple[int, int] | None = None
    frame_count: int | None = None
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def from_poses(cls, found: Poses, fps: float | None, size: tuple[int, int] | None) -> Self:
        warnings = []
        if fps is None:
            fps = RATE_HZ
            warnings.append(f"Track files give no frame rate; {fps} fps was assumed. Set it with --fps.")
        check_fps(fps)
        size = size or found.size
        keypoints = _in_pixels(clean_keypoints(found.poses), size)
        frames = np.array([pose.frame for pose in found.poses], int)
        if all(pose.person is not None for pose in found.poses):
            people = np.array([pose.person for pose in found.poses], int)
        else:
            seen = keypoints.any(axis=(1, 2))
            frames, keypoints = frames[seen], keypoints[seen]
            people = link_poses(frames, keypoints, fps)
            warnings.append("These poses are untracked, so people were told apart by their places alone.")
        return cls(tracks_of(frames, people, keypoints, fps), fps, size, found.frame_count, warnings)

    @property
    def frames(self) -> int:
        """A recording of unknown length ends with the last person."""
        last_s = max((track.time_s[-1] for track in self.tracks), default=0)
        return self.frame_count or round(float(last_s) * self.fps) + 1

    @property
    def picture_size(self) -> tuple[int, int]:
        """A picture of unknown size holds every joint, with room to spare: nobody is at its edge."""
        corners = [track.joints.max(axis=(0, 1)) for track in self.tracks]
        width, height = np.max([(1, 1), *corners], axis=0)
        return self.size or (int(_ROOM * width) + 1, int(_ROOM * height) + 1)

    def observed(self) -> Observed:
        return observed_from_tracks(self.tracks, np.arange(self.frames) / self.fps)


def check_fps(fps: float) -> None:
    if not MIN_FPS <= fps <= MAX_FPS:
        raise InputError(f"The frame rate of tracks must lie between {MIN_FPS} and {MAX_FPS}.")


def parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([1-9][0-9]{0,4})x([1-9][0-9]{0,4})", text.strip().lower())
    if not match:
        raise InputError(f"Write the size like 856x480, not {text!r:.40}.")
    return int(match[1]), int(match[2])


def _in_pixels(keypoints: Floats, size: tuple[int, int] | None) -> Floats:
    if not 0 < keypoints[..., :2].max(initial=0) < 2:
        return keypoints
    if size is None:
        raise InputError(
            "These coordinates are shares of the picture. Give the picture's size, or give them in pixels."
        )
    return keypoints * np.array([*size, 1], np.float32)
