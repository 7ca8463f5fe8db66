import numpy as np
import pytest

from bipoco.networks.poses import Crop, Pose
from bipoco.tracking.pose_search import PoseSearch, fits
from tests.tracks.people import walker

STANDING = np.column_stack([walker(at=(0, 0)).joints[0], np.ones(17)])
LYING = STANDING[:, [1, 0, 2]]


def legs_unseen(pose):
    return pose * np.where(np.arange(17)[:, None] < 13, 1, [1, 1, 0])


@pytest.mark.parametrize(
    ("pose", "box", "expected"),
    [
        pytest.param(STANDING, [-15, -35, 15, 65], True, id="standing"),
        pytest.param(LYING, [-35, -15, 65, 15], True, id="lying"),
        pytest.param(legs_unseen(STANDING), [-15, -35, 15, 20], True, id="cut by the edge"),
        pytest.param(STANDING, [25, -35, 55, 65], False, id="a neighbour's"),
        pytest.param(STANDING, [-45, -105, 45, 195], False, id="someone far behind"),
        pytest.param(STANDING * [1, 1, 0], [-15, -35, 15, 65], False, id="nothing seen"),
    ],
)
def test_a_pose_must_lie_in_its_box_and_span_it(pose, box, expected):
    assert fits(pose, np.array(box, float)) is expected


def test_a_lying_box_is_tried_both_ways_up():
    search = PoseSearch(np.array([-35.0, -15, 65, 15]), None)
    assert np.degrees([crop.tilt for crop in search.crops]).round().tolist() == [90, -90, 0]
    search.consider(Pose(LYING[:, :2], LYING[:, 2], 0.1, Crop(np.zeros(2), 100)))
    search.consider(Pose(LYING[:, :2], LYING[:, 2], 0.9, search.crops[0]))
    np.testing.assert_array_equal(search.pose, LYING)
    assert search.crops == []
