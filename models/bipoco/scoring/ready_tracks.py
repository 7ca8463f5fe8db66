"""Score tracks that another program found, giving the same rows and result as a video does."""

from collections.abc import Sequence

import numpy as np

from bipoco.results.frames import FrameScores
from bipoco.results.result import ModelInfo, Result, VideoInfo
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.scoring.track_scorer import TrackScorer
from bipoco.tracks.track import Track


def score_ready_tracks(scorer: TrackScorer, tracks: Sequence[Track], fps: float) -> ScoredTracks:
    """One row for each sample. The samples must lie on frames of that rate, counted from time 0."""
    return ScoredTracks.concatenate(
        [
            ScoredTracks(
                frame=np.rint(track.time_s * fps).astype(np.int32),
                track_id=np.full(len(track), track.id, np.int32),
                time_s=track.time_s,
                observed=track.joints,
                confidence=track.confidence,
                predicted=errors.predicted,
                joint_error=errors.joint_error,
                height_px=track.height_px,
                raw_error=errors.raw_error,
                score=scorer.calibration.score(errors.raw_error),
            )
            for track, errors in zip(tracks, scorer.score(tracks), strict=True)
        ]
    )


def result_of(rows: ScoredTracks, model: ModelInfo, fps: float, size: tuple[int, int] | None) -> Result:
    """Frames run from 0 to the last with a person. Without `size`, the picture just holds every joint."""
    frame_count = int(rows.frame.max(initial=0)) + 1
    width, height = size or (int(extent) + 1 for extent in rows.observed.max(axis=(0, 1), initial=1))
    frames = FrameScores.from_people(np.arange(frame_count) / fps, rows.frame, rows.track_id, rows.score)
    return Result(VideoInfo(width, height, frame_count, fps, frame_count / fps), model, frames)
