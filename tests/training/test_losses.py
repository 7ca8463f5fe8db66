import pytest
import torch

from bipoco.scoring.recipe import Constraint
from bipoco.tracks.skeleton import PARENTS, ROOT
from bipoco.training import losses
from bipoco.training.bones import LIMBS, to_bones, to_points
from bipoco.training.network import Bipoco, Prediction

POINTS = torch.rand(2, 4, 18, 2, generator=torch.Generator().manual_seed(0))
LAST, FUTURE, SEEN = POINTS[:, :1], POINTS[:, 1:], torch.ones(2, 3, 18)


def loss_of(predicted, constraints, seen=SEEN, **options):
    path = to_bones(predicted - LAST)
    prediction = Prediction(path[:, -1], path, torch.zeros(2))
    return losses.pose_loss(prediction, LAST, FUTURE, seen, constraints, **options)


def moved(joints):
    """By (3, 4), which is 5 in the L2 norm and 7 in L1."""
    predicted = FUTURE.clone()
    predicted[:, :, joints] += torch.tensor([3.0, 4.0])
    return predicted


def test_bones_point_to_the_parent_and_convert_back():
    bones = to_bones(POINTS)
    torch.testing.assert_close(bones[:, :, :ROOT], POINTS[:, :, PARENTS] - POINTS[:, :, :ROOT])
    torch.testing.assert_close(bones[:, :, ROOT], -POINTS[:, :, ROOT])
    torch.testing.assert_close(to_points(bones), POINTS)


def test_a_perfect_prediction_costs_nothing():
    assert loss_of(FUTURE, list(Constraint)).max() < 1e-4


@pytest.mark.parametrize(
    ("joints", "trajectory", "bone", "endpoint", "joint"),
    [
        pytest.param([9], 5, 7, 7, 7, id="a wrist"),
        pytest.param([7], 5 * 2**0.5, 14, 0, 7, id="an elbow"),
        pytest.param(list(range(18)), 5, 7, 0, 18 * 7, id="the whole body"),
    ],
)
def test_each_loss_by_hand(joints, trajectory, bone, endpoint, joint):
    base = loss_of(moved(joints), [])
    torch.testing.assert_close(base, torch.full((2,), 4.0 * trajectory))  # The goal and three steps.
    for constraint, per_step in zip(Constraint, (bone, endpoint, joint), strict=True):
        added = loss_of(moved(joints), [constraint]) - base
        torch.testing.assert_close(added, torch.full((2,), 3.0 * per_step), atol=1e-3, rtol=0)


def test_missing_joints_cost_nothing():
    seen = SEEN.clone()
    seen[:, :, 7] = 0
    assert loss_of(moved([7]), list(Constraint), seen).max() < 1e-4


def test_the_printed_endpoint_loss_charges_a_perfect_prediction_the_limbs_reach():
    reach = sum((FUTURE[:, :, limb[-1]] - FUTURE[:, :, ROOT]).abs().sum((1, 2)) for limb in LIMBS)
    torch.testing.assert_close(loss_of(FUTURE, [Constraint.ENDPOINT], endpoint_as_printed=True), reach)


def test_training_samples_the_latent_and_inference_does_not():
    torch.manual_seed(0)
    network, observed = Bipoco(36, steps=3, width=16), FUTURE.flatten(2)
    assert torch.equal(network(observed).path, network(observed).path)
    first, second = network(observed, FUTURE), network(observed, FUTURE)
    assert not torch.equal(first.path, second.path)
    assert (first.divergence > 0).all()
    (first.path.sum() + first.goal.sum() + first.divergence.sum()).backward()
    assert all(parameter.grad.any() for parameter in network.parameters())
