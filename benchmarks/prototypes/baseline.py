"""The baseline: how far each velocity is from the nearest one in training."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from bipoco.arrays import Floats, Ints
from bipoco.prototypes.input.motion import resample
from bipoco.prototypes.input.recording import MotionRecording

_SMOOTHING_FRAMES = 4


def nearest_velocity_scores(training: Sequence[MotionRecording], tests: Sequence[MotionRecording]) -> Floats:
    """The worst point of each frame, smoothed as our own scores are, for one test after another."""
    known = KDTree(np.concatenate([_velocities(recording)[1] for recording in training]))
    scores = []
    for recording in tests:
        frame, velocity = _velocities(recording)
        worst = np.zeros(len(recording.frame_times_s))
        np.maximum.at(worst, frame, known.query(velocity)[0])
        scores.append(gaussian_filter1d(worst, _SMOOTHING_FRAMES))
    return np.concatenate(scores)


def _velocities(recording: MotionRecording) -> tuple[Ints, Floats]:
    motion = resample(recording.trajectories, recording.frame_times_s, recording.trajectories.interval_s)
    return motion.step, motion.velocity
