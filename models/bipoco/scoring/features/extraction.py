"""All the features of a stretch of evidence, and who can be scored at all."""

import numpy as np

from bipoco.arrays import Bools
from bipoco.scoring.evidence import Evidence
from bipoco.scoring.features.appearance import appearance_features
from bipoco.scoring.features.neighbours import Neighbours
from bipoco.scoring.features.pace import pace_features
from bipoco.scoring.features.posture import posture_features
from bipoco.scoring.features.predicted import predictor_features
from bipoco.scoring.features.scale import Features
from bipoco.scoring.features.struggle import struggle_features
from bipoco.scoring.features.trust import trust_features
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import total

LEAST_TICKS = 3
SMALLEST_SCORED_PX = 14


def extract_features(evidence: Evidence, neighbours: Neighbours) -> Features:
    grid = evidence.grid
    with np.errstate(divide="ignore", invalid="ignore"):
        features = {
            **trust_features(grid, neighbours),
            **posture_features(grid),
            **pace_features(grid, neighbours),
            **predictor_features(evidence.terms, neighbours),
        }
        # Among many who keep their pace, one who seems fast is mostly a box that slipped.
        features["calm_crowd"] = features["crowd"] * (1 - 2 * features["others_flee"]).clip(min=0)
        if grid.has_pictures:
            features |= struggle_features(grid, neighbours) | appearance_features(grid)
    return features


def is_scored(grid: Grid) -> Bools:
    """Not someone who is absent, too small, or seen too briefly."""
    lasting = total(grid.present, -1.1, 1.1) >= LEAST_TICKS
    return np.asarray(grid.present & lasting & (grid.height_px >= SMALLEST_SCORED_PX))
