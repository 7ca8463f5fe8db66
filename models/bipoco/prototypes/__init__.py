"""Deformable motion prototypes (Bensch, Brox and Ronneberger, 2015), for any repeated motion in 2D or 3D."""

from bipoco.prototypes.depth import Intrinsics
from bipoco.prototypes.learning import learn_prototype
from bipoco.prototypes.model import PrototypeModel
from bipoco.prototypes.recording import Source
from bipoco.prototypes.scoring import score_recording
from bipoco.prototypes.tables import is_trajectory_file

__all__ = [
    "Intrinsics",
    "PrototypeModel",
    "Source",
    "is_trajectory_file",
    "learn_prototype",
    "score_recording",
]
