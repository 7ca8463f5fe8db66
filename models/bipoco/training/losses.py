"""BiPOCO's losses (equations 1 to 4), with missing joints masked out.

Poses are (B, T, 18, 2), `seen` is (B, T, 18) of 0 or 1, and each loss is summed over time: (B,).
"""

from collections.abc import Collection

import torch
from torch import Tensor

from bipoco.scoring.recipe import Constraint
from bipoco.tracks.skeleton import ROOT
from bipoco.training.bones import LIMBS, PARENT_OR_SELF, bones_seen, to_bones, to_points
from bipoco.training.network import Prediction

_LIMBS = torch.tensor(LIMBS)


def trajectory_loss(goal_error: Tensor, bone_error: Tensor, seen: Tensor) -> Tensor:
    """Equation 4 without its KL term: the L2 error of the goal, and of every step."""
    mask = bones_seen(seen)[..., None]
    goal = torch.linalg.vector_norm((goal_error * mask[:, -1]).flatten(1), dim=-1)
    loss: Tensor = goal + torch.linalg.vector_norm((bone_error * mask).flatten(2), dim=-1).sum(1)
    return loss


def bone_loss(bone_error: Tensor, seen: Tensor) -> Tensor:
    return (bone_error.abs() * bones_seen(seen)[..., None]).sum((1, 2, 3))


def joint_loss(point_error: Tensor, seen: Tensor) -> Tensor:
    return (point_error.abs() * seen[..., None]).sum((1, 2, 3))


def endpoint_loss(point_error: Tensor, seen: Tensor) -> Tensor:
    """The bone errors summed along each limb, which is the error of its end relative to the root."""
    ends = _LIMBS[:, -1]
    return joint_loss(point_error[:, :, ends] - point_error[:, :, ROOT:], seen[:, :, ends])


def printed_endpoint_loss(predicted: Tensor, true: Tensor, seen: Tensor) -> Tensor:
    """Equation 1 as printed. A perfect prediction still costs the distance from root to limb's end."""
    reach = (predicted - true[:, :, PARENT_OR_SELF])[:, :, _LIMBS].sum(3)
    return joint_loss(reach, seen[:, :, _LIMBS].prod(3))


def pose_loss(
    prediction: Prediction,
    last: Tensor,
    future: Tensor,
    seen: Tensor,
    constraints: Collection[Constraint],
    *,
    endpoint_as_printed: bool = False,
) -> Tensor:
    """Equation 3 without the KL term. `last`, (B, 1, 18, 2), and `future` are points, not bones."""
    true_path = to_bones(future - last)
    bone_error = prediction.path - true_path
    point_error = to_points(bone_error)
    loss = trajectory_loss(prediction.goal - true_path[:, -1], bone_error, seen)
    if Constraint.BONE in constraints:
        loss = loss + bone_loss(bone_error, seen)
    if Constraint.JOINT in constraints:
        loss = loss + joint_loss(point_error, seen)
    if Constraint.ENDPOINT in constraints and endpoint_as_printed:
        loss = loss + printed_endpoint_loss(future + point_error, future, seen)
    elif Constraint.ENDPOINT in constraints:
        loss = loss + endpoint_loss(point_error, seen)
    return loss
