"""How a profile changes the scores of one stream. It never touches those of a fall."""

from dataclasses import replace

import numpy as np

from bipoco.arrays import Bools, Floats
from bipoco.profiles.habits import Habits, Whereabouts
from bipoco.profiles.straying import Straying
from bipoco.profiles.trails import Trails, window_starts
from bipoco.results.kinds import KINDS, Kind
from bipoco.results.reasons import Reason
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.scoring.classifier import LOG_ODDS_UNIT, score_of
from bipoco.scoring.naming import one_name_each

SURE_SCORE = 0.65
"""What scores over this without a profile is an event with one too, however noisy its footage was."""

_USUAL_LOG_ODDS = -8.0
"""Of someone who doesn't stray at all; about that of an ordinary walker."""

_LIFT, _LEAST_DOUBT = 0.5, 2.0

_NAMED_FOR_S = 3.0
"""Who has just run, ridden, fought or fallen is out of the ordinary too, but that is the same happening."""

_BUT_FALLS = [kind.column for kind in KINDS if kind is not Kind.FALL]
_NAMED = [kind.column for kind in KINDS if kind is not Kind.UNUSUAL]


def log_odds_of(score: Floats) -> Floats:
    centred = (2 * score.astype(np.float64) - 1).clip(-1 + 1e-9, 1 - 1e-9)
    return np.asarray(LOG_ODDS_UNIT * centred / np.sqrt(1 - centred**2))


class Adjuster:
    """`level` is the log odds that become even. `most_straying` is what becomes an `unusual` event."""

    def __init__(
        self, whereabouts: Whereabouts, habits: Habits, straying: Straying, most_straying: float, level: float
    ) -> None:
        self._whereabouts, self._habits, self._straying = whereabouts, habits, straying
        self._most_straying, self._level = most_straying, level
        self._names = Trails(2 * _NAMED_FOR_S)

    def __call__(self, tracks: ScoredTracks) -> ScoredTracks:
        log_odds = log_odds_of(tracks.by_kind)
        log_odds[:, _BUT_FALLS] -= self._level
        unusual = log_odds[:, Kind.UNUSUAL.column]
        strongest = np.fmax.reduce(log_odds[:, _BUT_FALLS], axis=1)
        out_of_place = self._out_of_place(tracks, strongest)
        out_of_place[self._just_named(tracks, log_odds)] = -np.inf
        reason = tracks.reason.copy()
        reason[out_of_place > unusual, Kind.UNUSUAL.column] = Reason.RARE_HERE
        np.maximum(unusual, out_of_place, out=unusual)
        by_kind = score_of(one_name_each(log_odds))
        by_kind[:, Kind.FALL.column] = tracks.by_kind[:, Kind.FALL.column]
        return replace(tracks, by_kind=by_kind, reason=reason, score=np.fmax.reduce(by_kind, axis=1))

    def _out_of_place(self, tracks: ScoredTracks, strongest: Floats) -> Floats:
        features = self._whereabouts.describe(tracks)
        placed, surprise = ~np.isnan(features).any(axis=1), np.zeros(len(tracks))
        surprise[placed] = self._habits.surprise(features[placed])
        straying = self._straying.measure(tracks.time_s, tracks.track_id, features, surprise)
        # A rare place also brings a weak motion nearer to the threshold, though never over it.
        lifted = np.minimum(strongest, -_LEAST_DOUBT) * np.exp(-_LIFT * self._straying.excess(surprise))
        return np.asarray(np.fmax(_USUAL_LOG_ODDS * (1 - straying / self._most_straying), lifted))

    def _just_named(self, tracks: ScoredTracks, log_odds: Floats) -> Bools:
        named = np.asarray((log_odds[:, _NAMED] > 0).any(axis=1))
        for rows, time_s, own in self._names.extend(tracks.time_s, tracks.track_id, named.astype(float)):
            total = np.append(0, own.cumsum())
            named[rows] = (total[1:] > total[window_starts(time_s, _NAMED_FOR_S)])[-len(rows) :]
        return named
