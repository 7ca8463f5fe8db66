"""The whole formula, from cues to a score for each kind.

Each judgement needs several conditions at once: a fall is going down, and lying, and staying
there. A condition is a weighted sum of a few cues, in log odds, and the weakest decides.
"""

import hashlib
from collections.abc import Mapping
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel

from bipoco.arrays import Bools, Floats
from bipoco.results.kinds import KINDS, Kind
from bipoco.scoring.cues.company import Company
from bipoco.scoring.cues.pace import pace_cues
from bipoco.scoring.cues.posture import posture_cues
from bipoco.scoring.cues.scale import Cues
from bipoco.scoring.cues.struggle import struggle_cues
from bipoco.scoring.cues.surprise import surprise_cues
from bipoco.scoring.cues.trust import trust_cues
from bipoco.scoring.evidence import Evidence
from bipoco.scoring.naming import OVERRULED_LOG_ODDS, Namer
from bipoco.scoring.windows import lowest, total

SHIPPED_FORMULA = Path(__file__).parents[1] / "weights" / "formula.json"

REVISION = 5
"""Raise it when a cue changes, or anything else that gives other scores for the same coefficients."""

LOG_ODDS_UNIT = 2.0
FADING_FROM = -3.0
LEAST_TICKS = 3
SMALLEST_SCORED_PX = 14


class Judgement(StrEnum):
    FALL = "fall"
    FAST = "fast"
    JOG = "jog"
    BICYCLE = "bicycle"
    WHEELS = "wheels"
    """Only names someone who is fast: a rider, or else a runner."""
    FIGHT = "fight"
    UNUSUAL = "unusual"


class Condition(BaseModel):
    bias: float
    weights: dict[str, float]


Judgements = dict[Judgement, dict[str, Condition]]


class Formula(BaseModel):
    """`poses_only` is for tracks that another program found."""

    with_pictures: Judgements
    poses_only: Judgements

    @classmethod
    @cache
    def shipped(cls) -> Self:
        return cls.model_validate_json(SHIPPED_FORMULA.read_bytes())

    @property
    def version(self) -> str:
        return f"{REVISION}-{hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:6]}"

    def log_odds(self, evidence: Evidence, namer: Namer) -> Floats:
        """(P, T, kinds); NaN for someone who is absent, too small, or seen too briefly."""
        if not evidence.people:
            return np.empty((*evidence.grid.present.shape, len(KINDS)))
        company = Company.of(evidence.grid)
        cues = all_cues(evidence, company)
        judgements = self.with_pictures if evidence.grid.has_pictures else self.poses_only
        unjudged = np.full(evidence.grid.present.shape, -np.inf)
        judged = {
            name: judge(judgements[name], cues) if name in judgements else unjudged for name in Judgement
        }
        fast = np.maximum(judged[Judgement.FAST], judged[Judgement.JOG])
        fight = lowest(_faded(judged[Judgement.FIGHT]), -0.1, 0)  # No fight is over in one tick.
        on_wheels = np.maximum(judged[Judgement.WHEELS], judged[Judgement.BICYCLE] + 2) > 0
        scored = is_scored(evidence)
        on_wheels = namer.keep_gait(evidence.grid, evidence.ticks, scored & (fast > 0), on_wheels)
        other_name = np.minimum(fast, 0) + OVERRULED_LOG_ODDS
        by_kind = {
            Kind.FALL: _faded(judged[Judgement.FALL]),
            Kind.RUN: np.where(on_wheels, other_name, fast),
            Kind.RIDE: np.maximum(np.where(on_wheels, fast, other_name), judged[Judgement.BICYCLE]),
            # It takes two: whoever is at grips with a fighter is in the fight.
            Kind.FIGHT: np.maximum(fight, company.at_grips(fight) - 0.01),
            Kind.UNUSUAL: _faded(judged[Judgement.UNUSUAL]),
        }
        columns = [by_kind.get(kind, np.full(scored.shape, np.nan)) for kind in KINDS]
        return np.where(scored[..., None], np.stack(columns, axis=-1), np.nan)


def all_cues(evidence: Evidence, company: Company) -> Cues:
    grid = evidence.grid
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            **trust_cues(grid, company),
            **posture_cues(grid),
            **pace_cues(grid, company),
            **struggle_cues(grid, company),
            **surprise_cues(evidence.terms, company),
        }


def is_scored(evidence: Evidence) -> Bools:
    grid = evidence.grid
    lasting = total(grid.present, -1.1, 1.1) >= LEAST_TICKS
    return np.asarray(grid.present & lasting & (grid.height_px >= SMALLEST_SCORED_PX))


def judge(conditions: Mapping[str, Condition], cues: Cues) -> Floats:
    """A soft minimum, which is near the log odds that all conditions hold."""
    sums = [
        each.bias + sum(weight * cues[name] for name, weight in each.weights.items())
        for each in conditions.values()
    ]
    return np.asarray(-np.logaddexp.reduce(-np.array(sums), axis=0))


def _faded(log_odds: Floats) -> Floats:
    """Far from even odds, these judgements are noise, which shouldn't outrank someone's pace."""
    return np.asarray(np.minimum(log_odds, FADING_FROM + 3 * (log_odds - FADING_FROM)))


def score_of(log_odds: Floats) -> Floats:
    """0.5 at even odds. It nears 0 and 1 slowly, so that even extremes keep their order in float32."""
    excess = log_odds.clip(-1e3, 1e3) / LOG_ODDS_UNIT
    return np.asarray(0.5 + 0.5 * excess / np.sqrt(1 + excess**2), np.float32)
