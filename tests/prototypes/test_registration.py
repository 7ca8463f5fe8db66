from itertools import pairwise, product

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from bipoco.prototypes.input.motion import STEPS_PER_RADIAN, PointMotion
from bipoco.prototypes.registration.assignment import SWITCH_COST, Window, assign, cheapest_paths
from bipoco.prototypes.registration.elastic import ElasticEnergy, register_elastic
from bipoco.prototypes.registration.hashing import detect
from bipoco.prototypes.registration.prototype import UNMATCHED, Prototype, PrototypePose
from bipoco.prototypes.registration.rigid import procrustes, register_rigid

STEPS, MIDDLE, PARTS = 27, 30.3, 4


def curves(step, dimensions):
    """(PARTS, steps, D): loops with no symmetry and no common period."""
    random = np.random.default_rng(0)
    centre, phase = random.uniform(-3, 3, (2, PARTS, 1, 3))
    speed = random.uniform(0.7, 1.3, (PARTS, 1, 3))
    return (centre + np.sin(speed * step[:, None] / STEPS_PER_RADIAN + phase))[..., :dimensions]


def prototype_of(dimensions):
    step = np.arange(STEPS) - STEPS // 2
    velocity = (curves(step + 1, dimensions) - curves(step - 1, dimensions)) / 2 * STEPS_PER_RADIAN
    return Prototype(curves(step, dimensions), velocity, np.ones((PARTS, STEPS), bool), 20, 0)


def true_pose(dimensions):
    turn = [0.4, -0.9, 1.7] if dimensions == 3 else [0, 0, 2.2]
    rotation = Rotation.from_rotvec(turn).as_matrix()[:dimensions, :dimensions]
    return PrototypePose(rotation, np.array([40.0, -25, 7])[:dimensions], MIDDLE, scale=1.1, rate=1.12)


def warp(offset):
    return 1.2 * np.cos(offset * np.pi / 13)


def recorded(pose, *, warped=False):
    """The prototype under a pose, among as many unrelated tracks."""
    dimensions, offset = len(pose.translation), np.linspace(-40, 40, 801)
    times = pose.step + pose.rate * offset + warped * warp(offset)
    points = pose.place(curves(np.interp(np.arange(60), times, offset), dimensions))
    clutter = np.cumsum(np.random.default_rng(1).normal(0, 0.15, points.shape), axis=1) + pose.translation + 4
    track, step = np.divmod(np.arange(2 * PARTS * 60), 60)
    return PointMotion(
        track, step, np.concatenate([points, clutter]).reshape(-1, dimensions), np.ones(60, bool)
    )


def detected(prototype, motion):
    _, rough = min(
        (found for batch in detect(prototype, motion) for found in batch), key=lambda found: found[0]
    )
    window = Window.around(motion, prototype, rough)
    return window, register_rigid(window, prototype, rough)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_hashing_and_rigid_registration_recover_a_known_pose(dimensions):
    truth = true_pose(dimensions)
    _, placement = detected(prototype_of(dimensions), recorded(truth))
    np.testing.assert_allclose(placement.pose.rotation, truth.rotation, atol=0.01)
    np.testing.assert_allclose(placement.pose.translation, truth.translation, atol=0.03)
    assert placement.pose.step == pytest.approx(truth.step, abs=0.1)
    assert (placement.pose.scale, placement.pose.rate) == pytest.approx((1.1, 1.12), abs=0.015)
    assert placement.matched.all()


@pytest.mark.parametrize("dimensions", [2, 3])
def test_elastic_registration_recovers_a_known_time_warp(dimensions):
    truth, prototype = true_pose(dimensions), prototype_of(dimensions)
    window, rigid = detected(prototype, recorded(truth, warped=True))
    elastic = register_elastic(window, prototype, rigid.pose)
    true_times = truth.times(prototype) + warp(prototype.offsets)
    rigid_error, elastic_error = (np.abs(one.time - true_times).mean() for one in (rigid, elastic))
    assert rigid_error > 0.7
    assert elastic_error < rigid_error / 3


@pytest.mark.parametrize(("dimensions", "spacing"), [(2, 0), (3, 0), (3, 2.0)])
def test_the_elastic_gradient_matches_finite_differences(dimensions, spacing):
    random, pose, plain = np.random.default_rng(2), true_pose(dimensions), prototype_of(dimensions)
    prototype = Prototype(plain.position, plain.velocity, plain.present, 20, spacing)
    # Some points are unmatched, and some are matched to clutter beyond the truncation.
    track = np.arange(PARTS)[:, None] + PARTS * (random.random((PARTS, STEPS)) < 0.2)
    window = Window.around(recorded(pose), prototype, pose)
    energy = ElasticEnergy(window, prototype, pose, track % len(window.row), random.random(track.shape) < 0.8)
    knots = random.normal(0, 0.3, energy.shape).ravel()
    numerical = [
        (energy(knots + nudge)[0] - energy(knots - nudge)[0]) / 2e-6 for nudge in 1e-6 * np.eye(len(knots))
    ]
    np.testing.assert_allclose(energy(knots)[1], numerical, atol=1e-5)


def test_procrustes_never_mirrors():
    source = np.random.default_rng(0).normal(size=(10, 3))
    rotation, _ = procrustes(source, source * [1, 1, -1], np.ones(10))
    assert np.linalg.det(rotation) == pytest.approx(1)


def test_dynamic_programming_finds_the_cheapest_path():
    cost = np.random.default_rng(0).uniform(0, 6, (8, 5, 3))

    def total(row, path):
        return row[np.arange(5), path].sum() + SWITCH_COST * sum(a != b for a, b in pairwise(path))

    for row, path in zip(cost, cheapest_paths(cost), strict=True):
        assert total(row, path) == pytest.approx(
            min(total(row, other) for other in product(range(3), repeat=5))
        )


@pytest.mark.parametrize(("rivals", "second"), [(True, UNMATCHED), (False, 0)])
def test_one_track_stands_for_only_one_of_two_rivals(rivals, second):
    cost = np.array([0.1, 0.5])[:, None, None] * np.ones((2, 6, 1))
    assert assign(cost, ~np.eye(2, dtype=bool) & rivals).tolist() == [[0] * 6, [second] * 6]
