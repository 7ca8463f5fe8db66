"""How a profile changes the scores of one stream. It never touches those of a fall."""

from dataclasses import dataclass, field, replace

import numpy as np

from bipoco.arrays import Bools, Floats
from bipoco.profiles.habits import Habits, Whereabouts
from bipoco.profiles.oddness import Oddness
from bipoco.profiles.straying import Straying
from bipoco.profiles.trails import Trails, window_starts
from bipoco.results.kinds import KINDS, Kind
from bipoco.results.reasons import Reason
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.scoring.classifier import LOG_ODDS_UNIT, score_of
from bipoco.scoring.naming import one_name_each
from bipoco.scoring.ranking import ranked

SURE_SCORE = 0.65
"""What scores over this without a profile is an event with one too, however noisy its footage was."""

_USUAL_LOG_ODDS = -8.0
"""Of someone who doesn't stray at all; about that of an ordinary walker."""

_NAMED_FOR_S = 3.0
"""Who has just run, ridden, fought or fallen is out of the ordinary too, but that is the same incident."""

_BUT_FALLS = [kind.column for kind in KINDS if kind is not Kind.FALL]
_NAMED = [kind.column for kind in KINDS if kind is not Kind.UNUSUAL]


def log_odds_of(score: Floats) -> Floats:
    centred = (2 * score.astype(np.float64) - 1).clip(-1 + 1e-9, 1 - 1e-9)
    return np.asarray(LOG_ODDS_UNIT * centred / np.sqrt(1 - centred**2))


@dataclass
class Adjuster:
    """`level` is the log odds that become even. `most_straying` is what becomes an `unusual` event."""

    whereabouts: Whereabouts
    habits: Habits
    straying: Straying
    most_straying: float
    oddness: Oddness
    level: float
    _names: Trails = field(default_factory=lambda: Trails(2 * _NAMED_FOR_S), init=False)

    def __call__(self, tracks: ScoredTracks) -> ScoredTracks:
        log_odds, reasons = log_odds_of(tracks.by_kind), tracks.reason.copy()
        log_odds[:, _BUT_FALLS] -= self.level
        unusual, reason = log_odds[:, Kind.UNUSUAL.column], reasons[:, Kind.UNUSUAL.column]
        features = self.whereabouts.describe(tracks)
        placed, surprise = ~np.isnan(features).any(axis=1), np.zeros(len(tracks))
        surprise[placed] = self.habits.surprise(features[placed])

        straying = self.straying.measure(tracks.time_s, tracks.track_id, features, surprise)
        out_of_place = _USUAL_LOG_ODDS * (1 - straying / self.most_straying)
        out_of_place[self._just_named(tracks, log_odds)] = -np.inf
        reason[out_of_place > unusual] = Reason.RARE_HERE
        np.maximum(unusual, out_of_place, out=unusual)

        by_kind = score_of(one_name_each(log_odds))
        by_kind[:, Kind.FALL.column] = tracks.by_kind[:, Kind.FALL.column]
        adjusted = replace(tracks, by_kind=by_kind, reason=reasons, score=np.fmax.reduce(by_kind, axis=1))
        return ranked(adjusted, self.oddness.score(tracks, features, self.straying.excess(surprise)))

    def _just_named(self, tracks: ScoredTracks, log_odds: Floats) -> Bools:
        named = np.asarray((log_odds[:, _NAMED] > 0).any(axis=1))
        for rows, time_s, own in self._names.extend(tracks.time_s, tracks.track_id, named.astype(float)):
            total = np.append(0, own.cumsum())
            named[rows] = (total[1:] > total[window_starts(time_s, _NAMED_FOR_S)])[-len(rows) :]
        return named
