"""What the predictor says: BiPOCO's error, and its likeness to made-up kinds of motion."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.scoring.cues.scale import Cues
from bipoco.scoring.prediction import TERM_NAMES
from bipoco.scoring.windows import highest, total


def surprise_cues(terms: Floats) -> Cues:
    def smoothed(back_s: float, doubt: int) -> Floats:
        """A thinly measured stretch is pulled toward normal: brief tracks are mostly tracking errors."""
        count = total(~np.isnan(terms), -back_s, 0.1)
        return np.asarray((total(terms, -back_s, 0.1) / (count + doubt)).clip(-1, 6) / 4)

    brief, lasting = smoothed(0.5, 3), smoothed(1.5, 5)
    cues = {name: brief[..., index] for index, name in enumerate(TERM_NAMES)}
    cues |= {f"lasting_{name}": lasting[..., index] for index, name in enumerate(TERM_NAMES)}
    return cues | {"has_fallen": highest(cues["falling"], -1.4, 0)}
