"""Fit a profile to scored normal footage."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from bipoco.arrays import Floats
from bipoco.errors import InputError
from bipoco.profiles.adjusting import SURE_SCORE
from bipoco.profiles.habits import Habits
from bipoco.profiles.oddness import Norms
from bipoco.profiles.one_camera import shared_views, without_repeats
from bipoco.profiles.profile import HIGHEST_LEVEL, LEAST_STRAYING, LOWEST_LEVEL, Profile
from bipoco.profiles.samples import Samples
from bipoco.profiles.straying import Straying
from bipoco.profiles.tail import alarm_threshold, block_peaks
from bipoco.results.events import MERGE_GAP_S
from bipoco.results.result import ModelInfo, Result
from bipoco.results.tracks_file import iter_tracks

MIN_PEOPLE_S = 30
ADVISED_PEOPLE_S = 180

_FOLDS = 5
_ALARMS_FOR_LOWEST_LEVEL = 2.0
"""A calm sample doesn't show rare mishaps. To lower the level, it must be long enough for some alarms."""


def check_alarm_rate(false_alarms_per_hour: float) -> None:
    if not (math.isfinite(false_alarms_per_hour) and false_alarms_per_hour > 0):
        raise InputError("The rate of false alarms must be above 0.")


def fit_profile(
    footage: Sequence[tuple[Result, Path]],
    *,
    views: Sequence[list[float] | None] | None = None,
    names: Sequence[str] | None = None,
    false_alarms_per_hour: float = 1.0,
) -> Profile:
    """From the result and the tracks file of each normal clip of one camera.

    `views` are those of the clips' observations, and `names` are for messages.
    """
    check_alarm_rate(false_alarms_per_hour)
    names = names or [f"clip {number}" for number in range(1, len(footage) + 1)]
    clips = [
        Samples.of(name, result, iter_tracks(path), view)
        for name, (result, path), view in zip(names, footage, views or [None] * len(footage), strict=True)
    ]
    return fit_samples(clips, false_alarms_per_hour)


def fit_samples(clips: Sequence[Samples], false_alarms_per_hour: float) -> Profile:
    """Half of the allowed false alarms go to the scores, and half to straying from the habits."""
    if not clips:
        raise InputError("A profile needs at least one clip of normal footage.")
    views, view_warnings = shared_views(clips)
    clips, repeat_warnings = without_repeats(clips)
    people_s = sum(clip.people_s for clip in clips)
    if people_s < MIN_PEOPLE_S:
        too_little = (
            f"Too little footage for a profile: people are in view for {math.floor(people_s)} s, and "
            f"at least {MIN_PEOPLE_S} s are needed. A few minutes are better."
        )
        raise InputError(" ".join([too_little, *repeat_warnings]))

    def allowed_alarms(among: Sequence[Samples]) -> float:
        return false_alarms_per_hour * sum(clip.duration_s for clip in among) / 3600

    model = _usual_model(clips)
    alike = [clip for clip in clips if _versions(clip.model) == model]
    usual_surprise, most_straying = _fit_straying(clips, allowed_alarms(clips) / 2)
    habits = Habits.fit(np.concatenate([clip.features for clip in clips]))
    return Profile(
        predictor_version=model.version,
        scorer_version=model.scorer,
        tracker_version=model.tracker,
        networks_version=model.networks,
        video_size=clips[0].size,
        clips=len(clips),
        footage_s=round(sum(clip.duration_s for clip in clips), 1),
        false_alarms_per_hour=false_alarms_per_hour,
        warnings=[*view_warnings, *repeat_warnings, *_warnings(clips, alike, allowed_alarms(alike))],
        level=_fit_level(alike, allowed_alarms(alike) / 2) if model.scorer else 0.0,
        usual_surprise=usual_surprise,
        most_straying=most_straying,
        norms=Norms.fit(
            np.concatenate([clip.prediction_error for clip in alike]),
            np.concatenate([clip.in_view_s for clip in clips]),
        ),
        cells=np.column_stack([habits.cells, habits.counts]).tolist(),
        views=views,
    )


def _versions(model: ModelInfo) -> ModelInfo:
    return replace(model, device="", profile=None)


def _usual_model(clips: Sequence[Samples]) -> ModelInfo:
    """The one that scored most people. Results of 0.1.0 name no scorer, and have no log odds."""
    samples = Counter[ModelInfo]()
    for clip in clips:
        samples[_versions(clip.model)] += len(clip.time_s)
    return max(+samples, key=lambda model: (model.scorer is not None, samples[model]))


def _fit_level(clips: Sequence[Samples], allowed_alarms: float) -> float:
    peaks = np.concatenate([block_peaks(clip.time_s, clip.log_odds) for clip in clips])
    lowest = LOWEST_LEVEL * min(allowed_alarms / _ALARMS_FOR_LOWEST_LEVEL, 1)
    return float(np.clip(alarm_threshold(peaks, allowed_alarms), lowest, HIGHEST_LEVEL))


def _fit_straying(clips: Sequence[Samples], allowed_alarms: float) -> tuple[float, float]:
    surprise = _surprise_when_left_out(np.concatenate([clip.features for clip in clips]))
    usual_surprise = float(np.median(surprise))
    by_clip = np.split(surprise, np.cumsum([len(clip.time_s) for clip in clips])[:-1])
    peaks = [
        block_peaks(
            clip.time_s, Straying(usual_surprise).measure(clip.time_s, clip.track_id, clip.features, own)
        )
        for clip, own in zip(clips, by_clip, strict=True)
    ]
    return usual_surprise, max(alarm_threshold(np.concatenate(peaks), allowed_alarms), LEAST_STRAYING)


def _surprise_when_left_out(features: Floats) -> Floats:
    """Judge each stretch of the footage by the others, as new footage will be judged by all of it."""
    fold_of = np.arange(len(features)) * _FOLDS // len(features)
    return np.concatenate(
        [Habits.fit(features[fold_of != fold]).surprise(features[fold_of == fold]) for fold in range(_FOLDS)]
    )


def _warnings(clips: Sequence[Samples], alike: Sequence[Samples], allowed_alarms: float) -> list[str]:
    warnings = []
    if (people_s := sum(clip.people_s for clip in clips)) < ADVISED_PEOPLE_S:
        warnings.append(
            f"People are in view for only {people_s:.0f} s, so the rate of false alarms is a rough guess. "
            f"{ADVISED_PEOPLE_S // 60} minutes or more are better."
        )
    if others := len(clips) - (len(alike) if alike[0].model.scorer else 0):
        warnings.append(
            f"{others} clip(s) were scored with other models, so they only show where people go. "
            "Score them again for the rate of false alarms."
        )
    sure_events = sum(
        int((np.diff(clip.time_s[clip.log_odds > HIGHEST_LEVEL], prepend=-np.inf) > MERGE_GAP_S).sum())
        for clip in alike
        if clip.model.scorer
    )
    if sure_events > allowed_alarms:
        warnings.append(
            f"The footage has {sure_events} event(s) scoring over {SURE_SCORE}, which no profile silences. "
            "Leave out clips that aren't normal; if such motion is normal here, use `bipoco train`."
        )
    return warnings
