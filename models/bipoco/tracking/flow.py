"""The picture's motion around a person, at one scale for near and far people."""

import cv2
import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import centre, longer_side
from bipoco.tracking.picture import Picture
from bipoco.tracks.observations import FLOW_CELLS, FLOW_WINDOW

WINDOW_PX = 64
CHANGE_LEVELS = 6
LONGEST_STEP_S = 0.25
"""After a still spell, what changed did so just now."""

_WINDOW = (WINDOW_PX, WINDOW_PX)
_STILL = np.zeros((FLOW_CELLS, FLOW_CELLS, 2), np.float32)


class FlowMeter:
    def __init__(self) -> None:
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(0)
        self._flow.setPatchStride(WINDOW_PX // FLOW_CELLS)

    def around(self, box: Floats, shift: Floats, before: Picture | None, after: Picture) -> Floats:
        """As `Observations.flow`. `shift` is where the search starts: alone it would lose anyone who runs."""
        if before is None or after.changed_share(box) < 0.01:
            return _STILL
        side_px, middle = FLOW_WINDOW * longer_side(box), centre(box)
        now, then = (
            cv2.cvtColor(picture.around(at.tolist(), side_px / WINDOW_PX, _WINDOW), cv2.COLOR_RGB2GRAY)
            for picture, at in ((after, middle), (before, middle - after.camera_shift(middle)))
        )
        # Backwards, so that the vectors lie where the person is now.
        start = np.zeros((*_WINDOW, 2), np.float32)
        start[..., 0], start[..., 1] = shift * (-WINDOW_PX / side_px)
        flow = self._flow.calc(now, then, start)
        # Flow spreads from a moving body into the flat wall beside it, where nothing changed.
        changed = cv2.blur(cv2.absdiff(now, then), (3, 3)) >= CHANGE_LEVELS
        flow = cv2.copyTo(flow, changed.view(np.uint8))
        cells = cv2.resize(flow, (FLOW_CELLS, FLOW_CELLS), interpolation=cv2.INTER_AREA)
        return np.asarray(
            cells * (-FLOW_WINDOW / WINDOW_PX / min(after.time_s - before.time_s, LONGEST_STEP_S))
        )
