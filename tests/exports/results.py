"""Results and tracks with known content, for testing what is drawn and exported."""

import numpy as np

from bipoco.results.frames import FrameScores
from bipoco.results.result import ModelInfo, Result, VideoInfo
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.results.tracks_file import TracksWriter

STANDING = np.array(
    [
        *((0, -0.43), (0.02, -0.45), (-0.02, -0.45), (0.04, -0.44), (-0.04, -0.44)),
        *((0.1, -0.32), (-0.1, -0.32), (0.14, -0.16), (-0.14, -0.16), (0.16, 0), (-0.16, 0)),
        *((0.06, 0), (-0.06, 0), (0.07, 0.24), (-0.07, 0.24), (0.08, 0.47), (-0.08, 0.47)),
    ]
)
"""The 17 joints, in body heights from the hips."""

LEFT_WRIST = 9


def result_of(scores, size=(640, 360), fps=25.0, start_s=0.0, **fields):
    """Track 7 is in every frame; it is unscored where the score is NaN."""
    scores = np.asarray(scores, np.float32)
    count = len(scores)
    frames = FrameScores.from_people(
        start_s + np.arange(count) / fps, np.arange(count), np.full(count, 7), scores
    )
    return Result(VideoInfo(*size, count, fps, count / fps), ModelInfo("test", "1", "cpu"), frames, **fields)


def write_tracks(path, result, centre, height_px=200.0, joints=STANDING):
    """Track 7 stands at `centre`. It was predicted 40 px to the right, and its left wrist was the worst."""
    count, joint_count = len(result.frames), len(joints)
    observed = np.tile(centre + height_px * np.asarray(joints), (count, 1, 1))
    error = np.tile(np.where(np.arange(joint_count) == LEFT_WRIST, 0.3, 0), (count, 1))
    score = result.frames.score
    with TracksWriter(path) as writer:
        writer.write(
            ScoredTracks(
                frame=np.arange(count),
                track_id=np.full(count, 7),
                time_s=result.frames.time_s,
                observed=observed,
                confidence=np.ones((count, joint_count)),
                predicted=observed + np.array([40, 0]),
                joint_error=error,
                height_px=np.full(count, height_px),
                raw_error=score,
                score=score,
            )
        )
    return path
