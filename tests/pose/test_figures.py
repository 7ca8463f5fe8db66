"""From sightings to tracks that are fit to score."""

import numpy as np
import pytest

from bipoco.analysis.cues import body_speed, tracker_cues
from bipoco.pose.figures import build_figure
from bipoco.pose.legs import group_legs
from bipoco.pose.occlusion import mark_hidden
from bipoco.pose.sighting import Sighting
from bipoco.tracks.body import BELOW_ROOT
from bipoco.tracks.skeleton import MIRRORED

SIZE = (800, 450)
STANDING = np.column_stack([[0, *[8, -8] * 8], 36 + 100 * BELOW_ROOT, np.ones(17)])


def walk(steps, speed, *, leg=0, track_id=1, top=100.0):
    """Someone 100 px tall, at ten sightings a second; `speed` is in body heights a second."""
    sightings = []
    for step in steps:
        left = 100 + 10.0 * speed * step
        box, pose = np.array([left, top, left + 40, top + 100]), STANDING + np.array([left + 20, top, 0])
        sightings.append(Sighting(track_id, leg, step / 10, box, np.array([left, 0]), True, 2, pose=pose))
    return sightings


def test_nobody():
    assert group_legs([], SIZE) == []


def test_an_unconfirmed_leap_at_the_end_is_dropped():
    sightings = walk(range(10), 0.7) + walk(range(10, 14), 3)
    for sighting in sightings[10:]:
        sighting.certain, sighting.pose = False, None
    assert group_legs(sightings, SIZE) == [sightings[:10]]


def test_a_walk_behind_a_pillar_stays_one_leg():
    (leg,) = group_legs(walk(range(10), 0.7) + walk(range(16, 26), 0.7, leg=1), SIZE)
    assert body_speed(build_figure(leg, *SIZE).track)[6:-6] == pytest.approx(0.7, abs=0.01)


def test_an_identity_switch_makes_up_no_motion():
    legs = group_legs(walk(range(10), 0.7) + walk(range(12, 22), 0.7, leg=1, top=160), SIZE)
    assert [body_speed(build_figure(leg, *SIZE).track).max() for leg in legs] == pytest.approx(
        [0.63] * 2, abs=0.08
    )


def test_a_left_right_swap_is_undone():
    sightings = walk(range(10), 0.7)
    expected = build_figure(sightings, *SIZE).track.joints
    for sighting in sightings[4:6]:
        sighting.pose = sighting.pose[MIRRORED]
    np.testing.assert_allclose(build_figure(sightings, *SIZE).track.joints, expected)


def test_only_the_farther_of_two_people_is_hidden_and_unscored():
    far, near = walk(range(10), 0.7), walk(range(10), 0.7, track_id=2, top=110)
    mark_hidden(far + near)
    assert [build_figure(leg, *SIZE).in_view for leg in (far, near)] == [[], [slice(0, 10)]]


@pytest.mark.parametrize(
    ("speed", "bicycles", "expected"),
    [(0.9, 0, set()), (2, 0, {"speed"}), (0.9, 2, set()), (0.9, 4, {"bicycle"}), (0, 4, set())],
)
def test_cues(speed, bicycles, expected):
    riding = np.full(30, np.nan)
    riding[::5] = np.arange(6) < bicycles
    cues = tracker_cues(build_figure(walk(range(30), speed), *SIZE).track, riding)
    assert {name for name, values in cues.items() if values.max() > 0} == expected
