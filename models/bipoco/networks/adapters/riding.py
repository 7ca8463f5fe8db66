"""Tell who rides, from a detector's bicycles and motorcycles."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import centre, extent


def riding(people: Floats, vehicles: Floats, confidence: Floats) -> Floats:
    """For each person's box, the confidence of the surest vehicle under it."""
    return np.asarray((_is_under(vehicles[None], people[:, None]) * confidence).max(axis=1, initial=0))


def _is_under(vehicle: Floats, person: Floats) -> Floats:
    """Centred below the person's waist, reaching their feet, and of a fitting size."""
    height = extent(person)[..., 1]
    across, down = np.moveaxis(centre(vehicle) - centre(person), -1, 0) / height
    below_feet = (vehicle[..., 3] - person[..., 3]) / height
    length = extent(vehicle).max(axis=-1) / height
    fits = (np.abs(across) < 0.35) & (down > 0.1) & (down < 0.7) & (below_feet > -0.08) & (length < 1.6)
    return np.asarray(fits, np.float32)
