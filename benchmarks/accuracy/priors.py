"""Which cues each condition has, with the sign and rough size that common sense gives them.

A few dozen falls can't teach a formula from nothing. The fit moves these numbers, but never flips a sign.
"""

from bipoco.scoring.formula import Condition, Formula, Judgement, Judgements


def _sum(bias: float, **weights: float) -> Condition:
    return Condition(bias=bias, weights=weights)


WITH_PICTURES: Judgements = {
    Judgement.FALL: {
        "went down": _sum(-8, drop=7, sudden_drop=3, toppled=4, turned=3, tipped=3),
        "lies": _sum(
            -16, looks_lying=7, flat=2, long=3, toppled=3.5, crumpled=4, plunge=4, stays_down=2, stood_tall=2,
            near=1, ends_at_side=-3,
        ),
        "stays": _sum(
            -9.5, looks_lying=3, detected_before=4, upright_before=2, large=3, rests=4, toppled=2, goes_on=-3,
            leaves_below=-7, crowd=-3,
        ),
    },
    Judgement.FAST: {
        "fast": _sum(-12.5, speed=12, running=4, sure=2, half_seen=-5, bicycle=3, bounding=3),
        "well followed": _sum(-8, followed=7, sure=3, slim=3, alike=2),
    },
    Judgement.JOG: {
        "runs": _sum(-16.5, running_form=10.5, bounce=7.5, running=6),
        "gets on": _sum(-7.5, travels=12, sinks=-4.5, followed=3),
    },
    Judgement.BICYCLE: {
        "on a bicycle": _sum(-12, bicycle=15, distance=2, gliding=2, hidden=-2),
        "moves": _sum(-5.5, moving=6, distance=7),
    },
    Judgement.WHEELS: {"glides": _sum(-1, gliding=6, bounce=-1, plain_bicycle=17)},
    Judgement.FIGHT: {
        "violent": _sum(
            -18, disorder=9, lasting_disorder=4, lasting_flailing=11, lasting_prediction=4, flailing_nearby=4,
            looks_like_a_fight=2.5, near=7, travels=-7, flow_speed=-3, straight=-3, passed_by=-8.5,
            traffic=-4,
        ),
        "in the pixels": _sum(-5, shaking=19),
        "at grips": _sum(1, looks_like_a_fight=2, two_seen=7, sinks=-5.5, clear_pose=-5.5, at_side=-4),
    },
    Judgement.UNUSUAL: {
        "unforeseen": _sum(
            -22, prediction=12, lasting_prediction=12, flailing=8, cadence=10, shaking=7, near=6,
            passed_by=-3,
        ),
        "in the pixels": _sum(-2, shaking=14),
        "plain to see": _sum(
            -13, sharp=8, near=6, sure=3, travels=-9, approaches=-5, sinks=-5, half_seen=-4, hidden=-4,
        ),
    },
}  # fmt: skip

POSES_ONLY: Judgements = {
    Judgement.FALL: {
        "went down": _sum(-6, drop=8, sudden_drop=3, toppled=2),
        "lies": _sum(-11, flat=4, turned=2, drop=3, collapse=3, long=4, toppled=4),
        "stays": _sum(-4, upright_before=4, large=3, leaves_below=-7, goes_on=-5),
    },
    Judgement.FAST: {"fast": _sum(-8, running=8, prediction=3, followed=2, at_edge=-3, only_shoulders=-4)},
    Judgement.WHEELS: {"glides": _sum(-1, gliding_at_once=8)},
    Judgement.FIGHT: {
        "violent": _sum(-12, lasting_flailing=8, lasting_prediction=4, flailing_nearby=4, near=4, travels=-5),
        "at grips": _sum(-8, contact=10),
    },
    Judgement.UNUSUAL: {"unforeseen": _sum(-6, prediction=3, lasting_prediction=4, flailing=3, jumping=3)},
}

KEPT_AT_PRIOR = {"looks_like_a_fight"}
"""Its probe has learned the very clips of the fit, which would therefore trust it far too much."""

MISS_COSTS = {
    Judgement.FALL: 4.0,
    Judgement.FAST: 2.0,
    Judgement.JOG: 1.7,
    Judgement.BICYCLE: 0.7,
    Judgement.FIGHT: 0.6,
    Judgement.UNUSUAL: 2.0,
}
"""What a missed positive costs, in false bags. Otherwise 1. A long ride or fight has many chances."""

POSES_ONLY_MISS_COSTS = {
    Judgement.FALL: 4.0,
    Judgement.FAST: 0.4,
    Judgement.WHEELS: 3.0,
    Judgement.FIGHT: 0.35,
}
"""Many of a track set's anomalies aren't fast. With no bicycle to see, only gliding tells a rider."""

SPEED_ONLY = Formula(
    with_pictures={Judgement.FAST: {"fast": _sum(-13, speed=20)}},
    poses_only={Judgement.FAST: {"fast": _sum(-13, speed=20)}},
)
"""The baseline: an event for anyone over 1.3 body heights a second, which brisk walkers just reach."""
