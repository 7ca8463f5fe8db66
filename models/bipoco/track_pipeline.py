"""From another program's poses to a result: the pipeline without its video and its pose networks."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bipoco.errors import InputError
from bipoco.profiles import Profile
from bipoco.results.events import DEFAULT_THRESHOLD
from bipoco.results.result import Result, VideoInfo
from bipoco.scoring.rescoring import result_of
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings
from bipoco.tracks.files.arrays import Keypoints, poses_from_arrays
from bipoco.tracks.files.reader import read_track_file
from bipoco.tracks.files.recording import Recording
from bipoco.tracks.from_poses import observed_from_tracks
from bipoco.tracks.observations_file import ObservationsHeader


def score_tracks(
    keypoints: Keypoints | str | Path,
    fps: float,
    *,
    track_ids: Sequence[Any] | None = None,
    size: tuple[int, int] | None = None,
    profile: Profile | str | Path | None = None,
    threshold: float = DEFAULT_THRESHOLD,
) -> Result:
    """Score COCO's 17 joints, as x, y and perhaps confidence. A missing joint is NaN, or at (0, 0).

    `keypoints` is (frames, people, 17, 2 or 3), or (frames, 17, 2 or 3) for one person, or a dict of those by
    id, or a list with each frame's (people, 17, 2 or 3), or a track file. `track_ids` has each frame's ids.
    `size` is the picture's width and height.
    """
    if not 0 <= threshold <= 1:
        raise InputError("The threshold must lie between 0 and 1.")
    if isinstance(keypoints, str | Path):
        recording = read_track_file(Path(keypoints), fps, size)
    else:
        recording = Recording.from_poses(poses_from_arrays(keypoints, track_ids), fps, size)
    profile = Profile.load(profile) if isinstance(profile, str | Path) else profile
    return score_recording(recording, ModelSettings(), profile=profile, threshold=threshold)


def score_recording(
    recording: Recording,
    settings: ModelSettings,
    *,
    profile: Profile | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    tracks_path: Path | None = None,
) -> Result:
    if profile and recording.size is None:
        raise InputError("A profile judges places in the picture: give the video's size too.")
    size, count, fps = recording.picture_size, recording.frames, recording.fps
    header = ObservationsHeader(video=VideoInfo(*size, count, fps, count / fps), warnings=recording.warnings)
    observed = observed_from_tracks(recording.tracks, np.arange(count) / fps)
    return result_of(
        Scorer(settings),
        [observed],
        size,
        lambda: header,
        profile=profile,
        threshold=threshold,
        tracks_path=tracks_path,
    )
