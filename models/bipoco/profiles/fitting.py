"""Fit a profile to scored normal footage."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from bipoco.arrays import Floats
from bipoco.calibration import Calibration
from bipoco.errors import InputError
from bipoco.profiles.habits import CELL_SIZE, Habits, describe_rows
from bipoco.profiles.profile import SURE_SCORE, Profile, same_shape, with_surprise
from bipoco.profiles.tail import alarm_threshold, block_peaks
from bipoco.results.events import MERGE_GAP_S
from bipoco.results.result import Result
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.results.tracks_file import iter_tracks
from bipoco.tracks.skeleton import JOINT_COUNT

MIN_PEOPLE_S = 30
ADVISED_PEOPLE_S = 180

_SAMPLE_S = 0.2
_FOLDS = 5
_LEAST_MARGIN = 0.5


@dataclass(frozen=True)
class Samples:
    """One clip's scored people, five times a second. `features` is (N, 5), the rest (N,)."""

    time_s: Floats
    raw_error: Floats
    score: Floats
    features: Floats

    @classmethod
    def from_pieces(cls, pieces: Iterable[ScoredTracks], picture_height: int) -> Self:
        kept = [np.empty((0, 3 + len(CELL_SIZE)))]
        for piece in pieces:
            if piece.observed.shape[1] != JOINT_COUNT:
                raise InputError("A profile is made from clips of people, not from a prototype's results.")
            rows = np.column_stack(
                [piece.time_s, piece.raw_error, piece.score, describe_rows(piece, picture_height)]
            )
            moments = np.column_stack([piece.time_s // _SAMPLE_S, piece.track_id])
            rows = rows[np.unique(moments, axis=0, return_index=True)[1]]
            kept.append(rows[~np.isnan(rows).any(axis=1)])
        table = np.concatenate(kept)
        return cls(table[:, 0], table[:, 1], table[:, 2], table[:, 3:])

    @property
    def people_s(self) -> float:
        return len(np.unique(self.time_s // _SAMPLE_S)) * _SAMPLE_S

    @property
    def sure_events(self) -> int:
        gaps_s = np.diff(np.sort(self.time_s[self.score > SURE_SCORE]), prepend=-np.inf)
        return int((gaps_s > MERGE_GAP_S).sum())


def check_alarm_rate(false_alarms_per_hour: float) -> None:
    if not (math.isfinite(false_alarms_per_hour) and false_alarms_per_hour > 0):
        raise InputError("The rate of false alarms must be above 0.")


def fit_profile(footage: Sequence[tuple[Result, Path]], *, false_alarms_per_hour: float = 1.0) -> Profile:
    """From the result and the tracks file of each normal clip of one camera."""
    check_alarm_rate(false_alarms_per_hour)
    if not footage:
        raise InputError("A profile needs at least one clip of normal footage.")
    clips = [Samples.from_pieces(iter_tracks(path), result.video.height) for result, path in footage]
    results = [result for result, _ in footage]
    if len({result.model.version for result in results}) > 1:
        raise InputError("These clips were scored by different predictors. Score them again with one.")
    sizes = [(result.video.width, result.video.height) for result in results]
    if not all(same_shape(size, sizes[0]) for size in sizes):
        listed = ", ".join(sorted({f"{width}x{height}" for width, height in sizes}))
        raise InputError(f"A profile is for one camera, but these clips differ in shape: {listed}.")
    footage_s = sum(r.video.duration_s - sum(gap.end_s - gap.start_s for gap in r.gaps) for r in results)
    return fit_samples(clips, footage_s, sizes[0], results[0].model.version, false_alarms_per_hour)


def fit_samples(
    clips: Sequence[Samples],
    footage_s: float,
    video_size: tuple[int, int],
    predictor_version: str,
    false_alarms_per_hour: float,
) -> Profile:
    people_s = sum(clip.people_s for clip in clips)
    if people_s < MIN_PEOPLE_S:
        raise InputError(
            f"Too little footage for a profile: people are in view for {math.floor(people_s)} s, and "
            f"at least {MIN_PEOPLE_S} s are needed. A few minutes are better."
        )
    features = np.concatenate([clip.features for clip in clips])
    raw_error = np.concatenate([clip.raw_error for clip in clips])
    surprise = _surprise_when_left_out(features)
    usual_surprise, calm_error = float(np.median(surprise)), float(np.percentile(raw_error, 10))
    errors = with_surprise(raw_error, surprise, usual_surprise, calm_error)
    allowed_alarms, habits = false_alarms_per_hour * footage_s / 3600, Habits.fit(features)
    return Profile(
        predictor_version=predictor_version,
        video_size=video_size,
        clips=len(clips),
        footage_s=round(footage_s, 1),
        false_alarms_per_hour=false_alarms_per_hour,
        warnings=_warnings(people_s, sum(clip.sure_events for clip in clips), allowed_alarms),
        usual_surprise=usual_surprise,
        calm_error=calm_error,
        in_place=_calibration(clips, errors, allowed_alarms / 2),
        motion_only=_calibration(clips, raw_error, allowed_alarms / 2),
        cells=np.column_stack([habits.cells, habits.counts]).tolist(),
    )


def _calibration(clips: Sequence[Samples], errors: Floats, allowed_alarms: float) -> Calibration:
    by_clip = np.split(errors, np.cumsum([len(clip.time_s) for clip in clips])[:-1])
    peaks = np.concatenate([block_peaks(clip.time_s, own) for clip, own in zip(clips, by_clip, strict=True)])
    usual = float(np.median(errors))
    return Calibration(usual, max(alarm_threshold(peaks, allowed_alarms), usual + _LEAST_MARGIN))


def _surprise_when_left_out(features: Floats) -> Floats:
    """Judge each stretch of the footage by the others, as new footage will be judged by all of it."""
    fold_of = np.arange(len(features)) * _FOLDS // len(features)
    return np.concatenate(
        [Habits.fit(features[fold_of != fold]).surprise(features[fold_of == fold]) for fold in range(_FOLDS)]
    )


def _warnings(people_s: float, sure_events: int, allowed_alarms: float) -> list[str]:
    warnings = []
    if people_s < ADVISED_PEOPLE_S:
        warnings.append(
            f"People are in view for only {people_s:.0f} s, so the rate of false alarms is a rough guess. "
            f"{ADVISED_PEOPLE_S // 60} minutes or more are better."
        )
    if sure_events > allowed_alarms:
        warnings.append(
            f"The footage has {sure_events} event(s) scoring over {SURE_SCORE}, which no profile silences. "
            "Leave out clips that aren't normal; if such motion is normal here, use `bipoco train`."
        )
    return warnings
