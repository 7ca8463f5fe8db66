"""Score one person, and give a row for each frame that they are in."""

import numpy as np

from bipoco.analysis.cues import tracker_cues
from bipoco.arrays import Floats, interpolate_rows
from bipoco.pose.figures import Figure
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.scoring.track_scorer import TrackScorer
from bipoco.tracks.skeleton import JOINT_COUNT
from bipoco.tracks.track import Track

CARRY_S = 0.7
CARRY_FADE_S = 2.0


class FigureScorer:
    def __init__(self, track_scorer: TrackScorer) -> None:
        self.track_scorer = track_scorer

    def score(self, figure: Figure, frame_times_s: Floats, first_frame: int) -> ScoredTracks:
        track = figure.track
        frames = np.flatnonzero((frame_times_s >= track.time_s[0]) & (frame_times_s <= track.time_s[-1]))
        if len(frames) == 0:
            return ScoredTracks.empty()
        raw_error = np.full(len(track), np.nan)
        predicted = np.full((len(track), JOINT_COUNT, 2), np.nan)
        joint_error = np.full((len(track), JOINT_COUNT), np.nan)
        for rows in figure.in_view:
            raw_error[rows], predicted[rows], joint_error[rows] = self._errors(track[rows])
            if figure.riding is not None:
                raw_error[rows] += sum(tracker_cues(track[rows], figure.riding[rows]).values())
        raw_error = carried_over(track.time_s, raw_error)

        def at_frames(values: Floats) -> Floats:
            return interpolate_rows(frame_times_s[frames], track.time_s, values).astype(np.float32)

        frame_errors = at_frames(raw_error)
        return ScoredTracks(
            frame=(first_frame + frames).astype(np.int32),
            track_id=np.full(len(frames), track.id, np.int32),
            time_s=frame_times_s[frames],
            observed=at_frames(figure.in_picture().joints),
            confidence=at_frames(track.confidence),
            predicted=at_frames(predicted + figure.to_picture[:, None]),
            joint_error=at_frames(joint_error),
            height_px=at_frames(track.height_px),
            raw_error=frame_errors,
            score=self.track_scorer.calibration.score(frame_errors),
        )

    def _errors(self, track: Track) -> tuple[Floats, Floats, Floats]:
        rows = np.arange(len(track))
        if np.ptp(track.joints, axis=0).max() < 0.01:
            # Every window of someone who keeps still is the same, so a few seconds stand for them all.
            middle, end = np.searchsorted(
                track.time_s, track.time_s[0] + np.array([1, 2]) * self.track_scorer.context_s
            )
            if end < len(track):
                track, rows = track[: end + 1], np.minimum(rows, middle)
        (errors,) = self.track_scorer.score([track])
        return errors.raw_error[rows], errors.predicted[rows], errors.joint_error[rows]


def carried_over(time_s: Floats, raw_error: Floats) -> Floats:
    """Someone who is briefly out of sight keeps their error, fading toward normal."""
    scored = np.flatnonzero(~np.isnan(raw_error))
    if len(scored) == 0:
        return raw_error
    nearest = scored[np.interp(time_s, time_s[scored], np.arange(len(scored))).round().astype(int)]
    away_s = np.abs(time_s - time_s[nearest])
    return np.where(away_s < CARRY_S, raw_error[nearest] * np.exp(-away_s / CARRY_FADE_S), np.nan)
