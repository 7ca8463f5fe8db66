"""From another program's poses to a result: the pipeline without its video and its pose networks."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from bipoco.errors import InputError
from bipoco.profiles import Profile
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.results.events import DEFAULT_THRESHOLD, check_threshold
from bipoco.results.result import Result, VideoInfo
from bipoco.rules import NO_RULES, CameraSource, Rules, RuleSettings
from bipoco.scoring.rescoring import result_of
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings
from bipoco.tracks.files.arrays import Keypoints, poses_from_arrays
from bipoco.tracks.files.reader import read_track_file
from bipoco.tracks.files.recording import Recording
from bipoco.tracks.observations import Observed
from bipoco.tracks.observations_file import ObservationsHeader, ObservationsWriter

_PIECE_S = 60.0


def score_tracks(
    keypoints: Keypoints | str | Path,
    fps: float,
    *,
    track_ids: Sequence[Any] | None = None,
    size: tuple[int, int] | None = None,
    profile: Profile | str | Path | None = None,
    camera: CameraSource | None = None,
    recorded_at: datetime | str | None = None,
    threshold: float = DEFAULT_THRESHOLD,
) -> Result:
    """Score COCO's 17 joints, as x, y and perhaps confidence. A missing joint is NaN, or at (0, 0).

    `keypoints` is (frames, people, 17, 2 or 3), or (frames, 17, 2 or 3) for one person, or a dict of those by
    id, or a list with each frame's (people, 17, 2 or 3), or a track file. `track_ids` has each frame's ids.
    `size` is the picture's width and height.
    """
    check_threshold(threshold)
    if isinstance(keypoints, str | Path):
        recording = read_track_file(Path(keypoints), fps, size)
    else:
        recording = Recording.from_poses(poses_from_arrays(keypoints, track_ids), fps, size)
    profile = Profile.load(profile) if isinstance(profile, str | Path) else profile
    rules = RuleSettings.load(camera or {}).rules_at(recorded_at)
    return score_recording(recording, ModelSettings(), profile=profile, rules=rules, threshold=threshold)


def score_recording(
    recording: Recording,
    scorer: Scorer | ModelSettings,
    *,
    profile: Profile | None = None,
    rules: Rules = NO_RULES,
    threshold: float = DEFAULT_THRESHOLD,
    tracks_path: Path | None = None,
    observations_path: Path | None = None,
    on_progress: ProgressCallback = ignore_progress,
) -> Result:
    if recording.size is None and (profile or rules.has_places):
        judge = "A profile judges" if profile else "Ignored areas and zones are"
        raise InputError(f"{judge} places in the picture: give the video's size too.")
    header, pieces = _header_of(recording), _in_pieces(recording.observed(), on_progress)
    with ObservationsWriter(observations_path) if observations_path else nullcontext() as writer:
        if writer:
            writer.write_header(header)
        return result_of(
            scorer if isinstance(scorer, Scorer) else Scorer(scorer),
            writer.passing(pieces) if writer else pieces,
            (header.video.width, header.video.height),
            lambda: header,
            profile=profile,
            rules=rules,
            threshold=threshold,
            tracks_path=tracks_path,
        )


def write_observations(recording: Recording, path: Path) -> None:
    with ObservationsWriter(path) as writer:
        writer.write_header(_header_of(recording))
        for piece in _in_pieces(recording.observed(), ignore_progress):
            writer.write(piece)


def _header_of(recording: Recording) -> ObservationsHeader:
    count, fps = recording.frames, recording.fps
    video = VideoInfo(*recording.picture_size, count, fps, count / fps)
    return ObservationsHeader(video=video, warnings=recording.warnings)


def _in_pieces(observed: Observed, on_progress: ProgressCallback) -> Iterator[Observed]:
    starts_s = np.arange(-1e-4, observed.frame_times_s[-1], _PIECE_S)
    for done, start_s in enumerate(starts_s, 1):
        yield observed.between(start_s, starts_s[done] if done < len(starts_s) else np.inf)
        on_progress(done / len(starts_s))
