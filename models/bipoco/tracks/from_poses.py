"""Observations for tracks that another program found, which come with poses and nothing else."""

from collections.abc import Sequence

import numpy as np

from bipoco.arrays import Floats, interpolate_rows
from bipoco.tracks.body import find_root
from bipoco.tracks.observations import Observations, Observed
from bipoco.tracks.resample import MAX_GAP_S
from bipoco.tracks.skeleton import HIPS, SHOULDERS
from bipoco.tracks.track import Track

_FLESH = 0.06
"""How far a body reaches beyond its joints, in body heights."""


def observed_from_tracks(tracks: Sequence[Track], frame_times_s: Floats) -> Observed:
    people = Observations.concatenate([_observe(track[track.confidence.max(axis=1) > 0]) for track in tracks])
    return Observed(frame_times_s, people[np.lexsort((people.track_id, people.time_s))])


def _observe(track: Track) -> Observations:
    rows = Observations.blank(len(track))
    if len(track) == 0:
        return rows
    root, seen = find_root(track), track.confidence > 0
    rows.time_s[:], rows.track_id[:] = track.time_s, track.id
    rows.pose[..., :2], rows.pose[..., 2] = track.joints, track.confidence
    rows.shift[1:] = np.where(np.diff(track.time_s)[:, None] <= MAX_GAP_S, np.diff(root, axis=0), np.nan)
    offsets = np.where(seen[..., None], track.joints - root[:, None], 0)
    flesh = _FLESH * track.height_px[:, None]
    around = np.hstack([offsets.min(axis=1) - flesh, offsets.max(axis=1) + flesh])
    # A pose that lacks its trunk for a moment would look like a body that has shrunk.
    whole = seen[:, SHOULDERS].any(axis=1) & seen[:, HIPS].any(axis=1)
    if whole.any():
        around = interpolate_rows(track.time_s, track.time_s[whole], around[whole])
    rows.box[:] = np.tile(root, 2) + around
    return rows
