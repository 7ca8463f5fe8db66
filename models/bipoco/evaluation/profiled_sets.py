"""Evaluate a track set of one camera with a profile, fitted on its training clips as a user would fit one."""

from collections.abc import Sequence
from typing import Any

from bipoco.errors import InputError
from bipoco.evaluation.datasets import LabelledClip, Split, TrackSet
from bipoco.evaluation.track_sets import score_clips, split_aucs
from bipoco.profiles.fitting import fit_samples
from bipoco.profiles.samples import Samples
from bipoco.scoring.scorer import Scorer
from bipoco.track_pipeline import score_recording
from bipoco.tracks.files.recording import Recording
from bipoco.tracks.resample import RATE_HZ


def evaluate_with_profile(
    scorer: Scorer, track_set: TrackSet, clips: Sequence[LabelledClip]
) -> dict[str, Any]:
    if len({clip.name.split("_")[0] for clip in clips}) > 1:
        raise InputError(f"A profile is for one camera, and {track_set.name} has several scenes.")
    size, normal = track_set.frame_size, []
    for name, tracks in track_set.clips(Split.TRAINING).items():
        result = score_recording(Recording(tracks, RATE_HZ, size), scorer)
        normal.append(Samples.of(name, result, [result.tracks], None))
    scores, _ = score_clips(scorer, clips, size, fit_samples(normal, false_alarms_per_hour=1.0))
    return split_aucs(scores)
