"""What the predictor says: BiPOCO's error, and the likeness to its made-up kinds of motion."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.scoring.features.neighbours import Neighbours
from bipoco.scoring.features.scale import Features
from bipoco.scoring.prediction import PREDICTION, TERM_NAMES
from bipoco.scoring.recipe import Motion
from bipoco.scoring.windows import highest, total

FEATURE_UNIT = 4
"""In standard deviations of normal tracks."""

_BRIEF, _LASTING, _AT_ONCE = (0.5, 3), (1.5, 5), (1.5, 1)


def predictor_features(terms: Floats, neighbours: Neighbours) -> Features:
    def smoothed(name: str, back_s: float, doubt: int) -> Floats:
        """A thinly measured stretch is pulled toward normal: brief tracks are mostly tracking errors."""
        term = terms[..., TERM_NAMES.index(name)]
        count = total(~np.isnan(term), -back_s, 0.1)
        return np.asarray((total(term, -back_s, 0.1) / (count + doubt)).clip(-1, 6) / FEATURE_UNIT)

    return {
        "prediction": smoothed(PREDICTION, *_BRIEF),
        "lasting_prediction": smoothed(PREDICTION, *_LASTING),
        "running": smoothed(Motion.RUNNING, *_BRIEF),
        "jumping": smoothed(Motion.JUMPING, *_BRIEF),
        # A name is given at the first fast moment and then kept, so it can't wait for doubt to fade.
        "gliding": smoothed(Motion.RIDING, *_AT_ONCE) - smoothed(Motion.RUNNING, *_AT_ONCE),
        "toppled": highest(smoothed(Motion.FALLING, *_BRIEF), -1.4, 0),
        "flailing": smoothed(Motion.FLAILING, *_BRIEF),
        "lasting_flailing": smoothed(Motion.FLAILING, *_LASTING),
        "flailing_nearby": neighbours.nearby(smoothed(Motion.FLAILING, *_LASTING).clip(min=0)),
    }
