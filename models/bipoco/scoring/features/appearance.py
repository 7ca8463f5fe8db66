"""What the crops of someone show, by their likeness to the prompts."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.scoring.features.scale import Features, ramp
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import latest_tick, mean
from bipoco.tracks.prompts import PROMPTS, Subject, probabilities

_LOGIT_UNIT = 5.0


def appearance_features(grid: Grid) -> Features:
    """Each prompt is a feature too. Weights on those make a linear probe."""
    cropped = ~np.isnan(grid.appearance[..., 0])
    tick = latest_tick(cropped, -1.2, 1.1)
    rows, known = (np.arange(len(tick))[:, None], np.nan_to_num(tick).astype(int)), ~np.isnan(tick)
    logits = np.where(known[..., None], grid.appearance[rows], 0)
    shares = probabilities(grid.appearance)

    def odds(*subjects: Subject) -> Floats:
        """Log odds against all the other subjects, from 0 to 1."""
        share = np.sum([shares[subject] for subject in subjects], axis=0)
        return np.asarray(np.log((share + 0.01) / (1.01 - share)) / 9.2 + 0.5, np.float64)

    def ends(values: Floats, unknown: float) -> Floats:
        return np.where(known, values[rows], unknown)

    def lately(values: Floats, unknown: float) -> Floats:
        return ramp(mean(values, -2, 0.8), 0, 1, unknown)

    # Any two who touch look a little like both, so only the odds between the two tell.
    hostile = np.log((shares[Subject.FIGHTING] + 0.003) / (shares[Subject.FRIENDLY] + 0.003)) / 11.6 + 0.5
    centred = (logits - logits.mean(axis=-1, keepdims=True)) / _LOGIT_UNIT
    return {
        "looks_on_floor": ends(odds(Subject.ON_FLOOR), 0.2),
        "looks_off_floor": ends(odds(Subject.UPRIGHT, Subject.SEATED, Subject.IN_BED), 0.5),
        "looks_empty": lately(odds(Subject.NOBODY), 0.4),
        "looks_riding": lately(odds(Subject.RIDING), 0.15),
        "looks_fighting": lately(hostile.astype(np.float64), 0.45),
        **dict(zip(PROMPTS, np.moveaxis(centred, -1, 0), strict=True)),
    }
