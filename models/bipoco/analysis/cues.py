"""Evidence that only our own tracker can give, added to the predictor's error.

Tracks from other programs have jittery positions and no bicycles, so the predictor can't be trained on it.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from bipoco.arrays import Floats, interpolate_rows
from bipoco.tracks.skeleton import TORSO
from bipoco.tracks.track import Track

# Speeds are in body heights a second, over one second. The briskest walkers in normal footage reach 1.3.
SPEED_SPAN_S = 1.0
RUNNING_SPEEDS = (1.2, 1.55)
RIDING_SPEEDS = (0.3, 0.6)

SPEED_WEIGHT = 1.3
BICYCLE_WEIGHT = 1.3


def tracker_cues(track: Track, riding: Floats) -> dict[str, Floats]:
    """`riding` is (T,): the confidence of a bicycle under the person, NaN between detections."""
    speed = body_speed(track)
    on_bicycle = _on_bicycle(track.time_s, riding) * np.interp(speed, RIDING_SPEEDS, (0, 1))
    return {
        "speed": SPEED_WEIGHT
        * gaussian_filter1d(np.interp(speed, RUNNING_SPEEDS, (0, 1)), 2, mode="nearest"),
        "bicycle": BICYCLE_WEIGHT * on_bicycle,
    }


def body_speed(track: Track) -> Floats:
    root = track.joints[:, TORSO].mean(axis=1)
    before, after = (
        interpolate_rows(track.time_s + side * SPEED_SPAN_S / 2, track.time_s, root) for side in (-1, 1)
    )
    return np.asarray(np.linalg.norm(after - before, axis=1) / SPEED_SPAN_S / track.height_px)


def _on_bicycle(time_s: Floats, riding: Floats) -> Floats:
    """It takes three detections in a row, so that walking past a parked bicycle doesn't count."""
    detected = ~np.isnan(riding)
    if np.count_nonzero(detected) < 3:
        return np.zeros(len(time_s))
    in_a_row = np.lib.stride_tricks.sliding_window_view(riding[detected] > 0.8, 3).all(axis=1)
    return np.asarray(np.interp(time_s, time_s[detected], np.convolve(in_a_row, np.ones(3)).clip(max=1)))
