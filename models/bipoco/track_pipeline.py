"""From another program's poses to a result: the pipeline without its video and its pose networks."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from bipoco.errors import InputError
from bipoco.profiles import Profile
from bipoco.results.events import DEFAULT_THRESHOLD
from bipoco.results.frames import FrameScores
from bipoco.results.result import Result, VideoInfo
from bipoco.results.tracks_file import TracksWriter
from bipoco.scoring.ready_tracks import score_ready_tracks
from bipoco.scoring.track_scorer import TrackScorer
from bipoco.settings import ModelSettings
from bipoco.tracks.files.recording import Recording


def score_recording(
    recording: Recording,
    settings: ModelSettings,
    *,
    profile: Profile | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    tracks_path: Path | None = None,
) -> Result:
    scorer, fps = TrackScorer(settings), recording.fps
    if profile:
        if recording.size is None:
            raise InputError("A profile judges places in the picture: give the video's size too.")
        profile.check(scorer.version, recording.size)
    rows = score_ready_tracks(scorer, recording.tracks, fps)
    size, count = recording.picture_size, recording.frames
    if profile:
        rows = replace(rows, score=profile.score(rows, size))
    if tracks_path:
        with TracksWriter(tracks_path) as writer:
            writer.write(rows[np.argsort(rows.frame, kind="stable")])
    frames = FrameScores.from_people(np.arange(count) / fps, rows.frame, rows.track_id, rows.score)
    video = VideoInfo(*size, count, fps, count / fps)
    return Result(video, scorer.model, frames, threshold, recording.warnings)
