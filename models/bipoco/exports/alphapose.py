"""Scored tracks as AlphaPose's JSON."""

import json
from collections import defaultdict
from typing import Any

import numpy as np

from bipoco.results.scored_tracks import ScoredTracks


def write_alphapose(tracks: ScoredTracks) -> str:
    """By person and then by frame, as GEPC and STG-NF read it. A missing joint is 0, 0, 0."""
    seen = tracks.confidence[..., None] > 0
    keypoints = np.where(seen, np.dstack([tracks.observed, tracks.confidence]), 0).astype(float).round(3)
    people: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    digits = len(str(tracks.frame.max(initial=0)))  # Readers sort the frames as text.
    for row in np.lexsort((tracks.frame, tracks.track_id)):
        people[str(tracks.track_id[row])][f"{tracks.frame[row]:0{digits}d}"] = {
            "keypoints": keypoints[row].ravel().tolist(),
            "scores": round(float(keypoints[row, :, 2].mean()), 3),
        }
    return json.dumps(people)
