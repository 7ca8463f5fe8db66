"""Move tracks onto the predictor's 25 Hz clock, and values back from it."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.tracks.skeleton import JOINT_COUNT
from bipoco.tracks.track import Track

RATE_HZ = 25

MAX_GAP_S = 0.51
"""A joint that is unseen for longer stays missing. This bridges the samples of 2 fps footage."""

_SAME_TIME_S = 1e-4


def resample(track: Track) -> Track:
    """Sample at whole multiples of 1/25 s, so that overlapping stretches of one track agree."""
    if len(track) == 0:
        return track
    first = np.ceil((track.time_s[0] - _SAME_TIME_S) * RATE_HZ)
    last = np.floor((track.time_s[-1] + _SAME_TIME_S) * RATE_HZ)
    time_s = np.arange(first, last + 1) / RATE_HZ
    values = np.concatenate([track.joints, track.confidence[..., None]], axis=-1, dtype=np.float32)
    values[track.confidence <= 0] = np.nan
    values = np.nan_to_num(interpolate(time_s, track.time_s, values))
    height_px = np.interp(time_s, track.time_s, track.height_px).astype(np.float32)
    return Track(track.id, time_s, values[..., :2], values[..., 2], height_px)


def interpolate(at_s: Floats, time_s: Floats, values: Floats) -> Floats:
    """Interpolate each joint of (T, 17, C) values between its own known samples; NaN marks the unknown."""
    count = len(time_s)
    known = ~np.isnan(values[..., 0])
    rows = np.arange(count)[:, None]
    earlier = np.maximum.accumulate(np.where(known, rows, -1), axis=0)
    later = np.minimum.accumulate(np.where(known, rows, count)[::-1], axis=0)[::-1]
    # The added row and time answer for "no such sample", at index -1 and at index `count` alike.
    earlier = np.vstack([earlier, np.full(JOINT_COUNT, -1)])
    later = np.vstack([later, np.full(JOINT_COUNT, count)])
    before = earlier[np.searchsorted(time_s, at_s + _SAME_TIME_S, side="right") - 1]
    after = later[np.searchsorted(time_s, at_s - _SAME_TIME_S)]
    times = np.append(time_s, np.nan)
    span_s = times[after] - times[before]
    share = np.where(span_s > 0, (at_s[:, None] - times[before]) / np.maximum(span_s, _SAME_TIME_S), 0)
    share = np.where(span_s <= MAX_GAP_S, share.clip(0, 1), np.nan).astype(np.float32)[..., None]
    joint = np.arange(JOINT_COUNT)
    start, end = values[before.clip(0), joint], values[after.clip(max=count - 1), joint]
    result: Floats = start + share * (end - start)
    return result
