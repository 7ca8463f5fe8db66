"""Deformable motion prototypes (Bensch, Brox and Ronneberger, 2015), for any repeated motion in 2D or 3D."""

from bipoco.prototypes.input.depth import Intrinsics
from bipoco.prototypes.input.recording import Source
from bipoco.prototypes.input.stretches import Stretch, cut
from bipoco.prototypes.input.tables import is_trajectory_file
from bipoco.prototypes.learning.learn import learn_prototype
from bipoco.prototypes.model.learned import PrototypeModel
from bipoco.prototypes.scoring.score import score_recording

__all__ = [
    "Intrinsics",
    "PrototypeModel",
    "Source",
    "Stretch",
    "cut",
    "is_trajectory_file",
    "learn_prototype",
    "score_recording",
]
