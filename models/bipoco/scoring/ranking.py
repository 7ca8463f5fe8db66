"""Rank people under the threshold, so that mild oddities stand above plain walking. It raises no event."""

from dataclasses import replace

import numpy as np

from bipoco.arrays import Floats
from bipoco.results.kinds import Kind
from bipoco.results.reasons import Reason
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.rules import RAISED_FROM
from bipoco.scoring.features.predicted import FEATURE_UNIT
from bipoco.scoring.features.scale import Features, length, ramp
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import TICK_RATE_HZ, mean, total

USUAL_LOG_ODDS, LOG_ODDS_PER_DEVIATION, HIGHEST_LOG_ODDS = -5.0, 3.0, -0.2

OWN_POSES_CENTRE, OWN_POSES_SPREAD = 1.0, 1.5
"""Our poses of a plain walker surprise the predictor more than those that it learned from."""

LINGERING, PACING, BICYCLE = 0.8, 1.0, 1.2
"""What each counts for, in deviations. The predictor foresees all three well."""

DOUBTS = {"covered": (1.0, 0), "near": (0.7, 1), "sure": (0.5, 1), "crowd": (0.5, 0), "half_seen": (0.3, 0)}
"""Deviations taken off for what makes our tracks noisy, and each feature's value for someone plain to see."""

LINGERING_S = (5.0, 20.0)
PATH_S = 5.0
CARRIED_S = 0.5


def ranking(grid: Grid, features: Features, in_view_s: Floats) -> Floats:
    """(P, T), log odds under even. This is for any view; a profile has its own."""
    unlike_walking = np.maximum(features["running"] + features["jumping"], features["flailing"])
    surprise = FEATURE_UNIT * (features["prediction"] + unlike_walking) / 3
    motion = (surprise - OWN_POSES_CENTRE) / OWN_POSES_SPREAD if grid.has_pictures else surprise
    walked = total(length(mean(grid.velocity, -0.5, 0)), -PATH_S, 0) / TICK_RATE_HZ / grid.height_px
    got_on = length(total(grid.velocity, -PATH_S, 0)) / TICK_RATE_HZ / grid.height_px
    lingers = ramp(in_view_s, *LINGERING_S) * ramp(got_on, 1.2, 0.5) * features["slim"]
    paces = ramp(walked - got_on, 0.5, 1.5)
    if grid.has_pictures:  # Where many wait, neither is odd.
        lingers, paces = (each * (1 - features["crowd"]) for each in (lingers, paces))
    presence = np.maximum(LINGERING * lingers, PACING * paces)
    oddness = motion + np.maximum(lingers, paces) * (presence - motion).clip(min=0)
    oddness += BICYCLE * features["bicycle"]
    if grid.has_pictures:
        oddness -= sum(weight * np.abs(features[name] - best) for name, (weight, best) in DOUBTS.items())
    log_odds = USUAL_LOG_ODDS + LOG_ODDS_PER_DEVIATION * _carried(np.where(grid.present, oddness, -99))
    return np.asarray(HIGHEST_LOG_ODDS - np.logaddexp(0, -log_odds))


def ranked(tracks: ScoredTracks, scores: Floats) -> ScoredTracks:
    """Raise `unusual` to these scores, where they say more than any kind does. `raw_error` stays."""
    by_kind, reason, column = tracks.by_kind.copy(), tracks.reason.copy(), Kind.UNUSUAL.column
    higher = scores > tracks.score
    # A high sensitivity passes over this reason, so whoever it would raise anyway keeps their own.
    reason[higher & (by_kind[:, column] <= min(RAISED_FROM.values())), column] = Reason.STANDS_OUT
    by_kind[higher, column] = scores[higher]
    return replace(tracks, by_kind=by_kind, reason=reason, score=np.fmax.reduce(by_kind, axis=1))


def _carried(oddness: Floats) -> Floats:
    """Whoever is oddest keeps the level of the moment before, since such people's tracks often break."""
    most = oddness.max(axis=0, keepdims=True)
    lately = mean(np.where(most > -99, most, np.nan), -CARRIED_S, 0)
    return np.where(oddness == most, np.fmax(most, lately), oddness)
