"""Notice who is behind whom."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from bipoco.boxes import extent, share_inside
from bipoco.pose.sighting import Sighting

HIDDEN_SHARE = 0.6
"""Half of this is enough beside someone twice as tall."""


def mark_hidden(sightings: Sequence[Sighting]) -> None:
    """A box that lies mostly within a nearer person's takes on that person's motion and pose."""
    moments = defaultdict(list)
    for sighting in sightings:
        moments[sighting.time_s].append(sighting)
    for together in moments.values():
        boxes = np.array([sighting.box for sighting in together])
        feet, height = boxes[:, 3], extent(boxes)[:, 1]
        # Lower in the picture is nearer. A child in front of an adult is smaller, but not hidden.
        nearer = (feet[None] - feet[:, None]) > 0.03 * height[:, None]
        limit = np.where(height[None] > 2 * height[:, None], HIDDEN_SHARE / 2, HIDDEN_SHARE)
        covered = nearer & (share_inside(boxes[:, None], boxes[None]) > limit)
        for sighting, behind in zip(together, covered, strict=True):
            sighting.hidden = bool(behind.any())
