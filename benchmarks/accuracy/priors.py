"""Which cues each condition has, with the sign and rough size that common sense gives them.

A few dozen falls can't teach a formula from nothing. The fit moves these numbers, but never flips a sign.
"""

from bipoco.scoring.formula import Condition, Formula, Judgement, Judgements


def _sum(bias: float, **weights: float) -> Condition:
    return Condition(bias=bias, weights=weights)


WITH_PICTURES: Judgements = {
    Judgement.FALL: {
        "went down": _sum(-7, drop=7, sudden_drop=3, toppled=4, turned=3),
        "lies": _sum(-12, flat=2, turned=2, long=4, drop=3, toppled=4, thrown=4, crumpled=5, near=2),
        "stays": _sum(
            -8, detected_before=4, upright_before=2, large=3, rests=4, toppled=2, goes_on=-3, leaves_below=-7,
        ),
        "is a body": _sum(-1, seen_down=4, bulk=4, leaves_aside=-4),
    },
    Judgement.FAST: {
        "fast": _sum(-11, speed=12, running=4, looming=2, half_seen=-6, bicycle=3, bounding=3),
        "well followed": _sum(-4, followed=4, sure=3, slim=3, sinks=-1),
    },
    Judgement.JOG: {
        "runs": _sum(-11, running_form=7, bounce=5, running=4),
        "gets on": _sum(-5, travels=8, sinks=-3, followed=2),
    },
    Judgement.BICYCLE: {"on a bicycle": _sum(-10, bicycle=15), "moves": _sum(-2, moving=8)},
    Judgement.WHEELS: {"glides": _sum(-1, gliding=6, bounce=-2)},
    Judgement.FIGHT: {
        "violent": _sum(
            -15, disorder=6, shaking=4, lasting_flailing=8, lasting_prediction=3, jolts_nearby=4,
            flailing_nearby=2, broad=2, near=5, travels=-5, passed_by=-6,
        ),
        "in the pixels": _sum(-3, shaking=12, disorder=4),
        "at grips": _sum(1, two_seen=6, sinks=-4, clear_pose=-4),
    },
    Judgement.UNUSUAL: {
        "unforeseen": _sum(
            -22, prediction=12, lasting_prediction=12, flailing=8, cadence=10, shaking=7, near=6,
        ),
        "in the pixels": _sum(-2, shaking=14),
        "plain to see": _sum(-13, sharp=8, near=6, sure=3, travels=-9, sinks=-5, half_seen=-4, hidden=-4),
    },
}  # fmt: skip

POSES_ONLY: Judgements = {
    Judgement.FALL: {
        "went down": _sum(-6, drop=8, sudden_drop=3, toppled=2),
        "lies": _sum(-11, flat=4, turned=2, drop=3, collapse=3, long=4, toppled=4),
        "stays": _sum(-4, upright_before=4, large=3, leaves_below=-7, goes_on=-5),
    },
    Judgement.FAST: {"fast": _sum(-8, running=8, prediction=3, followed=2)},
    Judgement.WHEELS: {"glides": _sum(-1, gliding=8)},
    Judgement.FIGHT: {
        "violent": _sum(-12, lasting_flailing=8, lasting_prediction=4, flailing_nearby=4, near=4, travels=-5),
        "at grips": _sum(-8, contact=10),
    },
    Judgement.UNUSUAL: {"unforeseen": _sum(-6, prediction=3, lasting_prediction=4, flailing=3, jumping=3)},
}

MISS_COSTS = {Judgement.FALL: 4.0, Judgement.FAST: 1.5, Judgement.JOG: 2.5, Judgement.FIGHT: 0.5}
"""What a missed positive costs, in false bags. Otherwise 1. A long fight has many chances to be caught."""

SPEED_ONLY = Formula(
    with_pictures={Judgement.FAST: {"fast": _sum(-13, speed=20)}},
    poses_only={Judgement.FAST: {"fast": _sum(-13, speed=20)}},
)
"""The baseline: an event for anyone over 1.3 body heights a second, which brisk walkers just reach."""
