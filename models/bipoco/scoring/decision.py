"""From the classifier's heads to each kind's log odds, and the reason that decided it."""

from typing import NamedTuple

import numpy as np

from bipoco.arrays import Bools, Floats, Ints
from bipoco.boxes import centre, extent
from bipoco.results.kinds import KINDS, Kind
from bipoco.results.reasons import Reason
from bipoco.scoring.classifier import Classifier, Head
from bipoco.scoring.evidence import Evidence
from bipoco.scoring.features.extraction import extract_features, is_scored
from bipoco.scoring.features.neighbours import Neighbours
from bipoco.scoring.features.scale import Features, length
from bipoco.scoring.grid import Grid
from bipoco.scoring.naming import OVERRULED_LOG_ODDS, KindMemory
from bipoco.scoring.ranking import ranking
from bipoco.scoring.windows import TICK_RATE_HZ, at, lowest, mean, quantile, total

LYING_S = (-3.9, 1.0)
"""The five seconds around a tick that someone must lie through, if no fall was seen."""

BUILD_UP_S = {Kind.RUN: 0.1, Kind.RIDE: 0.1, Kind.FIGHT: 0.3, Kind.UNUSUAL: 0.3}
"""How long a kind must hold before it counts. Most shorter ones are tracking errors."""

SMALL_BUILD_UP_S = 0.8
"""For people so few pixels tall that their boxes often slip."""

FLEEING_LOG_ODDS = 4.0
NEARLY_LOG_ODDS = 3.0
FADING_FROM = -3.0


class Decision(NamedTuple):
    """log_odds, reason: (P, T, kinds); the log odds are NaN for someone who isn't scored
    off_floor: (P, T), whether a crop plainly shows them on their feet, on a seat or in bed
    ranking: (P, T), log odds under even, by how much they stand out; None if it was not asked for
    """

    log_odds: Floats
    reason: Ints
    off_floor: Bools
    ranking: Floats | None = None


def decide(
    classifier: Classifier, evidence: Evidence, memory: KindMemory, *, ranks: bool = False
) -> Decision:
    grid = evidence.grid
    shape = (*grid.present.shape, len(KINDS))
    decision = Decision(np.full(shape, np.nan), np.zeros(shape, np.uint8), np.zeros(shape[:2], bool))
    if not evidence.people:
        return decision
    neighbours, scored = Neighbours.of(grid), is_scored(grid)
    features = extract_features(evidence, neighbours)
    heads = classifier.log_odds(features, has_pictures=grid.has_pictures)

    is_small = grid.has_pictures & (features["sharp"] == 0)

    def lasting(log_odds: Floats, kind: Kind) -> Floats:
        usual = lowest(np.where(scored, log_odds, -np.inf), -BUILD_UP_S[kind], 0)
        return np.where(is_small, np.minimum(usual, lowest(log_odds, -SMALL_BUILD_UP_S, 0)), usual)

    unusual = lasting(_faded(heads[Head.UNUSUAL]), Kind.UNUSUAL)

    def or_unusual(log_odds: Floats) -> Floats:
        """What raises an event anyway takes the name of a kind that it nearly passes for."""
        return np.where(
            unusual > 0, np.maximum(log_odds, np.minimum(unusual, log_odds + NEARLY_LOG_ODDS)), log_odds
        )

    fast = or_unusual(lasting(heads[Head.FAST], Kind.RUN))
    if grid.has_pictures:
        # One runner is enough for an event, so no fit learns to list all of a crowd that flees.
        fast += FLEEING_LOG_ODDS * features["others_flee"] * (scored & (fast > 0)).any(axis=0)
    on_wheels = np.maximum(heads[Head.WHEELS], heads[Head.BICYCLE] + 2) > 0
    on_wheels = memory.keep_gait(grid, evidence.ticks, scored & (fast > 0), on_wheels)
    other_name = np.minimum(fast, 0) + OVERRULED_LOG_ODDS
    fight = or_unusual(lasting(_faded(heads[Head.FIGHT]), Kind.FIGHT))
    # Standing beside a bicycle is no ride. The footage has too little of that for a fit to learn it.
    bicycle = lasting(np.minimum(heads[Head.BICYCLE], 8 * (features["travels"] - 0.2)), Kind.RIDE)
    by_kind = {
        Kind.FALL: _fall(grid, features, heads),
        Kind.RUN: (
            np.where(on_wheels, other_name, fast),
            np.where(features["bounding"] > 0.5, Reason.RUNNING_GAIT, Reason.FAST),
        ),
        Kind.RIDE: (
            np.maximum(np.where(on_wheels, fast, other_name), bicycle),
            np.where(features["bicycle"] > 0.3, Reason.BICYCLE, Reason.GLIDING),
        ),
        # It takes two: whoever is at grips with a fighter is in the fight.
        Kind.FIGHT: (np.maximum(fight, neighbours.at_grips(fight) - 0.01), np.array(Reason.STRUGGLE)),
        Kind.UNUSUAL: (unusual, np.array(Reason.UNPREDICTED)),
    }
    for kind, (log_odds, reason) in by_kind.items():
        decision.log_odds[..., kind.column] = np.where(scored, log_odds, np.nan)
        decision.reason[..., kind.column] = reason
    decision.off_floor[:] = features.get("looks_off_floor", 0) > 0.75
    if not ranks:
        return decision
    return decision._replace(
        ranking=np.where(scored, ranking(grid, features, memory.in_view_s(grid)), np.nan)
    )


def _fall(grid: Grid, features: Features, heads: dict[Head, Floats]) -> tuple[Floats, Ints]:
    by_motion = np.maximum(heads[Head.COLLAPSED], heads[Head.VANISHED])
    seen = np.maximum(heads[Head.FELL], by_motion)
    is_gone = at((grid.recorded & ~grid.present) * 1.0, 1.0) > 0
    lain = _has_lain(grid, features["still"], heads[Head.ON_FLOOR])
    reason = np.select(
        [
            (lain > np.minimum(seen, 0)) & (seen <= 0) & (features["long_drop"] < 0.5),
            (by_motion > heads[Head.FELL])
            & grid.has_pictures
            & (is_gone | (features.get("looks_empty", 0) > 0.6)),
            features["sudden_drop"] < 0.25,
        ],
        [Reason.FOUND_DOWN, Reason.FELL_OUT_OF_SIGHT, Reason.SANK],
        Reason.FELL,
    )
    return _faded(np.maximum(seen, lain)), reason


def _has_lain(grid: Grid, still: Floats, on_floor: Floats) -> Floats:
    first_s, last_s = LYING_S
    ticks = round((last_s - first_s) * TICK_RATE_HZ)
    drift = length(centre(grid.box) - at(centre(grid.box), first_s)) / extent(grid.box).max(axis=-1)
    stayed = (total(grid.present, first_s, last_s) > ticks) & (drift < 0.5) & (mean(still, first_s, 0) > 0.6)
    mostly = quantile(np.maximum(on_floor, -99), 0.25, first_s, 0)
    return np.where(stayed, np.minimum(mostly, on_floor + 2), -np.inf)


def _faded(log_odds: Floats) -> Floats:
    """Far from even odds, these heads give noise, which shouldn't outrank someone's pace."""
    return np.asarray(np.minimum(log_odds, FADING_FROM + 3 * (log_odds - FADING_FROM)))
