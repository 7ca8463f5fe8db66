"""Poses as bone vectors: from each joint to its parent, and from the root to the origin (BiPOCO, 2.2)."""

import torch
from torch import Tensor

from bipoco.tracks.skeleton import PARENTS, ROOT
from bipoco.tracks.windows import POINT_COUNT

PARENT_OR_SELF = [*PARENTS, ROOT]

LIMBS = ([5, 7, 9], [6, 8, 10], [11, 13, 15], [12, 14, 16], [0, 1, 3], [0, 2, 4])
"""The arms, legs and sides of the face, from the root outward (appendix B)."""


def _bone_matrix() -> Tensor:
    matrix = -torch.eye(POINT_COUNT)
    matrix[range(ROOT), PARENTS] = 1
    return matrix


# Over x and y interleaved, so that each conversion is one matrix product.
_TO_BONES = torch.kron(_bone_matrix().T.contiguous(), torch.eye(2))
_TO_POINTS: Tensor = torch.linalg.inv(_TO_BONES).round()


def to_bones(points: Tensor) -> Tensor:
    """(B, T, 18, 2) both ways."""
    return (points.flatten(2) @ _TO_BONES.to(points.device)).reshape(points.shape)


def to_points(bones: Tensor) -> Tensor:
    return (bones.flatten(2) @ _TO_POINTS.to(bones.device)).reshape(bones.shape)


def bones_seen(seen: Tensor) -> Tensor:
    """(B, T, 18), 0 or 1: a bone is seen when both its ends are."""
    return seen * seen[:, :, PARENT_OR_SELF]
