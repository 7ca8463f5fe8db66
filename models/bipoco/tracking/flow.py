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

_STILL = np.zeros((FLOW_CELLS, FLOW_CELLS, 2), np.float32)


class FlowMeter:
    def __init__(self) -> None:
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(0)

    def around(self, box: Floats, before: Picture | None, after: Picture) -> Floats:
        """As `Observations.flow`."""
        if before is None or after.changed_share(box) < 0.01:
            return _STILL
        scale, middle = FLOW_WINDOW * longer_side(box) / WINDOW_PX, centre(box)
        windows = []
        for picture, (x, y) in ((after, middle), (before, middle - after.camera_shift(middle))):
            to_picture = np.array(
                [[scale, 0, x - scale * WINDOW_PX / 2], [0, scale, y - scale * WINDOW_PX / 2]]
            )
            windows.append(cv2.cvtColor(picture.cut_out(to_picture, (WINDOW_PX,) * 2), cv2.COLOR_RGB2GRAY))
        # Backwards, so that the vectors lie where the person is now.
        flow = self._flow.calc(windows[0], windows[1], None)  # type: ignore[call-overload]
        # Flow spreads from a moving body into the flat wall beside it, where nothing changed.
        flow[cv2.blur(cv2.absdiff(*windows), (3, 3)) < CHANGE_LEVELS] = 0
        cells = cv2.resize(flow, (FLOW_CELLS, FLOW_CELLS), interpolation=cv2.INTER_AREA)
        return np.asarray(
            cells * (-FLOW_WINDOW / WINDOW_PX / min(after.time_s - before.time_s, LONGEST_STEP_S))
        )
