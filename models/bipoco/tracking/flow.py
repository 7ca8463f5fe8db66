"""The picture's motion around a person, at one scale for near and far people."""

import cv2
import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import centre, longer_side
from bipoco.tracking.picture import Picture
from bipoco.tracks.observations import FLOW_CELLS, FLOW_WINDOW

CELL_PX = 8
WINDOW_PX = FLOW_CELLS * CELL_PX
CHANGE_LEVELS = 6
LONGEST_STEP_S = 0.25
"""After a still spell, what changed did so just now."""

_WINDOW, _CELLS = (WINDOW_PX, WINDOW_PX), (FLOW_CELLS, FLOW_CELLS)
_MIDDLES = np.array(np.indices(_CELLS)[::-1].reshape(2, -1).T * CELL_PX + (CELL_PX - 1) / 2, np.float32)
_STILL = np.zeros((*_CELLS, 2), np.float32)


def flow_around(box: Floats, shift: Floats, before: Picture | None, after: Picture) -> Floats:
    """As `Observations.flow`. `shift` is where the search starts: alone it would lose anyone who runs."""
    if before is None or after.relit or after.changed_share(box) < 0.01:
        return _STILL
    scale, middle = FLOW_WINDOW * longer_side(box) / WINDOW_PX, centre(box)
    now, then = (
        cv2.cvtColor(picture.around(at.tolist(), scale, _WINDOW), cv2.COLOR_RGB2GRAY)
        for picture, at in ((after, middle), (before, middle - after.camera_shift(middle)))
    )
    # A cell moves only as far as it changed, so the flat wall beside a moving body stays still.
    changed = cv2.threshold(
        cv2.blur(cv2.absdiff(now, then), (3, 3)), CHANGE_LEVELS - 1, 255, cv2.THRESH_BINARY
    )
    shares = cv2.resize(changed[1], _CELLS, interpolation=cv2.INTER_AREA).reshape(-1, 1)
    if not len(cells := shares.nonzero()[0]):
        return _STILL
    # Backwards, so that the vectors lie where the person is now.
    middles = _MIDDLES[cells]
    expected = middles - (shift / scale).astype(np.float32)
    origins, found, _ = cv2.calcOpticalFlowPyrLK(
        now,
        then,
        middles,
        expected.copy(),
        winSize=(CELL_PX, CELL_PX),
        maxLevel=1,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.05),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    moves = middles - np.minimum(np.maximum(origins, expected - CELL_PX), expected + CELL_PX)
    flow, step_s = np.zeros_like(_STILL), min(after.time_s - before.time_s, LONGEST_STEP_S)
    flow.reshape(-1, 2)[cells] = moves * (shares[cells] * found) * (FLOW_WINDOW / WINDOW_PX / 255 / step_s)
    return flow


def stir(flow: Floats) -> Floats:
    """For each row's `flow`, how differently the parts of the upper body move."""
    upper_body = flow[:, 1:4].reshape(len(flow), 3 * FLOW_CELLS, 2).astype(np.float32)
    return np.asarray(np.abs(upper_body - upper_body.mean(axis=1, keepdims=True)).mean(axis=(1, 2)))
