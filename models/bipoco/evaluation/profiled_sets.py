"""Evaluate a track set of one camera with a profile, fitted on its training clips as a user would fit one."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bipoco.errors import InputError
from bipoco.evaluation.datasets import LabelledClip, Split, TrackSet
from bipoco.evaluation.frames import counted_frames, worst_per_frame
from bipoco.evaluation.track_sets import split_aucs
from bipoco.profiles.fitting import Samples, fit_samples
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.scoring.ready_tracks import score_ready_tracks
from bipoco.scoring.track_scorer import TrackScorer
from bipoco.tracks.resample import RATE_HZ
from bipoco.tracks.track import Track


def evaluate_with_profile(
    scorer: TrackScorer, track_set: TrackSet, clips: Sequence[LabelledClip]
) -> dict[str, Any]:
    if len({clip.name.split("_")[0] for clip in clips}) > 1:
        raise InputError(f"A profile is for one camera, and {track_set.name} has several scenes.")
    size = track_set.frame_size

    def rows_of(tracks: Sequence[Track]) -> ScoredTracks:
        return score_ready_tracks(scorer, tracks, RATE_HZ)

    normal = [
        Samples.from_pieces([rows_of(tracks)], size[1]) for tracks in track_set.clips(Split.TRAINING).values()
    ]
    footage_s = sum(float(np.max(samples.time_s, initial=0)) for samples in normal)
    profile = fit_samples(normal, footage_s, size, scorer.version, false_alarms_per_hour=1.0)
    scored = []
    for clip in clips:
        rows = rows_of(clip.tracks)
        scored.append(counted_frames(clip, worst_per_frame(clip, [(rows.time_s, profile.score(rows, size))])))
    return split_aucs(scored)
